//! How long the original may run in a hunt, so that runaways do not use up its time.
//!
//! A step is stopped at a multiple of what its entry's starts take. It may only have been long, so
//! stopped cases run again with more: always the first in each loop, and others as far as a ration
//! of blocks allows. Only a limit of time makes this depend on the clock.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::Error;
use rustc_hash::FxHashMap;

use super::HuntSetup;
use super::case::Case;
use super::options::Limit;
use super::tally::RoundResult;
use crate::engine::emulator::Emulator;
use crate::engine::original::{Failure, FailureKind};

/// The budget is this many times an entry's longest start, and never less than the floor.
const MARGIN: u64 = 16;
const FLOOR: u64 = 1 << 16;
/// Each further try has this many times the budget, so the time that it takes can be foreseen.
const GROWTH: u32 = 4;
/// Where time is short, a loop counts as tried once it has had this many times its usual budget.
const ENOUGH: u64 = 64;
/// The blocks for running cases again: so many at first, and so many more for each case.
const FIRST_RATION: u64 = 1 << 26;
const RATION_OF_A_CASE: u64 = 1 << 14;
/// Each time in a row that a loop does not end, this many times as many of its cases are passed over.
const BACKOFF: u64 = 16;

/// The blocks of each entry's longest start.
#[derive(Clone, Default)]
pub struct Budgets(FxHashMap<usize, u64>);

impl Budgets {
    pub fn add(&mut self, longest: impl IntoIterator<Item = (usize, u64)>) {
        for (entry, blocks) in longest {
            let known = self.0.entry(entry).or_default();
            *known = blocks.max(*known);
        }
    }

    pub fn of(&self, setup: &HuntSetup, case: &Case) -> u64 {
        let longest = case.calls().iter().filter_map(|it| self.0.get(&it.entry)).max();
        around(setup, longest.copied().unwrap_or_default())
    }
}

/// The budget for steps that are like one of this many blocks.
pub fn around(setup: &HuntSetup, blocks: u64) -> u64 {
    blocks.saturating_mul(MARGIN).max(FLOOR).min(setup.target.budget)
}

/// If the last step was a runaway, the edges that it took most often, which tell its loop from others.
pub fn stopping_loop(emulator: &mut Emulator, error: &Error) -> Option<Vec<u16>> {
    error.downcast_ref::<Failure>().filter(|it| it.kind == FailureKind::Runaway)?;
    let edges = emulator.guest().machine.edges();
    let most = edges.hits().map(|it| it.1).max()?;
    Some(edges.hits().filter(|it| it.1 == most).map(|it| it.0).collect())
}

/// A case whose last step was stopped with less than the target's budget.
pub struct Stopped {
    pub number: u64,
    pub case: Case,
    pub budget: u64,
    pub edges: Vec<u16>,
    pub failure: Failure,
}

impl Stopped {
    fn entry(&self) -> usize {
        self.case.calls()[self.case.calls().len() - 1].entry
    }

    /// Counts it as a step that the original could not run.
    pub fn give_up(self, total: &mut RoundResult) {
        total.entries[self.entry()].stopped += 1;
        total.add_fault(self.number, self.entry(), &self.failure.clone().into());
    }

    /// Takes it out of the counts, since it is about to be counted again.
    fn take_back(&self, total: &mut RoundResult) {
        let calls = self.case.calls();
        for (index, call) in calls.iter().enumerate() {
            let tally = &mut total.entries[call.entry];
            tally.cases -= u64::from(calls[..index].iter().all(|it| it.entry != call.entry));
            tally.compared -= u64::from(index + 1 < calls.len());
        }
        total.cases -= 1;
    }
}

#[derive(Clone, Copy, Default)]
struct Loop {
    /// How often in a row it has used up the target's budget.
    runaways: u32,
    passed_over: u64,
}

/// Runs a case with a budget, and compares it.
pub type Rerun<'a> = &'a mut dyn FnMut(u64, &Case, u64) -> RoundResult;

#[derive(Default)]
pub struct Retries {
    /// The loops that have been tried, under their entry and each of their edges.
    loops: FxHashMap<(usize, u16), Loop>,
    blocks: u64,
    time: Duration,
}

