//! Changes a case until its first call obeys the target's conditions.
//!
//! A condition that fails is followed down from its result to the inputs, each part with the
//! values that it should have. One change may break another condition, so this takes rounds.

use super::goal::Goal;
use crate::analysis::hunt::case::Case;
use crate::analysis::hunt::rng::CaseRng;
use crate::analysis::hunt::slot::Slot;
use crate::analysis::hunt::space::Space;
use crate::spec::condition::{Binary, Fold, Input, Moment, Origin, Past, TermId, Terms, Unary};
use crate::spec::{Bounds, State, Target};

const ROUNDS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MayChange {
    Arguments,
    FieldsAndArguments,
}

/// Gives whether the case's first call is legal now. `source` is the state that the case was made
/// from: a repair keeps the changes to it if it can, and moves what they have displaced.
pub fn repair(
    target: &Target,
    space: &Space,
    (case, source): (&mut Case, &State),
    may_change: MayChange,
    rng: &mut CaseRng,
) -> bool {
    let conditions = case.calls().first().map_or(&[][..], |it| &target.entries[it.entry].legal);
    let (mut terms, mut holding) = (Terms::default(), 0);
    for (round, legal) in (0..ROUNDS).flat_map(|round| conditions.iter().map(move |it| (round, it)))
    {
        let moment = Moment::before_call(&target.layout, &case.state, &case.calls()[0]);
        let whole = legal.condition.work_out(moment, &mut Past::default(), &mut terms);
        holding = if terms[whole].holds() { holding + 1 } else { 0 };
        if holding == conditions.len() {
            break;
        }
        if holding == 0 {
            let mut repair =
                Repair { space, case, source, round, rng, terms: &terms, is_open: Vec::new() };
            repair.open_terms(may_change);
            if !repair.can_change(whole) {
                break;
            }
            repair.steer(whole, Goal::TRUE);
        }
    }
    holding == conditions.len()
}

/// One pass over a condition that does not hold. `terms` has the values from before it.
pub(super) struct Repair<'a> {
    pub space: &'a Space,
    pub case: &'a mut Case,
    pub source: &'a State,
    pub round: usize,
    pub rng: &'a mut CaseRng,
    pub terms: &'a Terms,
    /// Whether each term depends on an input that may change, and has not been steered yet.
    is_open: Vec<bool>,
}

