//! Blind spots, unnamed inputs and missing fields, as text.

use std::fmt::{self, Formatter};

use crate::compare::MissingInputs;
use crate::engine::checked::{Evidence, MissingField, Unaccounted};
use crate::support::escape::{escaped, escaped_message};

pub(super) const SHOWN: usize = 12;
const SHOWN_MISSING: usize = 4;

pub(super) fn write_blind_spots(
    f: &mut Formatter,
    indent: &str,
    all: &[Unaccounted],
) -> fmt::Result {
    write_list(f, &format!("{indent}blind spot"), all, SHOWN)
}

pub(super) fn write_inputs(f: &mut Formatter, all: &[Unaccounted], most: usize) -> fmt::Result {
    write_list(f, "unnamed input, held at its start value", all, most)
}

pub(super) fn write_missing(f: &mut Formatter, missing: &MissingInputs) -> fmt::Result {
    let MissingInputs { step, candidates } = missing;
    let is_proved = candidates.iter().any(|it| it.evidence == Evidence::Reproduces);
    let verb = if is_proved { "is probably" } else { "may be" };
    writeln!(f, "  {}: a field {verb} missing from the target", escaped(step))?;
    let with_evidence = |MissingField { memory, evidence }: &MissingField| {
        let effect = match evidence {
            Evidence::Reproduces => "with another value there, the emulator gives this row",
            Evidence::Matters => "another value there changes the step",
            Evidence::Read => "no other value that was tried there changes the step",
        };
        Unaccounted { advice: format!("{effect}\n{}", memory.advice), ..memory.clone() }
    };
    let all: Vec<_> = candidates.iter().map(with_evidence).collect();
    write_list(f, "    candidate", &all, SHOWN_MISSING)?;
    writeln!(
        f,
        "    Only a field gets its value from the trace. If the trace was made without it, make it again."
    )
}

fn write_list(f: &mut Formatter, title: &str, all: &[Unaccounted], most: usize) -> fmt::Result {
    for item in all.iter().take(most) {
        writeln!(f, "{title}: {}", escaped_message(&item.to_string()))?;
    }
    match all.len().saturating_sub(most) {
        0 => Ok(()),
        hidden => writeln!(f, "{title}: and {hidden} more in --format json"),
    }
}
