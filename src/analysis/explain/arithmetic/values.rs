//! What the fields, results and events alone say about the kind of mistake.

use super::flow::value;
use super::kinds::{self, Hint, Kind};
use crate::compare::Draws;
use crate::engine::port::Number;
use crate::spec::{Event, Generator, Layout, Outcome, State, Step, Value};

/// Among more differing values than this, some are related by chance.
const MOST_VALUES: usize = 8;

/// A number that differs after the step.
pub(super) struct Changed {
    pub name: String,
    pub before: Option<Number>,
    pub expected: Number,
    pub got: Number,
}

fn number(value: &Value) -> Option<Number> {
    match *value {
        Value::Real48(real) => Some(Number::Real(real)),
        // A `u32` keeps its bits, as it does in the runtime.
        Value::Int(whole @ -0x8000_0000..=0xffff_ffff) => Some(Number::Whole(whole as i32)),
        _ => None,
    }
}

pub(super) fn changed(
    layout: &Layout,
    before: &State,
    expected: &Step,
    got: &Step,
) -> Vec<Changed> {
    let (Outcome::Returned(ours), Outcome::Returned(theirs)) = (&expected.outcome, &got.outcome)
    else {
        return Vec::new();
    };
    let differing = |name: &str, before: Option<Value>, expected: &Value, got: &Value| {
        let (expected, got) = (number(expected)?, number(got)?);
        let before = before.as_ref().and_then(number);
        (expected != got).then(|| Changed { name: name.to_owned(), before, expected, got })
    };
    let fields = layout.fields().iter().filter(|it| !it.is_random_seed).filter_map(|it| {
        differing(&it.name, Some(before.get(it)), &expected.state.get(it), &got.state.get(it))
    });
    let results = ours.iter().zip(theirs).filter_map(|(a, b)| differing("the result", None, a, b));
    fields.chain(results).collect()
}

pub(super) fn seed(layout: &Layout, state: &State) -> Option<u32> {
    match state.get(layout.fields().iter().find(|it| it.is_random_seed)?) {
        Value::Int(seed) => Some(seed as u32),
        _ => None,
    }
}

pub(super) fn of_seeds(expected: u32, got: u32, generator: Option<Generator>) -> Option<Hint> {
    let between = Draws::between(expected, got, generator);
    let (ahead, caveat) = (between.ahead, between.caveat());
    let (kind, side) =
        if ahead > 0 { (Kind::DrawTooMany, "ahead of") } else { (Kind::DrawTooFew, "behind") };
    let count = ahead.unsigned_abs();
    let draws = if count == 1 { "draw" } else { "draws" };
    (count > 0 && between.is_plausible()).then(|| {
        Hint::new(kind, format!("the port's seed is {count} {draws} {side} the original's{caveat}"))
    })
}

pub(super) fn of_values(changed: &[Changed]) -> Option<Hint> {
    if changed.len() > MOST_VALUES {
        return None;
    }
    let swapped = changed.iter().find_map(|a| {
        let with = |pair| changed.iter().filter(move |it| (it.expected, it.got) == pair);
        let b = with((a.got, a.expected)).next()?;
        // Where several hold the same two values, as the cells of a board do, any pair would fit.
        let is_only_pair = with((a.got, a.expected)).chain(with((a.expected, a.got))).count() == 2;
        let evidence = format!("{} and {} hold each other's values", a.name, b.name);
        is_only_pair.then(|| Hint::new(Kind::Swapped, evidence))
    });
    let of_one = |it: &Changed| {
        let hint = kinds::of_numbers(it.expected, it.got).or_else(|| {
            let before = value(it.before?);
            let change = value(it.expected) - before;
            let evidence =
                format!("the port changes it by {} and the original by {change}", -change);
            (change != 0.0 && value(it.got) - before == -change)
                .then(|| Hint::new(Kind::Sign, evidence))
        })?;
        Some(Hint::new(hint.kind, format!("in {}, {}", it.name, hint.evidence)))
    };
    swapped.or_else(|| changed.iter().find_map(of_one))
}

pub(super) fn of_events(expected: &[Event], got: &[Event]) -> Option<Hint> {
    let sorted = |events: &[Event]| {
        let mut texts: Vec<_> = events.iter().map(Event::to_string).collect();
        texts.sort_unstable();
        texts
    };
    let (first, early) = expected.iter().zip(got).find(|(a, b)| a != b)?;
    let evidence =
        format!("both sides make the same calls, but the port makes `{early}` before `{first}`");
    (sorted(expected) == sorted(got)).then(|| Hint::new(Kind::EventOrder, evidence))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_that_share_two_values_are_not_called_swapped() {
        let hint = |pairs: &[(i32, i32)]| {
            let cell = |&(expected, got): &(i32, i32)| Changed {
                name: "cell".into(),
                before: None,
                expected: Number::Whole(expected),
                got: Number::Whole(got),
            };
            of_values(&pairs.iter().map(cell).collect::<Vec<_>>()).map(|it| it.kind)
        };
        assert_eq!(hint(&[(15, 143), (143, 15)]), Some(Kind::Swapped));
        assert_eq!(hint(&[(15, 143), (143, 15), (15, 143), (143, 15)]), None);
    }
}
