//! The ranges of the values that the traces hold.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use anyhow::Result;
use indexmap::IndexMap;

use super::Document;
use crate::analysis::learn::steps::RealStep;
use crate::spec::{Bounds, Scalar, Target, Value, path_pattern};

/// Below these lie flags, and above them handles and selectors, which have no neighbours.
const SIZES: RangeInclusive<f64> = 2.0..=1024.0;

/// `old` is the target before this lesson. Of what that has, only ranges that were seen are widened.
/// Gives the paths that had one value in all of `steps`.
pub fn add_ranges<'a>(
    document: &mut Document,
    [old, target]: [&Target; 2],
    steps: impl Iterator<Item = &'a RealStep> + Clone,
) -> Result<HashSet<String>> {
    let of_fields = target.layout.fields().iter().map(|field| {
        let states = steps.clone().flat_map(|it| [&it.before, &it.step.state]);
        ends(states.map(|it| it.get(field))).filter(|_| !field.is_random_seed)
    });
    let of_arguments = (0..target.entries.len()).flat_map(|entry| {
        let calls = steps.clone().map(|it| &it.call).filter(|it| it.entry == entry);
        let flat = |value: &Value| {
            if let Value::List(items) = value { items.clone() } else { vec![value.clone()] }
        };
        let rows: Vec<Vec<_>> = calls.map(|it| it.args.iter().flat_map(flat).collect()).collect();
        (0..target.argument_paths(entry).len())
            .map(move |column| ends(rows.iter().map(|it| it[column].clone())))
    });
    // An array has one range, under the place of its first element.
    let mut seen = IndexMap::new();
    for ((path, scalar, key), ends) in
        target.placed_paths().into_iter().zip(of_fields.chain(of_arguments))
    {
        let known = &mut seen.entry(path_pattern(&path)).or_insert((scalar, key, ends)).2;
        *known = known.iter().copied().chain(ends).reduce(union);
    }
    let unvaried = seen.iter().filter(|it| it.1.2.is_some_and(|[low, high]| low == high));
    let unvaried = unvaried.map(|it| it.0.clone()).collect();
    part_twins(&mut seen);
    let old: HashSet<_> = old.placed_paths().into_iter().map(|it| it.2).collect();
    for (pattern, (scalar, key, ends)) in seen {
        let (Some(ends), Some(widest)) = (ends, Bounds::of_type(scalar)) else { continue };
        let widened = document.seen_range(&key).map(|it| union(it, ends));
        let Some(ends) = widened.or((!old.contains(&key)).then_some(ends)) else { continue };
        let spelled = |end: f64| match (end.clamp(widest.low, widest.high), scalar.integer_range())
        {
            (end, Some(_)) => (end as i64).into(),
            (end, None) => end.into(),
        };
        document.set_seen_range(&key, ends.map(spelled), &pattern)?;
    }
    Ok(unvaried)
}

/// Two sizes that always had the same value, as on a square board, may each be one less. Otherwise
/// no hunt could tell a port that takes one for the other.
fn part_twins(seen: &mut IndexMap<String, (Scalar, String, Option<[f64; 2]>)>) {
    let is_size = |[low, high]: &&mut [f64; 2]| low == high && SIZES.contains(low);
    let integers = seen.values_mut().filter(|it| it.0.integer_range().is_some());
    let mut sizes: Vec<_> = integers.filter_map(|it| it.2.as_mut().filter(is_size)).collect();
    sizes.sort_by(|a, b| a[1].total_cmp(&b[1]));
    let twins = sizes.chunk_by_mut(|a, b| a[1] == b[1]).filter(|it| it.len() > 1);
    twins.flatten().for_each(|ends| ends[0] -= 1.0);
}

/// A `comp` that no `f64` holds exactly could not be written as an end, and is left out.
fn ends(values: impl Iterator<Item = Value>) -> Option<[f64; 2]> {
    let numbers = values.filter_map(|value| match value {
        Value::Int(it) => Some(it as f64).filter(|&number| number as i64 == it),
        real => real.real().filter(|it| it.is_finite()),
    });
    numbers.map(|it| [it, it]).reduce(union)
}

fn union(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}
