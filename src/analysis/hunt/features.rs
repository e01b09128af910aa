//! The features that make a step worth keeping. They come from the original, never the port.

use super::corpus::Corpus;
use super::rng::stable_hash;
use super::space::Space;
use crate::cpu::unicorn::Edges;
use crate::spec::{Outcome, State, Step, Value};

/// Each edge has one key for being reached, one for that in a diverging step, and its buckets.
const KEYS_PER_EDGE: usize = 16;
const DIVERGING: usize = KEYS_PER_EDGE - 1;
const EDGE_KEYS: usize = Edges::SIZE * KEYS_PER_EDGE;
const HASHED_KEYS: usize = 1 << 16;
/// A field with no more values than this is taken to name something, such as a table's row.
const FEW_VALUES: f64 = 1024.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeatureKind {
    /// An edge, taken in a step on which both sides agree.
    Edge,
    /// An edge taken a certain number of times, or in a diverging step.
    Count,
    /// A field that changed, a result or an event. Code that is driven by a table takes the same
    /// edges for every row, but changes other fields.
    Effect,
    /// A field with few values that jumped to a certain one.
    Jump,
}

impl FeatureKind {
    pub const COUNT: usize = 4;

    /// How much of the search goes to this kind.
    pub fn share(self) -> f64 {
        match self {
            Self::Edge => 0.5,
            Self::Count => 0.15,
            Self::Effect => 0.2,
            Self::Jump => 0.15,
        }
    }
}

impl Key {
    pub fn kind(self) -> FeatureKind {
        match self.0.checked_sub(EDGE_KEYS) {
            None if self.0.is_multiple_of(KEYS_PER_EDGE) => FeatureKind::Edge,
            None => FeatureKind::Count,
            Some(..HASHED_KEYS) => FeatureKind::Effect,
            Some(_) => FeatureKind::Jump,
        }
    }

    pub fn edge(self) -> Option<usize> {
        (self.0 < EDGE_KEYS).then_some(self.0 / KEYS_PER_EDGE)
    }

    fn effect(hash: u64) -> Self {
        Self(EDGE_KEYS + hash as usize % HASHED_KEYS)
    }
}

pub fn of_edges(edges: &[(u16, u8)], agrees: bool, mut note: impl FnMut(Key)) {
    for &(edge, count) in edges {
        let first = usize::from(edge) * KEYS_PER_EDGE;
        let bucket = if count <= 6 { count.into() } else { 5 + count.ilog2() as usize };
        note(Key(first + if agrees { 0 } else { DIVERGING }));
        note(Key(first + bucket));
    }
}

/// Whether a step that was compared has taken the edge.
pub fn has_edge(corpus: &Corpus, edge: usize) -> bool {
    [0, DIVERGING].iter().any(|it| corpus.find(Key(edge * KEYS_PER_EDGE + it)).is_some())
}

pub fn of_effects(
    space: &Space,
    (before, entry, step): (&State, usize, &Step),
    changed: &[usize],
    mut note: impl FnMut(Key),
) {
    let small = |values: &[Value]| match values.first() {
        Some(&Value::Int(number @ -1..16)) => number,
        _ => 16,
    };
    note(Key::effect(match &step.outcome {
        Outcome::Returned(values) => stable_hash((entry, small(values))),
        Outcome::RuntimeError(code) => stable_hash((entry, 17_usize, code)),
        Outcome::DivideFault => stable_hash((entry, 18_usize)),
        Outcome::X87Exception | Outcome::NotLegal(_) => stable_hash((entry, 19_usize)),
    }));
    for event in &step.events {
        note(Key::effect(stable_hash((entry, &event.name, step.events.len().min(4)))));
    }
    for &field in changed {
        let slot = space.fields[field].slot;
        let has_few =
            slot.is_integer() && slot.bounds.is_some_and(|it| it.high - it.low <= FEW_VALUES);
        let new = space.number(&step.state, field).filter(|_| has_few);
        // Clearing a field and setting it are different effects.
        note(Key::effect(stable_hash((field, new.map(|it| it.clamp(0.0, 2.0) as u64)))));
        if let Some((old, new)) = space.number(before, field).zip(new)
            && (old - new).abs() > 1.0
        {
            let hash = stable_hash((space.fields[field].pattern, new.to_bits()));
            note(Key(EDGE_KEYS + HASHED_KEYS + hash as usize % HASHED_KEYS));
        }
    }
}
