//! Many divergences in few lines: what differs in each entry, how often, and where to look first.

use std::cmp::Reverse;
use std::fmt::{self, Formatter};

use indexmap::IndexMap;

use super::shell::InspectCommand;
use super::text::{BOLD, place, write_differences};
use crate::compare::{Differing, EntrySummary, Verdict};
use crate::support::escape::escaped;
use crate::support::text::counted;

const SHOWN_EXAMPLES: usize = 3;
const SHOWN_DIFFERENCES: usize = 4;
const SHOWN_THINGS: usize = 4;

pub(super) fn write_summary(f: &mut Formatter, verdict: &Verdict) -> fmt::Result {
    for EntrySummary { against, entry, steps, traces, differs } in &verdict.summary() {
        let name = if entry.is_empty() { "step 0".into() } else { format!("`{}`", escaped(entry)) };
        let (steps, traces) = (counted(*steps, "step"), counted(*traces, "trace"));
        let engine = escaped(against);
        writeln!(f, "\n{BOLD}{name}{BOLD:#} diverges against {engine} in {steps} of {traces}")?;
        // One mistake mostly shows in several things at once, and their example is given once.
        let mut examples = IndexMap::<_, Vec<_>>::new();
        for it in differs {
            examples.entry((&it.trace, it.example.line)).or_default().push(it);
        }
        for things in examples.values().take(SHOWN_EXAMPLES) {
            let Differing { trace, example, .. } = things[0];
            writeln!(f, "  {}", listed(things))?;
            writeln!(f, "    smallest: {}", place(trace, example, against))?;
            // Each thing has its first difference shown before any has its second.
            let nth = |n| things.iter().filter_map(move |it| it.example.differences.get(n));
            let shown: Vec<_> =
                (0..SHOWN_DIFFERENCES).flat_map(nth).take(SHOWN_DIFFERENCES).cloned().collect();
            let all = example.differences.len() + example.more_differences;
            write_differences(f, &shown, all - shown.len())?;
            if let Some(command) = inspect_command(verdict, against, things[0]) {
                writeln!(f, "    {command}")?;
            }
        }
        let mut rest: Vec<_> = examples.values().skip(SHOWN_EXAMPLES).flatten().copied().collect();
        rest.sort_by_key(|it| Reverse(it.steps));
        if !rest.is_empty() {
            writeln!(f, "  also {}", listed(&rest))?;
        }
    }
    Ok(())
}

fn listed(things: &[&Differing]) -> String {
    let (shown, rest) = things.split_at(things.len().min(SHOWN_THINGS));
    let one = |it: &&Differing| format!("{} in {}", escaped(&it.what), counted(it.steps, "step"));
    let list = shown.iter().map(one).collect::<Vec<_>>().join(", ");
    match rest.len() {
        0 => list,
        count => format!("{list} and {count} more"),
    }
}

/// `inspect` runs the emulator and the port, so there is no command for any other engine.
pub(super) fn inspect_command(verdict: &Verdict, against: &str, it: &Differing) -> Option<String> {
    let command = InspectCommand::new(&verdict.inspect_with, &it.trace)?;
    command
        .at(&it.example.case, it.example.step)
        .filter(|_| ["emulator", "port"].contains(&against))
}
