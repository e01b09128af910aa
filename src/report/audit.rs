//! An audit as text: the functions, then the gaps that have no reason, then the totals.

use std::fmt::{self, Display, Formatter};

use super::boundaries;
use super::unaccounted::write_inputs;
use crate::analysis::coverage::{
    Audit, Function, Gap, Missing, Reason, ReasonStatus, Share, TraceTotals,
};
use crate::support::escape::escaped;
use crate::support::text::counted;

/// A longer run of gaps shows this many, and counts the rest.
const SHOWN_OF_A_RUN: usize = 4;

impl Display for Audit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:>16} {:>16} {:>11}  function", "instructions", "directions", "boundaries")?;
        for function in &self.functions {
            let counts = [function.counts.instructions, function.counts.directions].map(share);
            let remark = match &function.gaps[..] {
                [] => "",
                gaps if gaps.iter().all(|it| it.left_out.is_some()) => "  (the rest is left out)",
                _ => "  (gaps)",
            };
            let ([instructions, directions], title) = (counts, title(function));
            let seen = boundaries::share(function.counts.boundaries);
            writeln!(f, "{instructions:>16} {directions:>16} {seen:>11}  {title}{remark}")?;
        }
        self.functions.iter().try_for_each(|function| write_gaps(f, function))?;
        boundaries::write_missing(f, &self.functions)?;
        write_reasons(f, &self.left_out)?;
        if !self.unnamed_inputs.is_empty() {
            writeln!(f)?;
        }
        write_inputs(f, &self.unnamed_inputs, usize::MAX)?;
        write!(f, "\n{}", self.evidence)?;
        let totals = [
            ("instructions", self.total.instructions),
            ("branch directions", self.total.directions),
        ];
        for (name, it) in totals {
            let (run, left_out, open) = (share(it), it.left_out, it.unexplained());
            writeln!(f, "{name}: {run} run, {left_out} left out, {open} with no reason")?;
        }
        boundaries::write_total(f, self.total.boundaries)?;
        if let count @ 1.. = self.open_gaps().filter(|it| it.unresolved).count() {
            writeln!(f, "unresolved jumps and calls: {count}; more code may lie behind them")?;
        }
        if self.complete {
            write!(f, "complete: all that the entries reach has run or has a reason")?;
            return match self.total.boundaries.comparisons - self.total.boundaries.seen {
                0 => writeln!(f),
                count => {
                    writeln!(
                        f,
                        ", but a mistake at the boundary of {} can pass",
                        counted(count, "comparison")
                    )
                }
            };
        }
        let gaps = counted(self.open_gaps().count() as u64, "gap");
        let needless = counted(self.needless().count() as u64, "needless reason");
        write!(f, "incomplete: {gaps} with no reason, {needless}")?;
        match self.unnamed_inputs.len() {
            0 => writeln!(f),
            count => writeln!(f, ", {}", counted(count as u64, "unnamed input")),
        }
    }
}

impl Display for TraceTotals {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (engine, &count) in &self.recorded_on {
            writeln!(f, "{} of origin {}", counted(count, "trace"), escaped(engine))?;
        }
        if let Some(first) = self.partial_traces.first() {
            let traces = counted(self.partial_traces.len() as u64, "trace");
            writeln!(f, "not everything is compared in {traces}, such as {}", escaped(first))?;
        }
        let (steps, engines) = (counted(self.steps, "step"), self.engines.join(" and "));
        let alone = if self.engines.len() == 1 { "; there is no port" } else { "" };
        writeln!(f, "{} of {steps} match on {}{alone}", self.matching_steps, escaped(&engines))
    }
}

/// The percentage is rounded down, so that 100% means all.
fn share(Share { reachable, run, .. }: Share) -> String {
    match (100 * run).checked_div(reachable) {
        Some(percent) => format!("{run}/{reachable} {percent:>3}%"),
        None => "-".to_owned(),
    }
}

fn title(function: &Function) -> String {
    let name = function.name.as_deref().unwrap_or_default();
    format!("{} {}", function.address, escaped(name)).trim_end().to_owned()
}

fn write_gaps(f: &mut Formatter<'_>, function: &Function) -> fmt::Result {
    let is_plain = |gap: &Gap| gap.missing == Missing::Instruction && !gap.unresolved;
    let runs = function.gaps.chunk_by(|a, b| {
        b.continues && is_plain(a) && is_plain(b) && a.left_out.is_some() == b.left_out.is_some()
    });
    let mut source = &None;
    for (index, run) in runs.filter(|run| run[0].left_out.is_none()).enumerate() {
        if index == 0 {
            writeln!(f, "\n{}:", title(function))?;
        }
        let count = if run.len() > SHOWN_OF_A_RUN + 1 { SHOWN_OF_A_RUN } else { run.len() };
        let (shown, rest) = run.split_at(count);
        for gap in shown {
            if let Some(place) = gap.source.as_ref().filter(|_| gap.source != *source) {
                writeln!(f, "  ; {}", escaped(place))?;
            }
            source = &gap.source;
            writeln!(f, "  {}  {:<44}  {}", gap.address, escaped(&gap.text), remark(gap))?;
        }
        if let Some(last) = rest.last() {
            let line = last.source.as_deref().map(|it| format!(" ({})", escaped(it)));
            let (count, line) = (rest.len(), line.unwrap_or_default());
            writeln!(f, "  ... and {count} more not run, to {}{line}", last.address)?;
        }
    }
    Ok(())
}

fn remark(gap: &Gap) -> String {
    match gap.missing {
        Missing::Code => "no instruction is here".to_owned(),
        Missing::Instruction if gap.unresolved => "not run, and unresolved".to_owned(),
        Missing::Instruction => "not run".to_owned(),
        Missing::Destinations if gap.unresolved => "unresolved: it may lead elsewhere".to_owned(),
        Missing::Destinations => format!("never goes to {}", gap.directions.join(", ")),
    }
}

fn write_reasons(f: &mut Formatter<'_>, reasons: &[Reason]) -> fmt::Result {
    if !reasons.is_empty() {
        writeln!(f, "\nleft out:")?;
    }
    for group in reasons.chunk_by(|a, b| a.reason == b.reason) {
        let places: Vec<_> = group.iter().map(|it| escaped(&it.at)).collect();
        writeln!(f, "  {}\n    {}", places.join(", "), escaped(&group[0].reason))?;
        for Reason { at, standing, .. } in group {
            let why = match standing {
                ReasonStatus::Needed => continue,
                ReasonStatus::Covered => "is fully covered",
                ReasonStatus::Unreachable => "names no function or code that the entries reach",
            };
            writeln!(f, "    needless: `{}` {why}", escaped(at))?;
        }
    }
    Ok(())
}
