//! One step, or one substep, run on both sides under observation.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Result;

use super::Inspector;
use super::arithmetic::RuntimeCalls;
use super::tracer::Tracer;
use crate::engine::original::InnerCall;
use crate::engine::port::Logged;
use crate::engine::{Request, Step};
use crate::target::State;

pub(super) struct Rerun {
    /// The original's fields in front of the step.
    pub before: State,
    pub original: Result<Step>,
    pub port: Option<Result<Step>>,
    pub tracer: Tracer,
    /// The original's arithmetic, and the port's.
    pub logs: [Option<Vec<Logged>>; 2],
    /// The original's calls of the entry that the target names as `substeps`.
    pub substeps: Result<Vec<InnerCall>>,
}

impl Inspector {
    pub(super) fn rerun(&mut self, request: Request) -> Result<Rerun> {
        self.emulator.prepare(request.before)?;
        let before = self.emulator.held_state().clone();
        let tracer = Rc::new(RefCell::new(Tracer::new(&self.target, self.emulator.guest())));
        self.emulator.guest().host.attach(&tracer)?;
        let calls = RuntimeCalls::attach(&self.runtime, self.emulator.guest(), &tracer)?;
        let (original, substeps) = self.emulator.run_noting_substeps(request.call);
        self.emulator.guest().host.detach_all()?;
        let mut logs = [calls.borrow_mut().take_log(&self.target, self.emulator.guest()), None];
        let port = self.port.as_mut().map(|port| {
            let step;
            (step, logs[1]) = port.step_logged(request)?;
            Ok(step.clone())
        });
        Ok(Rerun { before, original, port, tracer: tracer.take(), logs, substeps })
    }
}