impl Retries {
    /// Decides on each stopped case in `total`.
    pub fn settle(
        &mut self,
        setup: &HuntSetup,
        total: &mut RoundResult,
        budgets: &mut Budgets,
        rerun: Rerun,
    ) {
        total.stopped.sort_by_key(|it| it.number);
        let mut waiting = VecDeque::from(std::mem::take(&mut total.stopped));
        while let Some(stopped) = waiting.pop_front() {
            budgets.add(total.longest.drain(..));
            let usual = budgets.of(setup, &stopped.case);
            let is_past_first = total.mismatches.first().is_some_and(|it| it.0 < stopped.number);
            if setup.options.first && is_past_first {
                stopped.give_up(total);
            } else if usual > stopped.budget {
                if let Err(again) = run_again(stopped, usual, total, rerun) {
                    waiting.push_front(*again);
                }
            } else {
                self.try_longer(setup, stopped, total, rerun);
            }
        }
        budgets.add(total.longest.drain(..));
    }

    fn try_longer(
        &mut self,
        setup: &HuntSetup,
        mut stopped: Stopped,
        total: &mut RoundResult,
        rerun: Rerun,
    ) {
        let entry = stopped.entry();
        let keys: Vec<_> = stopped.edges.iter().map(|&edge| (entry, edge)).collect();
        let is_new = keys.iter().any(|it| !self.loops.contains_key(it));
        let Some(key) = keys.iter().min() else { return stopped.give_up(total) };
        let known = self.loops.entry(*key).or_default();
        known.passed_over += 1;
        let (runaways, is_due) =
            (known.runaways, known.passed_over >= BACKOFF.saturating_pow(known.runaways));
        let ration = FIRST_RATION.saturating_add(total.cases.saturating_mul(RATION_OF_A_CASE));
        let is_start = stopped.number < setup.start_count() && runaways == 0;
        if !(is_new || is_start || (is_due && self.blocks < ration)) {
            return stopped.give_up(total);
        }
        let (faults, mut foreseen) = (total.entries[entry].faults, Duration::ZERO);
        let enough = stopped.budget.saturating_mul(ENOUGH);
        let runaways = loop {
            let is_untried = is_new && stopped.budget < enough;
            let extra = if is_untried {
                0.375
            } else if is_new || is_start {
                0.125
            } else {
                0.0
            };
            if !self.has_time_for(setup, foreseen, extra) {
                total.entries[entry].untried += u64::from(is_untried && !setup.must_stop());
                stopped.give_up(total);
                break runaways + 1;
            }
            let budget = stopped.budget.saturating_mul(GROWTH.into()).min(setup.target.budget);
            let began = Instant::now();
            let ran = run_again(stopped, budget, total, rerun);
            (self.blocks, foreseen) =
                (self.blocks.saturating_add(budget), began.elapsed() * GROWTH);
            self.time += began.elapsed();
            match ran {
                Err(again) => stopped = *again,
                Ok(()) if budget == setup.target.budget && total.entries[entry].faults > faults => {
                    break runaways + 1;
                }
                Ok(()) => break 0,
            }
        };
        self.loops.extend(keys.into_iter().map(|it| (it, Loop { runaways, passed_over: 0 })));
    }

    /// Tries take a quarter of the time so far, and the `extra` share of the whole.
    fn has_time_for(&self, setup: &HuntSetup, foreseen: Duration, extra: f64) -> bool {
        let Limit::Time(limit) = setup.options.limit else { return !setup.must_stop() };
        let elapsed = setup.began.elapsed();
        let share = elapsed / 4 + limit.mul_f64(extra);
        !setup.must_stop() && self.time + foreseen <= share && elapsed + foreseen <= limit
    }
}

/// Fails if the case is stopped again.
fn run_again(
    stopped: Stopped,
    budget: u64,
    total: &mut RoundResult,
    rerun: Rerun,
) -> Result<(), Box<Stopped>> {
    let mut result = rerun(stopped.number, &stopped.case, budget);
    if result.cases == 0 {
        // The hunt is over.
        stopped.give_up(total);
        return Ok(());
    }
    stopped.take_back(total);
    let again = result.stopped.pop();
    total.merge(result);
    again.map_or(Ok(()), |it| Err(Box::new(it)))
}
