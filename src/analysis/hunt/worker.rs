//! One thread's engines, and its share of a round.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;

use super::case::Case;
use super::cause::Mismatch;
use super::corpus::{Candidate, Corpus, Example};
use super::features::{self, FeatureKind, Key};
use super::mutate::Mutator;
use super::operands::{Operands, sample};
use super::rng::CaseRng;
use super::tally::RoundResult;
use super::{HuntSetup, NewPort};
use crate::compare::Basis;
use crate::engine::checked::{CheckedEmulator, DependsOnDrawing};
use crate::engine::emulator::Emulator;
use crate::engine::port::LacksAnswers;
use crate::engine::{Before, Engine, NotPorted, Request};
use crate::spec::{Call, State, Step};
use crate::support::interrupt::interrupted;

/// One case in this many may take the place of the step that it comes from.
const REPLACE_ONE_IN: usize = 24;

/// Cases for the threads to share out. The hunt's starts have the first numbers.
pub struct Round {
    next: AtomicU64,
    end: AtomicU64,
}

impl Round {
    pub fn new(numbers: Range<u64>) -> Self {
        Self { next: numbers.start.into(), end: numbers.end.into() }
    }

    fn take(&self) -> Option<u64> {
        let number = self.next.fetch_add(1, Ordering::Relaxed);
        (number < self.end.load(Ordering::Relaxed)).then_some(number)
    }

    /// The cases before `number` still run, so the first that differs is the same on any threads.
    fn end_at(&self, number: u64) {
        self.end.fetch_min(number, Ordering::Relaxed);
    }
}

pub struct Worker<'a> {
    pub setup: &'a HuntSetup<'a>,
    pub original: CheckedEmulator,
    port: Box<dyn Engine>,
    /// A second emulator logs comparisons, because the hooks would slow the first one for good.
    logger: Emulator,
    before: State,
    after: State,
    changed: Vec<usize>,
    new: Vec<Key>,
}

impl<'a> Worker<'a> {
    pub fn new(
        setup: &'a HuntSetup<'a>,
        original: CheckedEmulator,
        new_port: NewPort,
    ) -> Result<Self> {
        let mut logger = Emulator::new(setup.target)?;
        logger.guest().machine.log_comparisons(true)?;
        let (before, after, changed, new) = Default::default();
        Ok(Self { setup, original, port: new_port()?, logger, before, after, changed, new })
    }

    pub fn work(&mut self, round: &Round, corpus: &Corpus) -> RoundResult {
        let HuntSetup { target, space, starts, answers, options, .. } = self.setup;
        let mut result = RoundResult::new(self.setup.target, corpus.len());
        let mut made = Case::default();
        while let Some(number) = round.take().filter(|_| !self.setup.must_stop()) {
            let rng = &mut CaseRng::of_case(options.seed, options.shard.case_number(number));
            let focus = match starts.get(number as usize) {
                Some(start) => {
                    made.clone_from(start);
                    None
                }
                None => {
                    let (plain, case) = (&starts[0].state, &mut made);
                    Mutator { target, space, corpus, plain, rng, case }.generate(starts)
                }
            };
            answers.fit(target, &mut made, &mut self.original.emulator, Some(rng));
            focus.inspect(|&feature| result.uses[feature] += 1);
            let focus = focus.filter(|_| rng.one_in(REPLACE_ONE_IN));
            self.explore(number, &made, focus, rng, corpus, &mut result);
            result.cases += 1;
            if options.first && !result.mismatches.is_empty() {
                round.end_at(number);
            }
        }
        result.found = std::mem::take(&mut self.original.found);
        result
    }

