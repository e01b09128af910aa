//! Replays a trace on engines, row by row.
//!
//! The emulator runs every step first, whether or not it is among the engines that are judged. It
//! says whether the fields show all that the step does, and supplies what the row leaves out.
//! Where the program is absent, `alone` does without it.

mod alone;
mod conclusion;
mod engines;
mod original;

use std::path::Path;

use anyhow::{Context, Result};

pub use self::alone::{replay_alone, shortcoming};
pub use self::engines::Engines;
use super::engine_run::{EngineRun, Injection, RowStatus};
use super::judge::{Judge, Unstated};
use super::{Selection, TraceVerdict};
use crate::engine::checked::Doubt;
use crate::engine::{Engine, NotPorted};
use crate::spec::{Mark, Outcome, State, Step, Target};
use crate::support::interrupt;
use crate::trace::{Role, Row, TraceReader};

/// Step 0 is always injected. After that an engine runs on its own state until it diverges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// The row that an engine got wrong is injected, so that one mistake does not bury the rest.
    #[default]
    Resuming,
    /// The case stops.
    FreeRun,
    /// The case goes on as it is, to show where the mistake leads.
    Adrift,
}

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    pub mode: Mode,
    /// The only case to run.
    pub case: Option<&'a str>,
    /// Whether a known divergence counts as any other.
    pub ignores_marks: bool,
    pub only: Option<&'a Selection<'a>>,
    /// Whether every divergence is described, and not only the first few.
    pub keeps_all: bool,
}

/// One row on one engine.
pub struct RowOnEngine<'a> {
    /// The emulator has the index 0, and the other engines follow.
    pub engine: usize,
    /// For any engine but the emulator, the row includes what the emulator supplied.
    pub row: &'a Row,
    pub step: Option<&'a Result<&'a Step>>,
    pub status: RowStatus,
}

pub type Listener<'a> = &'a mut dyn FnMut(RowOnEngine) -> bool;

/// What the emulator has made of a row. The default stands for no emulator.
#[derive(Default)]
struct Witness<'a> {
    /// Its state, if its step can stand for the row.
    exact_state: Option<&'a State>,
    /// What the row left out before the emulator completed it.
    unstated: Unstated,
    doubt: Option<Doubt>,
    /// Why agreeing with the row is not enough.
    objection: Option<String>,
}

pub struct Replay<'a> {
    pub reader: TraceReader<'a>,
    pub judge: Judge<'a>,
    case: Option<&'a str>,
    only: Option<&'a Selection<'a>>,
    verdict: TraceVerdict,
    /// The marks for which the trace has shown no row yet. One that is left at its end is an error.
    unmatched: Vec<&'a Mark>,
    /// The first is the emulator's, even if there is none.
    runs: Vec<EngineRun<'a>>,
    /// The state in front of the next step.
    before: State,
    active_steps: u64,
    /// What any row has left out.
    unstated: Unstated,
    rounded_start: Option<String>,
    /// In how many steps a missing field has been looked for.
    searches: usize,
}

impl<'a> Replay<'a> {
    pub fn open(
        path: &Path,
        target: &'a Target,
        start: &'a State,
        engines: &Engines,
        options: Options<'a>,
    ) -> Result<Self> {
        Self::open_on(path, target, start, (Some(&engines.original), &engines.others), options)
    }

    fn open_on(
        path: &Path,
        target: &'a Target,
        start: &'a State,
        (original, others): (Option<&dyn Engine>, &[Box<dyn Engine>]),
        options: Options<'a>,
    ) -> Result<Self> {
        let reader = TraceReader::open(path, Role::Recording, target, start)?;
        let judge = Judge::new(target, &reader.header.fields);
        let marks: Vec<&Mark> =
            if options.ignores_marks { Vec::new() } else { target.marks_of(path) };
        let new_run = |engine: &dyn Engine| EngineRun::new(engine, &judge, &marks, options);
        let first = original.map(new_run).unwrap_or_default();
        Ok(Self {
            runs: [first].into_iter().chain(others.iter().map(|it| new_run(&**it))).collect(),
            reader,
            judge,
            case: options.case,
            only: options.only,
            verdict: TraceVerdict::new(path),
            unmatched: marks,
            before: start.clone(),
            active_steps: 0,
            unstated: Unstated::default(),
            rounded_start: None,
            searches: 0,
        })
    }

    pub fn next_row(&mut self) -> Result<Option<Row>> {
        loop {
            interrupt::check()?;
            let row = self.reader.next_row()?;
            let is_admitted = row.as_ref().zip(self.only).is_none_or(|(row, it)| it.admit(row));
            if is_admitted && row.as_ref().zip(self.case).is_none_or(|(row, it)| *row.case == *it) {
                return Ok(row);
            }
        }
    }

