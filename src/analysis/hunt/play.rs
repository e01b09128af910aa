//! What real play shows of each entry: the states that it is called on, and what may follow it.
//!
//! Real play is a trace that was learned from a run or watched. A script is not, since its author
//! chose its states and calls.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::Serialize;

use super::freedom::{Freedom, RealCall};
use super::habits::Habits;
use super::space::Space;
use super::starts::Start;
use crate::spec::{Call, Event, State, Target};

/// The calls of one entry from which its freedom is judged.
const MAX_WITNESSED: usize = 1000;

/// Where a start comes from. One without a trace is the target's start, or the state after `--start`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Source {
    pub trace: Option<String>,
    pub case: Option<String>,
    pub step: Option<u64>,
    #[serde(rename = "real_play")]
    pub is_real_play: bool,
    /// Whether the trace lacks some of the target's fields.
    #[serde(skip)]
    pub is_partial: bool,
}

/// Takes in the steps of real play as they are read.
pub struct Witness {
    calls: Vec<Vec<RealCall>>,
    /// The entries that were called on each state, by the state's hash.
    called_on: FxHashMap<u64, Vec<usize>>,
    /// The states that each entry left.
    left: FxHashSet<(usize, u64)>,
    answers: FxHashSet<String>,
    last: Option<Call>,
}

impl Witness {
    pub fn new(target: &Target) -> Self {
        let (called_on, left, answers, last) = Default::default();
        let calls = target.entries.iter().map(|_| Vec::new()).collect();
        Self { calls, called_on, left, answers, last }
    }

    pub fn add(&mut self, before: &State, call: &Call, after: &State, goes_on: bool) {
        let entries = self.called_on.entry(hash(before)).or_default();
        if !entries.contains(&call.entry) {
            entries.push(call.entry);
        }
        self.left.insert((call.entry, hash(after)));
        self.answers.extend(call.answers.iter().map(Event::to_string));
        let previous = self.last.replace(call.clone()).filter(|_| goes_on);
        if self.calls[call.entry].len() < MAX_WITNESSED {
            let (before, call, after) = (before.clone(), call.clone(), after.clone());
            self.calls[call.entry].push(RealCall { before, call, after, previous, next: vec![] });
        }
    }
}

fn hash(value: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&FxBuildHasher, value)
}

/// A hunted entry that real play calls.
pub struct Played {
    pub entry: usize,
    /// Its steps, as indexes into the starts.
    pub steps: Vec<usize>,
    pub freedom: Freedom,
    pub habits: Habits,
}

pub struct Play {
    pub entries: Vec<Played>,
    /// Each pair of entries of which the second was called on a state that the first had left.
    follows: FxHashSet<(usize, usize)>,
    /// The steps by the hash of their state without the seed.
    by_state: FxHashMap<u64, Vec<usize>>,
    answers: FxHashSet<String>,
}

impl Play {
    pub fn new(target: &Target, space: &Space, steps: &[Start], witness: Witness) -> Self {
        let Witness { calls, called_on, left, answers, .. } = witness;
        let next = |state: u64| called_on.get(&state).into_iter().flatten().copied();
        let follows =
            left.iter().flat_map(|&(entry, state)| next(state).map(move |it| (entry, it)));
        let mut entries = Vec::new();
        for (entry, mut calls) in calls.into_iter().enumerate() {
            let own = (0..steps.len()).filter(|&it| steps[it].call().entry == entry);
            let own: Vec<_> = own.collect();
            if own.is_empty() {
                continue;
            }
            calls.iter_mut().for_each(|it| it.next = next(hash(&it.after)).collect());
            let habits = Habits::new(space, own.iter().map(|&it| &steps[it]), &calls);
            let freedom = Freedom::new(target, space, &calls);
            entries.push(Played { entry, steps: own, freedom, habits });
        }
        // A call can be added to a case only if its arguments can be chosen.
        let can_be_added = entries.iter().filter(|it| it.freedom.has_no_bound_argument);
        let can_be_added: Vec<_> = can_be_added.map(|it| it.entry).collect();
        entries.iter_mut().for_each(|it| it.freedom.next.retain(|it| can_be_added.contains(it)));
        let mut by_state = FxHashMap::<_, Vec<_>>::default();
        for (index, step) in steps.iter().enumerate() {
            by_state.entry(hash(space.around_seed(&step.case.state))).or_default().push(index);
        }
        Self { entries, follows: follows.collect(), by_state, answers }
    }

    pub fn of(&self, entry: usize) -> Option<&Played> {
        self.entries.iter().find(|it| it.entry == entry)
    }

    pub fn has(&self, entry: usize) -> bool {
        self.of(entry).is_some()
    }

    pub fn has_answer(&self, answer: &Event) -> bool {
        self.answers.contains(&answer.to_string())
    }

    /// The real steps that begin in this state, whatever their seed.
    pub fn steps_from<'a>(
        &self,
        space: &Space,
        starts: &'a [Start],
        state: &State,
    ) -> impl Iterator<Item = &'a Start> {
        let rest = space.around_seed(state);
        let steps = self.by_state.get(&hash(rest)).into_iter().flatten().map(|&it| &starts[it]);
        steps.filter(move |it| space.around_seed(&it.case.state) == rest)
    }

    /// Whether `second` may be called on what `first` leaves. Of two entries that real play never
    /// calls nothing is known, and any order is tried.
    pub fn can_follow(&self, first: usize, second: usize) -> bool {
        !(self.has(first) || self.has(second)) || self.follows.contains(&(first, second))
    }

    /// Whether `other` may be called on a state that `own` is called on.
    pub fn can_replace(&self, space: &Space, own: usize, other: usize) -> bool {
        let shares = |&(first, second): &(usize, usize)| {
            second == own && self.follows.contains(&(first, other))
        };
        own == other
            || !(self.has(own) || self.has(other))
            || space.substeps.iter().any(|&pair| pair == (own, other) || pair == (other, own))
            || self.follows.iter().any(shares)
    }

    /// How many of these calls, from the first, are in an order that may be tried.
    pub fn ordered_length(&self, calls: &[Call]) -> usize {
        let pairs = calls.windows(2).take_while(|it| self.can_follow(it[0].entry, it[1].entry));
        1 + pairs.count()
    }
}
