//! Replays traces, and keeps the coverage of the steps on which every engine equals the trace.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;

use super::comparisons::Comparisons;
use super::recorder::{Recorder, located};
use super::{Audit, TraceTotals};
use crate::compare::{Engines, Options, RowOnEngine, RowStatus, TraceVerdict};
use crate::engine::Engine;
use crate::image::functions::Transfers;

/// An audit, with what its matching steps and its other steps have run.
pub struct Evidence {
    pub audit: Audit,
    /// What any step has run.
    pub seen: Transfers,
    pub matched: Transfers,
    pub unmatched: Transfers,
}

pub struct Auditor {
    engines: Engines,
    recorder: Rc<RefCell<Recorder>>,
    comparisons: Comparisons,
    evidence: TraceTotals,
}

impl Auditor {
    pub fn new(mut engines: Engines) -> Result<Self> {
        let recorder = Rc::new(RefCell::new(Recorder::new()));
        engines.original.emulator.guest().machine.attach(&recorder)?;
        let others = engines.others.iter().map(|it| it.name());
        let names = std::iter::once(engines.original.name()).chain(others).map(str::to_owned);
        let evidence = TraceTotals { engines: names.collect(), ..TraceTotals::default() };
        let target = Arc::clone(engines.original.target());
        let comparisons = Comparisons::new(&target, &mut engines.original.emulator)?;
        Ok(Self { engines, recorder, comparisons, evidence })
    }

    pub fn replay(&mut self, path: &Path) -> TraceVerdict {
        let (last, mut matches, mut has_run) = (self.engines.others.len(), false, false);
        let mut count = |RowOnEngine { engine, step, status, .. }: RowOnEngine| {
            if engine == 0 {
                (matches, has_run) = (true, step.is_some());
            }
            matches &= status == RowStatus::Equal;
            if engine == last {
                self.comparisons.end_step(matches && has_run);
            }
            if engine == last && has_run {
                match status {
                    RowStatus::NotPorted => self.recorder.borrow_mut().forget_step(),
                    _ => self.recorder.borrow_mut().end_step(matches),
                }
                self.evidence.steps += 1;
                self.evidence.matching_steps += u64::from(matches);
            }
            true
        };
        let verdict = self.engines.replay_with(path, Options::default(), &mut count);
        // An error may have cut the last step short.
        self.comparisons.end_step(false);
        self.evidence.add(&verdict);
        verdict
    }

    pub fn finish(mut self) -> Result<Evidence> {
        let original = &mut self.engines.original;
        let (target, inputs) = (Arc::clone(original.target()), original.unnamed_inputs()?);
        let guest = original.emulator.guest();
        let locate = |at| guest.location_of(at);
        let Recorder { matched, unmatched, .. } = &*self.recorder.borrow();
        let seen = located(&target.program, matched.union(unmatched), locate);
        let [matched, unmatched] =
            [matched, unmatched].map(|it| located(&target.program, it, locate));
        let audit = Audit::new(&target, self.evidence, &seen, &matched, &self.comparisons, inputs);
        Ok(Evidence { audit, seen, matched, unmatched })
    }
}
