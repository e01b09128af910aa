//! What each byte of the emulated memory is to the target, as bits.

use crate::machine::{FarPtr, SEGMENT_BYTES, Selector};

pub(super) type Role = u16;

/// A field or scratch, where the target's pointers lead now.
pub(super) const COVERED: Role = 1;
/// The runtime's own scratch.
pub(super) const RUNTIME: Role = 1 << 1;
/// A read of the byte needs no report: the target names it, or it is a listed input.
pub(super) const NAMED: Role = 1 << 2;
/// The byte has been reported as a blind spot.
pub(super) const REPORTED: Role = 1 << 3;
/// The byte holds garbage in the step that is observed.
pub(super) const GARBAGE: Role = 1 << 4;
/// The program has written the byte in that step.
pub(super) const WRITTEN: Role = 1 << 5;
/// The byte has become part of a block of zeros in that step.
pub(super) const ZEROED: Role = 1 << 6;
/// The program has read the byte in that step, before any write to it.
pub(super) const READ: Role = 1 << 7;
/// The target lists the byte as scratch, or as a constant.
pub(super) const SCRATCH: Role = 1 << 8;
pub(super) const CONSTANT: Role = 1 << 9;

/// A table for each selector, which is made when one of its bytes first gets a role.
pub(super) struct Roles(Vec<Vec<Role>>);

impl Roles {
    pub fn new() -> Self {
        Self(vec![Vec::new(); Selector::COUNT])
    }

    #[inline]
    pub fn of(&self, at: FarPtr) -> Role {
        self.0[at.selector.index()].get(usize::from(at.offset)).copied().unwrap_or(0)
    }

    #[inline]
    pub fn span(&mut self, at: FarPtr, length: usize) -> &mut [Role] {
        let (table, start) = (&mut self.0[at.selector.index()], usize::from(at.offset));
        if table.is_empty() {
            *table = vec![0; SEGMENT_BYTES];
        }
        &mut table[start..SEGMENT_BYTES.min(start + length)]
    }

    pub fn add(&mut self, at: FarPtr, length: usize, role: Role) {
        self.span(at, length).iter_mut().for_each(|it| *it |= role);
    }

    pub fn remove(&mut self, at: FarPtr, length: usize, role: Role) {
        self.span(at, length).iter_mut().for_each(|it| *it &= !role);
    }

    /// The stretches among these bytes whose role passes `test`.
    pub fn runs(
        &mut self,
        at: FarPtr,
        length: usize,
        test: impl Fn(Role) -> bool,
    ) -> Vec<(FarPtr, usize)> {
        let (mut runs, mut next) = (Vec::new(), at);
        for run in self.span(at, length).chunk_by(|a, b| test(*a) == test(*b)) {
            runs.extend(test(run[0]).then_some((next, run.len())));
            next = next.plus(run.len() as u16);
        }
        runs
    }
}
