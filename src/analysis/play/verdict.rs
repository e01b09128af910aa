//! What a comparison of play has shown.

use std::fmt;

use crate::compare::{self, Status, TraceVerdict};

/// What a comparison has shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// At least one step was compared, and each agreed in all but the target's scratch, and the
    /// drawing that it leaves out.
    Equal,
    /// This is the first difference.
    Diverged(Divergence),
    /// Nothing is proved, for this reason.
    CouldNotJudge(String),
}

impl Verdict {
    /// 0, 1 or 2, as the `parity16` program would end.
    pub fn exit_code(&self) -> u8 {
        let status = match self {
            Self::Equal => Status::Equal,
            Self::Diverged(_) => Status::Diverged,
            Self::CouldNotJudge(_) => Status::CouldNotJudge,
        };
        status.exit_code()
    }

    pub(super) fn of_error(error: anyhow::Error) -> Self {
        Self::CouldNotJudge(format!("{error:#}"))
    }

    pub(super) fn of_trace(verdict: TraceVerdict) -> Self {
        // The port's check is the last, and a difference in the port is the one to mend.
        let first = verdict.checks.iter().rev().find_map(|check| {
            let found = check.divergences.first()?;
            Some(Divergence::new(found, "the trace", &format!("the {}", check.against)))
        });
        match (verdict.status(), first) {
            (Status::Equal, _) => Self::Equal,
            (Status::Diverged, Some(first)) => Self::Diverged(first),
            (Status::NotPorted, _) => {
                let entries = compare::Verdict::new(vec![verdict], Vec::new()).not_ported();
                Self::CouldNotJudge(format!("not ported: {}", compare::Unported::listed(&entries)))
            }
            _ => {
                let error = verdict.checks.into_iter().find_map(|it| it.error).or(verdict.error);
                let cause = error.or(verdict.blind_spots.map(|it| it.to_string()));
                Self::CouldNotJudge(cause.unwrap_or_else(|| "nothing was compared".into()))
            }
        }
    }
}

/// A step that differs. It is displayed as a sentence about its first differing value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Divergence {
    /// The step's number in its case. The first call is step 1.
    pub step: u64,
    /// The step's line, if it is from a trace.
    pub line: Option<u64>,
    /// The entry and its arguments, as a trace spells them.
    pub call: String,
    sentence: String,
}

impl Divergence {
    pub(super) fn new(found: &compare::Divergence, expected_in: &str, got_in: &str) -> Self {
        let shown = |value: &str| if value.is_empty() { "none" } else { value }.to_owned();
        let sentence = found.differences.first().map_or_else(String::new, |first| {
            let (expected, got) = (shown(&first.expected), shown(&first.got));
            format!("`{}` is {expected} in {expected_in}, but {got} in {got_in}", first.field)
        });
        let line = Some(found.line).filter(|&line| line > 0);
        Self { step: found.step, line, call: found.entry.clone(), sentence }
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.sentence)
    }
}
