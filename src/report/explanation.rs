//! An explanation for people, on one screen.

use std::fmt::{self, Display, Formatter};

use super::inputs::write_values;
use super::text::{BOLD, details, shown, word};
use super::unaccounted::{write_blind_spots, write_inputs, write_missing};
use crate::analysis::explain::{Cause, Change, CodePlace, Events, Explanation, Group, Site};
use crate::compare::Status;
use crate::support::escape::{escaped, escaped_message};
use crate::support::text::counted;

const SCREEN_LINES: usize = 45;
pub(super) const SCREEN_COLUMNS: usize = 100;
const SHOWN_FIELDS: usize = 6;
const SHOWN_CALLERS: usize = 6;
const SHOWN_INPUTS: usize = 3;
const SHOWN_EVENTS: usize = 3;

/// How many groups get their disassembly, and how many are shown at all.
struct Abridged<'a> {
    explanation: &'a Explanation,
    listings: usize,
    groups: usize,
    /// The inputs have a limit of their own, and take no room from the differences.
    has_inputs: bool,
}

/// It shows as much as fits on a screen.
impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let groups = self.groups.len().min(SCREEN_LINES);
        let listings = if self.differs { groups } else { 0 };
        let mut abridged = Abridged { explanation: self, listings, groups, has_inputs: false };
        while abridged.to_string().lines().count() > SCREEN_LINES && abridged.groups > 1 {
            if abridged.listings > 1 {
                abridged.listings -= 1;
            } else {
                abridged.groups -= 1;
            }
        }
        Abridged { has_inputs: true, ..abridged }.fmt(f)
    }
}

impl Display for Abridged<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let explanation = self.explanation;
        write_head(f, explanation)?;
        if self.has_inputs {
            write_given(f, explanation)?;
        }
        write_lead(f, explanation)?;
        if let Some(result) = &explanation.result {
            let (expected, got) = (shown(&result.expected), shown(&result.got));
            writeln!(f, "\n{BOLD}result{BOLD:#}: expected {expected}, got {got}")?;
            details(result).iter().try_for_each(|line| writeln!(f, "    {line}"))?;
        }
        if let Some(end) = &explanation.end {
            let is_alone = explanation.groups.is_empty() && explanation.failure.is_none();
            write_site(f, "the original ended", end, is_alone)?;
        }
        for (index, group) in explanation.groups[..self.groups].iter().enumerate() {
            write_group(f, group, explanation.differs, index < self.listings)?;
        }
        if let Some(events) = &explanation.events {
            write_events(f, events, explanation.groups.is_empty())?;
        }
        if let Some(arithmetic) = &explanation.arithmetic {
            writeln!(f)?;
            arithmetic.to_string().lines().try_for_each(|it| writeln!(f, "{}", escaped(it)))?;
        }
        let left_out = explanation.groups[self.groups..].iter().flat_map(|it| &it.fields);
        let left_out: Vec<_> = left_out.map(|it| escaped(&it.difference.field)).collect();
        // The advice for missing fields names the same memory, and offers no constant.
        let inputs = if explanation.missing_inputs.is_some() {
            &[]
        } else {
            &explanation.unnamed_inputs[..]
        };
        if !(left_out.is_empty() && explanation.notes.is_empty() && inputs.is_empty()) {
            writeln!(f)?;
        }
        if !left_out.is_empty() {
            let count = counted(left_out.len() as u64, "more field");
            writeln!(f, "{}", fitted(&format!("{count} in --format json: "), &left_out, ", "))?;
        }
        write_inputs(f, inputs, SHOWN_INPUTS)?;
        explanation.notes.iter().try_for_each(|it| writeln!(f, "note: {}", escaped_message(it)))
    }
}

fn write_head(f: &mut Formatter, explanation: &Explanation) -> fmt::Result {
    let Explanation { trace, line, id, entry, engine, status, .. } = explanation;
    let entry = if entry.is_empty() { String::new() } else { format!(" ({entry})") };
    let place = format!("{trace}:{line}: case `{}`, step {}{entry}", id.case, id.step);
    writeln!(f, "{}  {} against {}", word(*status), escaped(&place), escaped(engine))?;
    if let Some(substep) = &explanation.substep {
        let (number, count, entry) = (substep.number, substep.count, escaped(&substep.entry));
        writeln!(f, "The first to differ is {BOLD}substep {number} of {count}{BOLD:#} ({entry}).")?;
    }
    if let Some(failure) = &explanation.failure {
        writeln!(f, "  error: {}", escaped_message(failure))?;
    }
    write_blind_spots(f, "  ", &explanation.blind_spots)?;
    explanation.missing_inputs.iter().try_for_each(|it| write_missing(f, it))
}

fn write_given(
    f: &mut Formatter,
    Explanation { inputs, answers, .. }: &Explanation,
) -> fmt::Result {
    write_values(f, "arguments", &inputs.arguments)?;
    write_values(f, "own fields", &inputs.own_fields)?;
    if !answers.is_empty() {
        let answers: Vec<_> = answers.iter().map(|it| escaped(it)).collect();
        writeln!(f, "{}", fitted("answers: ", &answers, " | "))?;
    }
    write_values(f, "fields read", &inputs.fields)
}

