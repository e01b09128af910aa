//! Holds the port against the traces, which are read only once.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use parity16::compare::Judge;
use parity16::engine::port::InProcess;
use parity16::engine::{Before, Engine, Request};
use parity16::spec::{State, Step, Target};
use parity16::trace::{Role, Row, TraceReader, find_traces};
use parity16_port::harness::panic_message;

use crate::copy::port::PinballPort;
use crate::switch;

pub struct Traces<'a> {
    target: &'a Arc<Target>,
    start: &'a State,
    /// The shortest come first.
    all: Vec<Trace<'a>>,
}

struct Trace<'a> {
    path: PathBuf,
    judge: Judge<'a>,
    rows: Vec<Row>,
    /// For each mistake, whether the right port comes to its place. If not, it changes nothing.
    reaches: Vec<bool>,
}

/// How a mistake was caught, and where.
pub enum Catch {
    Divergence(String),
    /// The port panics or gives an error, or its step does not end.
    Failure(String),
    /// No trace shows it, since step 0 replaces what a new port has in its fields.
    StartState,
}

impl<'a> Traces<'a> {
    /// Fails unless the port without a mistake agrees with every row.
    pub fn read(folder: &Path, target: &'a Arc<Target>, start: &'a State) -> Result<Self> {
        let mut all = Vec::new();
        for path in find_traces(folder)? {
            let read = switch::with(None, || Trace::read(path, target, start));
            all.push(read.map_err(|_| anyhow!("the port panics without a mistake"))??);
        }
        all.sort_by_key(|it| it.rows.len());
        Ok(Self { target, start, all })
    }

    pub fn reach(&self, mistake: usize) -> bool {
        self.all.iter().any(|it| it.reaches[mistake])
    }

    /// Stops at the first row that the port with this mistake gets wrong.
    pub fn catch(&self, mistake: usize) -> Result<Option<Catch>> {
        let check = || {
            let mut port = InProcess::new(self.target, PinballPort::default())?;
            let mut traces = self.all.iter().filter(|it| it.reaches[mistake]);
            if let Some(catch) = traces.find_map(|it| it.catch(&mut port)) {
                return Ok(Some(catch));
            }
            let mut state = self.start.clone();
            port.read(&mut PinballPort::default(), &mut state)?;
            Ok((state != *self.start).then_some(Catch::StartState))
        };
        switch::with(Some(mistake), check).unwrap_or_else(|panic| {
            let message = panic_message(&*panic);
            Ok(Some(Catch::Failure(format!("the port panicked at its start: {message}"))))
        })
    }
}

impl<'a> Trace<'a> {
    fn read(path: PathBuf, target: &'a Arc<Target>, start: &'a State) -> Result<Self> {
        let mut reader = TraceReader::open(&path, Role::Recording, target, start)?;
        let judge = Judge::new(target, &reader.header.fields);
        let mut port = InProcess::new(target, PinballPort::default())?;
        let mut rows: Vec<Row> = Vec::new();
        while let Some(mut row) = reader.next_row()? {
            if let Some(step) = rows.last().and_then(|last| step(&mut port, last, &row)) {
                let step = step?;
                ensure!(!judge.unstated(&row).any(), "{} leaves something out", place(&path, &row));
                ensure!(judge.agrees(&row, step), "the port diverges at {}", place(&path, &row));
                // A state is quicker to compare than its digest.
                judge.complete(&mut row, step);
            }
            rows.push(row);
        }
        Ok(Self { path, judge, rows, reaches: switch::reached() })
    }

    fn catch(&self, port: &mut impl Engine) -> Option<Catch> {
        self.rows.array_windows().find_map(|[last, row]| match step(port, last, row)? {
            Ok(step) if self.judge.agrees(row, step) => None,
            Ok(_) => Some(Catch::Divergence(place(&self.path, row))),
            Err(error) => Some(Catch::Failure(format!("{}: {error}", place(&self.path, row)))),
        })
    }
}

/// As in `replay`, the port is given step 0 and then runs on its own state.
fn step<'a>(port: &'a mut impl Engine, last: &Row, row: &Row) -> Option<Result<&'a Step>> {
    let before = if last.step == 0 { Before::Reset(&last.state) } else { Before::Nothing };
    switch::begin_step();
    Some(port.step(Request { before, call: row.call.as_ref()? }))
}

fn place(path: &Path, row: &Row) -> String {
    format!("{}:{}", path.display(), row.line)
}
