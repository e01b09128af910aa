//! What the emulators of several threads tell each other, so that a new edge gets one closer look
//! and not one on each thread.

use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU16};

use crate::cpu::unicorn::Edges;
use crate::spec::Target;

pub struct Cleared {
    /// The edges of the steps in which a closer look has found nothing. Any other edge is looked at
    /// by each emulator that takes it, so each has its own doubts.
    edges: Vec<AtomicBool>,
    /// By entry.
    has_read_garbage: Vec<AtomicBool>,
    /// The lowest offset of the stack that any call has used, which is where garbage begins.
    stack_start: AtomicU16,
}

impl Cleared {
    pub fn new(target: &Target) -> Self {
        let flags = |count| (0..count).map(|_| AtomicBool::new(false)).collect();
        let (edges, has_read_garbage) = (flags(Edges::SIZE), flags(target.entries.len()));
        Self { edges, has_read_garbage, stack_start: u16::MAX.into() }
    }

    pub(super) fn has(&self, edge: u16) -> bool {
        self.edges[usize::from(edge)].load(Acquire)
    }

    pub(super) fn add(&self, edges: &[u16]) {
        edges.iter().for_each(|&it| self.edges[usize::from(it)].store(true, Release));
    }

    pub(super) fn has_read_garbage(&self, entry: usize) -> bool {
        self.has_read_garbage[entry].load(Acquire)
    }

    pub(super) fn note_garbage(&self, entry: usize) {
        self.has_read_garbage[entry].store(true, Release);
    }

    pub(super) fn stack_start(&self) -> u16 {
        self.stack_start.load(Acquire)
    }

    pub(super) fn lower_stack_to(&self, offset: u16) {
        self.stack_start.fetch_min(offset, Release);
    }

    pub(super) fn forget_edges(&self) {
        self.edges.iter().for_each(|it| it.store(false, Release));
    }
}
