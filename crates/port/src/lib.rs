//! What a Rust rewrite needs to be checked by parity16. It needs no emulator and no C compiler.
//!
//! Implement [`Port`] with the names of your target, and hand it to [`serve()`]. Then
//! `parity16 replay --port target/debug/NAME` judges the program.
//!
//! ```no_run
//! use parity16_port::{Fields, Port, PortCall, PortError};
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
//!     parity16_port::serve(Game::default())
//! }
//! ```
//!
//! The crate `parity16` has these same types, so the same port can also run inside it.
//! [`borland`] has Borland Pascal's `Real48` and `Random`.

#![deny(unsafe_code)]
#![warn(missing_docs)]

mod bytes;
mod call;
mod convert;
mod extended;
mod fields;
mod integer;
mod pointer;
mod serve;
mod spelling;
mod value;

pub use borland;
pub use bytes::{Bytes, Text};
pub use call::{PortCall, PortError};
pub use convert::{AnswerValue, FieldValue};
pub use extended::Extended;
pub use fields::Fields;
pub use pointer::Pointer;
pub use serve::serve;
pub use value::Value;

/// What only parity16 itself needs. It may change in any release.
#[doc(hidden)]
pub mod harness {
    pub use crate::call::{Answers, Events, panic_message};
    pub use crate::fields::{Shown, Slot};
    pub use crate::integer::Integer;
    pub use crate::spelling::{Word, source_line};
}

/// A rewrite of the program, with the fields and entries of its target.
///
/// Each case starts from a clone of the value that was handed to parity16, so state that is no
/// field never passes from one case to the next.
pub trait Port: Clone {
    /// Shows each field to parity16, which reads or writes it. Show the same fields in the same
    /// order every time. A field of the target that is never shown keeps its value.
    fn fields(&mut self, fields: &mut Fields<'_>);

    /// Runs an entry, and reports its result and its events through `call`.
    fn call(&mut self, call: &mut PortCall<'_>) -> Result<(), PortError>;
}
