//! The scripts from which the pinball traces are captured, and what each case is meant to show.
//!
//! A script holds starting states and calls. What follows is recorded from the original, and the
//! expectations are then checked against that recording. Paths start at the repository's root.

mod bench;
mod case;
mod games;
mod hunted;
mod notation;
mod records;
mod script;
mod shapes;

use std::fs;

use anyhow::{Context, Result};
use parity16::engine::emulator::Emulator;

pub use bench::Bench;
pub use case::Case;
pub use games::games;
pub use script::Script;

/// The scripts that are written out in `cases/`.
pub const WRITTEN: [&str; 11] = [
    "measured",
    "rules-state",
    "rules-physics",
    "rules-timer",
    "rules-scoring",
    "rules-holes",
    "rules-tilt",
    "rules-keys",
    "limits",
    "free-runs",
    "attract",
];

/// Reads one of [`WRITTEN`].
pub fn written(name: &str) -> Result<Script> {
    let path = format!("crates/scenarios/cases/{name}.txt");
    let text = fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?;
    Ok(Script { name: name.to_owned(), cases: notation::parse(&text).context(path)? })
}

/// The written scripts, one for each record, the hunted cases and the whole games.
pub fn scripts() -> Result<Vec<Script>> {
    let mut scripts = WRITTEN.into_iter().map(written).collect::<Result<Vec<_>>>()?;
    scripts.extend(records::scripts()?);
    scripts.push(hunted::script(&Bench::new(Emulator::new)?)?);
    scripts.extend(games()?);
    Ok(scripts)
}
