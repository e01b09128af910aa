//! What a condition's signs and functions compute. `None` is the value of a missing element.

pub fn is_true(value: f64) -> bool {
    value != 0.0 && !value.is_nan()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not,
    Negate,
    Abs,
    Floor,
}

impl Unary {
    pub(super) fn apply(self, value: f64) -> f64 {
        match self {
            Self::Not => (!is_true(value)).into(),
            Self::Negate => -value,
            Self::Abs => value.abs(),
            Self::Floor => value.floor(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    BitAnd,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Binary {
    pub(super) fn apply(self, left: Option<f64>, right: Option<f64>) -> Option<f64> {
        let Some((a, b)) = left.zip(right) else {
            // One side may settle it, so that `seat == 0 or hand[seat - 1] > 0` can hold.
            return match (self, is_true(left.or(right)?)) {
                (Self::Or, true) => Some(1.0),
                (Self::And, false) => Some(0.0),
                _ => None,
            };
        };
        Some(match self {
            Self::Or => (is_true(a) || is_true(b)).into(),
            Self::And => (is_true(a) && is_true(b)).into(),
            Self::Equal => (a == b).into(),
            Self::Unequal => (a != b).into(),
            Self::Less => (a < b).into(),
            Self::AtMost => (a <= b).into(),
            Self::Greater => (a > b).into(),
            Self::AtLeast => (a >= b).into(),
            Self::BitAnd => (a as i64 & b as i64) as f64,
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => a % b,
        })
    }
}

/// A function that makes one number of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    All,
    Any,
    Count,
    Distinct,
    Sum,
    Min,
    Max,
}

impl Fold {
    pub(super) const NAMED: [(&str, Self); 7] = [
        ("all", Self::All),
        ("any", Self::Any),
        ("count", Self::Count),
        ("distinct", Self::Distinct),
        ("sum", Self::Sum),
        ("min", Self::Min),
        ("max", Self::Max),
    ];

    #[expect(
        clippy::manual_try_fold,
        reason = "a later value can settle what an unknown one left open"
    )]
    pub(super) fn apply(self, mut values: impl Iterator<Item = Option<f64>>) -> Option<f64> {
        match self {
            Self::All => values.fold(Some(1.0), |all, it| Binary::And.apply(all, it)),
            Self::Any => values.fold(Some(0.0), |any, it| Binary::Or.apply(any, it)),
            Self::Count => values.try_fold(0.0, |count, it| Some(count + f64::from(is_true(it?)))),
            Self::Sum => values.sum(),
            Self::Min => values.try_fold(f64::INFINITY, |least, it| Some(least.min(it?))),
            Self::Max => values.try_fold(f64::NEG_INFINITY, |most, it| Some(most.max(it?))),
            Self::Distinct => {
                let mut values = values.collect::<Option<Vec<_>>>()?;
                values.sort_unstable_by(f64::total_cmp);
                Some(values.windows(2).all(|pair| pair[0] != pair[1]).into())
            }
        }
    }
}
