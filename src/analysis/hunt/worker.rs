//! One thread's engines. A batch of cases runs on the original first, and then on the port, so that
//! a port in another process gets many at once.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::case::Case;
use super::cause::Mismatch;
use super::comparer::{Comparer, is_unported, was_interrupted};
use super::corpus::Corpus;
use super::learner::Learner;
use super::rng::CaseRng;
use super::rounds::{Batch, Rounds};
use super::steering::Steering;
use super::tally::RoundResult;
use super::trial::Trial;
use super::{HuntSetup, NewPort};
use crate::engine::Engine;
use crate::engine::checked::CheckedEmulator;

/// One case in this many may take the place of the step that it comes from.
const REPLACE_ONE_IN: usize = 24;
/// Batches grow or shrink to take about this long. Their size changes no result.
const BATCH_TIME: Duration = Duration::from_millis(20);
const LARGEST_BATCH: u64 = 32;

pub struct Worker<'a> {
    pub setup: &'a HuntSetup<'a>,
    pub original: CheckedEmulator,
    port: Box<dyn Engine>,
    learner: Learner<'a>,
    pub steering: Option<Steering>,
    trials: Vec<Trial>,
    batch_size: u64,
}

impl<'a> Worker<'a> {
    pub fn new(
        setup: &'a HuntSetup<'a>,
        mut original: CheckedEmulator,
        new_port: NewPort,
    ) -> Result<Self> {
        original.share(&setup.cleared);
        let (learner, steering, port) = (Learner::new(setup)?, Steering::new(setup)?, new_port()?);
        Ok(Self { setup, original, port, learner, steering, trials: Vec::new(), batch_size: 1 })
    }

    /// Gives `false` if no cases are left.
    pub fn run_batch(&mut self, rounds: &Rounds, takes_findings: bool) -> bool {
        let Some(batch) = rounds.take(self.batch_size, takes_findings) else { return false };
        let (setup, corpus, began) = (self.setup, &*batch.corpus, Instant::now());
        let mut result = RoundResult::new(setup.target, corpus.len());
        let (mut trials, mut count) = (std::mem::take(&mut self.trials), 0);
        for number in batch.numbers.clone().take_while(|&it| rounds.wants(it) && !setup.must_stop())
        {
            if count == trials.len() {
                trials.push(Trial::default());
            }
            self.make(number, &batch, &mut trials[count], &mut result);
            trials[count].run(setup, &mut self.original);
            count += 1;
        }
        self.compare(rounds, corpus, &trials[..count], &mut result);
        self.trials = trials;
        let size =
            if began.elapsed() < BATCH_TIME { 2 * self.batch_size } else { self.batch_size / 2 };
        self.batch_size = size.clamp(1, LARGEST_BATCH);
        rounds.give_back(batch, result, &mut |corpus, number, case, budget| {
            let (mut trial, mut result) =
                (Trial::default(), RoundResult::new(setup.target, corpus.len()));
            (trial.number, trial.case, trial.budget) = (number, case.clone(), budget);
            let rng = &mut CaseRng::of_case(setup.options.seed, number);
            self.set_budget(budget);
            setup.answers.fit(
                setup.target,
                &mut trial.case,
                &mut self.original.emulator,
                Some(rng),
            );
            trial.run(setup, &mut self.original);
            self.compare(rounds, corpus, &[trial], &mut result);
            result
        });
        true
    }

    fn compare(
        &mut self,
        rounds: &Rounds,
        corpus: &Corpus,
        trials: &[Trial],
        result: &mut RoundResult,
    ) {
        self.set_budget(self.setup.target.budget);
        let Self { setup, original, learner, port, .. } = self;
        Comparer { setup, rounds, corpus, original, learner, result }.ask(&mut **port, trials);
        result.found = std::mem::take(&mut self.original.found);
    }

    pub fn set_budget(&mut self, blocks: u64) {
        self.original.emulator.guest().machine.set_budget(blocks);
    }

    fn make(&mut self, number: u64, batch: &Batch, trial: &mut Trial, result: &mut RoundResult) {
        let setup @ HuntSetup { target, answers, options, .. } = self.setup;
        let rng = &mut CaseRng::of_case(options.seed, options.shard.case_number(number));
        let case = &mut trial.case;
        let mut focus = setup.make(number, &batch.corpus, rng, case);
        // A search takes the place only of a case that changes fields freely.
        if let Some(steering) = self.steering.as_mut().filter(|_| focus.is_some())
            && let Some(progress) =
                steering.search((setup, &mut self.original.emulator), &batch.corpus, rng, case)
        {
            result.searches.push((number, progress));
            focus = None;
        }
        trial.budget = batch.budgets.of(setup, case);
        self.set_budget(trial.budget);
        answers.fit(target, case, &mut self.original.emulator, Some(rng));
        focus.inspect(|&feature| result.uses[feature] += 1);
        (trial.number, trial.focus) = (number, focus.filter(|_| rng.one_in(REPLACE_ONE_IN)));
    }

    /// Whether both sides run all of the case, and the original's steps have no blind spot.
    pub fn both_run(&mut self, case: &Case) -> bool {
        case.requests().all(|request| {
            self.original.step(request).is_ok()
                && self.original.doubt().is_none()
                && self.port.step(request).is_ok_and(|it| !it.outcome.is_not_legal())
        })
    }

    /// The case up to its first step that does not agree, if the original gets that far.
    pub fn judge(&mut self, mut case: Case) -> Option<Mismatch> {
        self.setup.answers.fit(self.setup.target, &mut case, &mut self.original.emulator, None);
        let mut before = case.state.clone();
        for (index, request) in case.requests().enumerate() {
            self.setup.may_run(&before, request.call).then_some(())?;
            let step = self.original.emulator.step(request).ok()?;
            let answer = self.port.step(request);
            let is_declined = self.setup.is_declined(&before, request.call, &answer);
            if was_interrupted(&answer) || is_unported(&answer) || is_declined {
                break;
            }
            let so_far = || Case::new(&case.state, &case.calls()[..=index]);
            let mismatch = Mismatch::of(self.setup, request.call.entry, step, &answer, so_far);
            if mismatch.is_some() || step.outcome.ends_case() {
                return mismatch;
            }
            before.clone_from(&step.state);
        }
        None
    }
}
