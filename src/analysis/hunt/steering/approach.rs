//! Changing the inputs of one case until a comparison meets a goal.

use super::super::case::Case;
use super::super::rng::CaseRng;
use super::gauge::Gauge;
use super::goals::GoalId;
use super::inputs::Input;
use super::lattice::{SAMPLES, Surface};
use crate::analysis::boundaries::{Reading, Seen, Side};

/// One search runs about this many steps at most.
const MOST_RUNS: u64 = 80;
/// It gives up sooner if nothing moves the difference.
const MOST_IDLE_RUNS: u64 = 24;
const SECANT_STEPS: usize = 12;
const PAIRS: usize = 4;

pub struct Approach<'a, 'setup> {
    gauge: &'a mut Gauge<'setup>,
    rng: &'a mut CaseRng,
    goal: GoalId,
    is_real: bool,
    /// The difference that it aims at.
    aim: f64,
    first_run: u64,
    /// The nearest case so far, and its reading.
    pub case: Case,
    pub reading: Reading,
    pub movers: Vec<Input>,
}

/// An input's value, and the difference that came of it.
type Point = (f64, f64);

impl<'a, 'setup> Approach<'a, 'setup> {
    /// `seen` is what `case` makes of the comparison. Gives `None` if that is nothing.
    pub fn new(
        gauge: &'a mut Gauge<'setup>,
        rng: &'a mut CaseRng,
        (goal, is_real): (GoalId, bool),
        (case, seen): (Case, Seen),
    ) -> Option<Self> {
        let reading = seen.readings().min_by(|a, b| a.distance().total_cmp(&b.distance()))?;
        // How near a real can come is not known, so each search aims at another distance.
        let nearness = if is_real { 2.0 * rng.magnitude(1e5) } else { 1.0 };
        let (aim, first_run) = (f64::from(goal.side.sign()) * reading.unit / nearness, gauge.runs);
        let movers = Vec::new();
        let mut approach =
            Self { gauge, rng, goal, is_real, aim, first_run, case, reading, movers };
        approach.reading = approach.best_of(seen)?;
        Some(approach)
    }

    pub fn is_met(&self) -> bool {
        self.reading.meets(self.goal.side)
    }

    fn is_over(&self) -> bool {
        let most = if self.movers.is_empty() { MOST_IDLE_RUNS } else { MOST_RUNS };
        self.is_met() || self.gauge.runs - self.first_run >= most
    }

    fn miss(&self, reading: Reading) -> f64 {
        if reading.meets(self.goal.side) { 0.0 } else { (reading.difference - self.aim).abs() }
    }

    fn best_of(&self, seen: Seen) -> Option<Reading> {
        seen.readings().min_by(|&a, &b| self.miss(a).total_cmp(&self.miss(b)))
    }

    fn value(&mut self, input: Input) -> Option<f64> {
        input.number(&self.gauge.setup.space, &mut self.case)
    }

    /// Runs the case with other values, and keeps them if they are nearer. Gives the difference,
    /// unless the comparison was not made.
    fn attempt(&mut self, values: &[(Input, f64)]) -> Option<f64> {
        let (space, mut case) = (&self.gauge.setup.space, self.case.clone());
        for &(input, value) in values {
            input.edit(space, &mut case, |slot, bytes| slot.set(bytes, value));
        }
        let seen = self.gauge.measure(&case, self.goal.site);
        let reading = self.best_of(seen)?;
        if self.miss(reading) < self.miss(self.reading) {
            (self.case, self.reading) = (case, reading);
        }
        Some(reading.difference)
    }

    /// The legal value of `input` that is nearest to `value`.
    fn legal(&self, input: Input, value: f64) -> Option<f64> {
        let slot = input.slot(&self.gauge.setup.space, &self.case);
        let bytes = &mut [0; 10][..slot.scalar.state_size()];
        slot.set(bytes, value);
        slot.number(bytes).filter(|_| !value.is_nan())
    }

    /// Takes a random value of `input`, if the comparison is still made.
    pub fn shake(&mut self, input: Input) {
        let (space, mut case) = (&self.gauge.setup.space, self.case.clone());
        input.edit(space, &mut case, |slot, bytes| self.rng.vary(slot, bytes));
        let seen = self.gauge.measure(&case, self.goal.site);
        if let Some(reading) = self.best_of(seen) {
            (self.case, self.reading) = (case, reading);
        }
    }

    /// The arguments, and the fields that are read before the comparison. Those that are read last
    /// tend to come first.
    pub fn inputs(&mut self) -> Vec<Input> {
        let [fields, _] = self.gauge.fields_read(&self.case, self.goal.site);
        let slots = &self.gauge.setup.space.arguments[self.case.calls()[0].entry];
        let varies = |&it: &usize| slots[it].can_vary() && slots[it].bounds.is_some();
        let arguments = (0..slots.len()).filter(varies).map(|it| (Input::Argument(it), 4 + it));
        let all = fields.into_iter().zip(1..).chain(arguments);
        let mut all: Vec<_> =
            all.map(|(it, rank)| (it, rank as f64 * self.rng.magnitude(8.0))).collect();
        all.sort_by(|a, b| a.1.total_cmp(&b.1));
        all.into_iter().map(|it| it.0).collect()
    }

