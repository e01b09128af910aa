//! Adds the rows of a replay to a timeline. What differs in them is the comparator's to say.

use std::collections::{HashMap, HashSet};

use super::track::{Cell, Column};
use super::{CaseStart, Timeline};
use crate::compare::{Difference, Judge, RowOnEngine, RowStatus};
use crate::spec::{ANSWERS_COLUMN, Event, Field, Outcome, State, Step, Target};
use crate::trace::Row;

type Differences<'a> = HashMap<&'a str, &'a Difference>;

pub(super) struct Builder<'a> {
    pub timeline: Timeline,
    judge: Judge<'a>,
    has_column: Vec<bool>,
    /// The last row's state, if it is shown whole. What equals it need not be spelled again.
    previous: Option<State>,
    /// Whether the emulator has diverged in the row that comes next.
    pub has_emulator_diverged: bool,
    /// The entries that have had a step without a verdict, with that step's status.
    undecided: HashSet<(usize, RowStatus)>,
}

impl<'a> Builder<'a> {
    /// `columns` lists the fields that the trace has a column for.
    pub fn new(target: &'a Target, columns: &[usize]) -> Self {
        let fields = target.layout.fields();
        let mut has_column = vec![false; fields.len()];
        columns.iter().for_each(|&index| has_column[index] = true);
        let fields = fields.iter().map(|_| Column::default()).collect();
        Self {
            timeline: Timeline { fields, ..Timeline::default() },
            judge: Judge::new(target, columns),
            has_column,
            previous: None,
            has_emulator_diverged: false,
            undecided: HashSet::new(),
        }
    }

    pub fn add(&mut self, &RowOnEngine { row, step: answer, status, .. }: &RowOnEngine) {
        let at = self.timeline.rows;
        if row.step == 0 {
            self.timeline.cases.push(CaseStart { name: row.case.to_string(), first: at });
        }
        let step = answer.and_then(|it| it.as_deref().ok());
        let found = match (status, step) {
            (RowStatus::Diverged | RowStatus::Adrift, Some(step)) => {
                self.judge.explain(row, step).differences
            }
            (RowStatus::Diverged, None) => self.judge.explain_start(row).differences,
            _ => Vec::new(),
        };
        // A field can be named a second time, with a value that is solved from the digest.
        let differences = found.iter().rev().map(|it| (it.field.as_str(), it)).collect();
        self.add_fields(row, step, &differences);
        self.add_others(row, step, &differences);

        let failure = answer.and_then(|it| it.as_ref().err()).map(|it| format!("{it:#}"));
        if let Some(call) = &row.call
            && (failure.is_some() || status == RowStatus::Unjudged)
            && self.undecided.insert((call.entry, status))
        {
            self.timeline.undecided.push(at);
        }
        let refusal = found.iter().find(|it| it.not_legal).and_then(|it| it.note.clone());
        let timeline = &mut self.timeline;
        timeline.message.set(at, failure.or(refusal).into());
        let entry = row.call.as_ref().map(|call| self.judge.target.answered_call_text(call));
        timeline.entry.set(at, entry.into());
        timeline.standing.set(at, status);
        timeline.not_run += u64::from(status == RowStatus::NotRun && row.step > 0);
        if status == RowStatus::Diverged || self.has_emulator_diverged {
            timeline.divergences.push(at);
        }
        timeline.rows += 1;
    }

    fn add_fields(&mut self, row: &Row, step: Option<&Step>, differences: &Differences) {
        let replayed =
            if row.step == 0 { Some(&row.state) } else { survived(step).map(|it| &it.state) };
        let (at, is_identical) = (self.timeline.rows, replayed == Some(&row.state));
        let rounding = row.rounding.as_ref().filter(|_| self.judge.is_tolerant());
        let text = |state: &State, field: &Field| state.get(field).to_string();
        let fields = self.judge.target.layout.fields().iter().enumerate();
        for (column, (index, field)) in self.timeline.fields.iter_mut().zip(fields) {
            if let Some(difference) = differences.get(field.name.as_str()) {
                column.set_difference(at, difference);
                continue;
            }
            let is_known = !has_ended(row) && (row.is_whole || self.has_column[index]);
            let is_recorded = |state: &State| state.bytes_of(field) == row.state.bytes_of(field);
            if !is_known {
                column.recorded.set(at, Cell::Unknown);
            } else if !self.previous.as_ref().is_some_and(is_recorded) {
                column.recorded.set(at, Cell::Text(text(&row.state, field)));
            }
            let cell = match replayed {
                None => Cell::Unknown,
                Some(state) if is_known && (is_identical || is_recorded(state)) => Cell::AsRecorded,
                Some(state) => {
                    let gap = rounding.and_then(|it| it.field_gap(index, &state.get(field)));
                    Cell::of_engine(text(state, field), gap.is_some())
                }
            };
            column.replayed.set(at, cell);
        }
        let is_shown = row.is_whole && !has_ended(row) && differences.is_empty();
        self.previous = is_shown.then(|| row.state.clone());
    }

    fn add_others(&mut self, row: &Row, step: Option<&Step>, differences: &Differences) {
        let outcome = step.map(|it| &it.outcome);
        let results = [row.outcome.as_ref(), outcome].map(|it| it.map(Outcome::to_string));
        let rounding = row.rounding.as_ref().filter(|_| self.judge.is_tolerant());
        let gap = rounding.zip(outcome).and_then(|(it, outcome)| it.result_gap(outcome.values()));
        let recorded = row.events.as_deref().filter(|_| !has_ended(row));
        let calls =
            [recorded, survived(step).map(|it| &it.events[..])].map(|it| it.map(Event::joined));
        let Timeline { rows, result, calls: call_column, answers, digest, .. } = &mut self.timeline;
        for (name, column, sides, is_rounded) in [
            ("result", result, results, gap.is_some()),
            ("calls", call_column, calls, false),
            (ANSWERS_COLUMN, answers, [None, None], false),
            ("digest", digest, [None, None], false),
        ] {
            match differences.get(name) {
                Some(difference) => column.set_difference(*rows, difference),
                None => column.set(*rows, sides, is_rounded),
            }
        }
    }
}

fn has_ended(row: &Row) -> bool {
    row.outcome.as_ref().is_some_and(Outcome::ends_case)
}

fn survived(step: Option<&Step>) -> Option<&Step> {
    step.filter(|step| !step.outcome.ends_case())
}
