//! What a comparison found. Every report is a view of this.

use std::path::Path;

use serde::Serialize;

use super::{Difference, KnownDivergence};
use crate::trace::Origin;

const KEPT_DIVERGENCES: usize = 10;
const KEPT_DIFFERENCES: usize = 20;

/// In rising order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Equal,
    /// Only what the target marks differs.
    KnownDivergence,
    /// A known divergence has started to pass.
    StaleMark,
    Diverged,
    CouldNotJudge,
}

impl Status {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Equal | Self::KnownDivergence => 0,
            Self::StaleMark | Self::Diverged => 1,
            Self::CouldNotJudge => 2,
        }
    }

    /// Comparing nothing proves nothing.
    fn worst(statuses: impl Iterator<Item = Self>) -> Self {
        statuses.max().unwrap_or(Self::CouldNotJudge)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub traces: Vec<TraceVerdict>,
    pub notes: Vec<String>,
}

impl Verdict {
    pub fn status(&self) -> Status {
        Status::worst(self.traces.iter().map(TraceVerdict::status))
    }
}

impl From<TraceVerdict> for Verdict {
    fn from(trace: TraceVerdict) -> Self {
        Self { traces: vec![trace], notes: Vec::new() }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct TraceVerdict {
    pub trace: String,
    pub origin: Option<Origin>,
    /// Why the trace could not be read, or not to its end.
    pub error: Option<String>,
    pub ignored_columns: Vec<String>,
    /// The fields, and `result` or `calls`, that were not compared on every row.
    pub not_compared: Vec<String>,
    pub notes: Vec<String>,
    pub checks: Vec<Check>,
}

impl TraceVerdict {
    pub fn new(trace: &Path) -> Self {
        Self { trace: trace.display().to_string(), ..Self::default() }
    }

    pub fn failed(trace: &Path, error: &anyhow::Error) -> Self {
        Self { error: Some(format!("{error:#}")), ..Self::new(trace) }
    }

    pub fn status(&self) -> Status {
        Status::worst(self.checks.iter().map(|check| self.status_of(check)))
    }

    /// No check is equal on a trace that was not read to its end.
    pub fn status_of(&self, check: &Check) -> Status {
        if self.error.is_some() { Status::CouldNotJudge } else { check.status() }
    }
}

/// One trace against one engine, or against another trace.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Check {
    pub against: String,
    pub cases: u64,
    /// Those that were compared, without any step 0.
    pub steps: u64,
    pub values: u64,
    /// Those not compared because their case could not go on after a divergence.
    pub skipped_steps: u64,
    pub diverging_steps: u64,
    /// Is there if reals were compared only to their printed digits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub printed_precision: Option<Inexactness>,
    /// The first few.
    pub divergences: Vec<Divergence>,
    /// Their steps are not among `diverging_steps`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub known_divergences: Vec<KnownDivergence>,
    #[serde(skip_serializing_if = "is_zero")]
    pub known_diverging_steps: u64,
    pub warnings: Vec<String>,
    pub error: Option<String>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl Check {
    pub fn new(against: &str) -> Self {
        Self { against: against.to_owned(), ..Self::default() }
    }

    fn status(&self) -> Status {
        match self {
            Self { error: Some(_), .. } => Status::CouldNotJudge,
            Self { diverging_steps: 1.., .. } => Status::Diverged,
            Self { values: 0, .. } => Status::CouldNotJudge,
            _ if self.known_divergences.iter().any(|it| it.passes) => Status::StaleMark,
            Self { known_diverging_steps: 1.., .. } => Status::KnownDivergence,
            _ => Status::Equal,
        }
    }

    /// Counts a divergence, and describes it if it is among the first few.
    pub(super) fn diverge(&mut self, describe: impl FnOnce() -> Divergence) {
        self.diverging_steps += 1;
        if self.divergences.len() < KEPT_DIVERGENCES {
            self.divergences.push(describe().shortened());
        }
    }

    /// Gives the reason, if the check has come to its end with nothing to show.
    pub(super) fn require_evidence(&mut self, trace: &str) {
        if self.error.is_none() && self.status() == Status::CouldNotJudge {
            let lack = if self.steps == 0 { "row after step 0" } else { "value to compare" };
            self.error = Some(format!("{trace}: nothing was compared: there is no {lack}"));
        }
    }
}

/// The values that differ, and were let pass because they agree in the digits that were printed.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Inexactness {
    pub values: u64,
    pub largest_gap: f64,
}

impl Inexactness {
    pub fn add(&mut self, gap: f64) {
        self.values += 1;
        self.largest_gap = self.largest_gap.max(gap);
    }
}

impl std::fmt::Display for Inexactness {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let values = crate::report::counted(self.values, "value");
        write!(f, "not an exact comparison: {values} agreed only at the printed precision")?;
        if self.values > 0 {
            write!(f, ", and differed by up to {:.1e}", self.largest_gap)?;
        }
        Ok(())
    }
}

/// One row that differs.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Divergence {
    pub line: u64,
    /// In the second trace of a `diff`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_line: Option<u64>,
    pub case: String,
    pub step: u64,
    pub entry: String,
    pub differences: Vec<Difference>,
    pub more_differences: usize,
}

impl Divergence {
    pub(super) fn shortened(mut self) -> Self {
        self.more_differences = self.differences.len().saturating_sub(KEPT_DIFFERENCES);
        self.differences.truncate(KEPT_DIFFERENCES);
        self
    }
}
