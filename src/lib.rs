//! Proves a rewrite of a 16-bit Windows program bit-exact, and shows where and why when it is not.
//!
//! A *target*, `parity.toml`, names the original's fields and entry points. A *trace* is a CSV
//! recording of what they did. Implement [`Port`] with the target's names, and [`test_traces`] makes
//! each trace a test, which replays it on your port and on the original's machine code.
//!
//! ```toml
//! # Cargo.toml
//! [[test]]
//! name = "parity"
//! harness = false
//! ```
//!
//! ```no_run
//! // tests/parity.rs
//! use parity16::{Fields, Port, PortCall, PortError};
//!
//! #[derive(Clone, Default)]
//! struct Game {
//!     x: i16,
//! }
//!
//! impl Port for Game {
//!     fn fields(&mut self, fields: &mut Fields<'_>) {
//!         fields.field("x", &mut self.x);
//!     }
//!
//!     fn call(&mut self, call: &mut PortCall<'_>) -> Result<(), PortError> {
//!         match call.entry() {
//!             "advance" => {
//!                 self.x = self.x.wrapping_add(call.arg(0)?);
//!                 call.result(self.x);
//!             }
//!             _ => return Err(PortError::UnknownEntry),
//!         }
//!         Ok(())
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     parity16::test_traces("parity.toml", "traces", Game::default)
//! }
//! ```
//!
//! [`run_with_port`] builds your port into the `parity16` program, for `inspect`, `hunt` and the
//! other commands. [`play`] runs the original beside your game while it is played. [`borland`] has
//! Borland Pascal's `Real48` and `Random`.
//!
//! [`Port`] and its types come from the small crate `parity16-port`. A port that only calls
//! [`serve()`] can depend on that alone, and needs no C compiler.
//!
//! The default feature `pinball` builds in the example game. Your crate needs none of it, so depend
//! on parity16 with `default-features = false`.
//!
//! What is documented here is kept in later releases. Anything else may change.

#![warn(missing_docs)]

// The built-in port names this crate as any other port does.
#[cfg(feature = "pinball")]
extern crate self as parity16;

// The layers, from the lowest up. Each imports only those in front of it. They are public only for
// this repository's tests and tools.
#[doc(hidden)]
pub mod support;

#[doc(hidden)]
pub mod machine;

#[doc(hidden)]
pub mod image;

#[doc(hidden)]
pub mod spec;

#[doc(hidden)]
pub mod os;

#[doc(hidden)]
pub mod cpu;

#[doc(hidden)]
pub mod engine;

#[doc(hidden)]
pub mod trace;

#[doc(hidden)]
pub mod compare;

#[doc(hidden)]
pub mod analysis;

#[doc(hidden)]
pub mod report;

#[doc(hidden)]
pub mod cli;

#[doc(inline)]
pub use analysis::play;
pub use borland;
#[cfg(feature = "pinball")]
#[doc(inline)]
pub use cli::pinball;
pub use cli::{run_with_port, test_traces};
#[doc(inline)]
pub use parity16_port::{
    AnswerValue, Bytes, Extended, FieldValue, Fields, Pointer, Port, PortCall, PortError, Text,
    Value, serve,
};
