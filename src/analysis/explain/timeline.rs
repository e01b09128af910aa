//! Every value of a trace and of one engine's replay of it, kept as changes only.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde::{Serialize, Serializer};

use crate::compare::{Engines, Mode, Options, RowOnEngine, RowStatus, Verdict, narrowing_notes};
use crate::spec::{Event, Field, Outcome, State, Target};
use crate::trace::{Role, Row, TraceReader};

/// Rows are counted from 0 through all cases, each case's step 0 included.
#[derive(Default, Serialize)]
pub struct Timeline {
    pub rows: usize,
    pub cases: Vec<CaseStart>,
    /// There is one column for each field of the target.
    pub fields: Vec<Column>,
    pub entry: Track<Cell>,
    pub result: Column,
    pub calls: Column,
    pub standing: Track<RowStatus>,
    /// The rows at which a replay in the same mode reports a divergence.
    pub divergences: Vec<usize>,
    /// The engine's failures, by row.
    pub failures: Vec<(usize, String)>,
}

#[derive(Serialize)]
pub struct CaseStart {
    pub name: String,
    pub first: usize,
}

#[derive(Default, Serialize)]
pub struct Column {
    recorded: Track<Cell>,
    replayed: Track<Cell>,
}

/// Each value holds from its row on. A row is stored as its distance from the one before.
#[derive(Serialize)]
pub struct Track<T> {
    gaps: Vec<usize>,
    values: Vec<T>,
    #[serde(skip)]
    last_row: usize,
}

#[derive(PartialEq)]
pub enum Cell {
    Unknown,
    AsRecorded,
    Text(String),
}

impl Timeline {
    /// The timeline shows the last of `engines`, but the verdict covers all of them.
    pub fn record(engines: &mut Engines, path: &Path, mode: Mode) -> Result<(Self, Verdict)> {
        let (target, last) =
            (&std::sync::Arc::clone(engines.original.target()), engines.others.len());
        let reading =
            TraceReader::open(path, Role::Recording, target, engines.start_state())?.header;
        let fields = target.layout.fields();
        let mut has_column = vec![false; fields.len()];
        reading.fields.iter().for_each(|&index| has_column[index] = true);
        let blank = fields.iter().map(|_| Column::default()).collect();
        let timeline = Self { fields: blank, ..Self::default() };
        let mut builder = TimelineBuilder { timeline, target, has_column, previous: None };
        let options = Options { mode, ignores_marks: true, ..Options::default() };
        let verdict = engines.replay_with(path, options, &mut |seen| {
            if seen.engine == last {
                builder.add(&seen);
            }
            true
        });
        if let Some(error) = verdict.error {
            bail!(error);
        }
        ensure!(builder.timeline.rows > 0, "{}: the trace has no rows", verdict.trace);
        let notes = narrowing_notes(&engines.original);
        Ok((builder.timeline, Verdict::new(vec![verdict], notes)))
    }

    pub fn row(&self, case: &str, step: u64) -> Option<usize> {
        Some(self.cases.iter().find(|it| it.name == case)?.first + step as usize)
    }

    /// The name of a row's case, and its step.
    pub fn place(&self, row: usize) -> (&str, u64) {
        let case = &self.cases[self.cases.partition_point(|case| case.first <= row) - 1];
        (&case.name, (row - case.first) as u64)
    }
}

struct TimelineBuilder<'a> {
    timeline: Timeline,
    target: &'a Target,
    has_column: Vec<bool>,
    /// The last row's state, if it was whole. What equals it need not be spelled again.
    previous: Option<State>,
}

impl TimelineBuilder<'_> {
    fn add(&mut self, &RowOnEngine { row, step, status, .. }: &RowOnEngine) {
        if row.step == 0 {
            self.timeline
                .cases
                .push(CaseStart { name: row.case.to_string(), first: self.timeline.rows });
        }
        if let Some(Err(error)) = step {
            self.timeline.failures.push((self.timeline.rows, format!("{error:#}")));
        }
        let step = step.and_then(|it| it.as_deref().ok());
        let status = match status {
            RowStatus::Rounded => RowStatus::Equal,
            RowStatus::NotPorted => RowStatus::Unjudged,
            other => other,
        };
        let has_ended = row.outcome.as_ref().is_some_and(Outcome::ends_case);
        let survived = step.filter(|step| !step.outcome.ends_case());
        let state = if row.step == 0 { Some(&row.state) } else { survived.map(|it| &it.state) };
        self.add_fields(row, has_ended, state);
        let (at, timeline) = (self.timeline.rows, &mut self.timeline);
        let entry = row.call.as_ref().map(|call| self.target.answered_call_text(call));
        timeline.entry.set(at, entry.into());
        let result = row.outcome.as_ref().map(Outcome::to_string);
        timeline.result.set(at, result, step.map(|step| step.outcome.to_string()));
        let calls = row.events.as_deref().filter(|_| !has_ended).map(Event::joined);
        timeline.calls.set(at, calls, survived.map(|step| Event::joined(&step.events)));
        timeline.standing.set(at, status);
        if status == RowStatus::Diverged {
            timeline.divergences.push(at);
        }
        timeline.rows += 1;
    }

    fn add_fields(&mut self, row: &Row, has_ended: bool, replayed: Option<&State>) {
        let (at, is_identical) = (self.timeline.rows, replayed == Some(&row.state));
        let text = |state: &State, field: &Field| Cell::Text(state.get(field).to_string());
        let fields = self.target.layout.fields().iter().zip(&self.has_column);
        for (column, (field, &has_column)) in self.timeline.fields.iter_mut().zip(fields) {
            let is_known = !has_ended && (row.is_whole || has_column);
            let is_recorded = |state: &State| state.bytes_of(field) == row.state.bytes_of(field);
            if !is_known {
                column.recorded.set(at, Cell::Unknown);
            } else if !self.previous.as_ref().is_some_and(is_recorded) {
                column.recorded.set(at, text(&row.state, field));
            }
            let cell = match replayed {
                None => Cell::Unknown,
                Some(state) if is_known && (is_identical || is_recorded(state)) => Cell::AsRecorded,
                Some(state) => text(state, field),
            };
            column.replayed.set(at, cell);
        }
        self.previous = (row.is_whole && !has_ended).then(|| row.state.clone());
    }
}

impl Column {
    fn set(&mut self, row: usize, recorded: Option<String>, replayed: Option<String>) {
        let is_same = recorded.is_some() && recorded == replayed;
        self.replayed.set(row, if is_same { Cell::AsRecorded } else { replayed.into() });
        self.recorded.set(row, recorded.into());
    }
}

impl<T: PartialEq> Track<T> {
    fn set(&mut self, row: usize, value: T) {
        if self.values.last() != Some(&value) {
            self.gaps.push(row - self.last_row);
            self.values.push(value);
            self.last_row = row;
        }
    }
}

impl<T> Default for Track<T> {
    fn default() -> Self {
        Self { gaps: Vec::new(), values: Vec::new(), last_row: 0 }
    }
}

impl From<Option<String>> for Cell {
    fn from(text: Option<String>) -> Self {
        text.map_or(Self::Unknown, Self::Text)
    }
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unknown => serializer.serialize_none(),
            Self::AsRecorded => serializer.serialize_bool(true),
            Self::Text(text) => serializer.serialize_str(text),
        }
    }
}
