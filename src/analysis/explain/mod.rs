//! From a step that differs to the code that is responsible for it.

pub mod arithmetic;
mod cut;
mod describe;
mod explanation;
mod first_step;
mod inputs;
mod narrow;
mod rerun;
mod site;
pub mod timeline;
mod tracer;
mod when;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use serde::Serialize;

pub use explanation::{Cause, Change, Events, Explanation, Group, Substep};
pub use inputs::{Input, Inputs};
pub use site::{CodePlace, Site};
pub use when::{History, PastChange};

use crate::analysis::runtime::{self, Runtime};
use crate::compare::{
    Engines, Injection, Mode, Options, Replay, RowStatus, Status, narrowing_notes,
};
use crate::engine::{Before, Engine};
use crate::spec::{Mark, State, Target};
use crate::trace::{Header, Row};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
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
    /// The emulator, and the port if there is one.
    pub engines: Engines,
    runtime: Runtime,
}

/// A row of the trace, with both engines just in front of it.
struct ReachedRow {
    reading: Header,
    row: Row,
    /// What the emulator and the port are to be given.
    starts: Vec<Option<Injection>>,
    /// The first step of the case on the way here that an engine got wrong.
    earlier_divergence: Option<u64>,
    assumptions: Vec<String>,
}

impl Inspector {
    pub fn new(engines: Engines, trace: &Path, mode: Mode) -> Result<Self> {
        let (target, start) =
            (Arc::clone(engines.original.target()), engines.start_state().clone());
        let runtime = runtime::find(&target.program)?;
        Ok(Self { target, start, trace: trace.into(), mode, engines, runtime })
    }

    pub fn explain(&mut self, id: &StepId) -> Result<Explanation> {
        let ReachedRow { reading, row, starts, earlier_divergence, assumptions } =
            self.run_up_to(id)?;
        let Some(call) = &row.call else { return Ok(self.describe_start(&reading, &row)) };
        let starts = starts.iter().map(|it| it.as_ref().map_or(Before::Nothing, Injection::before));
        let rerun = self.rerun(&starts.collect::<Vec<_>>(), call)?;
        let mut explanation = self.describe(&reading, &row, &rerun);
        explanation.missing_inputs = self.missing_inputs(&reading, &row, &rerun)?;
        if explanation.status == Status::Diverged
            && explanation.engine != self.engines.original.name()
        {
            explanation = self.narrow(explanation, &rerun)?;
        }
        explanation.blind_spots = rerun.blind_spots;
        explanation.unnamed_inputs = self.engines.original.unnamed_inputs()?;
        explanation.notes.extend(self.mark_notes(&explanation));
        if let Some(step) = earlier_divergence {
            explanation.notes.push(format!("step {step} of this case differs already"));
        }
        explanation.notes.extend(self.limits(&reading, &row));
        let ignored = reading.ignored.iter();
        explanation
            .notes
            .extend(ignored.map(|(name, hint)| format!("column `{name}` is ignored{hint}")));
        explanation.notes.extend(narrowing_notes(&self.engines.original));
        explanation.notes.extend(assumptions);
        Ok(explanation)
    }

    /// A mark excuses nothing here, but its reason may save the search.
    fn mark_notes(&self, Explanation { id, engine, differs, .. }: &Explanation) -> Vec<String> {
        let marks = self.target.marks_of(&self.trace).into_iter();
        let marks =
            marks.filter(|it| *differs && it.is_for(engine) && it.covers(&id.case, id.step));
        let note = |Mark { place, fields, reason, .. }: &Mark| match &fields[..] {
            [] => format!("{place} marks this step as a known divergence: {reason}"),
            _ => format!("{place} marks `{}` as a known divergence: {reason}", fields.join("`, `")),
        };
        marks.map(note).collect()
    }

    /// Runs the case from its start, so that state outside the fields is right too.
    fn run_up_to(&mut self, id: &StepId) -> Result<ReachedRow> {
        let options = Options {
            mode: self.mode,
            case: Some(&id.case),
            ignores_marks: true,
            ..Options::default()
        };
        let mut replay =
            Replay::open(&self.trace, &self.target, &self.start, &self.engines, options)?;
        let trace = self.trace.display();
        let (mut last, mut earlier_divergence, mut stop) = (None, None, None);
        while let Some(mut row) = replay.next_row()? {
            if row.step == id.step {
                let starts = replay.injections();
                let (reading, assumptions) =
                    (replay.reader.header.clone(), replay.reader.assumptions());
                return Ok(ReachedRow { reading, row, starts, earlier_divergence, assumptions });
            }
            replay.run(&mut self.engines, &mut row, &mut |seen| {
                let cause = match seen.step {
                    _ if seen.status == RowStatus::NotPorted => None,
                    Some(Err(error)) => Some(format!("{error:#}")),
                    Some(Ok(step)) if step.outcome.ends_case() => {
                        Some(format!("it ends with {}", step.outcome))
                    }
                    _ => None,
                };
                stop = stop.take().or(cause.map(|it| (seen.engine, it)));
                if seen.status == RowStatus::Diverged && seen.row.step > 0 {
                    earlier_divergence.get_or_insert(seen.row.step);
                }
                true
            })?;
            if let Some((engine, cause)) = &stop {
                let (name, step) = (if *engine == 0 { "emulator" } else { "port" }, row.step);
                bail!(
                    "{trace}: the {name} does not get past step {step} of `{}`: {cause}",
                    id.case
                );
            }
            last = Some(row.step);
        }
        match last {
            Some(last) => bail!("{trace}: case `{}` ends at step {last}", id.case),
            None => bail!("{trace}: there is no case `{}`", id.case),
        }
    }
}
