//! A trace against engines.

use std::path::Path;

use anyhow::Result;

use super::judge::{Judge, ends_case};
use super::known::{Excuses, Unseen};
use super::run::{Injection, Listener, Next, Window, place};
use super::{Check, Inexactness, TraceVerdict};
use crate::engine::{Engine, Outcome, Step};
use crate::target::{State, Target};
use crate::trace::{Reading, Role, Row, TraceReader};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Each step starts from the recorded row before it, so one mistake does not bury the rest.
    #[default]
    Injected,
    /// Only step 0 is injected, and a case stops at its first divergence.
    FreeRun,
}

impl Mode {
    /// `columns` are the fields that have one.
    pub(crate) fn injection<'a>(self, target: &Target, columns: &'a [usize]) -> Injection<'a> {
        match self {
            Self::Injected if target.reading.printed_precision => {
                Injection::ExactOfRowBefore(columns)
            }
            Self::Injected => Injection::RowBefore(columns),
            Self::FreeRun => Injection::Nothing,
        }
    }
}

/// Replays one file on each engine. `start` is the emulator's start state.
pub fn replay_file(
    path: &Path,
    target: &Target,
    start: &State,
    engines: &mut [Box<dyn Engine>],
    mode: Mode,
) -> TraceVerdict {
    replay_noting(path, target, start, engines, mode, &|_, _, _| {})
}

/// Is told of each step at once: the engine's index, the row, and whether values were compared and
/// all were equal. Engines take their turns at a row in order.
type Note<'a> = &'a dyn Fn(usize, &Row, bool);

pub(crate) fn replay_noting(
    path: &Path,
    target: &Target,
    start: &State,
    engines: &mut [Box<dyn Engine>],
    mode: Mode,
    note: Note,
) -> TraceVerdict {
    let mut reader = match TraceReader::open(path, Role::Recording, target, start) {
        Ok(reader) => reader,
        Err(error) => return TraceVerdict::failed(path, &error),
    };
    let (mut verdict, reading) = (TraceVerdict::new(path), reader.reading.clone());
    let (judge, trace) = (&Judge::new(target, &reading.fields), verdict.trace.as_str());
    let injection = mode.injection(target, &reading.fields);
    let marks = target.marks_of(path);
    let mut unseen = Unseen(marks.clone());
    let lane = |index, name: &str| Lane {
        judge,
        trace,
        mode,
        index,
        note,
        check: Check {
            printed_precision: judge.is_tolerant().then(Inexactness::default),
            ..Check::new(name)
        },
        excuses: Excuses::new(&marks, name),
        diverged: false,
    };
    let mut lanes: Vec<_> = engines
        .iter()
        .enumerate()
        .map(|(index, it)| (lane(index, it.name()), Next::Step))
        .collect();
    let (mut window, mut lacks_digest) = (Window::default(), false);
    let mut rounded_start = None;
    let error = loop {
        match window.refill(&mut reader) {
            Ok(true) => lacks_digest |= window.rows().iter().any(needs_digest),
            Ok(false) => break unseen.error().map(anyhow::Error::msg),
            Err(error) => break Some(error),
        }
        unseen.see(window.rows());
        if judge.is_tolerant() && rounded_start.is_none() {
            let row = window.rows().iter().find(|row| row.step == 0 && row.rounding.is_some());
            rounded_start = row.map(|row| place(trace, row));
        }
        for (engine, (lane, next)) in engines.iter_mut().zip(&mut lanes) {
            *next = window.run(engine.as_mut(), injection, lane, *next);
        }
    };
    let not_compared = not_compared(&reading, target, lacks_digest);
    let lacks = |name: &String| not_compared.contains(name) || (lacks_digest && name == "digest");
    let checks = engines.iter_mut().zip(lanes).map(|(engine, (lane, _))| {
        let mut check = lane.check;
        lane.excuses.finish(&mut check, error.is_none(), lacks);
        check.warnings.extend(engine.take_warnings());
        if error.is_none() {
            check.require_evidence(trace);
        }
        check
    });
    verdict.checks = checks.collect();
    verdict.error = error.map(|error| format!("{error:#}"));
    verdict.not_compared = not_compared;
    describe(&mut verdict, reading);
    verdict.notes.extend(reader.assumptions());
    verdict.notes.extend(rounded_start.map(|place| {
        format!("{place}: reals are injected as printed; if rounded, they can cause a divergence")
    }));
    verdict
}

