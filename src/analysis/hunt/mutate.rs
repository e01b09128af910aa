//! Making a new case from a step that was kept.

mod copying;
mod counting;

use super::case::{Case, MAX_STEPS, copy_call};
use super::corpus::{Corpus, Example};
use super::legal::{MayChange, repair};
use super::operands::{OperandGoal, Solution};
use super::play::Play;
use super::rng::CaseRng;
use super::space::Space;
use super::starts::Start;
use crate::spec::{State, Target};

pub struct Mutator<'a> {
    pub target: &'a Target,
    pub space: &'a Space,
    pub play: &'a Play,
    pub corpus: &'a Corpus,
    /// The hunt's first start, which changes are taken back to.
    pub plain: &'a State,
    pub rng: &'a mut CaseRng,
    pub case: &'a mut Case,
}

impl<'a> Mutator<'a> {
    /// Overwrites the case, and gives the feature that it is made for.
    pub fn generate(&mut self, starts: &[Start]) -> Option<usize> {
        self.case.truncate(0);
        let chosen = self.corpus.choose(self.rng).filter(|_| !self.rng.one_in(32));
        let parent = chosen.map(|(_, parent)| parent);
        let can_go_on = |it: &Example| self.play.can_follow(it.call.entry, it.call.entry);
        let (source, own) = match parent {
            Some(parent) if self.rng.one_in(12) && can_go_on(parent) => {
                (&parent.after, &parent.call)
            }
            Some(parent) => (&parent.before, &parent.call),
            None => {
                let start = self.rng.pick(starts);
                (&start.case.state, start.call())
            }
        };
        self.case.state.clone_from(source);
        match parent {
            Some(parent) => self.case.push(&parent.call),
            None => self.push_other_call(),
        }
        if self.rng.one_in(8) {
            self.replace_call();
        } else {
            self.swap_with_substep();
        }
        for _ in 0..*self.rng.pick(&[1, 1, 2, 2, 3, 4, 6, 10]) {
            self.change(parent);
        }
        if self.rng.one_in(10) {
            self.lengthen();
        } else if let Some(parent) = parent.filter(|_| self.rng.one_in(32)) {
            self.count_again(parent);
        }
        if !self.play.can_replace(self.space, own.entry, self.case.calls()[0].entry) {
            copy_call(&mut self.case.calls_mut()[0], own);
        }
        self.case.truncate(self.play.ordered_length(self.case.calls()));
        for call in self.case.calls_mut() {
            // What a call then lacks is drawn from the traces again.
            if !call.answers.is_empty() && self.rng.one_in(3) {
                call.answers.truncate(self.rng.below(call.answers.len()));
            }
        }
        self.space.confine(self.case);
        repair(
            self.target,
            self.space,
            (self.case, source),
            MayChange::FieldsAndArguments,
            self.rng,
        );
        chosen.map(|(feature, _)| feature)
    }

