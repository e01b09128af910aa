//! Views of a hunt.

use std::fmt::{self, Display, Formatter};

use anyhow::Result;
use serde_json::{json, to_value};

use super::reach::{counted_findings, write_reach};
use super::text::{word, write_differences};
use super::unaccounted::{SHOWN, write_blind_spots, write_inputs};
use crate::analysis::hunt::{Evidence, Finding, Shortfall, Summary};
use crate::compare::Status;
use crate::support::escape::{escaped, escaped_message};
use crate::support::text::counted;

const VERSION: u32 = 1;
const SHOWN_DIFFERENCES: usize = 4;
const SHOWN_FAULTS: usize = 5;

pub fn json(summary: &Summary) -> Result<String> {
    // Finding nothing is not "equal".
    let status = match summary.status() {
        Status::Equal => json!("none_found"),
        status => to_value(status)?,
    };
    let mut report = json!({
        "version": VERSION,
        "status": status,
        "reasons": reasons(summary),
        "compared": summary.compared(),
        "not_ported": summary.not_ported(),
    });
    for (key, value) in to_value(summary)?.as_object().into_iter().flatten() {
        report[key] = value.clone();
    }
    Ok(format!("{report:#}\n"))
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.findings.iter().try_for_each(|finding| write_finding(f, finding))?;
        for fault in self.faults.iter().take(SHOWN_FAULTS) {
            let (cases, entry) = (counted(fault.count, "case"), &fault.entry);
            writeln!(f, "not compared: the original could not run `{entry}` in {cases}")?;
            writeln!(f, "    {}\n", escaped_message(&fault.message))?;
        }
        write_blind_spots(f, "", &self.blind_spots)?;
        write_inputs(f, &self.unnamed_inputs, SHOWN)?;
        for entry in self.entries.iter().filter(|it| !it.is_left_out()) {
            write!(f, "{}: {} compared", entry.name, counted(entry.compared, "step"))?;
            for (count, side) in [(entry.port_failures, "port"), (entry.faults, "original")] {
                if count > 0 {
                    write!(f, ", {count} failed in the {side}")?;
                }
            }
            if entry.stopped > 0 {
                write!(f, " ({} stopped for running far longer than its starts)", entry.stopped)?;
            }
            if entry.legal.not_legal > 0 {
                write!(f, ", {} that the port called not legal", entry.legal.not_legal)?;
            }
            if entry.legal.unrepaired > 0 {
                write!(f, "; {} could not be made legal", counted(entry.legal.unrepaired, "case"))?;
            }
            writeln!(f)?;
        }
        write_notes(f, self)?;
        write_verdict(f, self)
    }
}

fn write_finding(f: &mut Formatter, finding: &Finding) -> fmt::Result {
    let what = match finding.evidence {
        Evidence::Differences(_) => format!("differs in {}", finding.cause.join(", ")),
        Evidence::Error(_) => "fails in the port".to_owned(),
    };
    writeln!(f, "{}", escaped(&finding.file.to_string_lossy()))?;
    writeln!(f, "  `{}` {what} ({})", finding.entry, counted(finding.count, "case"))?;
    write_reach(f, finding)?;
    writeln!(f, "  call {}", escaped(&finding.calls.join("; ")))?;
    match &finding.evidence {
        Evidence::Differences(all) => {
            let (shown, rest) = all.split_at(all.len().min(SHOWN_DIFFERENCES));
            write_differences(f, shown, rest.len())?;
        }
        Evidence::Error(error) => writeln!(f, "    {}", escaped_message(error))?,
    }
    writeln!(f)
}

fn write_notes(f: &mut Formatter, summary: &Summary) -> fmt::Result {
    summary.warnings.iter().try_for_each(|it| writeln!(f, "warning: {}", escaped_message(it)))?;
    summary.notes.iter().try_for_each(|it| writeln!(f, "note: {}", escaped(it)))?;
    if !summary.not_hunted.is_empty() {
        writeln!(f, "not hunted: {}", summary.not_hunted.join(", "))?;
    }
    if summary.ungrouped > 0 {
        writeln!(f, "note: {} with other causes not saved", counted(summary.ungrouped, "case"))?;
    }
    if let boundaries = summary.boundaries
        && boundaries.comparisons > 0
    {
        let (seen, all, runs) =
            (boundaries.seen, boundaries.comparisons, counted(boundaries.runs, "step"));
        writeln!(
            f,
            "boundaries: {seen}/{all} comparisons brought to equal and one beside, \
             in {runs} of search"
        )?;
    }
    if let Some(passing) = &summary.passing {
        let file = escaped(&passing.file.to_string_lossy());
        writeln!(f, "saved {} in {file}", counted(passing.cases as u64, "passing case"))?;
    }
    writeln!(
        f,
        "{} {} and {} in {:.1} s with seed {}, and reached {} of the original",
        if summary.interrupted { "until interrupted, ran" } else { "ran" },
        counted(summary.starts, "start"),
        counted(summary.cases, "case"),
        summary.seconds,
        summary.seed,
        counted(summary.edges as u64, "edge"),
    )
}