fn needs_digest(row: &Row) -> bool {
    row.step > 0 && row.digest.is_none() && !row.outcome.as_ref().is_some_and(Outcome::ends_case)
}

fn not_compared(reading: &Reading, target: &Target, lacks_digest: bool) -> Vec<String> {
    let mut names: Vec<_> = target.layout.names().map(|it| lacks_digest.then_some(it)).collect();
    reading.fields.iter().for_each(|&index| names[index] = None);
    names.push((!reading.has_result).then_some("result"));
    names.push((!reading.has_calls).then_some("calls"));
    names.into_iter().flatten().map(str::to_owned).collect()
}

/// Says what the verdict leaves out of the file.
fn describe(verdict: &mut TraceVerdict, reading: Reading) {
    if reading.has_foreign_digest {
        let note = "its digests cover other fields than the target has, so only its columns count";
        verdict.notes.push(note.to_owned());
    }
    for (column, hint) in reading.ignored {
        verdict.notes.extend((!hint.is_empty()).then(|| format!("`{column}` is no field{hint}")));
        verdict.ignored_columns.push(column);
    }
    verdict.origin = reading.origin;
}

/// One engine's way through the trace.
struct Lane<'a> {
    judge: &'a Judge<'a>,
    trace: &'a str,
    mode: Mode,
    index: usize,
    note: Note<'a>,
    check: Check,
    excuses: Excuses<'a>,
    /// Whether the current case has, other than as known: a mark never excuses a failure.
    diverged: bool,
}

impl Listener for Lane<'_> {
    fn begin_case(&mut self, row: &Row) {
        self.check.cases += 1;
        self.excuses.begin_case();
        self.diverged = !self.judge.start_agrees(row);
        if self.diverged {
            self.check.diverge(|| self.judge.explain_start(row));
        }
    }

    fn step(&mut self, row: &Row, step: Result<&Step>) -> Next {
        if self.diverged && self.mode == Mode::FreeRun {
            self.skip(row);
            return Next::Case;
        }
        let step = match step {
            Ok(step) => step,
            Err(error) => return self.fail(row, &error),
        };
        self.check.steps += 1;
        let (values, agrees) = (self.judge.value_count(row, step), self.judge.agrees(row, step));
        self.check.values += values;
        let gaps = self.judge.tolerated_gaps(row, step);
        (self.note)(self.index, row, agrees && values > 0 && gaps.is_empty());
        if let Some(inexactness) = &mut self.check.printed_precision {
            gaps.into_iter().for_each(|gap| inexactness.add(gap));
        }
        if agrees {
            return Next::Step;
        }
        let explain = || self.judge.explain(row, step);
        if self.excuses.excuse(row, ends_case(row, step), explain) {
            self.check.known_diverging_steps += 1;
        } else {
            self.diverged = true;
            self.check.diverge(explain);
        }
        if self.mode == Mode::FreeRun { Next::Case } else { Next::Step }
    }

    fn skip(&mut self, row: &Row) {
        self.excuses.skip(row);
        self.check.skipped_steps += 1;
    }
}

impl Lane<'_> {
    /// After a divergence the state may be one that the program never has, so a failure there
    /// does not take back the judgement.
    fn fail(&mut self, row: &Row, error: &anyhow::Error) -> Next {
        (self.note)(self.index, row, false);
        let message = format!("{}: {error:#}", place(self.trace, row));
        if !self.diverged {
            self.check.error = Some(message);
            return Next::Stop;
        }
        if self.check.warnings.is_empty() {
            self.check.warnings.push(format!("failed after a divergence: {message}"));
        }
        self.skip(row);
        Next::Case
    }
}
