//! From a step that differs to the code that is responsible for it.

pub mod arithmetic;
mod condition;
mod cut;
mod describe;
mod explanation;
mod narrow;
mod rerun;
mod site;
mod survey;
pub mod timeline;
mod tracer;
mod when;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde::Serialize;

pub use condition::Condition;
pub use explanation::{Cause, Change, Events, Explanation, Group, Substep};
pub use site::{CodePlace, Site};
pub use when::{History, Moment};

use crate::compare::{Judge, Mode, Status};
use crate::engine::emulator::Emulator;
use crate::engine::{Engine, Request};
use crate::interrupt;
use crate::target::{State, Target};
use crate::trace::{Reading, Role, Row, TraceReader};
use crate::win16::runtime::{self, Runtime};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct StepId {
    pub case: String,
    pub step: u64,
}

impl StepId {
    pub fn of(row: &Row) -> Self {
        Self { case: row.case.to_string(), step: row.step }
    }
}

/// One trace with the engines that explain it. Each method starts its cases anew.
pub struct Inspector {
    pub target: Arc<Target>,
    pub start: State,
    pub trace: PathBuf,
    pub mode: Mode,
    pub emulator: Emulator,
    pub port: Option<Box<dyn Engine>>,
    runtime: Runtime,
}

/// A row of the trace, with both engines just in front of it.
struct Approach {
    reading: Reading,
    /// `None` at step 0.
    previous: Option<Row>,
    row: Row,
    /// The first step of the case on the way here that an engine got wrong.
    earlier_divergence: Option<u64>,
    assumptions: Vec<String>,
}

impl Inspector {
    pub fn new(
        target: &Arc<Target>,
        start: State,
        trace: &Path,
        port: Option<Box<dyn Engine>>,
        mode: Mode,
    ) -> Result<Self> {
        let emulator = Emulator::new(target)?;
        let runtime = runtime::find(&target.program)?;
        Ok(Self {
            target: Arc::clone(target),
            start,
            trace: trace.into(),
            mode,
            emulator,
            port,
            runtime,
        })
    }

    pub fn explain(&mut self, id: &StepId) -> Result<Explanation> {
        let approach = self.approach(id)?;
        let Approach { reading, previous, row, .. } = &approach;
        let (Some(previous), Some(call)) = (previous, &row.call) else {
            return Ok(self.describe_start(reading, row));
        };
        let before = self.mode.injection(&self.target, &reading.fields).after(previous);
        let rerun = self.rerun(Request { before, call })?;
        let mut explanation = self.describe(reading, row, &rerun);
        if explanation.status == Status::Diverged && explanation.engine != self.emulator.name() {
            explanation = self.narrow(explanation, &rerun)?;
        }
        if let Some(step) = approach.earlier_divergence {
            explanation.notes.push(format!("step {step} of this case differs already"));
        }
        explanation.notes.extend(describe::limits(&self.target, reading, row));
        explanation.notes.extend(describe::ignored_columns(reading));
        explanation.notes.extend_from_slice(&approach.assumptions);
        Ok(explanation)
    }

    /// Runs a case from its start, so that what is no field is as it was too.
    fn approach(&mut self, id: &StepId) -> Result<Approach> {
        let mut reader =
            TraceReader::open(&self.trace, Role::Recording, &self.target, &self.start)?;
        let (trace, reading) = (self.trace.display(), reader.reading.clone());
        let judge = Judge::new(&self.target, &reading.fields);
        let (mut previous, mut earlier_divergence) = (None::<Row>, None);
        while let Some(row) = reader.next_row()? {
            interrupt::check()?;
            if *row.case != id.case {
                continue;
            }
            if row.step == id.step {
                let assumptions = reader.assumptions();
                return Ok(Approach { reading, previous, row, earlier_divergence, assumptions });
            }
            if let (Some(previous), Some(call)) = (&previous, &row.call) {
                let before = self.mode.injection(&self.target, &reading.fields).after(previous);
                let request = Request { before, call };
                for engine in engines(&mut self.emulator, &mut self.port) {
                    let name = engine.name().to_owned();
                    let stop = || {
                        let (case, step) = (&row.case, row.step);
                        format!("{trace}: the {name} does not get past step {step} of `{case}`")
                    };
                    let step = engine.step(request).with_context(stop)?;
                    if step.outcome.ends_case() {
                        bail!("{}: it ends with {}", stop(), step.outcome);
                    }
                    if !judge.agrees(&row, step) {
                        earlier_divergence.get_or_insert(row.step);
                    }
                }
            }
            previous = Some(row);
        }
        match previous {
            Some(last) => bail!("{trace}: case `{}` ends at step {}", id.case, last.step),
            None => bail!("{trace}: there is no case `{}`", id.case),
        }
    }
}

fn engines<'a>(
    emulator: &'a mut Emulator,
    port: &'a mut Option<Box<dyn Engine>>,
) -> impl Iterator<Item = &'a mut (dyn Engine + 'static)> {
    std::iter::once(emulator as &mut (dyn Engine + 'static)).chain(port.as_deref_mut())
}
