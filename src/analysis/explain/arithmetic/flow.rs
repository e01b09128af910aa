//! One side's log as data flow: which operations the other side lacks, and which of those matter.
//!
//! A log holds values and no variables. So an operand is taken to come from the latest result of
//! the same size, whatever its sign or type, because negation and conversion need not be logged.

use std::collections::{HashMap, HashSet};

use crate::engine::operation::Operation::{self, *};
use crate::engine::port::{Logged, Number};

/// The result is exact, because an `f64` holds every Real and every LongInt.
pub(super) fn value(number: Number) -> f64 {
    match number {
        Number::Real(real) => real.to_f64(),
        Number::Whole(whole) => whole.into(),
    }
}

pub(super) fn size(number: Number) -> u64 {
    value(number).abs().to_bits()
}

/// A key that is equal for two operations that differ only in their spelling.
pub(super) fn identity(logged: &Logged) -> (Operation, Vec<u64>, &[Number]) {
    let values: Vec<_> = logged.operands.iter().map(|&it| value(it)).collect();
    let (operation, mut values) = match (logged.operation, &values[..]) {
        (Sqr, &[x]) => (Mul, vec![x, x]),
        (Sub, &[a, b]) => (Add, vec![a, 0.0 - b]),
        (operation, _) => (operation, values),
    };
    // Where the order does change a product, the results tell the two apart.
    if matches!(operation, Add | Mul | LongMul) {
        values.sort_by(f64::total_cmp);
    }
    (operation, values.into_iter().map(f64::to_bits).collect(), &logged.results)
}

pub(super) struct Flow<'a> {
    pub log: &'a [Logged],
    /// For each operation, the earlier ones that gave its operands.
    pub sources: Vec<Vec<usize>>,
    /// The operations that the other side lacks and that can matter, in order.
    pub suspects: Vec<usize>,
    /// Whether a differing value descends from the suspects.
    pub is_traced: bool,
    /// For each operation, whether the other side lacks it or does it less often.
    is_unmatched: Vec<bool>,
}

impl<'a> Flow<'a> {
    /// `differing` holds the sizes of this side's differing values, and of their changes.
    pub fn new(log: &'a [Logged], other: &[Logged], differing: &HashSet<u64>) -> Self {
        let sources = sources(log);
        let (is_own, is_unmatched) = own_operations(log, other);
        let mut is_used = vec![false; log.len()];
        sources.iter().flatten().for_each(|&source| is_used[source] = true);
        // No log shows what becomes of an unused integer, or of an error.
        let escapes = |index: usize| {
            !is_used[index] && !matches!(log[index].results[..], [Number::Real(_)])
                || log[index].operation == LongDiv
        };
        let known: HashSet<_> =
            other.iter().flat_map(|it| &it.operands).map(|&it| size(it)).collect();
        let has_unexplained_integer = |index: usize| {
            log[index].operands.iter().any(|&operand| {
                let gives =
                    |&it: &usize| log[it].results.iter().any(|&it| size(it) == size(operand));
                value(operand).fract() == 0.0
                    && !known.contains(&size(operand))
                    && !sources[index].iter().any(gives)
            })
        };
        let ancestors = |is_end: &dyn Fn(usize) -> bool| {
            let (mut is_wanted, mut found) = (vec![false; log.len()], Vec::new());
            let mut wants_integers = false;
            for index in (0..log.len()).rev().filter(|&it| is_own[it]) {
                if is_wanted[index] || is_end(index) || wants_integers && escapes(index) {
                    sources[index].iter().for_each(|&source| is_wanted[source] = true);
                    wants_integers |= has_unexplained_integer(index);
                    found.push(index);
                }
            }
            found.reverse();
            found
        };
        let traced =
            ancestors(&|it| log[it].results.iter().any(|&it| differing.contains(&size(it))));
        let is_traced = !traced.is_empty();
        let suspects = if is_traced { traced } else { ancestors(&escapes) };
        Self { log, sources, suspects, is_traced, is_unmatched }
    }

    pub fn unmatched(&self) -> impl Iterator<Item = usize> {
        (0..self.log.len()).filter(|&it| self.is_unmatched[it])
    }

    /// The suspects and the unmatched operations that may lead to them, in order. Here any earlier
    /// result of an operand's size may be its source, and not only the latest.
    pub fn leads(&self) -> Vec<usize> {
        let (mut wanted, mut found) = (HashSet::new(), Vec::new());
        for (index, logged) in self.log.iter().enumerate().rev() {
            let feeds = self.is_unmatched[index]
                && logged.results.iter().any(|&it| wanted.contains(&size(it)));
            if feeds || self.suspects.binary_search(&index).is_ok() {
                found.push(index);
                wanted.extend(logged.operands.iter().map(|&it| size(it)));
            }
        }
        found.reverse();
        found
    }

    /// The suspects, and the operations that feed them.
    pub fn surroundings(&self) -> impl Iterator<Item = &'a Logged> {
        let feeding = self.suspects.iter().flat_map(|&it| &self.sources[it]);
        self.suspects.iter().chain(feeding).map(|&it| &self.log[it])
    }
}

fn sources(log: &[Logged]) -> Vec<Vec<usize>> {
    let mut latest = HashMap::new();
    let of_one = |(index, logged): (usize, &Logged)| {
        if matches!(logged.operation, Compare | LongToReal) {
            // Neither makes a value, but a result that is only tested has not escaped.
            let tested = logged.operands.iter().filter(|_| logged.operation == Compare);
            return tested.filter_map(|&it| latest.get(&size(it)).copied()).collect();
        }
        let found = logged.operands.iter().filter_map(|&it| latest.get(&size(it)).copied());
        let found = found.collect();
        latest.extend(logged.results.iter().map(|&it| (size(it), index)));
        found
    };
    log.iter().enumerate().map(of_one).collect()
}

/// For each operation, whether the other side lacks it, and whether it lacks it or a repeat of it.
/// Order does not count, and a repeat alone is no suspect, since a side may keep a result.
fn own_operations(log: &[Logged], other: &[Logged]) -> (Vec<bool>, Vec<bool>) {
    let [here, there] = [log, other].map(|log| {
        let mut counts = HashMap::new();
        log.iter().for_each(|it| *counts.entry(identity(it)).or_insert(0) += 1);
        counts
    });
    let kinds_there: HashSet<_> = there.keys().map(|it| it.0).collect();
    // Rounding often makes two ways meet again.
    let other_ways: HashSet<_> =
        there.keys().filter(|it| !here.contains_key(it)).map(|it| (it.0, it.2)).collect();
    let of_one = |logged: &Logged| match logged.operation {
        Compare | LongToReal => (false, false),
        operation if operation.uses_seed() => (false, false),
        LongMul | LongDiv if !kinds_there.contains(&logged.operation) => (false, false),
        _ => {
            let it = identity(logged);
            let is_own = !there.contains_key(&it) && !other_ways.contains(&(it.0, it.2));
            (is_own, there.get(&it).is_none_or(|&count| count < here[&it]))
        }
    };
    log.iter().map(of_one).unzip()
}
