//! Which cases run next, and on which corpus.
//!
//! A round opens when the last but one is merged, with the corpus as it is then. So threads go on
//! with the next round while the last cases of one are still running, and a case does not depend on
//! who ran the others, or when. Whoever completes a round merges it.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::HuntSetup;
use super::budgets::{Budgets, Retries};
use super::case::Case;
use super::cause::Mismatch;
use super::corpus::Corpus;
use super::tally::RoundResult;

const ROUND_CASES: u64 = 256;
const OPEN_ROUNDS: usize = 2;
/// While one finding is shrunk, the other threads must not fill the memory with further ones.
const MOST_WAITING: usize = 1 << 14;

/// Cases for one thread. The hunt's starts have the first numbers.
pub struct Batch {
    pub numbers: Range<u64>,
    pub corpus: Arc<Corpus>,
    pub budgets: Budgets,
}

/// Runs the case of a number again with another budget, and compares it.
type Rerun<'a> = &'a mut dyn FnMut(&Corpus, u64, &Case, u64) -> RoundResult;

/// A case that differs, with the cases and the time that it took to find it.
pub struct Found {
    pub mismatch: Mismatch,
    pub cases: u64,
    pub seconds: f64,
}

struct Round {
    first: u64,
    untaken: Range<u64>,
    /// The batches that threads are running.
    running: usize,
    corpus: Arc<Corpus>,
    budgets: Budgets,
    results: Vec<RoundResult>,
}

/// What the merged rounds come to.
pub struct Merged {
    pub corpus: Arc<Corpus>,
    pub total: RoundResult,
    /// In the cases' order.
    pub waiting: Vec<Found>,
    has_mismatch: bool,
}

struct Progress {
    merged: Merged,
    open: VecDeque<Round>,
    /// The numbers that are in no round yet.
    unopened: Range<u64>,
    /// Whether a merged round has ended the hunt, so that later ones do not count.
    is_decided: bool,
    budgets: Budgets,
    retries: Retries,
}

pub struct Rounds<'a> {
    setup: &'a HuntSetup<'a>,
    progress: Mutex<Progress>,
    has_changed: Condvar,
    /// No case from this number on is wanted.
    end: AtomicU64,
}

impl<'a> Rounds<'a> {
    pub fn new(setup: &'a HuntSetup<'a>, total: RoundResult) -> Self {
        let end =
            setup.planned_cases().map_or(u64::MAX, |it| it.saturating_add(setup.start_count()));
        let corpus = Arc::new(Corpus::new(setup));
        let merged = Merged { corpus, total, waiting: Vec::new(), has_mismatch: false };
        let (open, budgets, retries) = Default::default();
        let mut progress =
            Progress { merged, open, unopened: 0..end, is_decided: false, budgets, retries };
        progress.open_rounds(setup);
        Self { setup, progress: progress.into(), has_changed: Condvar::new(), end: end.into() }
    }

