//! Follows one engine through a trace: what it is given next, and what became of each row.

use anyhow::Result;
use serde::Serialize;

use super::judge::{Judge, Unstated, ends_case};
use super::known::MarkTallies;
use super::{Basis, Check, Comparison, Inexactness, Mode, Options, Selection, Unported};
use crate::engine::checked::Doubt;
use crate::engine::{Before, Engine};
use crate::spec::{Mark, State, Step};
use crate::trace::Row;

/// What became of one row on one engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RowStatus {
    Start,
    Equal,
    /// The step agrees, but only in the digits that the trace prints.
    Rounded,
    /// The step differs as the target says that it does.
    Known,
    Diverged,
    /// The step differs, in a free run that has diverged before.
    Adrift,
    /// The step ran, but proves nothing.
    Unjudged,
    NotRun,
    /// The port does not have the step's entry yet.
    NotPorted,
    /// The step differs, but in none of the fields that the user chose.
    SelectionEqual,
    /// The step calls an entry that the user did not choose.
    LeftOut,
}

/// What is put into an engine in front of its next step.
#[derive(Clone)]
pub struct Injection {
    pub state: State,
    /// The indexes of the fields to inject, or `None` for all of them.
    pub fields: Option<Vec<usize>>,
    pub resets: bool,
}

impl Injection {
    pub fn before(&self) -> Before<'_> {
        match &self.fields {
            _ if self.resets => Before::Reset(&self.state),
            None => Before::Inject(&self.state),
            Some(fields) => Before::InjectSome(&self.state, fields),
        }
    }
}

#[derive(Default)]
pub(super) struct EngineRun<'a> {
    pub check: Check,
    pub tallies: MarkTallies<'a>,
    /// The indexes of the fields that the engine does not have.
    pub missing: Vec<usize>,
    pub injection: Option<Injection>,
    /// Whether the current case has a divergence that no mark excuses.
    pub has_diverged: bool,
    /// Whether the rest of the case cannot be run.
    is_case_over: bool,
    mode: Mode,
    only: Option<&'a Selection<'a>>,
}

