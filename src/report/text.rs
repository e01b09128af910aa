//! The verdict for people: a line for each trace with its findings, then one for each engine.

use std::fmt::{self, Display, Formatter};

use anstyle::{AnsiColor, Style};
use indexmap::IndexMap;

use super::known::write_known;
use super::limits;
use super::summary::write_summary;
use super::unaccounted::{write_blind_spots, write_missing};
use crate::compare::{Check, Difference, Divergence, Status, TraceVerdict, Unported, Verdict};
use crate::support::escape::{escaped, escaped_message};
use crate::support::text::counted;
use crate::trace::Origin;

pub(super) const BOLD: Style = Style::new().bold();
/// A verdict with more diverging steps than this sums them up.
const SHOWN_DIVERGENCES: u64 = 3;
const SHOWN_NAMES: usize = 24;

impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut engines = IndexMap::<_, Vec<_>>::new();
        let is_summed = self.checks().map(|it| it.diverging_steps).sum::<u64>() > SHOWN_DIVERGENCES;
        for trace in &self.traces {
            write_trace(f, trace, is_summed)?;
            for check in &trace.checks {
                engines.entry(&check.against).or_default().push((trace.status_of(check), check));
            }
        }
        if is_summed {
            write_summary(f, self)?;
        }
        writeln!(f)?;
        for (name, checks) in engines {
            Totals { name, checks: &checks }.fmt(f)?;
        }
        write_notes(f, self)?;
        let status = self.status();
        let alike = self.traces.iter().filter(|trace| trace.status() == status).count();
        let scope =
            self.only.as_ref().map_or_else(String::new, |it| format!(", {}", limits::scope(it)));
        let is_exact = self.checks().all(|check| check.printed_precision.is_none());
        let precision = if is_exact { "" } else { ", at the printed precision" };
        let is_alone = self.traces.iter().any(|it| it.without_emulator);
        let alone = if is_alone { ", without the emulator" } else { "" };
        writeln!(
            f,
            "{}: {alike} of {}{scope}{precision}{alone}",
            word(status),
            counted(self.traces.len() as u64, "trace")
        )
    }
}

/// What a verdict says besides its statuses, totals and divergences.
pub(super) struct Caveats<'a>(pub &'a Verdict);

impl Display for Caveats<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.traces.iter().try_for_each(|trace| write_findings(f, trace, true))?;
        write_notes(f, self.0)
    }
}

fn write_notes(f: &mut Formatter, verdict: &Verdict) -> fmt::Result {
    if let entries @ [_, ..] = &verdict.not_ported()[..] {
        writeln!(f, "entries that are not ported: {}", escaped(&Unported::listed(entries)))?;
    }
    verdict.only.iter().flat_map(limits::lines).try_for_each(|line| writeln!(f, "{line}"))?;
    verdict.notes.iter().try_for_each(|note| writeln!(f, "note: {}", escaped(note)))
}

pub(super) fn word(status: Status) -> String {
    let (word, colour) = match status {
        Status::Equal => ("equal", AnsiColor::Green),
        Status::SelectionEqual => ("selection equal", AnsiColor::Cyan),
        Status::KnownDivergence => ("known divergence", AnsiColor::Magenta),
        Status::StaleMark => ("stale mark", AnsiColor::Red),
        Status::NotPorted => ("not ported", AnsiColor::Yellow),
        Status::Diverged => ("diverged", AnsiColor::Red),
        Status::CouldNotJudge => ("could not judge", AnsiColor::Yellow),
    };
    let style = colour.on_default().bold();
    format!("{style}{word}{style:#}")
}

fn write_trace(f: &mut Formatter, trace: &TraceVerdict, is_summed: bool) -> fmt::Result {
    let origin = match &trace.origin {
        _ if trace.checks.is_empty() => String::new(),
        Some(origin @ Origin { engine: Some(engine), .. }) if origin.is_wine() => {
            format!(" (a Wine trace, {engine})")
        }
        Some(Origin { engine: Some(engine), .. }) => format!(" (recorded on {engine})"),
        _ => " (origin unknown)".to_owned(),
    };
    writeln!(f, "{}  {}{}", word(trace.status()), escaped(&trace.trace), escaped(&origin))?;
    write_findings(f, trace, is_summed)
}

fn write_findings(f: &mut Formatter, trace: &TraceVerdict, is_summed: bool) -> fmt::Result {
    if let Some(error) = &trace.error {
        writeln!(f, "  error: {}", escaped_message(error))?;
    }
    if let Some(spots) = &trace.blind_spots {
        writeln!(f, "  error: {}", escaped(&spots.to_string()))?;
        write_blind_spots(f, "  ", &spots.causes)?;
    }
    trace.checks.iter().try_for_each(|check| CheckText { trace, check, is_summed }.fmt(f))?;
    remarks(trace).iter().try_for_each(|remark| writeln!(f, "  {remark}"))
}

/// One engine's counts over its checks.
pub(super) struct Totals<'a> {
    pub name: &'a str,
    pub checks: &'a [(Status, &'a Check)],
}

