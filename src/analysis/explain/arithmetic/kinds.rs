//! The kinds of mistake, and the numbers that it takes to name one.

use serde::Serialize;

use super::flow::{Flow, identity, size, value};
use super::text::number;
use super::values::Changed;
use crate::analysis::runtime::RealDialect;
use crate::engine::operation::Operation;
use crate::engine::port::{Logged, Number};

/// A difference of more last places than this is not put down to rounding.
const ROUNDING_PLACES: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Sign,
    Swapped,
    Rounding,
    Dialect,
    QuotientForRemainder,
    RemainderForQuotient,
    Wrap16,
    LeftOut,
    DrawTooMany,
    DrawTooFew,
    EventOrder,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Hint {
    pub kind: Kind,
    /// The numbers that support the hint.
    pub evidence: String,
}

impl Hint {
    pub(super) fn new(kind: Kind, evidence: impl Into<String>) -> Self {
        Self { kind, evidence: evidence.into() }
    }
}

/// How two unequal numbers are related.
pub(super) fn of_numbers(expected: Number, got: Number) -> Option<Hint> {
    let (a, b) = (value(expected), value(got));
    let is_short = |it: f64| (f64::from(i16::MIN)..=f64::from(u16::MAX)).contains(&it);
    let both = format!("the port has {} for {}", number(got), number(expected));
    if a == b {
        None
    } else if a == -b {
        Some(Hint::new(Kind::Sign, both))
    } else if a.fract() == 0.0
        && (a - b) % 65536.0 == 0.0
        && is_short(a.abs().min(b.abs()))
        && a.abs().max(b.abs()) <= f64::from(u32::MAX)
    {
        Some(Hint::new(Kind::Wrap16, format!("{both}, and their low 16 bits are equal")))
    } else if let (Number::Real(expected), Number::Real(got)) = (expected, got) {
        let places = got.ulps_from(expected).unsigned_abs();
        (places <= ROUNDING_PLACES).then(|| {
            Hint::new(Kind::Rounding, format!("{both}, off by {places} in the last place"))
        })
    } else {
        None
    }
}

/// The one operand in which two operations differ.
pub(super) fn differing_operands(a: &Logged, b: &Logged) -> Option<(Number, Number)> {
    let commutes = matches!(a.operation, Operation::Add | Operation::Mul | Operation::LongMul);
    match (&a.operands[..], &b.operands[..]) {
        _ if a.operation != b.operation || a.operands == b.operands => None,
        (&[x], &[y]) => Some((x, y)),
        (&[p, x], &[q, y]) | (&[x, p], &[y, q]) if p == q => Some((x, y)),
        (&[p, x], &[y, q]) | (&[x, p], &[q, y]) if p == q && x != y && commutes => Some((x, y)),
        _ => None,
    }
}

pub(super) fn of_pair(a: &Logged, b: &Logged, original: &Flow, port: &Flow) -> Option<Hint> {
    let is_same_operation = a.operation == b.operation;
    if is_same_operation && a.operands == b.operands {
        return wrong_dialect(a, b)
            .or_else(|| of_numbers(*a.results.first()?, *b.results.first()?));
    }
    if is_same_operation && a.operands.iter().eq(b.operands.iter().rev()) {
        let swapped = Hint::new(
            Kind::Swapped,
            "the operands are in the other order, which changes the result",
        );
        return wrong_dialect(a, b).or(Some(swapped));
    }
    if a.operands == b.operands {
        return match (a.operation, b.operation) {
            (Operation::Add, Operation::Sub) => {
                Some(Hint::new(Kind::Sign, "the port subtracts where the original adds"))
            }
            (Operation::Sub, Operation::Add) => {
                Some(Hint::new(Kind::Sign, "the port adds where the original subtracts"))
            }
            (Operation::Round, Operation::Trunc) | (Operation::Trunc, Operation::Round) => {
                Some(Hint::new(Kind::Rounding, "one side rounds and the other truncates"))
            }
            _ => None,
        };
    }
    let (expected, got) = differing_operands(a, b)?;
    of_numbers(expected, got).or_else(|| {
        let mut ours = original
            .surroundings()
            .filter(|it| it.operation == a.operation && it.operands.contains(&got));
        let is_mirrored = ours.any(|x| {
            port.surroundings().any(|y| differing_operands(x, y) == Some((got, expected)))
        });
        let (expected, got) = (number(expected), number(got));
        let evidence =
            format!("the port has {got} for {expected} here, and {expected} for {got} nearby");
        is_mirrored.then(|| Hint::new(Kind::Swapped, evidence))
    })
}

fn wrong_dialect(original: &Logged, port: &Logged) -> Option<Hint> {
    let results = RealDialect::ALL
        .map(|dialect| dialect.compute(port.operation, &port.operands).unwrap_or_default());
    let [got, other] =
        [port, original].map(|side| results.iter().position(|it| *it == side.results));
    let [got, other] = [got?, other?].map(|it| RealDialect::ALL[it].name());
    let evidence = format!("the port's result is that of {got}; {other} gives the original's");
    (got != other).then(|| Hint::new(Kind::Dialect, evidence))
}

/// Names a missing term, if the port never uses the operands of `original` in such an operation.
pub(super) fn left_out(original: &Logged, port: &[Logged], changed: &[Changed]) -> Option<Hint> {
    let alike = || port.iter().filter(|it| identity(it).0 == identity(original).0);
    let is_unused = |&operand: &Number| {
        alike().flat_map(|it| &it.operands).all(|&it| size(it) != size(operand))
    };
    if alike().next().is_none() || !original.operands.iter().all(is_unused) {
        return None;
    }
    let named = |&operand: &Number| match changed.iter().find(|it| it.before == Some(operand)) {
        Some(field) => format!("{} (as in {})", number(operand), field.name),
        None => number(operand),
    };
    let operands: Vec<_> = original.operands.iter().map(named).collect();
    let evidence =
        format!("no {} of the port takes {}", original.operation.title(), operands.join(" or "));
    Some(Hint::new(Kind::LeftOut, evidence))
}

pub(super) fn wrong_half(takes_quotient: bool, quotient: Number, remainder: Number) -> Hint {
    let quotient = format!("quotient {}", number(quotient));
    let remainder = format!("remainder {}", number(remainder));
    let (kind, got, expected) = match takes_quotient {
        true => (Kind::QuotientForRemainder, quotient, remainder),
        false => (Kind::RemainderForQuotient, remainder, quotient),
    };
    Hint::new(
        kind,
        format!("the original goes on with the {expected}, and the port with the {got}"),
    )
}