    fn explore(
        &mut self,
        number: u64,
        case: &Case,
        focus: Option<usize>,
        rng: &mut CaseRng,
        corpus: &Corpus,
        result: &mut RoundResult,
    ) {
        let space = &self.setup.space;
        self.before.clone_from(&case.state);
        for (index, request) in case.requests().enumerate() {
            let (call, so_far) = (request.call, || Case::new(&case.state, &case.calls()[..=index]));
            if !self.setup.may_run(&self.before, call) {
                let is_made = index == 0 && number >= self.setup.starts.len() as u64;
                result.entries[call.entry].legal.unrepaired += u64::from(is_made);
                return;
            }
            let is_first_call = case.calls()[..index].iter().all(|it| it.entry != call.entry);
            result.entries[call.entry].cases += u64::from(is_first_call);
            if let Err(error) = self.original.step(request) {
                let is_blind = self.original.doubt().is_some() || error.is::<DependsOnDrawing>();
                result.entries[call.entry].unjudged += u64::from(is_blind);
                return result.add_fault(number, call.entry, &error);
            }
            let answer = self.port.step(request);
            if was_interrupted(&answer) {
                return;
            }
            if answer.as_ref().is_err_and(|it| it.is::<LacksAnswers>()) {
                result.lacks_answers = true;
                return;
            }
            // Such a step never joins the corpus, so the hunt spends its cases on the other entries.
            if is_unported(&answer) {
                result.entries[call.entry].not_ported += 1;
                return;
            }
            if self.setup.is_declined(&self.before, call, &answer) {
                let edges = self.original.emulator.guest().machine.edges();
                return result.entries[call.entry].legal.add_declined(edges);
            }
            let basis = match &answer {
                Ok(step) => Basis::of_step(&mut self.original, step),
                Err(_) => Ok(Basis::of_agreement(false, self.original.doubt())),
            };
            let basis = match basis {
                Ok(basis) => basis,
                Err(error) => return result.add_fault(number, call.entry, &error),
            };
            result.entries[call.entry].unjudged += u64::from(basis.has_gap);
            if !basis.has_compared {
                return;
            }
            let step = self.original.emulator.last_step();
            let mismatch = Mismatch::of(self.setup, call.entry, step, &answer, so_far);
            let is_over = step.outcome.ends_case();
            let (agrees, tally) = (mismatch.is_none(), &mut result.entries[call.entry]);
            *(if answer.is_ok() { &mut tally.compared } else { &mut tally.port_failures }) += 1;
            result.mismatches.extend(mismatch.map(|it| (number, it)));
            if answer.is_err() {
                return;
            }
            self.after.clone_from(if is_over { &self.before } else { &step.state });
            space.differing(&self.before, &self.after, &mut self.changed);
            let mut parent = None;
            let mut note = |key| match corpus.find(key) {
                Some(feature) => {
                    result.uses[feature] += 1;
                    parent = parent.or(focus.filter(|&it| it == feature));
                }
                None => self.new.push(key),
            };
            features::of_effects(space, (&self.before, call.entry, step), &self.changed, &mut note);
            features::of_edges(self.original.emulator.guest().machine.edges(), agrees, &mut note);
            if parent.is_some() || !self.new.is_empty() {
                let has_new_edge = self.new.iter().any(|key| key.kind() == FeatureKind::Edge);
                let (example, new) = (self.example(call, rng), std::mem::take(&mut self.new));
                let passing = has_new_edge.then(|| Arc::new(so_far()));
                result.candidates.push((number, Candidate { example, new, passing, parent }));
            }
            if is_over || !agrees || basis.has_gap {
                return;
            }
            std::mem::swap(&mut self.before, &mut self.after);
        }
    }

    fn example(&mut self, call: &Call, rng: &mut CaseRng) -> Arc<Example> {
        Arc::new(Example {
            operands: self.operands(call, rng),
            before: self.before.clone(),
            call: call.clone(),
            after: self.after.clone(),
            changed: self.changed.clone(),
        })
    }

    fn operands(&mut self, call: &Call, rng: &mut CaseRng) -> Vec<Operands> {
        self.logger.guest().machine.comparisons().clear();
        match self.logger.step(Request { before: Before::Reset(&self.before), call }) {
            Ok(_) => sample(self.logger.guest().machine.comparisons(), rng),
            Err(_) => Vec::new(),
        }
    }

    /// The case up to its first step that does not agree, if the original gets that far.
    pub fn judge(&mut self, mut case: Case) -> Option<Mismatch> {
        self.setup.answers.fit(self.setup.target, &mut case, &mut self.original.emulator, None);
        self.before.clone_from(&case.state);
        for (index, request) in case.requests().enumerate() {
            self.setup.may_run(&self.before, request.call).then_some(())?;
            let step = self.original.emulator.step(request).ok()?;
            let answer = self.port.step(request);
            let is_declined = self.setup.is_declined(&self.before, request.call, &answer);
            if was_interrupted(&answer) || is_unported(&answer) || is_declined {
                break;
            }
            let so_far = || Case::new(&case.state, &case.calls()[..=index]);
            let mismatch = Mismatch::of(self.setup, request.call.entry, step, &answer, so_far);
            if mismatch.is_some() || step.outcome.ends_case() {
                return mismatch;
            }
            self.before.clone_from(&step.state);
        }
        None
    }
}

fn is_unported(answer: &Result<&Step>) -> bool {
    answer.as_ref().is_err_and(|it| it.is::<NotPorted>())
}

/// Ctrl-C ends the wait for a port, which is no failure of the port.
fn was_interrupted(answer: &Result<&Step>) -> bool {
    answer.is_err() && interrupted()
}