impl Display for Totals<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let &Self { name, checks } = self;
        let sum = |count: fn(&Check) -> u64| checks.iter().map(|(_, check)| count(check)).sum();
        let status = checks.iter().map(|(status, _)| *status).max().unwrap_or_default();
        write!(f, "{}: {}; compared ", escaped(name), word(status))?;
        let (values, steps) =
            (counted(sum(|it| it.values), "value"), counted(sum(|it| it.steps), "step"));
        write!(f, "{values} in {steps} of {}", counted(sum(|it| it.cases), "case"))?;
        let extras = [
            (sum(|it| it.diverging_steps), "diverged"),
            (sum(|it| it.known_diverging_steps), "diverged as known"),
            (sum(|it| it.not_ported.iter().map(|it| it.steps).sum()), "not ported"),
            (sum(|it| it.skipped_steps), "skipped"),
        ];
        for (count, what) in extras.into_iter().filter(|&(count, _)| count > 0) {
            write!(f, "; {} {what}", counted(count, "step"))?;
        }
        if checks.iter().any(|(_, check)| check.printed_precision.is_some()) {
            let values = sum(|it| it.printed_precision.map_or(0, |it| it.values));
            write!(f, "; {} agreed only at the printed precision", counted(values, "value"))?;
        }
        if checks.iter().all(|(_, check)| check.is_idle()) {
            write!(f, "; no step changed or returned anything")?;
        }
        writeln!(f)?;
        match checks.first().map(|(_, check)| &check.missing_fields).filter(|it| !it.is_empty()) {
            Some(names) => {
                writeln!(f, "  fields that it does not have: {}", escaped(&listed(names)))
            }
            None => Ok(()),
        }
    }
}

fn listed(names: &[String]) -> String {
    let (shown, rest) = names.split_at(names.len().min(SHOWN_NAMES));
    match rest.len() {
        0 => shown.join(", "),
        count => format!("{} and {count} more (--format json lists all)", shown.join(", ")),
    }
}

/// What the verdict on a trace leaves out or assumes.
pub(super) fn remarks(trace: &TraceVerdict) -> Vec<String> {
    let lists = [
        ("not compared", &trace.not_compared),
        ("not in the trace, so taken from the emulator", &trace.from_emulator),
        ("ignored columns", &trace.ignored_columns),
    ];
    let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
    let lists = lists.map(|(title, names)| format!("{title}: {}", listed(names)));
    let notes = trace.notes.iter().map(|note| format!("note: {note}"));
    let precisions = trace.checks.iter().filter_map(|check| {
        Some(format!("against {}, {}", check.against, check.printed_precision?))
    });
    lists.chain(precisions).chain(notes).map(|remark| escaped(&remark)).collect()
}

/// All that one check found, which is nothing if it is equal and has no warning.
pub(super) struct CheckText<'a> {
    pub trace: &'a TraceVerdict,
    pub check: &'a Check,
    /// Whether a summary stands for its divergences.
    pub is_summed: bool,
}

impl Display for CheckText<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (check, against) = (self.check, escaped(&self.check.against));
        // It is said once for a trace, above the differences that it may explain.
        if self.trace.checks.first().is_some_and(|first| std::ptr::eq(first, check)) {
            self.trace.missing_inputs.iter().try_for_each(|it| write_missing(f, it))?;
        }
        let (shown, hidden) = match check.diverging_steps {
            all if check.keeps_all => (all, 0),
            _ if self.is_summed => (0, 0),
            all => (SHOWN_DIVERGENCES, all.saturating_sub(SHOWN_DIVERGENCES)),
        };
        for divergence in check.divergences.iter().take(shown as usize) {
            writeln!(f, "  {}", place(&self.trace.trace, divergence, &check.against))?;
            write_differences(f, &divergence.differences, divergence.more_differences)?;
        }
        if hidden > 0 {
            writeln!(f, "  and {} against {against}", counted(hidden, "more diverging step"))?;
        }
        write_known(f, &self.trace.trace, check)?;
        let warnings = check.warnings.iter().map(|warning| ("warning", warning));
        for (kind, message) in warnings.chain(check.error.iter().map(|error| ("error", error))) {
            writeln!(f, "  {kind} ({against}): {}", escaped_message(message))?;
        }
        Ok(())
    }
}

pub(super) fn place(trace: &str, divergence: &Divergence, against: &str) -> String {
    let Divergence { line, case, step, entry, .. } = divergence;
    let other_line = divergence.other_line.map_or_else(String::new, |it| format!(":{it}"));
    let entry = if entry.is_empty() { String::new() } else { format!(" ({entry})") };
    escaped(&format!(
        "{trace}:{line}: case `{case}`, step {step}{entry} against {against}{other_line}"
    ))
}

/// `more` counts the differences that are not listed.
pub(super) fn write_differences(f: &mut Formatter, all: &[Difference], more: usize) -> fmt::Result {
    for difference in all {
        let (expected, got) = (shown(&difference.expected), shown(&difference.got));
        let field = escaped(&difference.field);
        writeln!(f, "    {BOLD}{field}{BOLD:#}: expected {expected}, got {got}")?;
        details(difference).iter().try_for_each(|line| writeln!(f, "      {line}"))?;
    }
    if more > 0 { writeln!(f, "    and {more} more") } else { Ok(()) }
}

pub(super) fn shown(value: &str) -> String {
    if value.is_empty() { "nothing".to_owned() } else { escaped(value) }
}

/// The lines that say how far apart the two values are.
pub(super) fn details(difference: &Difference) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(real) = difference.real48.as_ref().or(difference.f80.as_ref()) {
        let distance = match real.last_places {
            0 => "both are zero".to_owned(),
            above @ 1.. => format!("{} above", counted(above.unsigned_abs(), "last place")),
            below => format!("{} below", counted(below.unsigned_abs(), "last place")),
        };
        lines.push(format!("bytes {}, got {}: {distance}", real.expected_bytes, real.got_bytes));
    }
    if let Some(draws) = difference.draws {
        let count = counted(draws.ahead.unsigned_abs().into(), "draw");
        let side = if draws.ahead > 0 { "ahead" } else { "behind" };
        lines.push(format!("{count} {side}{}", draws.caveat()));
    }
    lines.extend(difference.note.as_deref().map(escaped));
    lines
}
