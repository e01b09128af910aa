//! The verdict for programs.

use anyhow::Result;
use serde_json::{json, to_value};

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
    let report = json!({ "version": VERSION, "status": status, "notes": notes, "traces": traces });
    Ok(format!("{report:#}\n"))
}