    fn lock(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn wants(&self, number: u64) -> bool {
        number < self.end.load(Ordering::Relaxed)
    }

    /// The cases before `number` still run, so the first that differs is the same on any threads.
    pub fn end_at(&self, number: u64) {
        self.end.fetch_min(number, Ordering::Relaxed);
    }

    pub fn abandon(&self) {
        let _progress = self.lock();
        self.end_at(0);
        self.has_changed.notify_all();
    }

    /// Up to `most` cases, or `None` if the hunt has no more. The thread that takes the findings
    /// does not wait for room for them.
    pub fn take(&self, most: u64, takes_findings: bool) -> Option<Batch> {
        let share = (ROUND_CASES / 2 / self.setup.options.threads.get() as u64).max(1);
        let mut progress = self.lock();
        loop {
            let Progress { open, unopened, merged, .. } = &mut *progress;
            let round = open.iter_mut().find(|it| !it.untaken.is_empty());
            let next = round.as_ref().map_or(unopened.start, |it| it.untaken.start);
            if !self.wants(next) || self.setup.must_stop() {
                // Others may be waiting for this thread to take the findings.
                self.has_changed.notify_all();
                return None;
            }
            if let Some(round) = round
                && (takes_findings || merged.waiting.len() < MOST_WAITING)
            {
                round.untaken.start = round.untaken.end.min(next + most.min(share));
                round.running += 1;
                let (corpus, budgets) = (Arc::clone(&round.corpus), round.budgets.clone());
                return Some(Batch { numbers: next..round.untaken.start, corpus, budgets });
            }
            progress = self.has_changed.wait(progress).unwrap_or_else(PoisonError::into_inner);
        }
    }

    pub fn give_back(&self, batch: Batch, result: RoundResult, rerun: Rerun) {
        let Batch { numbers, corpus, .. } = batch;
        drop(corpus);
        let mut progress = self.lock();
        let round = progress.open.iter_mut().rfind(|it| it.first <= numbers.start);
        let round = round.expect("a round stays open while a batch of it runs");
        round.running -= 1;
        round.results.push(result);
        let is_complete = |it: &mut Round| {
            it.running == 0 && (it.untaken.is_empty() || !self.wants(it.untaken.start))
        };
        while let Some(round) = progress.open.pop_front_if(is_complete) {
            progress.merge(self.setup, round, Some(&mut *rerun));
            if progress.is_decided {
                self.end_at(0);
            } else if self.wants(progress.unopened.start) {
                progress.open_rounds(self.setup);
            }
        }
        self.has_changed.notify_all();
    }

    /// The cases that have differed since this was last asked, and how many have run in all.
    pub fn take_findings(&self) -> (Vec<Found>, u64) {
        let merged = &mut self.lock().merged;
        self.has_changed.notify_all();
        (std::mem::take(&mut merged.waiting), merged.total.cases)
    }

    /// Also merges the rounds that the time or an interrupt has cut short.
    pub fn finish(self) -> Merged {
        let mut progress = self.progress.into_inner().unwrap_or_else(PoisonError::into_inner);
        while let Some(round) = progress.open.pop_front() {
            progress.merge(self.setup, round, None);
        }
        progress.merged
    }
}

impl Progress {
    fn open_rounds(&mut self, setup: &HuntSetup) {
        let starts = setup.start_count();
        while self.open.len() < OPEN_ROUNDS && !self.unopened.is_empty() {
            let first = self.unopened.start;
            // No case is made before all starts are in the corpus.
            if first == starts && !self.open.is_empty() {
                return;
            }
            let end = if first < starts { starts } else { self.unopened.end };
            self.unopened.start = end.min(first + ROUND_CASES);
            let (untaken, corpus) = (first..self.unopened.start, Arc::clone(&self.merged.corpus));
            let (budgets, results) = (self.budgets.clone(), Vec::new());
            self.open.push_back(Round { first, untaken, running: 0, corpus, budgets, results });
        }
    }

    fn merge(
        &mut self,
        setup: &HuntSetup,
        Round { corpus, results, .. }: Round,
        rerun: Option<Rerun>,
    ) {
        drop(corpus);
        let Merged { corpus, total, waiting, has_mismatch } = &mut self.merged;
        if self.is_decided {
            // A thread reports a blind spot only once, in whichever round it meets it.
            return results.into_iter().for_each(|it| total.found.add(it.found));
        }
        let corpus = Arc::make_mut(corpus);
        for result in results {
            corpus.add_uses(&result.uses);
            total.merge(result);
        }
        match rerun {
            Some(rerun) => {
                self.retries.settle(setup, total, &mut self.budgets, &mut |number, case, budget| {
                    rerun(corpus, number, case, budget)
                })
            }
            None => std::mem::take(&mut total.stopped).into_iter().for_each(|it| it.give_up(total)),
        }
        total.candidates.drain(..).for_each(|(_, candidate)| corpus.add(candidate));
        total.searches.drain(..).for_each(|(_, it)| Arc::make_mut(&mut corpus.goals).add(it));
        corpus.reweigh();
        let (options, starts) = (setup.options, setup.start_count());
        if options.first {
            total.mismatches.truncate(1);
        }
        *has_mismatch |= !total.mismatches.is_empty();
        let seconds = setup.began.elapsed().as_secs_f64();
        waiting.extend(total.mismatches.drain(..).map(|(number, mismatch)| Found {
            mismatch,
            cases: (number + 1).saturating_sub(starts),
            seconds,
        }));
        // The starts alone do not show whether a port that failed can run at all.
        let has_made = total.cases > starts;
        let has_no_answer = has_made && total.entries.iter().all(|it| it.compared == 0);
        let is_all_left_out =
            has_made && options.entries.iter().all(|&it| total.entries[it].is_left_out());
        self.is_decided = total.lacks_answers
            || is_all_left_out
            || (*has_mismatch && (options.first || has_no_answer));
    }
}
