//! The part of an audit's text that is about the boundaries of comparisons.

use std::fmt::{self, Formatter};

use crate::analysis::coverage::{BoundaryCounts, Function, MissingBoundary};
use crate::support::escape::escaped;

/// The JSON report has all.
const MAX_SHOWN: usize = 100;

pub(super) fn share(BoundaryCounts { comparisons, seen, .. }: BoundaryCounts) -> String {
    if comparisons == 0 { "-".to_owned() } else { format!("{seen}/{comparisons}") }
}

/// Those that have not run are gaps, and are shown as such.
pub(super) fn write_missing(f: &mut Formatter<'_>, functions: &[Function]) -> fmt::Result {
    let has_run = |it: &&MissingBoundary| !it.lacks_equal || nearest(it).next().is_some();
    let mut all = functions.iter().flat_map(|function| {
        function.missing_boundaries.iter().filter(has_run).map(move |it| (function, it))
    });
    for (index, (function, it)) in all.by_ref().take(MAX_SHOWN).enumerate() {
        if index == 0 {
            writeln!(f, "\ncomparisons that have run, but not at their boundary:")?;
        }
        let place = it.source.as_ref().or(function.name.as_ref()).unwrap_or(&function.address);
        let (place, text) = (escaped(place), escaped(&it.text));
        writeln!(f, "  {}  {text:<24}  {:<42}  {place}", it.address, remark(it))?;
    }
    match all.count() {
        0 => Ok(()),
        count => writeln!(f, "  ... and {count} more, which --format json lists"),
    }
}

fn nearest(it: &MissingBoundary) -> impl Iterator<Item = f64> {
    it.nearest_below.into_iter().chain(it.nearest_above)
}

fn remark(it: &MissingBoundary) -> String {
    let beside = match it.lacks_beside[..] {
        [] => None,
        [side] => Some(format!("one {side}")),
        _ => Some("one beside".to_owned()),
    };
    let lacking: Vec<_> =
        it.lacks_equal.then(|| "equal".to_owned()).into_iter().chain(beside).collect();
    let number = |it: f64| {
        if it.fract() == 0.0 && it.abs() < 1e10 { format!("{it:+}") } else { format!("{it:+.2e}") }
    };
    let nearest: Vec<_> = nearest(it).map(number).collect();
    let nearest = if nearest.is_empty() {
        "always equal".to_owned()
    } else {
        format!("nearest {}", nearest.join(", "))
    };
    format!("never {}; {nearest}", lacking.join(" or "))
}

pub(super) fn write_total(f: &mut Formatter<'_>, total: BoundaryCounts) -> fmt::Result {
    let BoundaryCounts { comparisons, equal, seen } = total;
    let (only_equal, never) = (equal - seen, comparisons - equal);
    writeln!(
        f,
        "boundaries: {seen}/{comparisons} comparisons seen equal and one beside, \
         {only_equal} only equal, {never} never equal"
    )
}
