//! One step, or one substep, run on both sides under observation.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Result;

use super::Inspector;
use super::tracer::Tracer;
use crate::engine::original::InnerCall;
use crate::engine::{Request, Step};
use crate::target::State;

pub(super) struct Rerun {
    /// The original's fields in front of the step.
    pub before: State,
    pub original: Result<Step>,
    pub port: Option<Result<Step>>,
    pub tracer: Tracer,
    /// The original's calls of the entry that the target names as `substeps`.
    pub substeps: Result<Vec<InnerCall>>,
}

impl Inspector {
    pub(super) fn rerun(&mut self, request: Request) -> Result<Rerun> {
        self.emulator.prepare(request.before)?;
        let before = self.emulator.held_state().clone();
        let tracer = Rc::new(RefCell::new(Tracer::new(&self.target, self.emulator.guest())));
        self.emulator.guest().host.attach(&tracer)?;
        let (original, substeps) = self.emulator.run_noting_substeps(request.call);
        self.emulator.guest().host.detach_all()?;
        let port = self.port.as_mut().map(|port| port.step(request).cloned());
        Ok(Rerun { before, original, port, tracer: tracer.take(), substeps })
    }
}
