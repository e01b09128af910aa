//! Proves a rewrite of a 16-bit Windows program bit-exact, and shows where and why when it is not.
//!
//! What is documented here is kept in later releases. The hidden modules serve parity16's own
//! programs and tests, and may change.

#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod compare;
#[doc(hidden)]
pub mod coverage;
#[doc(hidden)]
pub mod disasm;
#[doc(hidden)]
pub mod engine;
#[doc(hidden)]
pub mod explain;
#[doc(hidden)]
pub mod hunt;
#[doc(hidden)]
pub mod info;
#[doc(hidden)]
pub mod interrupt;
mod limits;
#[doc(hidden)]
pub mod ne;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod target;
mod text;
#[doc(hidden)]
pub mod trace;
mod trace_tests;
#[doc(hidden)]
pub mod whole_file;
#[doc(hidden)]
pub mod win16;

pub use borland;
pub use cli::run_with_port;
pub use engine::port::{FieldValue, Fields, Port, PortCall, PortError};
pub use target::{Pointer, Value};
pub use trace_tests::test_traces;
