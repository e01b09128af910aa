//! NE files, addresses and symbols.

mod address;

pub use address::{FarPtr, Location, SegmentNumber};
