//! Every value of a trace and of one engine's replay of it, kept as changes only.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde::{Serialize, Serializer};

use crate::compare::{Judge, Listener, Mode, Next, Window, place};
use crate::engine::{Engine, Outcome, Step};
use crate::target::{Event, Field, State, Target};
use crate::trace::{Role, Row, TraceReader};

/// Rows are counted from 0 through all cases, each case's step 0 included.
#[derive(Default, Serialize)]
pub struct Timeline {
    pub rows: usize,
    pub cases: Vec<Case>,
    /// One for each field of the target.
    pub fields: Vec<Column>,
    pub entry: Track<Cell>,
    pub result: Column,
    pub calls: Column,
    pub standing: Track<Standing>,
    /// The rows at which a replay in the same mode reports a divergence.
    pub divergences: Vec<usize>,
    /// The engine's failures after a divergence, by row.
    pub failures: Vec<(usize, String)>,
}

#[derive(Serialize)]
pub struct Case {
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

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Start,
    Equal,
    Diverged,
    /// It differs, in a free run that has diverged before.
    Adrift,
    NotRun,
}

impl Timeline {
    /// Unlike a replay, a free run goes on after its divergence, to show where it leads.
    pub fn record(
        path: &Path,
        target: &Target,
        start: &State,
        engine: &mut dyn Engine,
        mode: Mode,
    ) -> Result<Self> {
        let mut reader = TraceReader::open(path, Role::Recording, target, start)?;
        let (columns, fields) = (reader.reading.fields.clone(), target.layout.fields());
        let mut has_column = vec![false; fields.len()];
        columns.iter().for_each(|&index| has_column[index] = true);
        let blank = fields.iter().map(|_| Column::default()).collect();
        let mut recorder = Recorder {
            timeline: Self { fields: blank, ..Self::default() },
            trace: path.display().to_string(),
            target,
            judge: Judge::new(target, &columns),
            mode,
            has_column,
            previous: None,
            has_diverged: false,
            error: None,
        };
        let injection = mode.injection(target, &columns);
        let (mut window, mut next) = (Window::default(), Next::Step);
        while next != Next::Stop && window.refill(&mut reader)? {
            next = window.run(engine, injection, &mut recorder, next);
        }
        if let Some(error) = recorder.error {
            bail!(error);
        }
        ensure!(recorder.timeline.rows > 0, "{}: the trace has no rows", recorder.trace);
        Ok(recorder.timeline)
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

struct Recorder<'a> {
    timeline: Timeline,
    trace: String,
    target: &'a Target,
    judge: Judge<'a>,
    mode: Mode,
    has_column: Vec<bool>,
    /// The last row's state, if it was whole. What equals it need not be spelled again.
    previous: Option<State>,
    /// Whether the current case has.
    has_diverged: bool,
    error: Option<String>,
}

impl Recorder<'_> {
    fn add(&mut self, row: &Row, step: Option<&Step>, standing: Standing) {
        let has_ended = row.outcome.as_ref().is_some_and(Outcome::ends_case);
        let survived = step.filter(|step| !step.outcome.ends_case());
        let state = if row.step == 0 { Some(&row.state) } else { survived.map(|it| &it.state) };
        self.add_fields(row, has_ended, state);
        let (at, timeline) = (self.timeline.rows, &mut self.timeline);
        let entry = row.call.as_ref().map(|call| self.target.call_text(call));
        timeline.entry.set(at, entry.into());
        let result = row.outcome.as_ref().map(Outcome::to_string);
        timeline.result.set(at, result, step.map(|step| step.outcome.to_string()));
        let calls = row.events.as_deref().filter(|_| !has_ended).map(Event::joined);
        timeline.calls.set(at, calls, survived.map(|step| Event::joined(&step.events)));
        timeline.standing.set(at, standing);
        if standing == Standing::Diverged {
            timeline.divergences.push(at);
            self.has_diverged = true;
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

impl Listener for Recorder<'_> {
    fn begin_case(&mut self, row: &Row) {
        self.timeline.cases.push(Case { name: row.case.to_string(), first: self.timeline.rows });
        self.has_diverged = false;
        let agrees = self.judge.start_agrees(row);
        self.add(row, None, if agrees { Standing::Start } else { Standing::Diverged });
    }

    fn step(&mut self, row: &Row, step: Result<&Step>) -> Next {
        let step = match step {
            Ok(step) => step,
            Err(error) if self.has_diverged => {
                self.timeline.failures.push((self.timeline.rows, format!("{error:#}")));
                self.skip(row);
                return Next::Case;
            }
            Err(error) => {
                self.error = Some(format!("{}: {error:#}", place(&self.trace, row)));
                return Next::Stop;
            }
        };
        let standing = if self.judge.agrees(row, step) {
            Standing::Equal
        } else if self.has_diverged && self.mode == Mode::FreeRun {
            Standing::Adrift
        } else {
            Standing::Diverged
        };
        self.add(row, Some(step), standing);
        Next::Step
    }

    fn skip(&mut self, row: &Row) {
        self.add(row, None, Standing::NotRun);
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
