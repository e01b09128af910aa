//! Asking the port for a batch of cases, and judging its answers.

use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::HuntSetup;
use super::budgets::Stopped;
use super::case::Case;
use super::cause::Mismatch;
use super::corpus::Corpus;
use super::learner::Learner;
use super::rounds::Rounds;
use super::tally::RoundResult;
use super::trial::Trial;
use crate::engine::checked::CheckedEmulator;
use crate::engine::port::LacksAnswers;
use crate::engine::{Engine, NotPorted};
use crate::spec::Step;
use crate::support::interrupt::interrupted;

/// When the time is up, the port gets this long for the cases that the original has run.
const LAST_BATCH_TIME: Duration = Duration::from_millis(200);

/// Holds the port's answers for one batch against the original's steps.
pub struct Comparer<'a, 'setup> {
    pub setup: &'a HuntSetup<'a>,
    pub rounds: &'a Rounds<'a>,
    pub corpus: &'a Corpus,
    pub original: &'a mut CheckedEmulator,
    pub learner: &'a mut Learner<'setup>,
    pub result: &'a mut RoundResult,
}

impl Comparer<'_, '_> {
    pub fn ask(&mut self, port: &mut dyn Engine, trials: &[Trial]) {
        let requests: Vec<_> = trials.iter().flat_map(Trial::requests).collect();
        // The cases that are done, and their requests.
        let (mut done, mut asked) = (0, 0);
        while let Some(trial) = trials.get(done).filter(|it| self.is_wanted(it)) {
            if trial.steps().is_empty() {
                self.end(trial, true);
                done += 1;
                continue;
            }
            let mut index = 0;
            port.steps(&requests[asked..], &mut |_, answer| {
                let trial = &trials[done];
                let goes_on = self.compare(trial, index, &answer);
                index += 1;
                let has_more = index < trial.steps().len();
                if goes_on && has_more {
                    return ControlFlow::Continue(());
                }
                self.end(trial, goes_on);
                (done, asked, index) = (done + 1, asked + trial.steps().len(), 0);
                while let Some(next) = trials.get(done).filter(|it| it.steps().is_empty())
                    && self.is_wanted(next)
                {
                    self.end(next, true);
                    done += 1;
                }
                // The rest of a case that has diverged would run on a state that the program never has.
                if has_more || trials.get(done).is_some_and(|it| !self.is_wanted(it)) {
                    return ControlFlow::Break(());
                }
                ControlFlow::Continue(())
            });
        }
    }

    fn is_wanted(&self, trial: &Trial) -> bool {
        self.rounds.wants(trial.number) && !self.setup.is_late_by(LAST_BATCH_TIME)
    }

    /// Counts a call of a case, and gives its entry.
    fn count_call(&mut self, case: &Case, index: usize) -> usize {
        let entry = case.calls()[index].entry;
        let is_first_call = case.calls()[..index].iter().all(|it| it.entry != entry);
        self.result.entries[entry].cases += u64::from(is_first_call);
        entry
    }

    /// The original's fault counts only if the port has agreed up to there.
    fn end(&mut self, trial: &Trial, has_agreed: bool) {
        if let Some(fault) = trial.fault.as_ref().filter(|_| has_agreed) {
            let entry = self.count_call(&trial.case, trial.steps().len());
            let is_excused = fault.is_from_garbage && self.setup.is_unlike_real_play(&trial.case);
            self.result.entries[entry].unjudged += u64::from(fault.is_blind && !is_excused);
            match fault.stopped_in.clone().zip(fault.error.downcast_ref().cloned()) {
                Some((edges, failure)) => {
                    let (number, budget, case) =
                        (trial.number, trial.budget, trial.so_far(trial.steps().len()));
                    self.result.stopped.push(Stopped { number, case, budget, edges, failure });
                }
                None => self.result.add_fault(trial.number, entry, &fault.error),
            }
        }
        let is_made = trial.number >= self.setup.start_count();
        if let Some(step) = trial.steps().first().filter(|_| !is_made) {
            self.result.longest.push((trial.case.calls()[0].entry, step.blocks));
        }
        if is_made && trial.steps().is_empty() && trial.fault.is_none() {
            self.result.entries[trial.case.calls()[0].entry].legal.unrepaired += 1;
        }
        self.result.cases += 1;
        if self.setup.options.first && !self.result.mismatches.is_empty() {
            self.rounds.end_at(trial.number);
        }
    }

    /// Gives whether the case goes on after this step.
    fn compare(&mut self, trial: &Trial, index: usize, answer: &Result<&Step>) -> bool {
        let (number, entry) = (trial.number, self.count_call(&trial.case, index));
        let result = &mut *self.result;
        if was_interrupted(answer) {
            return false;
        }
        if answer.as_ref().is_err_and(|it| it.is::<LacksAnswers>()) {
            result.lacks_answers = true;
            return false;
        }
        // Such a step never joins the corpus, so the hunt spends its cases on the other entries.
        if is_unported(answer) {
            result.entries[entry].not_ported += 1;
            return false;
        }
        if self.setup.is_declined(trial.state_before(index), &trial.case.calls()[index], answer) {
            result.entries[entry].legal.add_declined(&trial.steps()[index].edges);
            return false;
        }
        let basis = match trial.basis(self.original, index, answer) {
            Ok(basis) => basis,
            Err(error) => {
                result.add_fault(number, entry, &error);
                return false;
            }
        };
        // No port can match garbage, so on a state that is made up it counts as a fault does.
        if !basis.has_compared && basis.has_gap && self.setup.is_unlike_real_play(&trial.case) {
            let words = "it uses uninitialised memory, on a state that is unlike real play";
            result.add_fault(number, entry, &anyhow!(words));
            return false;
        }
        result.entries[entry].unjudged += u64::from(basis.has_gap);
        if !basis.has_compared {
            return false;
        }
        let step = &trial.steps()[index].step;
        let mismatch = Mismatch::of(self.setup, entry, step, answer, || trial.so_far(index));
        let (agrees, tally) = (mismatch.is_none(), &mut result.entries[entry]);
        *(if answer.is_ok() { &mut tally.compared } else { &mut tally.port_failures }) += 1;
        result.mismatches.extend(mismatch.map(|it| (number, it)));
        if answer.is_ok() {
            self.learner.learn(self.corpus, (trial, index), agrees, result);
        }
        agrees && !basis.has_gap
    }
}

pub fn is_unported(answer: &Result<&Step>) -> bool {
    answer.as_ref().is_err_and(|it| it.is::<NotPorted>())
}

/// Ctrl-C ends the wait for a port, which is no failure of the port.
pub fn was_interrupted(answer: &Result<&Step>) -> bool {
    answer.is_err() && interrupted()
}
