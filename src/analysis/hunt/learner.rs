//! Finding out what is new in a step.

use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::HuntSetup;
use super::corpus::{Candidate, Corpus, Example};
use super::features::{self, FeatureKind, Key};
use super::operands::{Operands, sample};
use super::rng::CaseRng;
use super::tally::RoundResult;
use super::trial::Trial;
use crate::engine::emulator::Emulator;
use crate::engine::{Before, Engine, Request};
use crate::spec::{Call, State};

pub struct Learner<'a> {
    setup: &'a HuntSetup<'a>,
    /// A second emulator logs comparisons, because the hooks would slow the first one for good.
    logger: Emulator,
    changed: Vec<usize>,
    new: Vec<Key>,
    /// The lowest case in which this thread has offered each key. The corpus takes no later offer.
    offered: FxHashMap<usize, u64>,
}

impl<'a> Learner<'a> {
    pub fn new(setup: &'a HuntSetup<'a>) -> Result<Self> {
        let mut logger = Emulator::new(setup.target)?;
        logger.guest().machine.log_comparisons(true)?;
        Ok(Self {
            setup,
            logger,
            changed: Vec::new(),
            new: Vec::new(),
            offered: FxHashMap::default(),
        })
    }

    /// Offers a step that was compared to the corpus.
    pub fn learn(
        &mut self,
        corpus: &Corpus,
        (trial, index): (&Trial, usize),
        agrees: bool,
        result: &mut RoundResult,
    ) {
        let setup = self.setup;
        let (space, call, expected) =
            (&setup.space, &trial.case.calls()[index], &trial.steps()[index]);
        let (before, step) = (trial.state_before(index), &expected.step);
        let after = if step.outcome.ends_case() { before } else { &step.state };
        space.differing(before, after, &mut self.changed);
        let mut parent = None;
        let mut note = |key| match corpus.find(key) {
            Some(feature) => {
                result.uses[feature] += 1;
                parent = parent.or(trial.focus.filter(|&it| it == feature));
            }
            None if self.offered.get(&key.0).is_some_and(|&it| it <= trial.number) => {}
            None => {
                self.offered.insert(key.0, trial.number);
                self.new.push(key);
            }
        };
        features::of_effects(space, (before, call.entry, step), &self.changed, &mut note);
        features::of_edges(&expected.edges, agrees, &mut note);
        if parent.is_none() && self.new.is_empty() {
            return;
        }
        let rng = &mut CaseRng::of_case(setup.options.seed ^ (1 + index as u64), trial.number);
        let example = Arc::new(Example {
            operands: self.operands(before, call, rng),
            before: before.clone(),
            call: call.clone(),
            after: after.clone(),
            changed: self.changed.clone(),
        });
        let new = std::mem::take(&mut self.new);
        let has_new_edge = new.iter().any(|key| key.kind() == FeatureKind::Edge);
        let passing = has_new_edge.then(|| Arc::new(trial.so_far(index)));
        result.candidates.push((trial.number, Candidate { example, new, passing, parent }));
    }

    fn operands(&mut self, before: &State, call: &Call, rng: &mut CaseRng) -> Vec<Operands> {
        self.logger.guest().machine.comparisons().clear();
        match self.logger.step(Request { before: Before::Reset(before), call }) {
            Ok(_) => sample(self.logger.guest().machine.comparisons(), rng),
            Err(_) => Vec::new(),
        }
    }
}
