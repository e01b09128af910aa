//! The emulator's part in a step: it runs first, completes the row, and may object to it.

use anyhow::Result;

use super::{Engines, Replay, RowOnEngine, Witness, injection};
use crate::compare::judge::{Unstated, ends_case};
use crate::compare::{BlindSpots, Comparison, MissingInputs, RowStatus};
use crate::engine::checked::{CheckedEmulator, Doubt, Scrutiny};
use crate::trace::{Origin, Row};

/// Each search for a missing field starts an emulator, so a trace gets only a few.
const MAX_SEARCHES: usize = 3;

impl Replay<'_> {
    pub(super) fn step(
        &mut self,
        engines: &mut Engines,
        row: &mut Row,
        listen: &mut dyn FnMut(RowOnEngine),
    ) -> Result<()> {
        let unstated = self.judge.unstated(row);
        self.unstated.fields |= unstated.fields;
        let (status, agrees) = self.step_original(&mut engines.original, row, listen)?;
        let objection = self.objection(engines, row, unstated, status);
        let doubt = engines.original.doubt().filter(|_| status != RowStatus::NotRun);
        let (judge, original) = (&self.judge, engines.original.emulator.last_step());
        if agrees {
            judge.complete(row, original);
        } else {
            if !row.is_whole && status != RowStatus::NotRun && !original.outcome.ends_case() {
                judge.fill_fields(row, &original.state);
            }
            self.runs[0].resume(status, || injection(judge, row, None));
        }
        let exact_state = agrees.then_some(&original.state);
        let witness = Witness { exact_state, unstated, doubt, objection };
        self.step_others(&mut engines.others, row, &witness, listen)
    }

    /// Also gives whether the emulator's step can stand for the row.
    fn step_original(
        &mut self,
        original: &mut CheckedEmulator,
        row: &Row,
        listen: &mut dyn FnMut(RowOnEngine),
    ) -> Result<(RowStatus, bool)> {
        let (judge, run, trace) = (&self.judge, &mut self.runs[0], &self.verdict.trace);
        let mut found = Comparison::default();
        let ran =
            run.step(original, row).map(|it| it.map(|step| found = judge.compare(row, step, &[])));
        let (has_run, agrees) = (ran.is_some(), matches!(ran, Some(Ok(()))) && found.agrees());
        // A row is a second run on other garbage.
        if has_run && !agrees {
            original.examine()?;
        }
        let doubt = original.doubt().filter(|_| has_run);
        if doubt.is_some() {
            let first = || BlindSpots { steps: 0, first: row.place(trace), causes: Vec::new() };
            self.verdict.blind_spots.get_or_insert_with(first).steps += 1;
        }
        let step = ran.map(|it| it.map(|()| original.emulator.last_step()));
        let status = match &step {
            None => run.skip(row),
            Some(Err(error)) => run.fail(trace, row, error),
            Some(Ok(step)) => run.judge(judge, (row, Unstated::default()), (step, &found), doubt),
        };
        listen(RowOnEngine { engine: 0, row, step: step.as_ref(), status });
        let is_open = has_run && !agrees && status != RowStatus::Known;
        if is_open && self.verdict.missing_inputs.is_none() && self.searches < MAX_SEARCHES {
            self.searches += 1;
            let source = (trace.as_str(), &self.reader.header);
            self.verdict.missing_inputs = MissingInputs::find(original, judge, source, row)?;
        }
        Ok((status, agrees && doubt != Some(Doubt::Garbage)))
    }

    /// Says why agreeing with this row is not enough, if the verdict would not show that anyway.
    fn objection(
        &self,
        engines: &Engines,
        row: &Row,
        unstated: Unstated,
        status: RowStatus,
    ) -> Option<String> {
        let run = &self.runs[0];
        let has_failed = run.has_diverged || run.check.error.is_some();
        let is_reproduced =
            [RowStatus::Equal, RowStatus::Rounded, RowStatus::Unjudged].contains(&status);
        if is_reproduced || (engines.judges_original && has_failed) {
            return None;
        }
        let origin = self.reader.header.origin.as_ref();
        // A mark says that the trace is right and the emulator wrong, which a port cannot vouch for.
        let is_trusted = origin.is_some_and(Origin::is_from_wine)
            || (status == RowStatus::Known && !origin.is_some_and(Origin::is_from_port));
        let has_ended =
            status == RowStatus::NotRun || ends_case(row, engines.original.emulator.last_step());
        let cause = if unstated.any() {
            "cannot supply what the row does not state"
        } else if !is_trusted {
            "nothing shows that this is what the original does, since it is no Wine trace"
        } else if has_ended
            && status != RowStatus::Known
            && engines.original.scrutiny() != Scrutiny::None
        {
            "cannot look for blind spots; --no-blind-spots does without"
        } else {
            return None;
        };
        let detail = run.check.error.as_ref().map_or_else(String::new, |it| format!("\n{it}"));
        let and = if cause.starts_with("cannot") { "and so" } else { "so" };
        Some(format!("the emulator does not reproduce this row, {and} {cause}{detail}"))
    }
}
