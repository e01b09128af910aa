//! Finds the first difference that matters between two logs of arithmetic.

use std::collections::HashSet;

use super::draws;
use super::flow::{Flow, identity, size, value};
use super::kinds::{self, Hint};
use super::values::Changed;
use crate::engine::operation::Operation;
use crate::engine::port::{Logged, Number};

/// The operation that each side does where the two differ, as an index into its log.
#[derive(Debug, Default)]
pub(super) struct Split {
    pub original: Option<usize>,
    pub port: Option<usize>,
    /// Whether a differing value is known to descend from it.
    pub is_traced: bool,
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
    // Wrong arithmetic can lead to other draws, and other draws to other arithmetic.
    let is_earlier = |it: &Split| {
        [it.original, it.port].into_iter().zip(ends).all(|(at, end)| at.is_none_or(|at| at < end))
    };
    computed.filter(|it| it.is_traced && is_earlier(it)).or(Some(drawn))
}

fn computed_split(original: &Flow, port: &Flow, changed: &[Changed]) -> Option<Split> {
    let firsts = [original, port].map(|it| it.suspects.first().copied());
    let is_traced = original.is_traced || port.is_traced;
    let pair = match firsts {
        [None, None] => return None,
        [Some(ours), Some(theirs)] => counterparts(original, ours, port, theirs)
            .or_else(|| upstream_counterparts(original, port, theirs)),
        _ => None,
    };
    let Some((ours, theirs)) = pair else {
        let hint = firsts[0].and_then(|it| kinds::left_out(&original.log[it], port.log, changed));
        return Some(Split { original: firsts[0], port: firsts[1], is_traced, hint });
    };
    if let Some(division) = used_halves(original, ours, port, theirs) {
        return Some(Split { is_traced, ..division });
    }
    let hint = kinds::of_pair(&original.log[ours], &port.log[theirs], original, port);
    Some(Split { original: Some(ours), port: Some(theirs), is_traced, hint })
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

/// The port's mistake may repeat a formula that the original has for another purpose, and so
/// look matched. Then its first suspect only uses a wrong value, which is followed back.
fn upstream_counterparts(original: &Flow, port: &Flow, suspect: usize) -> Option<(usize, usize)> {
    let step_back = |&(ours, theirs): &(usize, usize)| {
        let (a, b) = (&original.log[ours], &port.log[theirs]);
        let pair = (
            original.source_of(ours, odd_operand(a, b)?)?,
            port.source_of(theirs, odd_operand(b, a)?)?,
        );
        (identity(&original.log[pair.0]).0 == identity(&port.log[pair.1]).0).then_some(pair)
    };
    let is_alike = |&(a, b): &(usize, usize)| likeness(&original.log[a], &port.log[b]) > 0;
    let starts = original.suspects.iter().map(|&it| (it, suspect)).filter(is_alike);
    let (ours, theirs) = starts
        .filter_map(|it| std::iter::successors(step_back(&it), step_back).last())
        .find(is_alike)?;
    // Of the port's repeats, the one that stands where the original's operation does is meant.
    let repeated = identity(&port.log[theirs]);
    let is_repeat = |it: &Logged| identity(it) == repeated;
    let earlier = original.log[..ours].iter().filter(|it| is_repeat(it)).count();
    Some((ours, (0..theirs).filter(|&it| is_repeat(&port.log[it])).nth(earlier).unwrap_or(theirs)))
}

/// The only operand of `a` whose size `b` lacks.
fn odd_operand(a: &Logged, b: &Logged) -> Option<Number> {
    let mut odd = a.operands.iter().filter(|&&x| b.operands.iter().all(|&y| size(x) != size(y)));
    odd.next().copied().filter(|_| odd.next().is_none())
}

/// The score is 0 for operations that are the same, or have nothing to do with each other.
fn likeness(a: &Logged, b: &Logged) -> usize {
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
            Some(Split { original: Some(shared), port: Some(index), is_traced: true, hint })
        },
    )
}
