//! Which kind of case each number gets.
//!
//! The first cases vary only what the world does, and the next change real states in ways that real
//! play makes likely. So `--first` ends on the truest finding that is easy to find.

use super::HuntSetup;
use super::case::{Case, MAX_STEPS};
use super::corpus::Corpus;
use super::legal::{MayChange, repair};
use super::mutate::Mutator;
use super::play::Played;
use super::rng::CaseRng;
use super::space::argument_numbers;
use crate::spec::{Call, State};

/// How many cases each of the two kinds has to itself at first, in a hunt that is long enough.
const OPENING_CASES: u64 = 2048;
/// Afterwards each of them has one case in this many.
const LATER_ONE_IN: u64 = 6;

impl HuntSetup<'_> {
    /// Overwrites `case`, and gives the feature that it is made for.
    pub fn make(
        &self,
        number: u64,
        corpus: &Corpus,
        rng: &mut CaseRng,
        case: &mut Case,
    ) -> Option<usize> {
        if let Some(start) = self.starts.get(number as usize) {
            case.clone_from(&start.case);
            return None;
        }
        let made = number - self.start_count();
        let opening = self.planned_cases().map_or(OPENING_CASES, |it| OPENING_CASES.min(it / 4));
        let kind = if made < 2 * opening { made / opening } else { made % LATER_ONE_IN };
        let free = || self.play.entries.iter().filter(|it| it.freedom.has_any());
        if kind == 0
            && let Some(played) = free().nth(rng.below(free().count().max(1)))
        {
            self.vary_world(played, rng, case);
            return None;
        }
        let Self { target, space, play, starts, .. } = self;
        if kind <= 1 && !play.entries.is_empty() {
            self.change_slightly(rng.pick(&play.entries), rng, case);
            return None;
        }
        let plain = &starts[0].case.state;
        Mutator { target, space, play, corpus, plain, rng, case }.generate(starts)
    }

    /// Whether a step obeys the ranges, or else is one of real play.
    pub fn is_in_range(&self, state: &State, call: &Call) -> bool {
        let is_real = || {
            let mut steps = self.play.steps_from(&self.space, &self.starts, state);
            steps.any(|it| it.call().entry == call.entry && it.call().args == call.args)
        };
        self.space.is_in_range(state, call) || is_real()
    }

    /// Makes the case one of the entry's real steps, and gives its state.
    fn take_step(&self, played: &Played, rng: &mut CaseRng, case: &mut Case) -> &State {
        let step = &self.starts[*rng.pick(&played.steps)].case;
        case.clone_from(step);
        &step.state
    }

    fn vary_world(&self, played: &Played, rng: &mut CaseRng, case: &mut Case) {
        let source = self.take_step(played, rng, case);
        if let Some(seed) = self.space.seed.filter(|_| played.freedom.has_free_seed)
            && let slot = self.space.fields[seed].slot
            && let Some(bounds) = slot.bounds
        {
            self.space.set(&mut case.state, seed, rng.any(slot, bounds));
        }
        self.vary_call(played, rng, &mut case.calls_mut()[0]);
        if !played.freedom.arguments.is_empty() {
            repair(self.target, &self.space, (case, source), MayChange::Arguments, rng);
        }
        let added = if rng.one_in(2) { 0 } else { rng.magnitude(MAX_STEPS as f64) as usize };
        let mut last = played;
        for _ in 0..added.min(MAX_STEPS - 1) {
            let next = last.freedom.next.get(rng.below(last.freedom.next.len().max(1)));
            let Some(next) = next.and_then(|&it| self.play.of(it)) else { break };
            let mut call = self.starts[*rng.pick(&next.steps)].call().clone();
            self.vary_call(next, rng, &mut call);
            case.push(&call);
            last = next;
        }
    }

    fn vary_call(&self, played: &Played, rng: &mut CaseRng, call: &mut Call) {
        let other = self.starts[*rng.pick(&played.steps)].call();
        for &index in &played.freedom.arguments {
            let seen = argument_numbers(other).nth(index).flatten();
            let Some((span, seen)) = played.habits.arguments[index].zip(seen) else { continue };
            self.space.edit_argument(call, index, |slot, bytes| match rng.below(4) {
                0 => {}
                1 => slot.set(bytes, seen),
                _ => slot.set(bytes, rng.any(slot, span)),
            });
        }
        // What the call then lacks is drawn from the traces again.
        if !call.answers.is_empty() && !rng.one_in(4) {
            call.answers.truncate(rng.below(call.answers.len()));
        }
    }

    /// Gives a few fields of a real step values that they have in others.
    fn change_slightly(&self, played: &Played, rng: &mut CaseRng, case: &mut Case) {
        const TRIES: usize = 32;
        let source = self.take_step(played, rng, case);
        let (space, habits) = (&self.space, &played.habits);
        if rng.one_in(4) {
            case.truncate(0);
            case.push(self.starts[*rng.pick(&played.steps)].call());
        }
        let mut wanted = *rng.pick(&[1, 1, 2, 3, 5]);
        for _ in 0..if space.free.is_empty() { 0 } else { TRIES } {
            let pattern = rng.pick(&space.free);
            let field = *rng.pick(pattern);
            let Some(span) = habits.fields[field].filter(|it| it.low < it.high) else { continue };
            let other = &self.starts[*rng.pick(&played.steps)].case.state;
            let seen = space.number(other, field).filter(|_| rng.one_in(2));
            let new = seen.unwrap_or_else(|| rng.any(space.fields[field].slot, span));
            let Some(old) = space.number(&case.state, field).filter(|&it| it != new) else {
                continue;
            };
            if let Some(empty) = habits.empty_value(space, field) {
                if empty == Some(old) || empty == Some(new) {
                    continue;
                }
                let has_it = |it: &&usize| space.number(&case.state, **it) == Some(new);
                if let Some(&holder) = space.siblings(field).iter().find(has_it) {
                    space.set(&mut case.state, holder, old);
                }
            }
            space.set(&mut case.state, field, new);
            wanted -= 1;
            if wanted == 0 {
                break;
            }
        }
        space.confine(case);
        repair(self.target, space, (case, source), MayChange::FieldsAndArguments, rng);
    }
}