    /// What each engine gets in front of the next step, the emulator first.
    pub fn injections(&self) -> Vec<Option<Injection>> {
        self.runs.iter().map(|run| run.injection.clone()).collect()
    }

    /// Gives whether `listen` wants more.
    pub fn run(&mut self, engines: &mut Engines, row: &mut Row, listen: Listener) -> Result<bool> {
        self.run_row(row, listen, |replay, row, listen| replay.step(engines, row, listen))
    }

    fn run_row(
        &mut self,
        row: &mut Row,
        listen: Listener,
        step: impl FnOnce(&mut Self, &mut Row, &mut dyn FnMut(RowOnEngine)) -> Result<()>,
    ) -> Result<bool> {
        self.unmatched.retain(|mark| !mark.covers(&row.case, row.step));
        let mut goes_on = true;
        let listen = &mut |seen: RowOnEngine| {
            goes_on &= listen(seen);
        };
        if row.step == 0 {
            self.begin_case(row, listen);
        } else {
            step(self, row, listen)?;
        }
        self.before.clone_from(&row.state);
        Ok(goes_on)
    }

    fn begin_case(&mut self, row: &Row, listen: &mut dyn FnMut(RowOnEngine)) {
        if self.judge.is_tolerant() && row.rounding.is_some() {
            self.rounded_start.get_or_insert_with(|| row.place(&self.verdict.trace));
        }
        for (engine, run) in self.runs.iter_mut().enumerate() {
            listen(RowOnEngine {
                engine,
                row,
                step: None,
                status: run.begin_case(&self.judge, row),
            });
        }
    }

    /// Runs the row on every engine but the emulator.
    fn step_others(
        &mut self,
        engines: &mut [Box<dyn Engine>],
        row: &Row,
        witness: &Witness,
        listen: &mut dyn FnMut(RowOnEngine),
    ) -> Result<()> {
        let (judge, trace) = (&self.judge, &self.verdict.trace);
        let &Witness { exact_state, unstated, doubt, ref objection } = witness;
        let agrees = exact_state.is_some();
        let is_returned = |it: &Outcome| *it != Outcome::default();
        let is_active = row.state != self.before
            || row.outcome.as_ref().is_some_and(is_returned)
            || row.events.as_ref().is_some_and(|it| !it.is_empty());
        self.active_steps +=
            u64::from(is_active && self.only.is_none_or(|it| it.has_effect(row, &self.before)));
        let injection = || injection(judge, row, exact_state);
        let others = self.runs.get_mut(1..).context("there is no engine")?;
        let supplied = if agrees { unstated } else { Unstated::default() };
        for ((run, engine), index) in others.iter_mut().zip(engines).zip(1..) {
            let excuse = judge.unknown_to(&run.check.against, row);
            let step = run.step(engine.as_mut(), row).map(|step| match (step, excuse) {
                (Ok(_), Some(excuse)) => Err(excuse),
                (step, _) => step,
            });
            let mut status = match &step {
                None => run.skip(row),
                Some(Err(error)) if error.is::<NotPorted>() => {
                    run.pass_unported(judge, row, &injection().state)
                }
                Some(Err(error)) => run.fail(trace, row, error),
                Some(Ok(step)) => {
                    let found = judge.compare(row, step, &run.missing);
                    let status = run.judge(judge, (row, supplied), (step, &found), doubt);
                    // Where the emulator has been given a state, what no row states must follow it.
                    if !found.agrees() || (!agrees && unstated.fields) {
                        run.resume(status, injection);
                    }
                    status
                }
            };
            let has_passed =
                [RowStatus::Equal, RowStatus::Rounded, RowStatus::Known, RowStatus::SelectionEqual]
                    .contains(&status);
            if let Some(objection) = objection.as_ref().filter(|_| has_passed && !run.has_diverged)
            {
                run.check.error = Some(format!("{}: {objection}", row.place(trace)));
                status = RowStatus::Unjudged;
            }
            listen(RowOnEngine { engine: index, row, step: step.as_ref(), status });
        }
        Ok(())
    }
}

/// What puts an engine back on the trace after `row`. It keeps its own value of a real that may have
/// been rounded, unless there is the emulator's `exact_state`.
fn injection(judge: &Judge, row: &Row, exact_state: Option<&State>) -> Injection {
    let rounding = row.rounding.as_ref().filter(|_| judge.is_tolerant() && exact_state.is_none());
    let fields = rounding.map(|rounding| {
        let all = 0..judge.target.layout.fields().len();
        all.filter(|index| rounding.fields.iter().all(|(rounded, _)| rounded != index)).collect()
    });
    Injection { state: exact_state.unwrap_or(&row.state).clone(), fields, resets: false }
}
