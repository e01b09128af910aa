//! Finds the first difference that matters between two logs of arithmetic.

use std::collections::HashSet;

use super::flow::{Flow, identity, size, value};
use super::kinds::{self, Hint, Kind};
use super::values::Changed;
use super::{blame, draws};
use crate::engine::operation::Operation;
use crate::engine::port::{Logged, Number};

/// The operation that each side does where the two differ, as an index into its log.
#[derive(Debug, Default)]
pub(super) struct Split {
    pub original: Option<usize>,
    pub port: Option<usize>,
    /// Whether a differing value is known to descend from it.
    pub is_traced: bool,
    /// Whether the port's operation is known to be on the line that is wrong.
    pub is_located: bool,
    pub hint: Option<Hint>,
}

/// `seed` is the seed in front of the step.
pub(super) fn align(
    original: &[Logged],
    port: &[Logged],
    changed: &[Changed],
    seed: Option<u32>,
) -> Option<Split> {
    let sizes = |pick: fn(&Changed) -> Number| -> HashSet<u64> {
        let of_one = |it: &Changed| {
            let now = value(pick(it));
            [now, it.before.map_or(0.0, |before| now - value(before))]
        };
        changed
            .iter()
            .flat_map(of_one)
            .filter(|&it| it != 0.0)
            .map(|it| it.abs().to_bits())
            .collect()
    };
    let ours = Flow::new(original, port, &sizes(|it| it.expected));
    let theirs = Flow::new(port, original, &sizes(|it| it.got));
    let computed = computed_split(&ours, &theirs, changed);
    let Some((drawn, ends)) = draws::split(original, port, seed) else {
        return computed.or_else(|| stored_halves(original, port, changed));
    };
    // A draw that one side lacks may be right in itself, and stand under a wrong condition.
    let is_located = drawn.hint.as_ref().is_some_and(|it| it.kind == Kind::Dialect);
    // Wrong arithmetic can lead to other draws, and other draws to other arithmetic.
    let is_earlier = |it: &Split| {
        [it.original, it.port].into_iter().zip(ends).all(|(at, end)| at.is_none_or(|at| at < end))
    };
    computed.filter(|it| it.is_traced && is_earlier(it)).or(Some(Split { is_located, ..drawn }))
}

fn computed_split(original: &Flow, port: &Flow, changed: &[Changed]) -> Option<Split> {
    let firsts = [original, port].map(|it| it.suspects.first().copied());
    let is_traced = original.is_traced || port.is_traced;
    let nearest = match firsts {
        [None, None] => return None,
        [Some(ours), Some(theirs)] => counterparts(original, ours, port, theirs),
        _ => None,
    };
    if let Some(division) = nearest.and_then(|(a, b)| used_halves(original, a, port, b)) {
        return Some(Split { is_traced, is_located: is_traced, ..division });
    }
    let judged = |[ours, theirs]: [Option<usize>; 2], hint| {
        let split = Split { original: ours, port: theirs, is_traced, is_located: false, hint };
        Split { is_located: blame::is_located(original, port, &split), ..split }
    };
    let paired = |(a, b): (usize, usize)| {
        judged([Some(a), Some(b)], kinds::of_pair(&original.log[a], &port.log[b], original, port))
    };
    let near = nearest.map(paired).unwrap_or_else(|| {
        judged(
            firsts,
            firsts[0].and_then(|it| kinds::left_out(&original.log[it], port.log, changed)),
        )
    });
    let upstream =
        near.port.filter(|_| !near.is_located).and_then(|it| blame::upstream(original, port, it));
    upstream.map(paired).or(Some(near))
}

/// The two operations that stand for each other, at or next to each side's first suspect.
fn counterparts(
    original: &Flow,
    ours: usize,
    port: &Flow,
    theirs: usize,
) -> Option<(usize, usize)> {
    // A wrong operation looks matched when the other side does the same for another purpose.
    let same_line =
        port.sources[theirs].iter().filter(|&&it| port.log[it].places == port.log[theirs].places);
    let is_root =
        |&&it: &&usize| port.sources[it].iter().all(|it| port.suspects.binary_search(it).is_err());
    let candidates =
        [&theirs].into_iter().chain(same_line).chain(port.suspects.iter().filter(is_root));
    let pairs = candidates
        .map(|&it| (ours, it))
        .chain(original.sources[ours].iter().map(|&it| (it, theirs)));
    let score = |&(a, b): &(usize, usize)| likeness(&original.log[a], &port.log[b]);
    pairs.filter(|it| score(it) > 0).min_by_key(|it| std::cmp::Reverse(score(it)))
}

/// The score is 0 for operations that are the same, or have nothing to do with each other.
pub(super) fn likeness(a: &Logged, b: &Logged) -> usize {
    let shared =
        a.operands.iter().filter(|&&x| b.operands.iter().any(|&y| size(x) == size(y))).count();
    let (first, second) = (identity(a), identity(b));
    if first == second {
        0
    } else if first.0 == second.0 {
        2 * shared
            + usize::from(
                kinds::differing_operands(a, b)
                    .is_some_and(|(x, y)| kinds::of_numbers(x, y).is_some()),
            )
    } else {
        usize::from(shared == a.operands.len() && shared == b.operands.len())
    }
}

/// A division that both sides do, and of which these operations use different results.
fn used_halves(original: &Flow, ours: usize, port: &Flow, theirs: usize) -> Option<Split> {
    let (expected, got) = kinds::differing_operands(&original.log[ours], &port.log[theirs])?;
    halves(&original.log[..ours], &port.log[..theirs], expected, got)
}

fn stored_halves(original: &[Logged], port: &[Logged], changed: &[Changed]) -> Option<Split> {
    changed.iter().find_map(|it| halves(original, port, it.expected, it.got))
}

fn halves(original: &[Logged], port: &[Logged], expected: Number, got: Number) -> Option<Split> {
    let wanted = [value(expected), value(got)];
    port.iter().enumerate().rev().filter(|(_, it)| it.operation == Operation::LongDiv).find_map(
        |(index, division)| {
            let &[quotient, remainder] = &division.results[..] else { return None };
            let takes_quotient = wanted == [value(remainder), value(quotient)];
            if !takes_quotient && wanted != [value(quotient), value(remainder)] {
                return None;
            }
            let shared = original.iter().rposition(|it| identity(it) == identity(division))?;
            let hint = Some(kinds::wrong_half(takes_quotient, quotient, remainder));
            let (original, port) = (Some(shared), Some(index));
            Some(Split { original, port, is_traced: true, is_located: true, hint })
        },
    )
}
