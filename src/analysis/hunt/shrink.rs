//! Cutting a case down to the fewest steps, and the least change to its nearest start, that still
//! have its cause. The case stays legal, and comes no further from real play.

use super::case::Case;
use super::cause::Mismatch;
use super::reach::Distance;
use super::slot::Slot;
use super::starts::Start;
use super::worker::Worker;
use crate::engine::Engine;
use crate::engine::checked::Doubt;

const MAX_PASSES: usize = 4;
const MAX_RUNS: usize = 10_000;
const MAX_HALVINGS: usize = 32;

pub fn shrink(worker: &mut Worker, found: Mismatch) -> Mismatch {
    let (setup, emulator) = (worker.setup, &mut worker.original.emulator);
    if setup.must_stop_shrinking() {
        return found;
    }
    let blocks = found.case.requests().map(|request| {
        let _ = emulator.step(request);
        emulator.machine().blocks_run()
    });
    let budget = super::budgets::around(setup, blocks.max().unwrap_or_default());
    worker.set_budget(budget);
    let (distance, goal) = (setup.distance(&found.case), setup.nearest(&found.case));
    let mut shrinker = Shrinker { worker, best: found, distance, goal, runs: 0, gains: 0 };
    for _ in 0..MAX_PASSES {
        let gains = shrinker.gains;
        shrinker.drop_steps();
        shrinker.goal = setup.nearest(&shrinker.best.case);
        shrinker.restore_call();
        shrinker.restore_fields();
        shrinker.simplify_values();
        if shrinker.gains == gains {
            break;
        }
    }
    shrinker.worker.set_budget(setup.target.budget);
    shrinker.best
}

struct Shrinker<'a, 'setup> {
    worker: &'a mut Worker<'setup>,
    best: Mismatch,
    distance: Distance,
    goal: &'setup Start,
    runs: usize,
    gains: usize,
}

impl Shrinker<'_, '_> {
    /// Keeps the change if the cause stays the same.
    fn attempt(&mut self, change: impl FnOnce(&mut Case)) -> bool {
        let setup = self.worker.setup;
        if self.runs >= MAX_RUNS || setup.must_stop_shrinking() {
            return false;
        }
        let (old, mut case) = (&self.best.case, self.best.case.clone());
        change(&mut case);
        if (case.state == old.state && case.calls() == old.calls())
            || setup.play.ordered_length(case.calls()) < case.calls().len()
            || setup.distance(&case) > self.distance
        {
            return false;
        }
        self.runs += 1;
        let Some(found) = self.worker.judge(case).filter(|it| it.cause == self.best.cause) else {
            return false;
        };
        if self.depends_on_garbage(&found.case) {
            return false;
        }
        (self.distance, self.best) = (setup.distance(&found.case), found);
        self.gains += 1;
        true
    }

    /// Then a difference is no mistake of the port.
    fn depends_on_garbage(&mut self, case: &Case) -> bool {
        let original = &mut self.worker.original;
        let earlier = std::mem::take(&mut original.found);
        let depends = case.requests().any(|request| {
            original.step(request).is_err()
                || original.examine().is_err()
                || original.doubt() == Some(Doubt::Garbage)
        });
        original.found.forget_garbage();
        original.found.add(earlier);
        depends
    }

    fn drop_steps(&mut self) {
        // The state after some steps can replace them, unless they changed more than fields.
        let (setup, case, mut tails) = (self.worker.setup, &self.best.case, Vec::new());
        for (index, request) in case.requests().enumerate().take(case.calls().len() - 1) {
            let Ok(step) = self.worker.original.emulator.step(request) else { break };
            tails.push(Case::new(&step.state, &case.calls()[index + 1..]));
        }
        while tails.pop().is_some_and(|tail| !self.attempt(|case| *case = tail)) {}
        for index in (0..self.best.case.calls().len() - 1).rev() {
            if let Some([own, next, ..]) = self.best.case.calls().get(index..)
                && (index > 0 || setup.play.can_replace(&setup.space, own.entry, next.entry))
            {
                self.attempt(|case| case.remove(index));
            }
        }
    }

