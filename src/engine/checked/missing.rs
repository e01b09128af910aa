//! Looks for a missing field behind a step in which the emulator differs from the real program.
//!
//! A trace holds nothing about memory that is no field, so its real value cannot be looked up.
//! Instead the step is run again with other values in each variable that it reads.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;
use serde::Serialize;

use super::CheckedEmulator;
use super::accesses::{ByteAccess, Stack};
use super::advice::{Adviser, Unaccounted, Variable};
use super::cover::locate;
use super::first_reads::FirstReads;
use super::probe::{MarkedStep, budget_to_repeat};
use super::region::{Namer, Placed};
use super::roles::{CONSTANT, COVERED, Roles, SCRATCH};
use crate::cpu::unicorn::Garbage;
use crate::engine::emulator::Emulator;
use crate::engine::original::Frame;
use crate::machine::{FarPtr, GuestMemory, INSTANCE_HEADER};
use crate::spec::{Step, Target};

/// The search stops at either limit, so that it adds a moment at most to a verdict.
const MAX_RUNS: usize = 4096;
const MAX_BLOCKS: u64 = 1 << 24;

/// What other values in a variable did to the step, in rising order of weight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// The step reads it, and nothing more is known.
    #[default]
    Read,
    /// Another value changes the step.
    Matters,
    /// With another value, the emulator gives the trace's row.
    Reproduces,
}

/// Memory that the step read, and of which the trace gave the emulator no value.
#[derive(Clone, Debug, Serialize)]
pub struct MissingField {
    #[serde(flatten)]
    pub memory: Unaccounted,
    pub evidence: Evidence,
}

struct Candidate {
    variable: Variable,
    reads: Vec<ByteAccess>,
    evidence: Evidence,
}

/// An emulator that can repeat the marked step of the first one.
struct Repeater<'a> {
    emulator: Emulator,
    first: &'a Emulator,
    marked: &'a MarkedStep,
    stack: &'a Stack,
}

impl CheckedEmulator {
    /// The fields whose lack may be why the last step is not one that `is_recorded`, best first.
    pub fn missing_fields(
        &mut self,
        is_recorded: &dyn Fn(&Step) -> bool,
    ) -> Result<Vec<MissingField>> {
        if !self.can_repeat {
            return Ok(Vec::new());
        }
        let (target, stack) = (&self.target, &self.accesses.borrow().stack.clone());
        let (first, marked) = (&self.emulator, &self.marked);
        let mut repeater = Repeater { emulator: Emulator::new(target)?, first, marked, stack };
        repeater
            .emulator
            .guest()
            .machine
            .set_budget(budget_to_repeat(target, first).min(MAX_BLOCKS));

        repeater.rewind()?;
        let mut roles = declared(target, &mut repeater.emulator);
        let (usual, frame, reads) = repeater.observe(&mut roles)?;
        // The step may have been refused for another reason than its values.
        if usual.as_ref().is_some_and(is_recorded) {
            return Ok(Vec::new());
        }
        let emulator = &mut repeater.emulator;
        let (entry, pointers) = (marked.call.entry, HashMap::new());
        let mut namer = Namer { target, emulator, stack, entry, frame: &frame, pointers };
        let placed: Vec<_> = reads.into_iter().map(|it| (namer.place(it), it)).collect();
        let mut candidates = candidates(&mut Adviser { target, emulator }, placed);
        repeater.try_values(&mut candidates, usual.as_ref(), is_recorded)?;

        // A failure has a message of its own, which mere possibilities would only bury.
        let needs_proof =
            usual.is_none() || candidates.iter().any(|it| it.evidence == Evidence::Reproduces);
        let (runtime, mut found) = (self.runtime()?, Vec::new());
        let mut adviser = Adviser { target, emulator: &mut repeater.emulator };
        for Candidate { variable, reads, evidence } in candidates {
            let (ByteAccess { at, by, .. }, is_proved) =
                (reads[0], evidence == Evidence::Reproduces);
            let table = match roles.of(at) {
                // A constant has been vouched for, so it takes more to doubt it.
                role if role & CONSTANT != 0 && !is_proved => continue,
                role if role & CONSTANT != 0 => Some("constants"),
                role if role & SCRATCH != 0 => Some("scratch"),
                _ => None,
            };
            let is_idle = evidence == Evidence::Read && adviser.is_runtimes(by, runtime);
            if is_proved || !(needs_proof || is_idle) {
                found.push(MissingField { memory: adviser.of_missing(&variable, table), evidence });
            }
        }
        found.sort_by_key(|it| std::cmp::Reverse(it.evidence));
        Ok(found)
    }
}

