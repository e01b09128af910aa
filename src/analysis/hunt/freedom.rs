//! What real play shows the world to vary in the calls of one entry.
//!
//! The program computes many arguments itself, and decides much of the order of calls. Either counts
//! as free only if real play varies it, and neither a field nor the call before foretells it.

use rustc_hash::FxHashMap;

use super::space::{Space, argument_numbers, scalars};
use crate::spec::{Call, State, Target};

/// Fewer calls than these show nothing to be free.
const LEAST_CALLS: usize = 8;
/// A rule that has been put to the test less often foretells nothing.
const LEAST_TESTS: usize = 4;
/// A rule for an argument may fail now and then, as the order of seats does at a new deal.
const ARGUMENT_HITS: f64 = 0.8;
/// Other code may change the fields after this share of calls, as it does at the end of a trace.
const MOST_BREAKS: f64 = 0.125;

pub struct RealCall {
    pub before: State,
    pub call: Call,
    pub after: State,
    /// The call that left `before`, if the trace has it.
    pub previous: Option<Call>,
    /// The entries that real play calls on `after`.
    pub next: Vec<usize>,
}

pub struct Freedom {
    pub has_free_seed: bool,
    /// Whether a call has drawn from the generator, so that another seed is worth a case.
    pub draws: bool,
    pub has_answers: bool,
    /// The free arguments, counted in scalars.
    pub arguments: Vec<usize>,
    /// Whether each of the other arguments has always had the same value.
    pub has_no_bound_argument: bool,
    /// The entries that may come next on any state that this one leaves.
    pub next: Vec<usize>,
}

impl Freedom {
    pub fn new(target: &Target, space: &Space, calls: &[RealCall]) -> Self {
        let first = &calls[0];
        let differs = |a: &State, b: &State| {
            space.seed.is_some_and(|it| space.bytes(a, it) != space.bytes(b, it))
        };
        // A program that sets the seed in front of each call leaves the world no say in it.
        let has_free_seed =
            calls.len() == 1 || calls.iter().any(|it| differs(&it.before, &first.before));
        let (mut arguments, mut has_no_bound_argument) = (Vec::new(), true);
        for (index, usual) in scalars(&first.call).enumerate() {
            if calls.iter().all(|it| scalars(&it.call).nth(index) == Some(usual)) {
                continue;
            }
            if is_argument_free(space, calls, index) {
                arguments.push(index);
            } else {
                has_no_bound_argument = false;
            }
        }
        Self {
            has_free_seed,
            draws: has_free_seed && calls.iter().any(|it| differs(&it.before, &it.after)),
            has_answers: calls.iter().any(|it| !it.call.answers.is_empty()),
            arguments,
            has_no_bound_argument,
            next: (0..target.entries.len()).filter(|&it| is_order_free(space, calls, it)).collect(),
        }
    }

    pub fn has_any(&self) -> bool {
        self.draws || self.has_answers || !self.arguments.is_empty() || !self.next.is_empty()
    }
}

fn is_argument_free(space: &Space, calls: &[RealCall], index: usize) -> bool {
    let number = |call: &Call| argument_numbers(call).nth(index).flatten();
    let Some(values) = calls.iter().map(|it| number(&it.call)).collect::<Option<Vec<_>>>() else {
        return false;
    };
    // The argument may be looked up by the clue, or lie at a fixed distance from it.
    let follows_from = |clue: &dyn Fn(usize) -> Option<f64>| {
        let pairs = || values.iter().enumerate().filter_map(|(at, &it)| Some((clue(at)?, it)));
        is_foretold(pairs(), ARGUMENT_HITS)
            || is_foretold(pairs().map(|(clue, value)| (0.0, value - clue)), ARGUMENT_HITS)
    };
    let of_previous = |at: usize| calls[at].previous.as_ref().and_then(number);
    values.len() >= LEAST_CALLS
        && !follows_from(&of_previous)
        && !follows_from(&|at| Some(values[at.checked_sub(1)?]))
        && !(0..space.fields.len())
            .any(|it| follows_from(&|at| space.number(&calls[at].before, it)))
}

fn is_order_free(space: &Space, calls: &[RealCall], next: usize) -> bool {
    let going_on = || calls.iter().filter(|it| !it.next.is_empty());
    let (unbroken, followed) =
        (going_on().count(), going_on().filter(|it| it.next.contains(&next)).count());
    let follows_from = |field: usize| {
        let pair = |it: &RealCall| {
            Some((space.number(&it.after, field)?, f64::from(it.next.contains(&next))))
        };
        is_foretold(going_on().filter_map(pair), 1.0)
    };
    calls.len() >= LEAST_CALLS
        && (calls.len() - unbroken) as f64 <= MOST_BREAKS * calls.len() as f64
        && followed >= LEAST_TESTS
        && (followed == unbroken || !(0..space.fields.len()).any(follows_from))
}

/// Whether a clue that comes again brings the value that it brought last, in this share of the cases.
fn is_foretold(pairs: impl Iterator<Item = (f64, f64)>, share: f64) -> bool {
    let (mut last, mut tests, mut hits) = (FxHashMap::default(), 0, 0);
    for (clue, value) in pairs {
        if let Some(expected) = last.insert(clue.to_bits(), value) {
            tests += 1;
            hits += usize::from(expected == value);
        }
    }
    tests >= LEAST_TESTS && hits as f64 >= share * tests as f64
}
