//! What `--only` limited a verdict to, as text.

use crate::compare::{LeftOut, Limits};
use crate::support::escape::escaped;
use crate::support::text::counted;

/// The chosen names, each kind after its noun.
pub(super) fn scope(limits: &Limits) -> String {
    let kinds = [("entry", &limits.entries), ("case", &limits.cases), ("field", &limits.fields)];
    let kinds = kinds.iter().filter(|(_, names)| !names.is_empty());
    let kinds = kinds.map(|(kind, names)| format!("{kind} `{}`", names.join("`, `")));
    escaped(&format!("only {}", kinds.collect::<Vec<_>>().join(" and ")))
}

pub(super) fn lines(limits: &Limits) -> Vec<String> {
    let LeftOut { traces, steps, fields, differing_steps, not_ported } = &limits.left_out;
    let counts = [(steps, "step"), (traces, "whole trace"), (fields, "field")];
    let counts = counts.into_iter().filter(|it| *it.0 > 0).map(|(&it, noun)| counted(it, noun));
    let mut parts: Vec<_> = counts.collect();
    if !limits.fields.is_empty() {
        parts.push("the result and calls unless named".into());
    }
    let mut lines = Vec::new();
    if !parts.is_empty() {
        lines.push(format!("left out by --only: {}", parts.join(", ")));
    }
    if *differing_steps > 0 {
        let steps = counted(*differing_steps, "step");
        lines.push(format!("  what is left out differs in {steps}"));
    }
    if !not_ported.is_empty() {
        lines.push(format!("  left out and not ported: {}", not_ported.join(", ")));
    }
    lines.extend(limits.notes.iter().map(|note| format!("note: {note}")));
    lines.iter().map(|line| escaped(line)).collect()
}
