//! A second emulator, which runs the first one's last step again: under observation, and on other
//! garbage. Its hooks would slow the first one, and taking hooks off costs all translated code.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;

use super::accesses::{Accesses, ByteAccess, Stack};
use super::roles::{COVERED, GARBAGE, RUNTIME, WRITTEN};
use crate::cpu::unicorn::{Garbage, Pattern};
use crate::engine::emulator::Emulator;
use crate::engine::original::{CaseProgress, Frame};
use crate::machine::GuestMemory;
use crate::machine::{FarPtr, Registers};
use crate::spec::{Call, Entry, Place, Step, Target};

/// Zeros and ones take both ways of a test of any bit, and the rest stand for other values.
const PATTERNS: [Pattern; 7] = [
    Pattern::Mixed(0x7001),
    Pattern::Repeated(0),
    Pattern::Repeated(0xff),
    Pattern::Repeated(1),
    Pattern::Repeated(0x7f),
    Pattern::Repeated(0x80),
    Pattern::Mixed(0x7002),
];
/// Other garbage may make a step loop for ever, so it gets only a multiple of the first run.
const LONGER_RUN: u64 = 8;
const LEAST_BUDGET: u64 = 1 << 20;

/// A step of the first emulator, as it was at its mark.
#[derive(Default)]
pub(super) struct MarkedStep {
    pub call: Call,
    pub progress: CaseProgress,
    pub pattern: Pattern,
    /// The bytes of heap blocks that nothing in this case has written yet.
    pub unwritten: Vec<(FarPtr, usize)>,
}

impl MarkedStep {
    /// Makes `emulator` what `first` was in front of this step, but for the garbage.
    pub fn rewind(
        &self,
        emulator: &mut Emulator,
        first: &Emulator,
        stack: &Stack,
        garbage: Garbage,
    ) -> Result<()> {
        emulator.guest().machine.take_mark_of(first.machine())?;
        emulator.resume(&self.progress);
        self.put_garbage(emulator, stack, garbage)
    }

    /// Puts garbage wherever the program may not count on a value.
    pub fn put_garbage(
        &self,
        emulator: &mut Emulator,
        stack: &Stack,
        garbage: Garbage,
    ) -> Result<()> {
        let memory = emulator.guest().machine.memory_mut();
        memory.garbage = garbage;
        memory.fill_with_garbage(stack.pointer(stack.used.start), stack.used.len())?;
        self.unwritten.iter().try_for_each(|&(at, length)| memory.fill_with_garbage(at, length))
    }
}

/// What a closer look at one step has found.
#[derive(Default)]
pub(super) struct Examined {
    pub frame: Frame,
    /// The writes that changed what is neither a field nor scratch.
    pub changes: Vec<ByteAccess>,
    pub inputs: Vec<ByteAccess>,
    pub has_read_garbage: bool,
    /// This is set if the outcome depends on garbage. It holds the read to blame, if there is one.
    pub dependence: Option<Option<ByteAccess>>,
    pub unwritten: Vec<(FarPtr, usize)>,
}

pub(super) struct Probe {
    target: Arc<Target>,
    emulator: Emulator,
    accesses: Rc<RefCell<Accesses>>,
}

/// The offsets of a frame that are neither a field nor scratch of its entry.
pub(super) fn unnamed_locals(target: &Target, entry: &Entry, frame: &Frame) -> Vec<Range<u16>> {
    let fields =
        target.layout.fields()[entry.locals.clone()].iter().filter_map(|it| match it.place {
            Place::Frame(at) => Some(at.into()..i32::from(at) + it.scalar.size() as i32),
            _ => None,
        });
    let mut named: Vec<_> = fields.chain(entry.scratch.frame.iter().cloned()).collect();
    named.sort_by_key(|it| it.start);
    let Range { start: mut next, end } = frame.locals;
    let offset =
        |distance: i32| (i32::from(frame.base.offset) + distance).clamp(0, end.into()) as u16;
    let mut unnamed = Vec::new();
    for range in named {
        unnamed.push(next..offset(range.start));
        next = next.max(offset(range.end));
    }
    unnamed.push(next..end);
    unnamed.retain(|it| !it.is_empty());
    unnamed
}

pub(super) fn budget_to_repeat(target: &Target, first: &Emulator) -> u64 {
    LEAST_BUDGET.max(LONGER_RUN * first.machine().blocks_run()).min(target.budget)
}

impl Probe {
    pub fn new(target: &Arc<Target>, accesses: &Rc<RefCell<Accesses>>) -> Result<Self> {
        let mut emulator = Emulator::new(target)?;
        emulator.guest().machine.attach(accesses)?;
        Ok(Self { target: Arc::clone(target), emulator, accesses: Rc::clone(accesses) })
    }

