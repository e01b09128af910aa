//! The bytes that a step reads before it writes them, which are all that it can depend on.

use super::accesses::ByteAccess;
use super::roles::{READ, Roles, WRITTEN};
use crate::machine::{FarPtr, Observer, Touch, View};

pub struct FirstReads {
    roles: Roles,
    /// Each byte is in one of them at most.
    pub(super) reads: Vec<ByteAccess>,
}

impl Default for FirstReads {
    fn default() -> Self {
        Self { roles: Roles::new(), reads: Vec::new() }
    }
}

impl FirstReads {
    /// Whether any of these bytes is among them. `at` has to be canonical.
    pub fn has_any(&self, at: FarPtr, length: usize) -> bool {
        (0..length).any(|index| self.roles.of(at.plus(index as u16)) & READ != 0)
    }
}

impl Observer for FirstReads {
    const WRITES: bool = true;
    const READS: bool = true;

    fn touch(&mut self, view: &dyn View, touch: &Touch) {
        match *touch {
            Touch::Read(at, ref bytes) => {
                for (at, length) in self.roles.runs(at, bytes.len(), |role| role == 0) {
                    self.roles.add(at, length, READ);
                    self.reads.push(ByteAccess { at, length, by: view.instruction() });
                }
            }
            Touch::Written(at, ref bytes) => self.roles.add(at, bytes.len(), WRITTEN),
            Touch::Cleared(at, length)
            | Touch::Uninitialised(at, length)
            | Touch::Loaded(at, length) => self.roles.add(at, length, WRITTEN),
        }
    }
}
