//! The values that a part of a condition should have.

use crate::analysis::hunt::rng::CaseRng;
use crate::analysis::hunt::slot::Slot;
use crate::spec::Bounds;
use crate::spec::condition::Binary;

#[derive(Clone, Copy, Debug)]
pub(super) enum Goal {
    /// Both ends are included.
    Between(f64, f64),
    Not(f64),
}

impl Goal {
    pub const TRUE: Self = Self::Not(0.0);

    pub fn exactly(number: f64) -> Self {
        Self::Between(number, number)
    }

    pub fn truth(truth: bool) -> Self {
        if truth { Self::TRUE } else { Self::exactly(0.0) }
    }

    pub fn is_met_by(self, number: f64) -> bool {
        match self {
            Self::Between(low, high) => (low..=high).contains(&number),
            Self::Not(other) => number != other && !number.is_nan(),
        }
    }

    pub fn can_be_met_in(self, bounds: Bounds) -> bool {
        !matches!(self, Self::Between(low, high) if low > bounds.high || high < bounds.low)
    }

    pub fn wants_truth(self) -> bool {
        !self.is_met_by(0.0)
    }

    /// `apply` has to be monotonic.
    pub fn map(self, apply: impl Fn(f64) -> f64) -> Self {
        match self {
            Self::Between(a, b) => Self::Between(apply(a).min(apply(b)), apply(a).max(apply(b))),
            Self::Not(number) => Self::Not(apply(number)),
        }
    }

    pub fn before_floor(self) -> Self {
        match self {
            Self::Between(low, high) => Self::Between(low.ceil(), below(high.floor() + 1.0)),
            Self::Not(number) => Self::Between(number + 1.0, f64::INFINITY),
        }
    }

    /// The goal for one operand, whose value is `own`, if the other one stays as it is.
    pub fn for_operand(self, operator: Binary, is_left: bool, own: f64, other: f64) -> Self {
        use Binary::{AtLeast, AtMost, Equal, Greater, Less, Unequal};
        let truth = self.wants_truth();
        match (operator, self) {
            (Equal | Unequal, _) if (operator == Equal) == truth => Self::exactly(other),
            (Equal | Unequal, _) => Self::Not(other),
            (Less | AtMost | Greater | AtLeast, _) => {
                let is_below = (matches!(operator, Less | AtMost) == is_left) == truth;
                match (is_below, matches!(operator, Less | Greater) == truth) {
                    (true, true) => Self::Between(f64::NEG_INFINITY, below(other)),
                    (true, false) => Self::Between(f64::NEG_INFINITY, other),
                    (false, true) => Self::Between(-below(-other), f64::INFINITY),
                    (false, false) => Self::Between(other, f64::INFINITY),
                }
            }
            (Binary::Add, _) => self.map(|it| it - other),
            (Binary::Subtract, _) => self.map(|it| if is_left { it + other } else { other - it }),
            (Binary::Multiply, _) if other != 0.0 => self.map(|it| it / other),
            (Binary::Divide, _) if is_left => self.map(|it| it * other),
            (Binary::Remainder, Self::Between(low, high)) if is_left => {
                Self::Between(low.max(0.0), high.min(other)).map(|it| own - own % other + it)
            }
            (Binary::BitAnd, Self::Between(low, high)) if low == high => {
                Self::exactly((own as i64 & !(other as i64) | low as i64) as f64)
            }
            _ => Self::Not(own),
        }
    }

    /// A value for an input that is `old` now. Where few values are ruled out, as by `card > 0` in
    /// an `i16`, it mostly stays near the end that is given.
    pub fn choose(self, slot: Slot, old: Option<f64>, rng: &mut CaseRng) -> f64 {
        const NARROW: f64 = 256.0;
        let (Some(bounds), old) = (slot.bounds, old.unwrap_or(0.0)) else { return f64::NAN };
        let (low, high) = match self {
            Self::Between(low, high) => (low, high),
            Self::Not(it) if it <= bounds.low || (it < bounds.high && rng.one_in(2)) => {
                (-below(-it), f64::INFINITY)
            }
            Self::Not(it) => (f64::NEG_INFINITY, below(it)),
        };
        let (low, high) = (low.max(bounds.low), high.min(bounds.high));
        let (low, high) = if slot.is_integer() { (low.ceil(), high.floor()) } else { (low, high) };
        if low >= high {
            return low;
        }
        if high - low <= NARROW {
            return rng.any(slot, Bounds { low, high });
        }
        let distance = rng.magnitude(NARROW) - 1.0;
        if old <= low { low + distance } else { high - distance }
    }
}

/// A number that is less by enough to stay so through a sum, but by less than 1 for any integer.
fn below(number: f64) -> f64 {
    number - (number.abs() * 1e-11).max(1e-9)
}
