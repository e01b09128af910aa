//! What the top of the page says about the whole trace. Its words are cut from `replay`'s text.

use serde::Serialize;

use crate::analysis::explain::timeline::Timeline;
use crate::compare::{Status, TraceVerdict, Verdict};
use crate::report::plain_text;
use crate::report::text::{Caveats, Totals, word};
use crate::support::text::counted;

#[derive(Serialize)]
pub(super) struct Overview {
    status: Status,
    word: String,
    /// The totals of the engine that is shown, after those of any other that is not equal.
    totals: Vec<String>,
    /// The first line of each thing that limits the verdict.
    caveats: Vec<String>,
    whole: String,
}

impl Overview {
    pub fn new(verdict: &Verdict, trace: &TraceVerdict, timeline: &Timeline) -> Self {
        let (mut totals, mut caveats) = (Vec::new(), Vec::new());
        if timeline.not_run > 0 {
            let steps = counted((timeline.rows - timeline.cases.len()) as u64, "step");
            caveats.push(format!("not run: {} of {steps}", timeline.not_run));
        }
        let text = plain_text(&Caveats(verdict));
        let heads = text.lines().filter(|line| !line.starts_with("    "));
        caveats.extend(heads.map(|line| line.trim().to_owned()));
        for (index, check) in trace.checks.iter().enumerate() {
            let status = trace.status_of(check);
            if status != Status::Equal || index + 1 == trace.checks.len() {
                let text = plain_text(&Totals { name: &check.against, checks: &[(status, check)] });
                let mut lines = text.lines().map(|line| line.trim().to_owned());
                totals.extend(lines.next());
                caveats.extend(lines);
            }
        }
        let status = verdict.status();
        Self {
            status,
            word: plain_text(&word(status)),
            totals,
            caveats,
            whole: plain_text(verdict),
        }
    }
}