fn write_lead(f: &mut Formatter, explanation: &Explanation) -> fmt::Result {
    match (explanation.status, explanation.groups.is_empty()) {
        _ if explanation.differs => Ok(()),
        (Status::Equal, true) if explanation.end.is_none() => writeln!(f, "No field changed."),
        (Status::Equal | Status::NotPorted | Status::CouldNotJudge, false) => {
            writeln!(f, "The original changed:")
        }
        _ => Ok(()),
    }
}

fn write_group(f: &mut Formatter, group: &Group, differs: bool, listing: bool) -> fmt::Result {
    writeln!(f)?;
    for Change { before, difference } in group.fields.iter().take(SHOWN_FIELDS) {
        let before = before.as_ref().map_or_else(String::new, |it| format!("was {}, ", shown(it)));
        let (expected, got) = (shown(&difference.expected), shown(&difference.got));
        write!(f, "{BOLD}{}{BOLD:#}: {before}", escaped(&difference.field))?;
        if differs {
            writeln!(f, "expected {expected}, got {got}")?;
        } else {
            writeln!(f, "now {expected}")?;
        }
        details(difference).iter().try_for_each(|line| writeln!(f, "    {line}"))?;
    }
    if let hidden @ 1.. = group.fields.len().saturating_sub(SHOWN_FIELDS) {
        writeln!(f, "and {} in --format json", counted(hidden as u64, "more field"))?;
    }
    let them = if group.fields.len() == 1 { "it" } else { "them" };
    match &group.cause {
        Cause::Written(site) => write_site(f, "last written", site, listing),
        Cause::NotWritten => writeln!(f, "  the original did not write {them}"),
        Cause::Local => writeln!(f, "  writes to registers and the entry's frame are not followed"),
        Cause::Unknown => Ok(()),
    }
}

fn write_events(f: &mut Formatter, events: &Events, listing: bool) -> fmt::Result {
    writeln!(f, "\n{BOLD}calls{BOLD:#}:")?;
    for (title, list) in [("  expected ", &events.expected), ("  got      ", &events.got)] {
        let mut list: Vec<_> = list.iter().map(|it| escaped(it)).collect();
        list.extend(list.is_empty().then(|| "nothing".to_owned()));
        writeln!(f, "{}", fitted(title, &list, " | "))?;
    }
    for (index, (event, site)) in events.sites.iter().take(SHOWN_EVENTS).enumerate() {
        write_site(f, &format!("`{}` called", escaped(event)), site, listing && index == 0)?;
    }
    match events.sites.len().saturating_sub(SHOWN_EVENTS) {
        0 => Ok(()),
        hidden => writeln!(f, "  and {} in --format json", counted(hidden as u64, "more call")),
    }
}

fn write_site(f: &mut Formatter, what: &str, site: &Site, listing: bool) -> fmt::Result {
    let (place, callers) = (&site.stack[site.focus], &site.stack[site.focus + 1..]);
    writeln!(f, "  {what} at {BOLD}{}{BOLD:#}", in_full(place))?;
    if site.focus > 0 {
        let CodePlace { address, symbol, instruction, .. } = &site.stack[0];
        let [symbol, code] = [symbol, instruction].map(|it| it.as_deref().unwrap_or_default());
        writeln!(f, "    through {}", escaped(&format!("{address} {symbol}: {code}")))?;
    }
    if !listing {
        let callers: Vec<_> = callers.iter().map(in_short).collect();
        let line = (!callers.is_empty()).then(|| fitted("    from ", &callers, " < "));
        return line.iter().try_for_each(|line| writeln!(f, "{line}"));
    }
    for caller in callers.iter().take(SHOWN_CALLERS) {
        writeln!(f, "    from {}", in_full(caller))?;
    }
    if let hidden @ 1.. = callers.len().saturating_sub(SHOWN_CALLERS) {
        writeln!(f, "    and {}", counted(hidden as u64, "more caller"))?;
    }
    site.disassembly.iter().try_for_each(|line| writeln!(f, "  {}", escaped(line)))
}

fn in_full(CodePlace { address, symbol, source, .. }: &CodePlace) -> String {
    let symbol = symbol.as_ref().map_or_else(String::new, |it| format!(" {it}"));
    let source = source.as_ref().map_or_else(String::new, |it| format!(" ({it})"));
    escaped(&format!("{address}{symbol}{source}"))
}

fn in_short(place: &CodePlace) -> String {
    let line = place.source.as_ref().and_then(|it| it.rsplit(['/', '\\']).next());
    escaped(line.or(place.symbol.as_deref()).unwrap_or(&place.address))
}

/// The title and the first item, then as many as the line has room for.
pub(super) fn fitted(title: &str, items: &[String], separator: &str) -> String {
    const MORE: &str = "...";
    let mut line = title.to_owned();
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            line += separator;
            if line.len() + item.len() + separator.len() + MORE.len() > SCREEN_COLUMNS {
                return line + MORE;
            }
        }
        line += item;
    }
    line
}
