//! The verdict for programs.

use anyhow::Result;
use serde_json::{json, to_value};

use super::summary::inspect_command;
use crate::compare::Verdict;

const VERSION: u32 = 1;

pub(super) fn render(verdict: &Verdict) -> Result<String> {
    let mut traces = Vec::new();
    for trace in &verdict.traces {
        let mut value = to_value(trace)?;
        value["status"] = to_value(trace.status())?;
        for (index, check) in trace.checks.iter().enumerate() {
            value["checks"][index]["status"] = to_value(trace.status_of(check))?;
        }
        traces.push(value);
    }
    let (status, notes) = (verdict.status(), &verdict.notes);
    let mut report = json!({ "version": VERSION, "status": status, "notes": notes });
    if let Some(limits) = &verdict.only {
        report["only"] = to_value(limits)?;
    }
    if let entries @ [_, ..] = &verdict.not_ported()[..] {
        report["not_ported"] = to_value(entries)?;
    }
    let summary = verdict.summary();
    report["summary"] = to_value(&summary)?;
    for (index, entry) in summary.iter().enumerate() {
        for (inner, differing) in entry.differs.iter().enumerate() {
            let command = inspect_command(verdict, &entry.against, differing);
            report["summary"][index]["differs"][inner]["inspect"] = command.into();
        }
    }
    report["traces"] = traces.into();
    Ok(format!("{report:#}\n"))
}
