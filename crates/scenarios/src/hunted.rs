//! The cases that `hunt --save-passing` has kept at the boundaries of the original's comparisons.

use std::path::Path;

use anyhow::{Context, Result};
use parity16::trace::{Role, TraceReader};

use crate::case::{Action, Term, calls_text};
use crate::{Bench, Case, Script};

/// The hunt's file as it was saved, which is a trace of the emulator.
const SAVED: &str = "crates/scenarios/cases/boundaries.csv";

/// Each step expects the result and the calls that the emulator gave.
pub fn script(Bench { target, start, .. }: &Bench) -> Result<Script> {
    let mut reader = TraceReader::open(Path::new(SAVED), Role::Recording, target, start)?;
    let mut cases = Vec::<Case>::new();
    while let Some(row) = reader.next_row()? {
        if let Some(call) = &row.call {
            let term = |name: &str, value| Term { subject: name.to_owned(), relation: "=", value };
            let expectations = vec![
                term("result", row.outcome.unwrap_or_default().to_string()),
                term("calls", calls_text(row.events.iter().flatten())),
            ];
            let action = Action { call: target.call_text(call), repeats: 1, expectations };
            cases.last_mut().context("a call comes before any case")?.actions.push(action);
        } else {
            let fields = target.layout.fields().iter();
            let injected = fields.filter(|it| row.state.bytes_of(it) != start.bytes_of(it));
            let settings = injected.map(|it| (it.name.clone(), row.state.get(it).to_string()));
            let name = row.case.to_string();
            cases.push(Case { name, settings: settings.collect(), actions: Vec::new() });
        }
    }
    Ok(Script { name: "boundaries".to_owned(), cases })
}
