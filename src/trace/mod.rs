//! The CSV format of traces and scripts.
//!
//! Three layers read it: `sheet` gives cells, `rows` gives cases and steps without a target, and
//! `reader` gives typed states. Each streams, and each error names the file and the line.

mod dialect;
mod digest;
mod files;
mod origin;
mod reader;
mod rows;
mod sheet;
mod writer;

pub(crate) use dialect::Dialect;
pub use digest::{Digest, Digester};
pub use files::find_traces;
pub use origin::Origin;
pub use reader::{Reading, Row, TraceReader};
pub use rows::{Columns, Rows};
pub use writer::TraceWriter;

/// Whether a file's rows after step 0 say what happened, or only what to call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Recording,
    Script,
}
