//! The steps that the traces have, and the target's conditions that those break.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use indexmap::IndexMap;

use crate::spec::{Call, State, Target, Value};
use crate::support::text::counted;

pub struct RealSteps {
    hashes: HashSet<u64>,
    /// The bytes of the random seed, whose value has no bearing on what is legal.
    seed: Range<usize>,
    /// For each condition with its place, the steps that break it and the first of them.
    broken: IndexMap<String, (u64, String)>,
}

impl RealSteps {
    pub fn new(target: &Target) -> Self {
        let seed = target.layout.fields().iter().find(|it| it.is_random_seed);
        let seed = seed.map_or(0..0, |it| it.bytes.clone());
        Self { hashes: HashSet::new(), seed, broken: IndexMap::new() }
    }

    /// `place` gives the step's trace and line.
    pub fn add(
        &mut self,
        target: &Target,
        before: &State,
        call: &Call,
        place: impl Fn() -> String,
    ) {
        self.hashes.insert(self.hash(before, call));
        for it in target.broken_conditions(before, call) {
            let name = format!("{}: the condition `{}`", it.place, it.condition.text);
            self.broken.entry(name).or_insert_with(|| (0, place())).0 += 1;
        }
    }

    pub fn has(&self, before: &State, call: &Call) -> bool {
        self.hashes.contains(&self.hash(before, call))
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.broken.iter().map(|(condition, (steps, first))| {
            format!(
                "{condition} is wrong: it does not hold before {} of the traces, first at {first}. \
                 The hunt runs such a step, but makes no case like it",
                counted(*steps, "step")
            )
        })
    }

    fn hash(&self, before: &State, call: &Call) -> u64 {
        let (bytes, mut hasher) = (before.bytes(), DefaultHasher::new());
        (&bytes[..self.seed.start], &bytes[self.seed.end..], call.entry).hash(&mut hasher);
        for part in call.args.iter().flat_map(Value::parts) {
            match part {
                Value::Int(number) => number.hash(&mut hasher),
                other => other.to_string().hash(&mut hasher),
            }
        }
        hasher.finish()
    }
}
