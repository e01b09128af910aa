//! What is known of the program and its run before any call is looked into.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Subject;
use super::recording::{Recording, Tape};
use crate::analysis::runtime::Runtime;
use crate::engine::operation::Operation;
use crate::image::functions::{Function, Functions, Transfers};
use crate::image::ne::{RelocationKind, RelocationTarget};
use crate::image::{Location, Program, SegmentMap, SegmentNumber};
use crate::machine::{FarPtr, Selector};

pub struct Setting<'a> {
    pub program: &'a Program,
    pub segments: &'a SegmentMap,
    pub subjects: &'a [Subject],
    pub recording: &'a Recording,
    pub runtime: &'a Runtime,
    pub functions: Functions,
    pub operations: FxHashMap<Location, Operation>,
    pub dgroup: Option<Selector>,
    /// Where the loader puts one of the program's own selectors.
    pub selector_sites: FxHashSet<Location>,
    runtime_segments: BTreeSet<SegmentNumber>,
}

impl<'a> Setting<'a> {
    pub fn new(
        (program, segments): (&'a Program, &'a SegmentMap),
        subjects: &'a [Subject],
        recording: &'a Recording,
        runtime: &'a Runtime,
    ) -> Self {
        let inner = recording.tapes.iter().flat_map(|it| &it.inner);
        let called = inner.filter_map(|it| segments.location_of(it.called.function()?));
        let chosen = subjects.iter().filter(|it| !it.is_fragment()).map(|it| it.at);
        let starts: BTreeSet<_> = called.chain(chosen).collect();
        let mut selector_sites = FxHashSet::default();
        for (number, segment) in (1..).zip(&program.file.segments) {
            for it in segment
                .relocations
                .iter()
                .filter(|it| matches!(it.target, RelocationTarget::Internal(_)))
            {
                let sites = it.sites.iter().filter(|_| it.kind == RelocationKind::Selector);
                selector_sites.extend(sites.map(|&site| Location::new(number, site)));
            }
        }
        // A segment that holds a subject is not the runtime's alone.
        let runtime_segments = runtime
            .segments()
            .into_iter()
            .filter(|&it| subjects.iter().all(|own| own.at.segment != it));
        Self {
            program,
            segments,
            subjects,
            recording,
            runtime,
            functions: Functions::with_seen(program, starts, &Transfers::default()),
            operations: runtime.routines.iter().map(|it| (it.at, it.operation)).collect(),
            dgroup: program.file.header.dgroup.map(|it| segments.selector(it)),
            selector_sites,
            runtime_segments: runtime_segments.collect(),
        }
    }

    pub fn function(&self, start: FarPtr) -> Option<&Function> {
        self.functions.get(self.segments.location_of(start)?)
    }

    pub fn is_runtime(&self, at: FarPtr) -> bool {
        self.segments.segment_at(at.selector).is_some_and(|it| self.runtime_segments.contains(&it))
    }

    /// Whether the file gives this byte its place, which no stack or heap has.
    pub fn is_variable(&self, at: FarPtr) -> bool {
        let Some(segment) = self.segments.segment_at(at.selector) else { return false };
        let is_inside = u32::from(at.offset) < self.program.file.segments[segment.index()].size;
        (is_inside || Some(at.selector) != self.dgroup) && !self.recording.stack.contains(at)
    }

    /// The bytes of the return address of the function at `start`.
    pub fn return_size_of(&self, start: FarPtr) -> u16 {
        let returns = self.function(start).and_then(|it| it.returns);
        returns.map_or(4, |it| 4 >> u16::from(it.near) << u16::from(it.is_wide))
    }

    pub fn return_size(&self, tape: &Tape) -> u16 {
        let start = tape.entry.instruction();
        match self.function(start).and_then(|it| it.returns) {
            _ if self.subjects[tape.subject].is_fragment() => 0,
            None if tape.before.far(tape.entry.stack_top()) != tape.returns.first().copied() => 2,
            _ => self.return_size_of(start),
        }
    }

    /// The bytes of arguments that the call removed.
    pub fn removed(&self, tape: &Tape) -> u16 {
        tape.exit.sp.saturating_sub(tape.entry.sp).saturating_sub(self.return_size(tape))
    }

    /// The calls of one subject, with their indexes among all.
    pub fn tapes_of(
        &self,
        subject: usize,
    ) -> impl Iterator<Item = (usize, &'a Tape)> + Clone + use<'a> {
        self.recording.tapes.iter().enumerate().filter(move |it| it.1.subject == subject)
    }
}
