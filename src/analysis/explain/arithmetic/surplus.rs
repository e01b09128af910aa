//! Which place makes the draws that the other side lacks.
//!
//! Results cannot tell, since the nth draw gives the same number whoever asks for it. The ranges
//! can. Where they are all alike, as with `rand`, the order in which the places take turns is left.

use std::collections::HashSet;

use indexmap::IndexMap;

use crate::engine::port::Logged;

/// A draw with its index in the log.
pub(super) type Draw<'a> = (usize, &'a Logged);

/// A draw that may be the first that only one side makes.
#[derive(Clone, Copy)]
pub(super) struct Surplus<'a> {
    pub is_ports: bool,
    pub draw: Draw<'a>,
}

/// All that fit equally well, for sides that draw a different number of times.
pub(super) fn candidates<'a>(original: &[Draw<'a>], port: &[Draw<'a>]) -> Vec<Surplus<'a>> {
    let is_ports = port.len() > original.len();
    let (more, fewer) = if is_ports { (port, original) } else { (original, port) };
    let mut fitting: Vec<_> = without_each_place(more)
        .filter(|(_, rest)| rest.len() == fewer.len() && same_ranges(rest, fewer))
        .collect();
    if same_ranges(original, port) && more.iter().chain(fewer).any(|it| !it.1.places.is_empty()) {
        // One side may simply go on for longer.
        let tail = more[fewer.len()];
        if fitting.iter().all(|it| it.0.0 != tail.0) {
            fitting.push((tail, more[..fewer.len()].to_vec()));
        }
        let rank = |rest: &[Draw]| if is_ports { misfit(fewer, rest) } else { misfit(rest, fewer) };
        let best = fitting.iter().map(|it| rank(&it.1)).min();
        if best.is_some_and(|it| it.0 > 0)
            && let found @ [_, ..] = &unpaired_lines(original, port)[..]
        {
            return found.iter().map(|&draw| Surplus { is_ports: true, draw }).collect();
        }
        fitting.retain(|it| Some(rank(&it.1)) == best);
    }
    fitting.into_iter().map(|(draw, _)| Surplus { is_ports, draw }).collect()
}

/// An extra draw changes all later numbers, and with them how often a loop has to try again. The
/// counts then say nothing, but the port's other places still take the same turns as the original's.
fn unpaired_lines<'a>(original: &[Draw], port: &[Draw<'a>]) -> Vec<Draw<'a>> {
    let fitting = without_each_place(port).filter(|(_, rest)| {
        2 * rest.len() > port.len() && same_ranges(original, rest) && misfit(original, rest).0 == 0
    });
    fitting.map(|it| it.0).collect()
}

/// The first draw of each place, and the draws of all the others.
fn without_each_place<'a>(draws: &[Draw<'a>]) -> impl Iterator<Item = (Draw<'a>, Vec<Draw<'a>>)> {
    let mut firsts = IndexMap::new();
    for &draw in draws.iter().filter(|it| !it.1.places.is_empty()) {
        firsts.entry(&draw.1.places).or_insert(draw);
    }
    firsts.into_values().map(|first| {
        (first, draws.iter().filter(|it| it.1.places != first.1.places).copied().collect())
    })
}

fn same_ranges(a: &[Draw], b: &[Draw]) -> bool {
    a.iter().zip(b).all(|(a, b)| (a.1.operation, &a.1.operands) == (b.1.operation, &b.1.operands))
}

/// How badly the places pair up, draw by draw. First comes how often a place of the original needs
/// a further line of the port. One line for several places counts for less, as any helper does that.
fn misfit(original: &[Draw], port: &[Draw]) -> (usize, bool) {
    let pairs: HashSet<_> =
        original.iter().zip(port).map(|(a, b)| (&a.1.places, &b.1.places)).collect();
    let (places, lines): (HashSet<_>, HashSet<_>) = pairs.iter().copied().unzip();
    (pairs.len() - places.len(), lines.len() < pairs.len())
}
