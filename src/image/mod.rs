//! The program's file: its format, places in it, symbols, and what can be read from its code.

mod address;
pub mod catalog;
pub mod disasm;
pub mod functions;
mod location;
pub mod ne;
mod objects;
mod outline;
mod program;
mod symbols;

pub use address::{Address, Hop, Root};
pub use location::{Location, SegmentMap, SegmentNumber};
pub use objects::Objects;
pub use outline::Outline;
pub use program::Program;
pub use symbols::{Origin, Symbols, is_made_from_address};