impl Repair<'_> {
    pub fn slot(&self, input: Input) -> Slot {
        match input {
            Input::Field(field) => self.space.fields[field].slot,
            Input::Argument { entry, index } => self.space.arguments[entry][index],
        }
    }

    pub fn can_change(&self, id: TermId) -> bool {
        self.is_open[id]
    }

    fn open_terms(&mut self, may_change: MayChange) {
        for term in self.terms.iter() {
            let is_open = |id: &TermId| self.is_open[*id];
            let is_open = match &term.origin {
                Origin::Given => false,
                Origin::Input(Input::Field(field)) => {
                    may_change == MayChange::FieldsAndArguments && self.space.can_vary(*field)
                }
                Origin::Input(argument) => self.slot(*argument).can_vary(),
                Origin::Outside(inner, ..) | Origin::Unary(_, inner) => is_open(inner),
                Origin::Binary(_, left, right) => is_open(left) || is_open(right),
                Origin::Fold(_, range) => self.terms.members(range).iter().any(is_open),
            };
            self.is_open.push(is_open);
        }
    }

    /// The value that a term had in the source, if it is a field.
    pub fn source_value(&self, id: TermId) -> Option<f64> {
        let Origin::Input(Input::Field(field)) = self.terms[id].origin else { return None };
        self.space.number(self.source, field)
    }

    /// Whether the term is a field that the case has changed.
    pub fn is_new(&self, id: TermId) -> bool {
        self.source_value(id).is_some_and(|it| Some(it) != self.terms[id].value)
    }

    /// Changes inputs so that the term comes to meet the goal, or at least may.
    pub fn steer(&mut self, id: TermId, goal: Goal) {
        let terms = self.terms;
        if terms[id].value.is_some_and(|it| goal.is_met_by(it)) || !self.can_change(id) {
            return;
        }
        self.is_open[id] = false;
        match terms[id].origin {
            Origin::Given => {}
            Origin::Input(input) => {
                let number = goal.choose(self.slot(input), terms[id].value, self.rng);
                self.write(input, number);
            }
            Origin::Outside(index, low, high) => self.steer(index, Goal::Between(low, high)),
            Origin::Unary(Unary::Not, inner) => self.steer(inner, Goal::truth(!goal.wants_truth())),
            Origin::Unary(Unary::Negate, inner) => self.steer(inner, goal.map(|it| -it)),
            Origin::Unary(Unary::Abs, inner) => {
                let sign = terms[inner].value.unwrap_or(1.0).signum();
                self.steer(inner, goal.map(|it| sign * it.max(0.0)));
            }
            Origin::Unary(Unary::Floor, inner) => self.steer(inner, goal.before_floor()),
            Origin::Binary(operator, left, right) => self.steer_pair(operator, [left, right], goal),
            Origin::Fold(fold, ref range) => {
                self.steer_list(fold, terms.members(range), terms[id].value, goal);
            }
        }
    }

    fn steer_pair(&mut self, operator: Binary, sides: [TermId; 2], goal: Goal) {
        if matches!(operator, Binary::And | Binary::Or) {
            let needs_both = (operator == Binary::And) == goal.wants_truth();
            return self.steer_truths(&sides, goal.wants_truth(), needs_both);
        }
        let [Some(left), Some(right)] = sides.map(|it| self.terms[it].value) else {
            return self.find_missing(&sides);
        };
        let goals = [
            goal.for_operand(operator, true, left, right),
            goal.for_operand(operator, false, right, left),
        ];
        let [a, b] = [0, 1].map(|it| self.weight(sides[it], goals[it]));
        let side = usize::from(b > 0 && self.rng.below(a + b) >= a);
        self.steer(sides[side], goals[side]);
    }

    /// How readily one side of a pair gives way. A count follows the field that says how many
    /// there are. What the case has changed is taken back only as the rounds go by.
    fn weight(&self, id: TermId, goal: Goal) -> usize {
        let count = |members: usize| Bounds { low: 0.0, high: members as f64 };
        let (bounds, weight) = match &self.terms[id].origin {
            _ if !self.can_change(id) => return 0,
            Origin::Input(input) if self.is_new(id) => {
                (self.slot(*input).bounds, 1 << (self.round / 2).min(4))
            }
            Origin::Input(input) => (self.slot(*input).bounds, 8),
            Origin::Fold(Fold::Count, members) => (Some(count(members.len())), 64),
            _ => (None, 64),
        };
        if bounds.is_none_or(|it| goal.can_be_met_in(it)) { 100 * weight } else { 1 }
    }

    /// Gives all terms this truth, or else one of them.
    pub fn steer_truths(&mut self, ids: &[TermId], truth: bool, needs_all: bool) {
        if needs_all {
            ids.iter().for_each(|&id| self.steer(id, Goal::truth(truth)));
        } else if let Some(id) = self.pick(ids) {
            self.steer(id, Goal::truth(truth));
        }
    }

    pub fn pick(&mut self, ids: &[TermId]) -> Option<TermId> {
        let free: Vec<_> = ids.iter().copied().filter(|&it| self.can_change(it)).collect();
        (!free.is_empty()).then(|| *self.rng.pick(&free))
    }

    /// Brings the index of an element that has no value into its array.
    pub fn find_missing(&mut self, ids: &[TermId]) {
        if let Some(&id) = ids.iter().find(|&&it| self.terms[it].value.is_none()) {
            self.steer(id, Goal::TRUE);
        }
    }

    fn write(&mut self, input: Input, number: f64) {
        match input {
            Input::Field(field) => self.space.set(&mut self.case.state, field, number),
            Input::Argument { index, .. } => {
                let call = &mut self.case.calls_mut()[0];
                self.space.edit_argument(call, index, |slot, bytes| slot.set(bytes, number));
            }
        }
    }
}
