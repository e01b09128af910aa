//! One step, or one substep, run on both sides under observation.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Result;

use super::Inspector;
use super::arithmetic::RuntimeCalls;
use super::inputs::{Given, Inputs};
use super::tracer::Tracer;
use crate::engine::checked::{Doubt, FirstReads, Unaccounted};
use crate::engine::original::InnerCall;
use crate::engine::port::Logged;
use crate::engine::{Before, Request};
use crate::spec::{Call, State, Step};

pub(super) struct Rerun {
    /// The original's fields in front of the step.
    pub before: State,
    pub inputs: Inputs,
    pub original: Result<Step>,
    pub doubt: Option<Doubt>,
    pub blind_spots: Vec<Unaccounted>,
    pub port: Option<Result<Step>>,
    pub tracer: Tracer,
    /// The original's arithmetic, and the port's.
    pub logs: [Option<Vec<Logged>>; 2],
    /// The original's calls of the entry that the target names as `substeps`.
    pub substeps: Result<Vec<InnerCall>>,
}

impl Inspector {
    /// `starts` holds the emulator's start, then the port's.
    pub(super) fn rerun(&mut self, starts: &[Before], call: &Call) -> Result<Rerun> {
        let checked = &mut self.engines.original;
        // The blind spots of earlier steps must not be reported for this one.
        checked.take_blind_spots();
        checked.prepare(starts[0])?;
        let (before, guest) =
            (checked.emulator.last_step().state.clone(), checked.emulator.guest());
        let tracer = Rc::new(RefCell::new(Tracer::new(&self.target, guest)));
        guest.machine.attach(&tracer)?;
        let calls = RuntimeCalls::attach(&self.runtime, guest, &tracer)?;
        let given = Given::new(&self.target, call, &before, guest);
        let reads = Rc::new(RefCell::new(FirstReads::default()));
        guest.machine.attach(&reads)?;
        checked.emulator.note_substeps(call);
        let original = checked.run_prepared(call).cloned();
        let substeps = checked.emulator.take_substeps(original.as_ref().ok());
        checked.emulator.guest().machine.detach_all()?;
        checked.examine()?;
        let (doubt, blind_spots) = (checked.doubt(), checked.take_blind_spots());
        let mut logs = [calls.borrow_mut().take_log(&self.target, checked.emulator.guest()), None];
        let port = self.engines.others.first_mut().map(|port| {
            let step;
            (step, logs[1]) = port.step_logged(Request { before: starts[1], call })?;
            Ok(step.clone())
        });
        let (tracer, inputs) = (tracer.take(), given.after(&reads.borrow()));
        Ok(Rerun { before, inputs, original, doubt, blind_spots, port, tracer, logs, substeps })
    }
}