    fn restore_call(&mut self) {
        let own = self.goal.call();
        if self.goal.source.trace.is_some() && own.entry == self.best.case.calls()[0].entry {
            self.attempt(|case| case.calls_mut()[0].clone_from(own));
            self.attempt(|case| case.calls_mut()[0].args.clone_from(&own.args));
        }
    }

    fn changed(&self) -> Vec<usize> {
        let mut fields = Vec::new();
        let space = &self.worker.setup.space;
        space.differing(&self.best.case.state, &self.goal.case.state, &mut fields);
        fields
    }

    fn restore_fields(&mut self) {
        let (space, goal) = (&self.worker.setup.space, &self.goal.case.state);
        let mut size = self.changed().len();
        while size > 0 {
            for fields in self.changed().chunks(size) {
                self.attempt(|case| {
                    for &field in fields {
                        let own = space.bytes(goal, field);
                        space.bytes_mut(&mut case.state, field).copy_from_slice(own);
                    }
                });
            }
            size /= 2;
        }
    }

    /// A value moves towards that of real play. Without one, it becomes round.
    fn simplify_values(&mut self) {
        let (space, is_real) = (&self.worker.setup.space, self.goal.source.is_real_play);
        for field in self.changed() {
            let (slot, bytes) =
                (space.fields[field].slot, space.bytes(&self.best.case.state, field));
            if is_real && slot.is_integer() && space.seed != Some(field) {
                self.approach(field);
            } else {
                plainer(slot, bytes)
                    .into_iter()
                    .any(|it| self.attempt(|case| space.set(&mut case.state, field, it)));
            }
        }
        for (step, mut call) in self.best.case.calls().to_vec().into_iter().enumerate() {
            if step == 0 && self.goal.source.trace.is_some() && call.args == self.goal.call().args {
                continue;
            }
            for index in 0..space.arguments[call.entry].len() {
                let mut numbers = Vec::new();
                space.edit_argument(&mut call, index, |slot, bytes| numbers = plainer(slot, bytes));
                numbers.into_iter().any(|number| {
                    self.attempt(|case| {
                        if let Some(call) = case.calls_mut().get_mut(step) {
                            space.edit_argument(call, index, |slot, bytes| slot.set(bytes, number));
                        }
                    })
                });
            }
        }
    }

    fn approach(&mut self, field: usize) {
        let space = &self.worker.setup.space;
        let ends = [&self.goal.case.state, &self.best.case.state].map(|it| space.number(it, field));
        let [Some(mut passing), Some(mut failing)] = ends else { return };
        for _ in 0..MAX_HALVINGS {
            let middle = passing + ((failing - passing) / 2.0).trunc();
            if middle == passing {
                break;
            }
            let fails = self.attempt(|case| space.set(&mut case.state, field, middle));
            *(if fails { &mut failing } else { &mut passing }) = middle;
        }
    }
}

/// Legal numbers that are plainer than the one in `bytes`, the plainest first.
fn plainer(slot: Slot, bytes: &[u8]) -> Vec<f64> {
    let (Some(bounds), Some(old)) = (slot.bounds, slot.number(bytes)) else { return Vec::new() };
    let mut numbers = vec![0.0, 1.0, 2.0, -1.0];
    for exponent in if slot.is_integer() { 0 } else { -3 }..=10 {
        let unit = 10_f64.powi(exponent);
        let sign = old.signum();
        let units = [sign, 2.0 * sign, 5.0 * sign, (old / unit).floor(), (old / unit).ceil()];
        numbers.extend(units.map(|count| count * unit));
    }
    // Few digits count for more than a small size.
    let rank = |number: &f64| {
        let digits = format!("{:.10e}", number.abs());
        let digits =
            digits.split('e').next().unwrap_or_default().trim_end_matches(['0', '.']).len();
        (digits, number.fract() != 0.0, number.abs().to_bits(), *number < 0.0)
    };
    numbers.retain(|it| bounds.contains(*it) && rank(it) < rank(&old));
    numbers.sort_by_key(rank);
    numbers.dedup();
    numbers
}