    pub fn examine(&mut self, first: &Emulator, marked: &MarkedStep) -> Result<Examined> {
        self.emulator.guest().machine.set_budget(budget_to_repeat(&self.target, first));
        let (step, frame) = self.observe(first, marked)?;
        let has_returned = step.as_ref().is_some_and(|it| !it.outcome.ends_case());

        let shared = Rc::clone(&self.accesses);
        let mut accesses = shared.borrow_mut();
        let Accesses { roles, writes, blocks, garbage_reads, inputs, .. } = &mut *accesses;
        let mut reads = std::mem::take(garbage_reads);
        let clock = self.emulator.machine().clock_read();
        reads.extend(clock.map(|by| ByteAccess { at: Garbage::CLOCK, length: 8, by }));
        let mut examined =
            Examined { frame, inputs: std::mem::take(inputs), ..Examined::default() };
        // An input that the step also writes is a blind spot instead, or has been freed again.
        examined.inputs.retain(|it| roles.of(it.at) & WRITTEN == 0);
        let mut written = Vec::new();
        for write in writes.iter().filter(|_| has_returned) {
            let is_open = |role| role & (WRITTEN | COVERED | RUNTIME) == WRITTEN;
            for (at, length) in roles.runs(write.at, write.length, is_open) {
                let access = ByteAccess { at, length, by: write.by };
                written.extend(self.bytes_of(access).map(|bytes| (access, bytes)));
            }
        }
        for &(at, length) in blocks.iter().filter(|_| has_returned) {
            examined
                .unwritten
                .extend(roles.runs(at, length, |it| it & (GARBAGE | COVERED) == GARBAGE));
            roles.remove(at, length, GARBAGE);
        }
        accesses.forget_step();
        let stack = accesses.stack.clone();
        drop(accesses);

        if !written.is_empty() {
            self.enter(first, marked, Garbage::of(marked.pattern))?;
            // A local had no value before, so any write changes it.
            let is_local =
                |at: FarPtr| stack.contains(at) && examined.frame.locals.contains(&at.offset);
            written.retain(|(it, now)| is_local(it.at) || self.bytes_of(*it).as_ref() != Some(now));
            examined.changes = written.into_iter().map(|(access, _)| access).collect();
        }
        examined.has_read_garbage = !reads.is_empty();
        examined.dependence = self.dependence(first, marked, step, &reads)?;
        Ok(examined)
    }

    fn bytes_of(&self, access: ByteAccess) -> Option<Vec<u8>> {
        self.emulator.machine().memory().bytes(access.at, access.length).ok().map(<[u8]>::to_vec)
    }

    fn enter(
        &mut self,
        first: &Emulator,
        marked: &MarkedStep,
        garbage: Garbage,
    ) -> Result<(Frame, Registers)> {
        marked.rewind(&mut self.emulator, first, &self.accesses.borrow().stack, garbage)?;
        self.emulator.enter(&marked.call)
    }

    /// Gives `None` if the original fails.
    fn run(
        &mut self,
        first: &Emulator,
        marked: &MarkedStep,
        garbage: Garbage,
    ) -> Result<Option<Step>> {
        let (frame, registers) = self.enter(first, marked, garbage)?;
        Ok(self.emulator.run_entered(&marked.call, &frame, registers).ok().cloned())
    }

    fn observe(&mut self, first: &Emulator, marked: &MarkedStep) -> Result<(Option<Step>, Frame)> {
        let (frame, registers) = self.enter(first, marked, Garbage::of(marked.pattern))?;
        let mut accesses = self.accesses.borrow_mut();
        accesses.lower_stack_to(frame.entry_sp);
        let (entry, stack) = (&self.target.entries[marked.call.entry], accesses.stack.clone());
        accesses.roles.remove(stack.pointer(stack.used.start), stack.used.len(), GARBAGE);
        let locals = unnamed_locals(&self.target, entry, &frame);
        for part in locals.iter().chain([&(stack.used.start..frame.entry_sp)]) {
            accesses.roles.add(stack.pointer(part.start), part.len(), GARBAGE);
        }
        marked.unwritten.iter().for_each(|&(at, length)| accesses.roles.add(at, length, GARBAGE));
        accesses.blocks.clone_from(&marked.unwritten);
        accesses.callers = locals;
        accesses.callers.extend(frame.lent.iter().map(|it| it.offsets.clone()));
        accesses.is_on = true;
        drop(accesses);
        let step = self.emulator.run_entered(&marked.call, &frame, registers).ok().cloned();
        self.accesses.borrow_mut().is_on = false;
        Ok((step, frame))
    }

    fn dependence(
        &mut self,
        first: &Emulator,
        marked: &MarkedStep,
        observed: Option<Step>,
        reads: &[ByteAccess],
    ) -> Result<Option<Option<ByteAccess>>> {
        // If the program read none, garbage can only be in compared values, where any pattern
        // shows.
        if reads.is_empty() {
            let other = self.run(first, marked, Garbage::of(PATTERNS[0]))?;
            return Ok((!is_alike(&other, &observed)).then_some(None));
        }
        // The observed run may have gone deeper into the stack than garbage had been put.
        let usual = self.run(first, marked, Garbage::of(marked.pattern))?;
        for other in PATTERNS {
            if is_alike(&self.run(first, marked, Garbage::of(other))?, &usual) {
                continue;
            }
            for &read in reads {
                let exception = Some((read.at, read.length, other));
                let garbage = Garbage { pattern: marked.pattern, exception };
                if !is_alike(&self.run(first, marked, garbage)?, &usual) {
                    return Ok(Some(Some(read)));
                }
            }
            return Ok(Some(reads.first().copied()));
        }
        Ok((!is_alike(&usual, &observed)).then(|| reads.first().copied()))
    }
}

fn is_alike(a: &Option<Step>, b: &Option<Step>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => a.agrees_with(b),
        _ => a.is_none() && b.is_none(),
    }
}
