//! The repair of conditions on lists.

use super::goal::Goal;
use super::repair::Repair;
use crate::spec::Bounds;
use crate::spec::condition::{Fold, Origin, TermId};

impl Repair<'_> {
    /// `now` is the value of the function.
    pub fn steer_list(&mut self, fold: Fold, members: &[TermId], now: Option<f64>, goal: Goal) {
        let truth = goal.wants_truth();
        if matches!(fold, Fold::All | Fold::Any) {
            return self.steer_truths(members, truth, (fold == Fold::All) == truth);
        }
        let Some(now) = now else { return self.find_missing(members) };
        let (low, high) = match goal {
            Goal::Between(low, high) => (low, high),
            Goal::Not(_) if now == 0.0 || self.rng.one_in(2) => (now + 1.0, now + 1.0),
            Goal::Not(_) => (now - 1.0, now - 1.0),
        };
        match fold {
            Fold::Distinct if truth => self.make_distinct(members),
            Fold::Count if now < low => self.flip(members, true, (low - now).ceil() as usize),
            Fold::Count => self.flip(members, false, (now - high).ceil() as usize),
            Fold::Min if now < low => self.steer_each(members, Goal::Between(low, f64::MAX)),
            Fold::Max if now > high => self.steer_each(members, Goal::Between(f64::MIN, high)),
            _ => {
                let Some(id) = self.pick(members) else { return };
                let (goal, other) = (Goal::Between(low, high), *self.rng.pick(members));
                let goal = match fold {
                    Fold::Sum => goal.map(|it| it - now + self.value(id)),
                    Fold::Distinct => Goal::exactly(self.value(other)),
                    _ => goal,
                };
                self.steer(id, goal);
            }
        }
    }

    fn value(&self, id: TermId) -> f64 {
        self.terms[id].value.unwrap_or(f64::NAN)
    }

    fn steer_each(&mut self, members: &[TermId], goal: Goal) {
        members.iter().for_each(|&id| self.steer(id, goal));
    }

    /// Gives `count` more members this truth. Programs mostly fill an array from its front, so
    /// this mostly does too.
    fn flip(&mut self, members: &[TermId], truth: bool, count: usize) {
        let can_flip = |&id: &TermId| self.terms[id].holds() != truth && self.can_change(id);
        let mut others: Vec<_> = members.iter().copied().filter(can_flip).collect();
        if truth {
            others.reverse();
        }
        let is_in_order = !self.rng.one_in(4);
        for _ in 0..count.min(others.len()) {
            let at = if is_in_order { others.len() - 1 } else { self.rng.below(others.len()) };
            self.steer(others.swap_remove(at), Goal::truth(truth));
        }
    }

    /// Of equal members, the one that the case has changed keeps its value. The others get the
    /// values that the list has lost, so that a change to one card of a deck becomes a swap.
    fn make_distinct(&mut self, members: &[TermId]) {
        let mut sorted: Vec<_> = members.iter().map(|&id| (self.value(id), id)).collect();
        sorted.sort_by(|a, b| {
            let gives_way = |id| (self.can_change(id), !self.is_new(id));
            a.0.total_cmp(&b.0).then_with(|| gives_way(a.1).cmp(&gives_way(b.1)))
        });
        let mut used: Vec<_> = sorted.iter().map(|it| it.0).collect();
        used.dedup();
        let mut lost: Vec<_> = members.iter().filter_map(|&id| self.source_value(id)).collect();
        // A value that another condition has driven out again is not brought back for ever.
        lost.retain(|&it| self.round < 2 && place_for(&used, it).is_some());
        lost.sort_by(f64::total_cmp);
        lost.dedup();
        for pair in sorted.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            let (old, id) = pair[1];
            let taken = (!lost.is_empty()).then(|| lost.swap_remove(self.rng.below(lost.len())));
            let number = taken.or_else(|| self.unused(id, &used));
            if let Some((number, at)) = number.and_then(|it| Some((it, place_for(&used, it)?))) {
                used.insert(at, number);
            }
            self.steer(id, number.map_or(Goal::Not(old), Goal::exactly));
        }
    }

    /// A whole number for the member that is none of `used`, which is sorted. It lies among them if
    /// there is room, because other conditions may rule out the rest of its range.
    fn unused(&mut self, id: TermId, used: &[f64]) -> Option<f64> {
        let Origin::Input(input) = self.terms[id].origin else { return None };
        let slot = self.slot(input);
        let whole = slot.bounds.filter(|_| slot.is_integer())?;
        let among = Bounds { low: used[0].max(whole.low), high: used.last()?.min(whole.high) };
        let margin = used.len() as f64;
        let near = Bounds {
            low: whole.low.max(among.low - margin),
            high: whole.high.min(among.high + margin),
        };
        [among, near].into_iter().filter(|it| it.low <= it.high).find_map(|bounds| {
            let (first, span) = (self.rng.any(slot, bounds) - bounds.low, bounds.high - bounds.low);
            let mut numbers = (0..=used.len()).map(|it| (first + it as f64) % (span + 1.0));
            numbers.find_map(|it| place_for(used, bounds.low + it).map(|_| bounds.low + it))
        })
    }
}

/// Where a number belongs in a sorted list, unless it is there.
fn place_for(sorted: &[f64], number: f64) -> Option<usize> {
    sorted.binary_search_by(|it| it.total_cmp(&number)).err()
}
