//! Replays traces, and keeps the coverage of the steps on which every engine equals the trace.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::recorder::Recorder;
use super::{Audit, Evidence, Transfers};
use crate::compare::{Mode, TraceVerdict, replay_noting};
use crate::engine::Engine;
use crate::engine::emulator::Emulator;
use crate::engine::machine::Machine;
use crate::ne::{FarPtr, Location, SegmentNumber};
use crate::target::{State, Target};
use crate::trace::Row;

pub struct Auditor {
    target: Arc<Target>,
    start: State,
    /// The emulator is last, so that the port's answer is known when its step ends.
    engines: Vec<Box<dyn Engine>>,
    recorder: Rc<RefCell<Recorder>>,
    selectors: Vec<u16>,
    evidence: Evidence,
}

impl Auditor {
    pub fn new(target: &Arc<Target>, port: Option<Box<dyn Engine>>) -> Result<Self> {
        let mut emulator =
            Emulator::new(target).with_context(|| target.path.display().to_string())?;
        let (start, recorder) = (emulator.start_state().clone(), Recorder::new());
        let (host, recorder) = (&mut emulator.guest().host, Rc::new(RefCell::new(recorder)));
        host.attach(&recorder)?;
        let numbers = 1..=target.program.file.segments.len() as u16;
        let selectors = numbers.map(|it| host.selector(SegmentNumber(it))).collect();
        let mut engines = Vec::from_iter(port);
        engines.push(Box::new(emulator));
        let names = engines.iter().rev().map(|it| it.name().to_owned()).collect();
        let evidence = Evidence { engines: names, ..Evidence::default() };
        Ok(Self { target: Arc::clone(target), start, engines, recorder, selectors, evidence })
    }

    pub fn replay(&mut self, path: &Path) -> TraceVerdict {
        let emulator = self.engines.len() - 1;
        let (port_lines, evidence) =
            (RefCell::new(HashSet::new()), RefCell::new(&mut self.evidence));
        let note = |engine: usize, row: &Row, matches: bool| {
            if engine != emulator {
                port_lines.borrow_mut().extend(matches.then_some(row.line));
                return;
            }
            let port_matches = emulator == 0 || port_lines.borrow_mut().remove(&row.line);
            self.recorder.borrow_mut().end_step(matches && port_matches);
            let mut evidence = evidence.borrow_mut();
            evidence.steps += 1;
            evidence.matching_steps += u64::from(matches && port_matches);
        };
        let (target, start) = (&self.target, &self.start);
        let verdict = replay_noting(path, target, start, &mut self.engines, Mode::Injected, &note);
        self.evidence.add(&verdict);
        verdict
    }

    /// The audit, and what the matching steps ran.
    pub fn finish(self) -> (Audit, Transfers) {
        let locate = |at: FarPtr| {
            let index = self.selectors.iter().position(|it| it | 3 == at.selector | 3)?;
            Some(Location::new(index as u16 + 1, at.offset))
        };
        let Recorder { matched, unmatched, .. } = &*self.recorder.borrow();
        let seen = Transfers::new(&self.target.program, matched.union(unmatched), locate);
        let proved = Transfers::new(&self.target.program, matched, locate);
        (Audit::new(&self.target, self.evidence, &seen, &proved), proved)
    }
}
