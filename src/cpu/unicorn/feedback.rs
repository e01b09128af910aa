//! What a search learns from a run: the edges that it took and the values that it compared.

use anyhow::Result;
use unicorn_engine::{TcgOpCode, TcgOpFlag, Unicorn};

use super::cpu::{Cpu, Shared, unicorn};
use crate::machine::FarPtr;

/// How often each pair of consecutive blocks has run. As in AFL, two pairs can share an entry.
///
/// An entry depends only on the blocks' addresses, so it is the same on every thread and run.
pub struct Edges {
    counts: Box<[u8; Self::SIZE]>,
    /// The first `taken` of these have a count. The one after them is written by every block.
    order: Box<[u16; Self::SIZE + 1]>,
    taken: usize,
    previous: u16,
}

impl Edges {
    pub const SIZE: usize = 1 << 16;

    pub(super) fn new() -> Self {
        let (counts, order) = (Box::new([0; Self::SIZE]), Box::new([0; Self::SIZE + 1]));
        Self { counts, order, taken: 0, previous: 0 }
    }

    /// Each entry that was hit, in the order of first hits, with a count that stops at 255.
    pub fn hits(&self) -> impl ExactSizeIterator<Item = (u16, u8)> {
        self.order[..self.taken].iter().map(|&edge| (edge, self.counts[usize::from(edge)]))
    }

    pub fn clear(&mut self) {
        let taken = &self.order[..std::mem::take(&mut self.taken)];
        taken.iter().for_each(|&edge| self.counts[usize::from(edge)] = 0);
    }

    /// A call's first edge does not depend on how the last call ended.
    pub(super) fn begin_call(&mut self) {
        self.previous = 0;
    }

    #[inline(always)]
    pub(super) fn enter(&mut self, linear: u64) {
        let block = (linear.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as u16;
        let edge = block ^ self.previous;
        // The rotation tells A to B from B to A, and one tight loop from another.
        self.previous = block.rotate_right(1);
        let count = &mut self.counts[usize::from(edge)];
        let before = *count;
        *count = before.saturating_add(1);
        // A branch here would be mispredicted at most first hits.
        self.order[self.taken.min(Self::SIZE)] = edge;
        self.taken += usize::from(before == 0);
    }
}

/// The operands of one `cmp` or `sub`, without their signs extended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Comparison {
    pub at: FarPtr,
    /// The width is 1, 2 or 4 bytes.
    pub width: u8,
    pub left: u32,
    pub right: u32,
}

#[derive(Default)]
pub(super) struct ComparisonLog {
    pub entries: Vec<Comparison>,
    is_on: bool,
    is_hooked: bool,
}

/// A runaway must not fill the host's memory.
const MOST_COMPARISONS: usize = 1 << 18;

impl Cpu {
    pub fn log_comparisons(&mut self, on: bool) -> Result<()> {
        let log = &mut self.shared_mut().comparisons;
        log.is_on = on;
        if !on || std::mem::replace(&mut log.is_hooked, true) {
            return Ok(());
        }
        let (core, code) = (&mut self.core, TcgOpCode::SUB);
        unicorn(core.add_tcg_hook(code, TcgOpFlag::CMP, 1, 0, note))?;
        // After a `sub`, Unicorn passes the difference in place of the first operand.
        unicorn(core.add_tcg_hook(
            code,
            TcgOpFlag::DIRECT,
            1,
            0,
            |core, at, rest, right, bits| {
                note(core, at, rest.wrapping_add(right), right, bits);
            },
        ))?;
        self.forget_translations();
        Ok(())
    }
}

fn note(core: &mut Unicorn<Shared>, linear: u64, left: u64, right: u64, bits: usize) {
    let Shared { comparisons: log, memory, .. } = core.get_data_mut();
    if log.is_on
        && log.entries.len() < MOST_COMPARISONS
        && let Some(at) = memory.segmented(linear)
    {
        let [left, right] = [left, right].map(|it| (it & u64::MAX >> (64 - bits)) as u32);
        log.entries.push(Comparison { at, width: (bits / 8) as u8, left, right });
    }
}
