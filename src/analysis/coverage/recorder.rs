//! Notes where control goes after each block of straight code.
//!
//! A block has run once control has arrived somewhere after it. So one that faults has not, and
//! one that stops at a trap has run only up to there.

use std::collections::HashSet;

use crate::image::functions::Transfers;
use crate::image::{Location, Program};
use crate::machine::{FarPtr, Observer, View};

const CACHE_BITS: u32 = 16;

/// The `length` bytes at `start` ran, and control then went to `to`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Transfer {
    start: FarPtr,
    length: u16,
    to: FarPtr,
}

#[derive(Default)]
pub(super) struct Recorder {
    running: Option<(FarPtr, u16)>,
    /// A cache of `step` and `matched`, because nearly every transfer has been seen before.
    /// Each comes with the number of the last step that made it.
    known: Vec<(Transfer, u64)>,
    number: u64,
    step: HashSet<Transfer>,
    pub matched: HashSet<Transfer>,
    pub unmatched: HashSet<Transfer>,
}

impl Recorder {
    pub fn new() -> Self {
        Self { known: vec![Default::default(); 1 << CACHE_BITS], number: 1, ..Self::default() }
    }

    pub fn end_step(&mut self, matches: bool) {
        self.running = None;
        if !matches {
            // The step also casts doubt on code that matching steps have run before.
            self.step.extend(self.known.iter().filter(|it| it.1 == self.number).map(|it| it.0));
        }
        self.number += 1;
        for transfer in self.step.drain() {
            if matches {
                self.matched.insert(transfer);
            } else {
                self.known[slot(transfer)] = Default::default();
                self.unmatched.insert(transfer);
            }
        }
    }

    /// Ends a step that is evidence neither for its code nor against it.
    pub fn forget_step(&mut self) {
        self.running = None;
        self.number += 1;
        self.step.drain().for_each(|transfer| self.known[slot(transfer)] = Default::default());
    }

    fn note(&mut self, transfer: Transfer) {
        let (old, number) =
            std::mem::replace(&mut self.known[slot(transfer)], (transfer, self.number));
        if old != transfer {
            self.step.insert(transfer);
            self.step.extend((number == self.number).then_some(old));
        }
    }
}

fn slot(Transfer { start, to, .. }: Transfer) -> usize {
    let bits = u64::from(start.to_bits()) << 32 | u64::from(to.to_bits());
    (bits.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - CACHE_BITS)) as usize
}

impl Observer for Recorder {
    const BLOCKS: bool = true;

    fn block(&mut self, _: &dyn View, at: FarPtr, length: u16) {
        if let Some((start, length)) = self.running.replace((at, length)) {
            self.note(Transfer { start, length, to: at });
        }
    }

    fn trapped(&mut self, at: FarPtr) {
        let Some((start, whole)) = self.running.take() else { return };
        let length = at.offset.wrapping_sub(start.offset);
        if at.selector == start.selector && (1..whole).contains(&length) {
            self.note(Transfer { start, length, to: at });
        }
    }
}

/// The instructions that `transfers` stand for.
pub(super) fn located<'a>(
    program: &Program,
    transfers: impl IntoIterator<Item = &'a Transfer>,
    locate: impl Fn(FarPtr) -> Option<Location>,
) -> Transfers {
    let mut all = Transfers::default();
    for &Transfer { start, length, to } in transfers {
        if let Some(start) = locate(start) {
            all.add(program, start, length, locate(to));
        }
    }
    all
}
