//! Whether the port's operation at a split is the mistake, or only uses what a mistake left.
//!
//! A wrong formula can repeat the operations of a right one, above all where a factor is zero. It
//! then looks matched, and only shows in that the port does those operations more often.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::align::{Split, likeness};
use super::flow::{Flow, identity, size};
use super::kinds::{self, Kind};
use crate::engine::port::{Logged, Number};

/// The two operations at which a difference begins in front of the port's operation `theirs`.
pub(super) fn upstream(original: &Flow, port: &Flow, theirs: usize) -> Option<(usize, usize)> {
    let first = *replaced(original, port, port.leads()).first().filter(|&&it| it < theirs)?;
    let leads = original.leads();
    let score = |&it: &usize| {
        let likeness = likeness(&original.log[it], &port.log[first]);
        (likeness > 0).then(|| (leads.binary_search(&it).is_ok(), likeness, Reverse(it)))
    };
    let ours = original.unmatched().filter(|it| score(it).is_some()).max_by_key(score)?;
    // Of the port's repeats, the one that stands where the original's operation does is meant.
    let repeated = identity(&port.log[first]);
    let is_repeat = |it: &Logged| identity(it) == repeated;
    let earlier = original.log[..ours].iter().filter(|it| is_repeat(it)).count();
    Some((ours, (0..theirs).filter(|&it| is_repeat(&port.log[it])).nth(earlier).unwrap_or(first)))
}

/// Those of the port's `indexes` that share an operand with an unmatched operation of their kind.
fn replaced(original: &Flow, port: &Flow, mut indexes: Vec<usize>) -> Vec<usize> {
    let keys = |logged: &Logged| -> Vec<_> {
        // Too many operations have a zero for it to tie two together.
        let sizes = logged.operands.iter().map(|&it| size(it)).filter(|&it| it != 0);
        sizes.map(|it| (identity(logged).0, it)).collect()
    };
    let lacking: HashSet<_> = original.unmatched().flat_map(|it| keys(&original.log[it])).collect();
    indexes.retain(|&it| keys(&port.log[it]).iter().any(|key| lacking.contains(key)));
    indexes
}

/// Whether the logs show that the port's line at `split` is the first to go wrong.
pub(super) fn is_located(original: &Flow, port: &Flow, split: &Split) -> bool {
    let (Some(ours), Some(theirs), true) = (split.original, split.port, split.is_traced) else {
        return false;
    };
    let (a, b) = (&original.log[ours], &port.log[theirs]);
    let is_elsewhere =
        |&it: &usize| it != theirs && (b.places.is_empty() || port.log[it].places != b.places);
    let mut earlier = port.unmatched().take_while(|&it| it < theirs).filter(is_elsewhere);
    let mut twins = port.unmatched().filter(|&it| identity(&port.log[it]) == identity(b));
    if twins.any(|it| is_elsewhere(&it)) {
        return false;
    }
    if a.operands == b.operands || a.operands.iter().eq(b.operands.iter().rev()) {
        return true;
    }
    // A value that one side never has was made by code that no log shows, and so may a sign be.
    let has = |side: &Flow, number: Number| {
        let mut numbers = side.log.iter().flat_map(|it| it.operands.iter().chain(&it.results));
        numbers.any(|&it| size(it) == size(number))
    };
    let has_known_values = b.operands.iter().all(|&it| has(original, it));
    let is_explained = match kinds::differing_operands(a, b) {
        _ if split.hint.as_ref().is_some_and(|it| it.kind == Kind::LeftOut) => {
            meet(original, ours, b)
        }
        Some((expected, got)) => size(expected) != size(got) && has(port, expected),
        None => false,
    };
    has_known_values && is_explained && earlier.next().is_none()
}

/// Whether the original combines the result of its operation `term` with a value of the port's
/// operation, so that the term belongs there.
fn meet(original: &Flow, term: usize, port: &Logged) -> bool {
    let sizes: Vec<_> = port.operands.iter().chain(&port.results).map(|&it| size(it)).collect();
    let mut users = original.log.iter().zip(&original.sources).filter(|it| it.1.contains(&term));
    users
        .any(|(user, _)| user.operands.iter().any(|&it| size(it) != 0 && sizes.contains(&size(it))))
}