    /// Moves each of `inputs` in turn. Once two have moved the difference, it tries pairs too.
    pub fn run(&mut self, inputs: &[Input]) {
        let mut pairs = 0;
        for &input in inputs {
            if self.is_over() {
                return;
            }
            let Some([from, to]) = self.first_move(input) else { continue };
            self.follow(input, from, to);
            let others: Vec<_> = self.movers.iter().copied().filter(|&it| it != input).collect();
            if !self.movers.contains(&input) {
                self.movers.push(input);
            }
            if pairs < PAIRS && !others.is_empty() {
                let partner = *self.rng.pick(&others);
                pairs += usize::from(self.move_pair([partner, input]).is_some());
            }
        }
    }

    /// Two points with different differences, if a step of `input` gives them.
    fn first_move(&mut self, input: Input) -> Option<[Point; 2]> {
        let slot = input.slot(&self.gauge.setup.space, &self.case);
        let (from, bounds) = ((self.value(input)?, self.reading.difference), slot.bounds?);
        // A division or a rounding hides a small step, and a large one may take another path.
        let span = bounds.high - bounds.low;
        let mut steps = match slot.is_integer() {
            true => [self.rng.magnitude((span / 64.0).min(4000.0)).round(), 1.0],
            false => [1e-2, 1e-6].map(|it| it * from.0.abs().max(1.0).min(span)),
        };
        // From equal, the least step gives the nearest that a real can have.
        if self.is_real && self.reading.side() == Side::Equal {
            steps[0] = if slot.is_integer() { 1.0 } else { from.0.abs().max(1e-9) * 4e-12 };
        }
        let mut sign = *self.rng.pick(&[-1.0, 1.0]);
        for step in steps {
            if !bounds.contains(from.0 + sign * step) {
                sign = -sign;
            }
            let value = self.legal(input, from.0 + sign * step).filter(|&it| it != from.0);
            match value.and_then(|it| Some((it, self.attempt(&[(input, it)])?))) {
                Some(to) if to.1 != from.1 => return Some([from, to]),
                Some(_) if steps[0] >= steps[1] => return None,
                _ => sign = -sign,
            }
        }
        None
    }

    /// The secant method. With the aim between two points, it bisects rather than leave them.
    fn follow(&mut self, input: Input, mut older: Point, mut newer: Point) -> Option<()> {
        let (aim, mut tried, mut retreat) = (self.aim, vec![older.0, newer.0], 1.0);
        let mut around = [None; 2];
        for _ in 0..SECANT_STEPS {
            for point in [older, newer] {
                around[usize::from(point.1 > aim)] = Some(point.0);
            }
            let step = (aim - newer.1) * (newer.0 - older.0) / (newer.1 - older.1);
            let is_new = |it: &f64| !tried.contains(it);
            let secant = self.legal(input, newer.0 + retreat * step).filter(|_| step.is_finite());
            let value = match around {
                [Some(a), Some(b)] => {
                    secant.filter(|it| is_new(it) && (a.min(b)..a.max(b)).contains(it)).or_else(
                        || self.legal(input, a.midpoint(b)).filter(|_| secant != Some(newer.0)),
                    )
                }
                _ => secant,
            };
            let value = value.filter(|it| is_new(it) && !self.is_over())?;
            tried.push(value);
            match self.attempt(&[(input, value)]) {
                Some(difference) => (older, newer, retreat) = (newer, (value, difference), 1.0),
                None if retreat > 0.3 => retreat /= 2.0,
                None => return None,
            }
        }
        Some(())
    }

    /// Gives `None` if the pair is not worth any run.
    fn move_pair(&mut self, inputs: [Input; 2]) -> Option<()> {
        let mut place = |input: Input| {
            let slot = input.slot(&self.gauge.setup.space, &self.case);
            let bounds = slot.bounds.filter(|it| slot.is_integer() && it.high - it.low >= 2.0)?;
            // The samples lie on both sides of the origin.
            Some((self.value(input)?.clamp(bounds.low + 1.0, bounds.high - 1.0), bounds))
        };
        let places = [place(inputs[0])?, place(inputs[1])?];
        let moved = |steps: [f64; 2]| [0, 1].map(|it| (inputs[it], places[it].0 + steps[it]));
        let is_allowed =
            |steps: [f64; 2]| (0..2).all(|it| places[it].1.contains(moved(steps)[it].1));
        let mut differences = [0.0; SAMPLES.len()];
        for (difference, steps) in differences.iter_mut().zip(SAMPLES) {
            let found = (!self.is_over()).then(|| self.attempt(&moved(steps))).flatten();
            let Some(found) = found else { return Some(()) };
            *difference = found;
        }
        let miss = |difference| self.miss(Reading { difference, ..self.reading });
        let steps = Surface::through(differences).solve(self.aim, is_allowed, miss);
        steps.filter(|_| !self.is_met()).and_then(|it| self.attempt(&moved(it)));
        Some(())
    }
}