impl<'a> EngineRun<'a> {
    pub fn new(
        engine: &dyn Engine,
        judge: &Judge,
        marks: &[&'a Mark],
        options: Options<'a>,
    ) -> Self {
        let Options { mode, only, keeps_all, .. } = options;
        let fields = judge.target.layout.fields();
        let missing: Vec<_> = (0..fields.len()).filter(|&it| !engine.has_field(it)).collect();
        let check = Check {
            printed_precision: judge.is_tolerant().then(Inexactness::default),
            active_steps: Some(0),
            missing_fields: missing.iter().map(|&index| fields[index].name.clone()).collect(),
            keeps_all,
            is_limited: only.is_some(),
            ..Check::new(engine.name())
        };
        let tallies = MarkTallies::new(marks, engine.name());
        Self { check, tallies, missing, mode, only, ..Self::default() }
    }

    pub fn begin_case(&mut self, judge: &Judge, row: &Row) -> RowStatus {
        if self.check.error.is_some() {
            return RowStatus::NotRun;
        }
        self.check.cases += 1;
        self.injection = Some(Injection { state: row.state.clone(), fields: None, resets: true });
        self.has_diverged = !judge.start_agrees(row);
        self.is_case_over = self.has_diverged && self.mode == Mode::FreeRun;
        if !self.has_diverged {
            return RowStatus::Start;
        }
        self.check.diverge(judge.explain_start(row));
        RowStatus::Diverged
    }

    pub fn skip(&mut self, row: &Row) -> RowStatus {
        if self.check.error.is_none() {
            self.tallies.skip(row);
            self.check.skipped_steps += 1;
        }
        RowStatus::NotRun
    }

    /// Takes a step whose entry the port lacks, and the state that the step should have left.
    /// That is injected in every mode, so that the rest of the case is still judged.
    pub fn pass_unported(&mut self, judge: &Judge, row: &Row, state: &State) -> RowStatus {
        let entry = row.call.as_ref().map_or("", |call| &judge.target.entries[call.entry].name);
        match self.only.filter(|it| !it.has_entry(row)) {
            Some(only) => only.leave_out_unported(entry),
            None => Unported::add(&mut self.check.not_ported, entry, 1),
        }
        self.tallies.skip(row);
        let resets = self.injection.as_ref().is_some_and(|it| it.resets);
        self.injection = Some(Injection { state: state.clone(), fields: None, resets });
        RowStatus::NotPorted
    }

    /// After a divergence the state may be one that the program never has, so a failure there
    /// does not take back the judgement.
    pub fn fail(&mut self, trace: &str, row: &Row, error: &anyhow::Error) -> RowStatus {
        let message = format!("{}: {error:#}", row.place(trace));
        if !self.has_diverged {
            self.check.error = Some(message);
        } else if self.check.warnings.is_empty() {
            self.check.warnings.push(format!("failed after a divergence: {message}"));
        }
        self.is_case_over = true;
        self.skip(row)
    }

    /// `supplied` is what the emulator has filled into `row`.
    pub fn judge(
        &mut self,
        judge: &Judge,
        (row, supplied): (&Row, Unstated),
        (step, found): (&Step, &Comparison),
        doubt: Option<Doubt>,
    ) -> RowStatus {
        let basis = Basis::of_agreement(found.agrees(), doubt);
        self.injection = None;
        self.is_case_over = step.outcome.ends_case();
        if let Some(only) = self.only.filter(|it| !it.has_entry(row)) {
            if basis.has_diverged {
                only.leave_out_difference();
            }
            return RowStatus::LeftOut;
        }
        if !basis.has_compared {
            self.check.skipped_steps += 1;
            self.tallies.skip(row);
            return RowStatus::Unjudged;
        }
        let only = self.only.filter(|it| it.limits_fields());
        let values = only.map_or(found.values, |it| it.values(judge, row, step, &self.missing));
        self.check.count(row.step, &found.counting(values));
        if !basis.has_diverged {
            let is_exact = found.inexactness.is_none_or(|it| it.values == 0);
            return match (basis.has_gap || values == 0, is_exact) {
                (true, _) => RowStatus::Unjudged,
                (false, true) => RowStatus::Equal,
                (false, false) => RowStatus::Rounded,
            };
        }
        let mut divergence = judge.explain(row, step);
        // An error on one side keeps the chosen fields from being compared, so it always counts.
        if let Some(only) = only.filter(|_| !ends_case(row, step)) {
            divergence.differences.retain(|it| only.has_difference(it));
            if divergence.differences.is_empty() {
                only.leave_out_difference();
                return RowStatus::SelectionEqual;
            }
        }
        judge.credit_emulator(&mut divergence.differences, supplied);
        if self.tallies.excuse(row, ends_case(row, step), &divergence) {
            self.check.known_diverging_steps += 1;
            return RowStatus::Known;
        }
        if std::mem::replace(&mut self.has_diverged, true) && self.mode == Mode::Adrift {
            return RowStatus::Adrift;
        }
        self.check.diverge(divergence);
        self.is_case_over |= self.mode == Mode::FreeRun;
        RowStatus::Diverged
    }

    /// Puts the engine back on the trace after a step with this status, if the mode does that.
    /// A mark names single steps, so the steps after an excused one are always compared.
    pub fn resume(&mut self, status: RowStatus, injection: impl FnOnce() -> Injection) {
        let is_excused =
            matches!(status, RowStatus::Known | RowStatus::SelectionEqual | RowStatus::LeftOut);
        let resets = self.is_case_over && is_excused;
        if is_excused || self.mode == Mode::Resuming {
            self.injection = Some(Injection { resets, ..injection() });
            self.is_case_over &= !resets;
        }
    }

    /// Runs the row's call, unless the engine cannot.
    pub fn step<'e>(&self, engine: &'e mut dyn Engine, row: &Row) -> Option<Result<&'e Step>> {
        let call =
            row.call.as_ref().filter(|_| !self.is_case_over && self.check.error.is_none())?;
        let before = self.injection.as_ref().map_or(Before::Nothing, Injection::before);
        Some(engine.step(crate::engine::Request { before, call }))
    }
}