    fn other(&mut self) -> Option<&'a Example> {
        self.corpus.choose(self.rng).map(|(_, example)| example)
    }

    fn push_other_call(&mut self) {
        match self.other().filter(|_| self.rng.one_in(2)) {
            Some(other) => self.case.push(&other.call),
            None => {
                self.case.push(self.rng.pick(&self.space.calls));
                self.vary_argument();
            }
        }
    }

    fn replace_call(&mut self) {
        self.case.truncate(0);
        self.push_other_call();
    }

    /// A step and its substeps do the same work on a state, and one substep costs less.
    fn swap_with_substep(&mut self) {
        let entry = self.case.calls()[0].entry;
        for &(whole, part) in &self.space.substeps {
            let (other, chances) = if entry == whole { (part, 3) } else { (whole, 5) };
            if [whole, part].contains(&entry)
                && let Some(call) = self.space.calls.iter().find(|it| it.entry == other)
                && self.rng.one_in(chances)
            {
                copy_call(&mut self.case.calls_mut()[0], call);
            }
        }
    }

    fn lengthen(&mut self) {
        let most = if self.rng.one_in(10) { MAX_STEPS } else { 5 };
        let (added, repeats) = (self.rng.magnitude(most as f64) as usize, self.rng.one_in(2));
        for _ in 0..added.min(MAX_STEPS - 1) {
            self.push_other_call();
            if let (true, [first, .., last]) = (repeats, self.case.calls_mut()) {
                copy_call(last, first);
            }
        }
        if self.rng.one_in(3) {
            self.case.calls_mut().rotate_left(1);
        }
    }

    fn vary_argument(&mut self) -> bool {
        let Some(call) = self.case.calls_mut().last_mut() else { return false };
        let count = self.space.arguments[call.entry].len();
        if count > 0 {
            let index = self.rng.below(count);
            self.space.edit_argument(call, index, |slot, bytes| self.rng.vary(slot, bytes));
        }
        count > 0
    }

    fn change(&mut self, parent: Option<&Example>) {
        if self.rng.one_in(6) && parent.is_some_and(|parent| self.flip_comparison(parent)) {
            return;
        }
        if self.space.free.is_empty() {
            self.vary_argument();
            return;
        }
        if self.rng.one_in(6) && self.vary_argument() {
            return;
        }
        if self.rng.one_in(12) && parent.is_some_and(|parent| self.spread_effect(parent)) {
            return;
        }
        let field = self.field(parent);
        match self.rng.below(20) {
            0..=7 => self.vary(field),
            8 | 9 => self.move_together(field),
            10..=12 => self.fill_run(field),
            13 => self.copy_sibling(field),
            14 | 15 => self.borrow_value(field),
            16 | 17 => self.splice(field),
            18 => self.space.copy(&mut self.case.state, self.plain, [field].into_iter()),
            _ => {
                let siblings = self.space.siblings(field).iter().copied();
                self.space.copy(&mut self.case.state, self.plain, siblings);
            }
        }
    }

    /// The pattern is chosen before the index, so that a long array counts as one field.
    fn field(&mut self, parent: Option<&Example>) -> usize {
        let changed = parent.map_or(&[][..], |it| &it.changed);
        if changed.is_empty() || !self.rng.one_in(3) {
            let pattern = self.rng.pick(&self.space.free);
            return *self.rng.pick(pattern);
        }
        // Of two changed fields, the one from the shorter array is favoured for the same reason.
        let pair = [*self.rng.pick(changed), *self.rng.pick(changed)];
        let [a, b] = pair.map(|field| self.space.siblings(field).len());
        let field = pair[usize::from(b < a && self.rng.one_in(2))];
        let element = &self.space.fields[field].element;
        if self.rng.one_in(2) { field } else { element.start + self.rng.below(element.len()) }
    }

    fn vary(&mut self, field: usize) {
        let bytes = self.space.bytes_mut(&mut self.case.state, field);
        self.rng.vary(self.space.fields[field].slot, bytes);
    }

    /// Fields that stand side by side often belong together, as coordinates do.
    fn move_together(&mut self, field: usize) {
        let (first, anywhere) = (field.saturating_sub(self.rng.below(2)), self.rng.one_in(2));
        let share = 1.0 / self.rng.magnitude(300.0);
        for field in (first..self.space.fields.len()).take(*self.rng.pick(&[2, 2, 4])) {
            let slot = self.space.fields[field].slot;
            match slot.bounds {
                Some(bounds) if anywhere => {
                    self.space.set(&mut self.case.state, field, self.rng.any(slot, bounds));
                }
                _ => self.nudge(field, share),
            }
        }
    }

    /// Moves a field by up to `share` of its range.
    fn nudge(&mut self, field: usize, share: f64) {
        let (state, bounds) = (&mut self.case.state, self.space.fields[field].slot.bounds);
        if let (Some(bounds), Some(old)) = (bounds, self.space.number(state, field)) {
            let span = (bounds.high - bounds.low).min(1e6);
            self.space.set(state, field, old + self.rng.offset(span * share));
        }
    }

    /// Changes the field or argument that best explains an operand of one of the comparisons.
    fn flip_comparison(&mut self, parent: &Example) -> bool {
        const TRIED: usize = 48;
        if parent.operands.is_empty() {
            return false;
        }
        let (space, goal) = (self.space, OperandGoal::pick(&parent.operands, self.rng));
        let mut best: Option<(Solution, usize)> = None;
        let mut offer = |found: Option<Solution>, index| {
            if let Some(found) = found.filter(|it| best.is_none_or(|best| it.cost < best.0.cost)) {
                best = Some((found, index));
            }
        };
        for _ in 0..TRIED.min(2 * space.free.len()) {
            let field = self.field(Some(parent));
            let bytes = space.bytes(&self.case.state, field);
            offer(goal.solve(space.fields[field].slot, bytes, self.rng), field);
        }
        // Arguments are numbered after the fields.
        let call = &mut self.case.calls_mut()[0];
        for index in 0..space.arguments[call.entry].len().min(TRIED) {
            space.edit_argument(call, index, |slot, bytes| {
                offer(goal.solve(slot, bytes, self.rng), space.fields.len() + index);
            });
        }
        let Some((Solution { number, .. }, index)) = best else { return false };
        match index.checked_sub(space.fields.len()) {
            Some(index) => space.edit_argument(call, index, |slot, bytes| slot.set(bytes, number)),
            None => space.set(&mut self.case.state, index, number),
        }
        true
    }
}
