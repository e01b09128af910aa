//! NE files.
//!
//! A parsed file is consistent: every location in it names one of its segments, and every
//! relocation site lies inside its segment's data.

mod entries;
mod error;
mod file;
mod header;
mod imports;
mod names;
mod reader;
mod relocations;
mod resources;
mod segments;
mod stub;

pub use entries::{EntryPoint, EntryTarget};
pub use error::{ForeignFormat, NeError};
pub use file::NeFile;
pub(super) use file::read_limited;
pub use header::{Header, TargetOs, Version};
pub(super) use reader::Reader;
pub use relocations::{Relocation, RelocationKind, RelocationTarget};
pub use resources::{Resource, ResourceId};
pub use segments::Segment;
