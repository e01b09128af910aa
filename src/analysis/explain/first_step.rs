//! A pass over the trace that finds the step worth explaining.

use anyhow::{Context, Result, bail, ensure};

use super::{Explanation, Inspector, StepId};
use crate::compare::{Inexactness, Options, RowOnEngine, RowStatus, Status};

impl Inspector {
    /// Explains the first step of `case`, or of the trace, that is not equal, or else its last.
    pub fn explain_first(&mut self, case: Option<&str>) -> Result<Explanation> {
        let (mut first, mut unported, mut last) = (None, None, None);
        let options = Options { mode: self.mode, case, ignores_marks: true, ..Options::default() };
        let verdict = self.engines.replay_with(
            &self.trace,
            options,
            &mut |RowOnEngine { row, status, .. }| {
                match status {
                    RowStatus::Start => {}
                    RowStatus::Equal | RowStatus::Rounded => last = Some(StepId::of(row)),
                    RowStatus::NotPorted => drop(unported.get_or_insert_with(|| StepId::of(row))),
                    _ => first = Some(StepId::of(row)),
                }
                first.is_none()
            },
        );
        if let Some(error) = verdict.error {
            bail!(error);
        }
        // An entry that is not written yet must not keep the others from being explained.
        if let Some(id) = first.or(unported) {
            let (explanation, StepId { case, step }) = (self.explain(&id)?, &id);
            let is_repeated = explanation.status != Status::Equal;
            ensure!(
                is_repeated,
                "step {step} of `{case}` differed, but not when its case was run again"
            );
            return Ok(explanation);
        }
        let scope = case.map_or("the trace".into(), |it| format!("case `{it}`"));
        let last = last.with_context(|| {
            format!("{}: nothing was compared: there is no step in {scope}", verdict.trace)
        })?;
        let mut explanation = self.explain(&last)?;
        explanation.status = explanation.status.max(verdict.status());
        let is_partial =
            verdict.not_compared.iter().any(|it| self.target.layout.find(it).is_some());
        let extent = if is_partial { " in the fields with a column" } else { "" };
        let mut notes = vec![format!("no step of {scope} differs{extent}, so this is its last")];
        let all = verdict.checks.iter().filter_map(|check| check.printed_precision);
        notes.extend(
            all.reduce(Inexactness::sum).map(|it| format!("over all engines, that is {it}")),
        );
        if verdict.checks.iter().all(|check| check.is_idle()) {
            notes.push("no step changed or returned anything".into());
        }
        explanation.notes.splice(..0, notes);
        Ok(explanation)
    }
}
