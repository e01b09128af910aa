//! The rewrite, as a Rust value in this process or as a program of its own.

mod answers;
mod binding;
mod in_process;
mod log;
mod process;

pub use in_process::{InProcess, silence_panics};
pub use log::{Logged, Number};
pub use parity16_port::{Port, PortCall, PortError};
pub use process::{Hang, LacksAnswers, ProcessPort, read_transcript};

use super::NotPorted;

/// The error of a step whose entry the port does not have, the same for both kinds of port.
fn not_ported(entry: &str) -> anyhow::Error {
    anyhow::Error::new(NotPorted).context(format!("`{entry}`"))
}
