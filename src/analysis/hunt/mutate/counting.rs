//! A change for mistakes that need a whole count of steps, from its beginning to its end.

use super::{Example, MAX_STEPS, Mutator};

impl Mutator<'_> {
    /// A small number that the step changed may have counted the steps before it. This sets it to 0
    /// and repeats the call, so that the case does all of the count and then what the step did.
    pub(super) fn count_again(&mut self, parent: &Example) {
        let count = |field: usize| {
            let number = self.space.number(&parent.before, field)?.abs();
            let is_count = self.space.fields[field].slot.is_integer() && number >= 2.0;
            (is_count && number < 2.0 * MAX_STEPS as f64).then_some((field, number as usize))
        };
        let counts: Vec<_> = parent.changed.iter().filter_map(|&it| count(it)).collect();
        if counts.is_empty() {
            return;
        }
        let (field, count) = *self.rng.pick(&counts);
        self.space.set(&mut self.case.state, field, 0.0);
        let call = self.case.calls()[0].clone();
        (0..count.min(MAX_STEPS - 1)).for_each(|_| self.case.push(&call));
    }
}
