//! What holds in all real steps of one entry. A state that breaks none of it is likelier to be one
//! that the program has, so its findings come before others.

use rustc_hash::FxHashSet;

use super::freedom::RealCall;
use super::space::{Space, argument_numbers};
use super::starts::Start;
use crate::spec::{Bounds, Call, State};

pub struct Habits {
    /// From the lowest to the highest value of each field. An element of an array has its own, since
    /// often only a part of the array is in use.
    pub fields: Vec<Option<Bounds>>,
    pub arguments: Vec<Option<Bounds>>,
    distinct: Vec<Distinct>,
}

/// An array that never holds a value twice, but for one that stands for an empty place.
struct Distinct {
    pattern: usize,
    empty: Option<f64>,
}

/// How a step breaks a habit.
pub enum Oddity {
    Field(usize, Bounds),
    Argument(usize, Bounds),
    /// This field has the value of an earlier element of its array.
    Twice(usize),
}

impl Habits {
    pub fn new<'a>(
        space: &Space,
        steps: impl Iterator<Item = &'a Start> + Clone,
        calls: &'a [RealCall],
    ) -> Self {
        let states = steps.clone().map(|it| &it.case.state).chain(calls.iter().map(|it| &it.after));
        let mut fields = vec![None; space.fields.len()];
        for state in states.clone() {
            widen(&mut fields, (0..space.fields.len()).map(|it| space.number(state, it)));
        }
        space.seed.inspect(|&it| fields[it] = None);
        let mut arguments = vec![None; space.arguments[calls[0].call.entry].len()];
        steps.for_each(|it| widen(&mut arguments, argument_numbers(it.call())));
        let distinct = (0..space.patterns.len()).filter_map(|pattern| {
            let elements = &space.patterns[pattern];
            let varies = |it: &&usize| fields[**it].is_some_and(|it| it.low < it.high);
            elements.iter().filter(varies).nth(1)?;
            let mut empty = None;
            let is_distinct = states.clone().all(|state| {
                repeated(space, elements, state).all(|(_, it)| *empty.get_or_insert(it) == it)
            });
            is_distinct.then_some(Distinct { pattern, empty })
        });
        Self { distinct: distinct.collect(), fields, arguments }
    }

    /// Gives `None` unless the field's array is distinct, and else the value of an empty place.
    pub fn empty_value(&self, space: &Space, field: usize) -> Option<Option<f64>> {
        self.distinct.iter().find(|it| it.pattern == space.fields[field].pattern).map(|it| it.empty)
    }

    pub fn oddities(&self, space: &Space, state: &State, call: &Call) -> Vec<Oddity> {
        let numbers = (0..space.fields.len()).map(|it| space.number(state, it));
        let fields = outside(&self.fields, numbers).map(|(at, span)| Oddity::Field(at, span));
        let arguments = outside(&self.arguments, argument_numbers(call));
        let twice = self.distinct.iter().flat_map(|array| {
            let all = repeated(space, &space.patterns[array.pattern], state);
            all.filter(|it| Some(it.1) != array.empty).map(|it| Oddity::Twice(it.0))
        });
        fields.chain(arguments.map(|(at, span)| Oddity::Argument(at, span))).chain(twice).collect()
    }
}

fn widen(spans: &mut [Option<Bounds>], numbers: impl Iterator<Item = Option<f64>>) {
    for (span, number) in spans.iter_mut().zip(numbers) {
        if let Some(number) = number.filter(|it| !it.is_nan()) {
            let Bounds { low, high } = span.get_or_insert(Bounds { low: number, high: number });
            (*low, *high) = (low.min(number), high.max(number));
        }
    }
}

fn outside(
    spans: &[Option<Bounds>],
    numbers: impl Iterator<Item = Option<f64>>,
) -> impl Iterator<Item = (usize, Bounds)> {
    let pairs = spans.iter().zip(numbers).enumerate();
    pairs.filter_map(|(at, (span, number))| {
        span.zip(number).filter(|(span, number)| !span.contains(*number)).map(|it| (at, it.0))
    })
}

/// The elements whose value an earlier one has too, with that value.
fn repeated(
    space: &Space,
    elements: &[usize],
    state: &State,
) -> impl Iterator<Item = (usize, f64)> {
    let mut seen = FxHashSet::default();
    let numbers = elements.iter().filter_map(|&it| Some((it, space.number(state, it)?)));
    numbers.filter(move |it| !seen.insert(it.1.to_bits()))
}