fn write_verdict(f: &mut Formatter, summary: &Summary) -> fmt::Result {
    let (status, findings) = (summary.status(), counted_findings(&summary.findings));
    if let entries @ [_, ..] = &summary.not_ported()[..] {
        let (word, entries) = (word(Status::NotPorted), entries.join("`, `"));
        writeln!(f, "{word}: `{entries}`; --entry chooses the entries to hunt")?;
    }
    match status {
        Status::NotPorted if summary.compared() == 0 => Ok(()),
        Status::NotPorted => {
            let steps = counted(summary.compared(), "step");
            writeln!(f, "no divergence found in {steps} of what is ported")
        }
        Status::Equal => {
            let steps = counted(summary.compared(), "step");
            writeln!(f, "no divergence found in {steps}; other cases may still differ")
        }
        Status::Diverged => writeln!(f, "{}: {findings}", word(status)),
        _ => {
            if !summary.findings.is_empty() {
                writeln!(f, "{}: {findings}", word(Status::Diverged))?;
            }
            let mut reasons = reasons(summary).into_iter();
            reasons.try_for_each(|it| writeln!(f, "{}: {}", word(status), escaped_message(&it)))
        }
    }
}

/// Why the hunt could not judge, each with what to do about it.
fn reasons(summary: &Summary) -> Vec<String> {
    if summary.status() != Status::CouldNotJudge {
        return Vec::new();
    }
    if summary.interrupted && summary.blind_spots.is_empty() {
        return vec!["the hunt was interrupted before it found anything".to_owned()];
    }
    let reasons = summary.gaps().map(|(entry, gap)| {
        let name = &entry.name;
        match gap {
            Shortfall::OriginalFailed(fault) => format!(
                "the original failed in {} of {} of `{name}`; keep the hunt to legal values with \
                 [ranges], or choose the entries with --entry\n    {}",
                entry.faults,
                counted(entry.cases, "case"),
                fault.message
            ),
            Shortfall::BlindSpot => {
                format!("`{name}` has a blind spot in {}", counted(entry.unjudged, "step"))
            }
            Shortfall::OutOfAnswers => format!(
                "`{name}` ran out of answers in {}; give the hunt traces that have them, and keep \
                 it from waiting for one that never comes with [ranges]",
                counted(entry.unanswered, "case")
            ),
            Shortfall::MostUnrepaired => format!(
                "{} of `{name}` could not be made legal, and only {} ran; check that its \
                 conditions and [ranges] can all hold, or give the hunt a trace of it",
                counted(entry.legal.unrepaired, "case"),
                entry.cases
            ),
            Shortfall::MostDeclined => format!(
                "the port called {} of {} of `{name}` not legal; state its conditions as the \
                 entry's `legal` in the target, so that the hunt makes legal cases",
                entry.legal.not_legal,
                counted(entry.cases, "case")
            ),
            Shortfall::DeclinedCode => format!(
                "the original took {} only in the {} of `{name}` that the port called not legal; \
                 if the port is right, state its conditions as the entry's `legal` in the target",
                counted(entry.legal.uncompared_edges.len() as u64, "edge"),
                counted(entry.legal.not_legal, "step")
            ),
            Shortfall::UntriedLoop => format!(
                "there was no time to see whether a loop of `{name}` ends; hunt longer, lower the \
                 target's `budget`, or keep the hunt from it with [ranges]"
            ),
            Shortfall::PortNeverAnswered => {
                format!("the port never answered `{name}`; --entry chooses the entries to hunt")
            }
            Shortfall::NeverCalled => {
                format!("`{name}` was never compared; hunt longer, or choose entries with --entry")
            }
        }
    });
    let too_short = "the time ran out before a case was made; hunt longer, or give fewer traces";
    reasons.chain(summary.is_too_short().then(|| too_short.to_owned())).collect()
}
