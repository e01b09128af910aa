//! The steps that are kept, and which of them the next case comes from.
//!
//! Each round has a copy of the corpus, which does not change.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::HuntSetup;
use super::case::Case;
use super::features::{FeatureKind, Key};
use super::operands::Operands;
use super::rng::CaseRng;
use super::steering::Goals;
use crate::spec::{Call, State};

/// One step, with the state that it really began in.
pub struct Example {
    pub before: State,
    pub call: Call,
    pub after: State,
    /// The fields that the step changed.
    pub changed: Vec<usize>,
    pub operands: Vec<Operands>,
}

/// A step that has new features, or that may stand in for an older one.
pub struct Candidate {
    pub example: Arc<Example>,
    pub new: Vec<Key>,
    /// The case up to that step, if it has a new edge.
    pub passing: Option<Arc<Case>>,
    /// The feature that the case was made for, and still has.
    pub parent: Option<usize>,
}

#[derive(Clone)]
struct Feature {
    key: Key,
    /// The first example stays. Steps made from the others replace them, so that they vary over the
    /// states that have the feature: a mistake often needs a branch and something else besides.
    examples: [Arc<Example>; 3],
    passing: Option<Arc<Case>>,
    /// How often the feature was hit or chosen.
    uses: u64,
    /// A step that fills an array changes hundreds of fields, and is worth no more for that.
    weight: f64,
}

#[derive(Clone)]
pub struct Corpus {
    /// The index in `features` of each key. A table of all keys would not stay in the cache.
    indexes: FxHashMap<u32, u32>,
    features: Vec<Feature>,
    running_weights: Vec<f64>,
    pub goals: Arc<Goals>,
}

impl Corpus {
    pub fn new(setup: &HuntSetup) -> Self {
        let goals = Arc::new(Goals::new(&setup.sites, f64::from(setup.options.steer) / 100.0));
        let indexes = FxHashMap::default();
        Self { indexes, features: Vec::new(), running_weights: Vec::new(), goals }
    }

    pub fn len(&self) -> usize {
        self.features.len()
    }

    pub fn find(&self, key: Key) -> Option<usize> {
        self.indexes.get(&(key.0 as u32)).map(|&it| it as usize)
    }

    /// A feature, with rare ones favoured, and a step that has it.
    pub fn choose(&self, rng: &mut CaseRng) -> Option<(usize, &Example)> {
        let point = rng.fraction() * self.running_weights.last()?;
        let index = self.running_weights.partition_point(|&it| it < point).min(self.len() - 1);
        Some((index, rng.pick(&self.features[index].examples).as_ref()))
    }

    pub fn add(&mut self, Candidate { example, new, passing, parent }: Candidate) {
        if let Some(index) = parent {
            let [_, older, newer] = &mut self.features[index].examples;
            *older = std::mem::replace(newer, Arc::clone(&example));
        }
        for key in new {
            if self.find(key).is_none() {
                self.indexes.insert(key.0 as u32, self.features.len() as u32);
                let examples = std::array::from_fn(|_| Arc::clone(&example));
                let passing = passing.clone().filter(|_| key.kind() == FeatureKind::Edge);
                let is_edge = key.edge().is_some();
                let weight = if is_edge { 1.0 } else { 1.0 / example.changed.len().max(10) as f64 };
                self.features.push(Feature { key, examples, passing, uses: 0, weight });
            }
        }
    }

    pub fn add_uses(&mut self, counts: &[u32]) {
        for (feature, &count) in self.features.iter_mut().zip(counts) {
            feature.uses += u64::from(count);
        }
    }

    pub fn reweigh(&mut self) {
        /// These assumed uses keep one new feature from taking a whole round.
        const ASSUMED_USES: f64 = 30.0;
        let weight = |feature: &Feature| feature.weight / (feature.uses as f64 + ASSUMED_USES);
        let mut totals = [0.0; FeatureKind::COUNT];
        self.features.iter().for_each(|it| totals[it.key.kind() as usize] += weight(it));
        let mut sum = 0.0;
        self.running_weights.clear();
        self.running_weights.extend(self.features.iter().map(|feature| {
            let kind = feature.key.kind();
            sum += weight(feature) * kind.share() / totals[kind as usize];
            sum
        }));
    }

    pub fn edge_count(&self) -> usize {
        let mut edges: Vec<_> = self.features.iter().filter_map(|it| it.key.edge()).collect();
        edges.sort_unstable();
        edges.dedup();
        edges.len()
    }

    /// Passing cases that between them take every edge that any passing case took.
    pub fn passing_cases(&self) -> Vec<&Case> {
        let mut cases: Vec<_> = self.features.iter().filter_map(|it| it.passing.as_ref()).collect();
        cases.dedup_by(|a, b| Arc::ptr_eq(a, b));
        cases.into_iter().map(Arc::as_ref).collect()
    }
}
