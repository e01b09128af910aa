//! NE files, addresses and symbols.
//!
//! A parsed file is consistent: every location in it names one of its segments, and every
//! relocation site lies inside its segment's data.

mod address;
mod entries;
mod error;
mod expression;
mod file;
mod header;
mod imports;
mod names;
mod reader;
mod relocations;
mod resources;
mod segments;
mod stub;
mod symbols;

pub use address::{FarPtr, Location, SegmentNumber};
pub use entries::{EntryPoint, EntryTarget};
pub use error::{ForeignFormat, NeError};
pub use expression::Address;
pub use file::NeFile;
pub use header::{Header, TargetOs, Version};
pub use imports::{Import, ImportId};
pub use relocations::{Relocation, RelocationKind, RelocationTarget};
pub use resources::{Resource, ResourceId};
pub use segments::Segment;
pub use symbols::Symbols;