/// What the target says of each byte, where its pointers lead now.
fn declared(target: &Target, emulator: &mut Emulator) -> Roles {
    let mut roles = Roles::new();
    let pointers = emulator.guest().pointees().keys().filter_map(|it| it.last_pointer());
    let pointers: Vec<_> = pointers.map(|(address, hop)| (address, hop.pointer_size())).collect();
    let fields = target.layout.fields().iter();
    let fields = fields.filter_map(|it| Some((it.address()?, it.scalar.size(), COVERED)));
    let lists = [
        (&pointers, COVERED),
        (&target.scratch.memory, SCRATCH),
        (&target.constants.memory, CONSTANT),
    ];
    let listed =
        lists.iter().flat_map(|&(list, role)| list.iter().map(move |it| (&it.0, it.1, role)));
    for (address, length, role) in fields.chain(listed) {
        locate(emulator, address).inspect(|&at| roles.add(at, length, role));
    }
    roles
}

fn candidates(adviser: &mut Adviser, mut placed: Vec<(Placed, ByteAccess)>) -> Vec<Candidate> {
    placed.sort_by(|a, b| a.0.cmp(&b.0));
    let variables = adviser.read_variables(placed.iter().map(|it| it.0.clone()).collect());
    let read = |part: &Placed| placed[placed.partition_point(|it| it.0 < *part)].1;
    let candidate = |variable: Variable| {
        let reads = variable.0.iter().map(read).collect();
        Candidate { variable, reads, evidence: Evidence::Read }
    };
    variables.into_iter().map(candidate).collect()
}

impl Repeater<'_> {
    fn rewind(&mut self) -> Result<()> {
        let garbage = Garbage::of(self.marked.pattern);
        self.marked.rewind(&mut self.emulator, self.first, self.stack, garbage)
    }

    /// The step is `None` if the original fails.
    fn run(&mut self) -> Result<(Option<Step>, Frame)> {
        let (frame, registers) = self.emulator.enter(&self.marked.call)?;
        Ok((self.emulator.run_entered(&self.marked.call, &frame, registers).ok().cloned(), frame))
    }

    /// Also gives the reads of data that is no field.
    fn observe(&mut self, roles: &mut Roles) -> Result<(Option<Step>, Frame, Vec<ByteAccess>)> {
        let seen = Rc::new(RefCell::new(FirstReads::default()));
        self.emulator.guest().machine.attach(&seen)?;
        let (step, frame) = self.run()?;
        self.emulator.guest().machine.detach_all()?;
        let (stack, memory) = (self.stack, self.emulator.machine().memory());
        let lowest = stack.used.start.min(frame.entry_sp);
        roles.add(stack.pointer(lowest), (lowest..stack.used.end).len(), COVERED);
        roles.add(stack.pointer(0), INSTANCE_HEADER.into(), COVERED);
        let mut reads = Vec::new();
        for read in seen.take().reads.into_iter().filter(|it| !memory.is_code(it.at.selector)) {
            let runs = roles.runs(read.at, read.length, |role| role & COVERED == 0);
            reads.extend(runs.into_iter().map(|(at, length)| ByteAccess { at, length, ..read }));
        }
        Ok((step, frame, reads))
    }

    /// Every candidate gets a value before any gets the next, in case the limits end the search.
    fn try_values(
        &mut self,
        candidates: &mut [Candidate],
        usual: Option<&Step>,
        is_recorded: &dyn Fn(&Step) -> bool,
    ) -> Result<()> {
        let (mut runs, mut blocks) = (0, 0);
        for value in [1, 0, -1].into_iter().chain(2..=255) {
            for candidate in &mut *candidates {
                if runs == MAX_RUNS || blocks > MAX_BLOCKS {
                    return Ok(());
                }
                let step = self.run_with(&candidate.reads, value)?;
                (runs, blocks) = (runs + 1, blocks + self.emulator.machine().blocks_run());
                // A pointer to nowhere makes any step fail, which says nothing about this one.
                let evidence = match step {
                    Some(step) if is_recorded(&step) => Evidence::Reproduces,
                    Some(step) if !usual.is_some_and(|it| it.agrees_with(&step)) => {
                        Evidence::Matters
                    }
                    _ => Evidence::Read,
                };
                candidate.evidence = candidate.evidence.max(evidence);
            }
            // With more rounds, another variable would fit by chance sooner or later.
            if candidates.iter().any(|it| it.evidence == Evidence::Reproduces) {
                break;
            }
        }
        Ok(())
    }

    /// Runs the step so that each of `reads` finds `value`.
    fn run_with(&mut self, reads: &[ByteAccess], value: i64) -> Result<Option<Step>> {
        self.rewind()?;
        for &ByteAccess { at, length, .. } in reads {
            if self.put(at, length, value).is_err() {
                return Ok(None);
            }
        }
        Ok(self.run().ok().and_then(|it| it.0))
    }

    fn put(&mut self, at: FarPtr, length: usize, value: i64) -> Result<()> {
        let bytes: Vec<_> = value.to_le_bytes().into_iter().cycle().take(length).collect();
        self.emulator.guest().machine.memory_mut().write(at, &bytes)
    }
}
