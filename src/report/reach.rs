//! What a finding of a hunt says of its way from real play.

use std::fmt::{self, Formatter};

use crate::analysis::hunt::{Change, Finding, Reach, Source};
use crate::support::escape::escaped;
use crate::support::text::counted;

const SHOWN: usize = 12;

pub fn write_reach(f: &mut Formatter, finding: &Finding) -> fmt::Result {
    let Reach { reachable, nearest, varied, assumed, changed, unlike_real_play } = &finding.reach;
    let place = place(nearest);
    let label = match (reachable, nearest.is_real_play) {
        (true, _) if varied.is_empty() => format!("reachable: it is real play, at {place}"),
        (true, _) => {
            format!("reachable from real play at {place}, by varying {}", varied.join(", "))
        }
        (false, true) => format!("not shown to be reachable; the nearest real state is at {place}"),
        (false, false) => {
            format!("not shown to be reachable; no real play calls it, and it comes from {place}")
        }
    };
    writeln!(f, "  {}", escaped(&label))?;
    assumed.iter().try_for_each(|it| writeln!(f, "  assumed: {}", escaped(it)))?;
    write_list(f, "changed", changed.iter().map(change))?;
    write_list(f, "unlike real play:", unlike_real_play.iter().cloned())?;
    if !nearest.is_real_play && !changed.is_empty() {
        return Ok(());
    }
    if finding.injected.is_empty() {
        return writeln!(f, "  from the start state");
    }
    write_list(f, "from", finding.injected.iter().map(|(name, value)| format!("{name} = {value}")))
}

/// The findings' number, and how many of them are reachable.
pub fn counted_findings(findings: &[Finding]) -> String {
    let all = counted(findings.len() as u64, "finding");
    match findings.iter().filter(|it| it.reach.reachable).count() {
        0 => format!(
            "{all}, none shown to be reachable; mend the port, or rule such states out in the target"
        ),
        reachable => format!("{all}, {reachable} reachable"),
    }
}

fn place(source: &Source) -> String {
    match source {
        Source { trace: Some(trace), case: Some(case), step: Some(step), .. } => {
            format!("{trace}, case `{case}`, step {step}")
        }
        _ => "the hunt's start".to_owned(),
    }
}

fn change(Change { name, from, to, by }: &Change) -> String {
    let is_whole = |by: &f64| by.fract() == 0.0 && by.abs() < 1e15;
    let by =
        by.map(|by| if is_whole(&by) { format!(" ({by:+})") } else { format!(" ({by:+.3e})") });
    format!("{name} from {from} to {to}{}", by.unwrap_or_default())
}

fn write_list(
    f: &mut Formatter,
    label: &str,
    items: impl ExactSizeIterator<Item = String>,
) -> fmt::Result {
    let more = items.len().saturating_sub(SHOWN);
    let more = (more > 0).then(|| format!("and {more} more"));
    match items.take(SHOWN).chain(more).collect::<Vec<_>>().join(", ") {
        list if list.is_empty() => Ok(()),
        list => writeln!(f, "  {label} {}", escaped(&list)),
    }
}
