//! The CSV format of traces and scripts.
//!
//! Three layers read it: `csv_file` gives cells, `rows` gives cases and steps without a target, and
//! `reader` gives typed states. Each streams, and each error names the file and the line. If a
//! trace has a `description` and its target has been edited, `carry` brings its rows up to date.

mod carry;
mod columns;
mod csv_file;
mod csv_format;
mod description;
mod digest;
mod files;
mod header;
mod numbers;
mod numeral;
mod origin;
mod reader;
mod rounding;
mod rows;
mod saving;
mod writer;

pub use columns::Columns;
pub use description::Description;
pub use digest::{Digest, Digester};
pub use files::{NoTraces, TRACES_FOLDER, find_traces};
pub use header::Header;
pub use numeral::{Printed, is_placeholder, is_word_for_no_value, may_be_placeholder};
pub use origin::Origin;
pub use reader::{Row, TraceReader};
pub use rounding::Rounding;
pub use rows::Rows;
pub use saving::{RecordedCase, save_described};
pub use writer::TraceWriter;

/// Whether a file's rows after step 0 say what happened, or only what to call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Recording,
    Script,
}
