//! What a comparison found. Every report is a view of this.

use std::path::Path;

use serde::Serialize;

use super::summary::Tally;
use super::{Basis, Comparison, Difference, KnownDivergence, Limits, MissingInputs, Status};
use crate::engine::checked::{CheckedEmulator, Scrutiny, Unaccounted};
use crate::spec::Callee;
use crate::trace::Origin;

pub const NO_PORT_NOTE: &str = "there is no port, so only the emulator was checked";

const KEPT_DIVERGENCES: usize = 10;
const KEPT_DIFFERENCES: usize = 20;

#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub traces: Vec<TraceVerdict>,
    pub notes: Vec<String>,
    pub only: Option<Limits>,
    /// The program and the flags with which `inspect` runs the same engines, if there are any.
    pub inspect_with: Vec<String>,
}

impl Verdict {
    pub fn new(traces: Vec<TraceVerdict>, notes: Vec<String>) -> Self {
        Self { traces, notes, ..Self::default() }
    }

    pub fn checks(&self) -> impl Iterator<Item = &Check> {
        self.traces.iter().flat_map(|trace| &trace.checks)
    }

    /// Each entry that the port lacks, with its steps in all traces.
    pub fn not_ported(&self) -> Vec<Unported> {
        let mut all = Vec::new();
        for Unported { entry, steps } in self.checks().flat_map(|check| &check.not_ported) {
            Unported::add(&mut all, entry, *steps);
        }
        all
    }

    pub fn status(&self) -> Status {
        self.traces.iter().map(TraceVerdict::status).max().unwrap_or_default()
    }
}

/// An entry that the port does not have yet, and the steps that call it.
#[derive(Clone, Debug, Serialize)]
pub struct Unported {
    pub entry: String,
    pub steps: u64,
}

impl Unported {
    pub(super) fn add(all: &mut Vec<Self>, entry: &str, steps: u64) {
        match all.iter_mut().find(|it| it.entry == entry) {
            Some(known) => known.steps += steps,
            None => all.push(Self { entry: entry.to_owned(), steps }),
        }
    }

    pub fn listed(all: &[Self]) -> String {
        let steps = |it: &Self| crate::support::text::counted(it.steps, "step");
        let all = all.iter().map(|it| format!("`{}` ({})", it.entry, steps(it)));
        all.collect::<Vec<_>>().join(", ")
    }
}

/// What the user has taken out of every verdict on a target.
pub fn narrowing_notes(original: &CheckedEmulator) -> Vec<String> {
    notes_on(original.target(), original.scrutiny())
}

/// As [`narrowing_notes`], where there may be no emulator.
pub fn notes_on(target: &crate::spec::Target, scrutiny: Scrutiny) -> Vec<String> {
    let scratch = target.scratch_names();
    let mut notes = Vec::new();
    if scrutiny == Scrutiny::None {
        notes.push(
            "with --no-blind-spots, only the fields count: other memory was not looked at".into(),
        );
    } else if !scratch.is_empty() {
        notes.push(format!("the target's scratch is not compared: {}", scratch.join(", ")));
    }
    let stubs = target.intercepts.iter().filter(|it| it.stub.is_some() && it.event.is_none());
    let skipped = stubs.filter(|it| matches!(it.callee, Callee::Function { .. }));
    let skipped: Vec<_> = skipped.map(|it| it.name.as_str()).collect();
    if !skipped.is_empty() {
        notes.push(format!(
            "the target's stubbed functions are neither run nor compared: {}",
            skipped.join(", ")
        ));
    }
    if let imports @ 1.. = target.left_out_drawing().count() {
        let imports = crate::support::text::counted(imports as u64, "import");
        notes.push(format!(
            "drawing is left out: the calls of {imports} are neither run nor compared"
        ));
    }
    notes
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct TraceVerdict {
    pub trace: String,
    pub origin: Option<Origin>,
    /// Whether the program was absent, so that the emulator did not run.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub without_emulator: bool,
    /// Why the trace could not be read, or not to its end.
    pub error: Option<String>,
    pub ignored_columns: Vec<String>,
    /// The fields, and `result` or `calls`, that were not compared on every row.
    pub not_compared: Vec<String>,
    /// What the trace does not state, and the other engines were compared in with the emulator.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub from_emulator: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blind_spots: Option<BlindSpots>,
    /// What the target may lack, from the first step of the emulator that gives a hint of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing_inputs: Option<MissingInputs>,
    pub notes: Vec<String>,
    pub checks: Vec<Check>,
}

/// The steps of a trace that prove nothing, because the fields do not show all that they do.
#[derive(Clone, Debug, Serialize)]
pub struct BlindSpots {
    pub steps: u64,
    /// The place of the first such step.
    pub first: String,
    pub causes: Vec<Unaccounted>,
}

impl std::fmt::Display for BlindSpots {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let steps = crate::support::text::counted(self.steps, "step");
        write!(f, "{}: the fields do not show all that the original does in {steps}", self.first)
    }
}

impl TraceVerdict {
    pub fn new(trace: &Path) -> Self {
        Self { trace: trace.display().to_string(), ..Self::default() }
    }

    pub fn failed(trace: &Path, error: &anyhow::Error) -> Self {
        Self { error: Some(format!("{error:#}")), ..Self::new(trace) }
    }

    pub fn status(&self) -> Status {
        self.checks.iter().map(|check| self.status_of(check)).max().unwrap_or_default()
    }

    pub fn status_of(&self, check: &Check) -> Status {
        let basis = check.basis();
        let has_gap = basis.has_gap || self.error.is_some() || self.blind_spots.is_some();
        Basis { has_gap, ..basis }.status()
    }

    /// Whether "equal" says all that there is to say about the trace.
    pub fn is_plain(&self) -> bool {
        let is_plain = |it: &Check| it.printed_precision.is_none() && !it.is_idle();
        self.ignored_columns.is_empty() && self.notes.is_empty() && self.checks.iter().all(is_plain)
    }
}

/// One trace against one engine, or against another trace.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Check {
    pub against: String,
    pub cases: u64,
    /// The steps that were compared, which no step 0 is among.
    pub steps: u64,
    pub values: u64,
    /// The steps in which the original changed a field, returned something or made a call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub active_steps: Option<u64>,
    /// The fields that the port does not have. They count as unchanged, and not as values.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_fields: Vec<String>,
    /// The steps that were not compared because their case could not go on after a divergence.
    pub skipped_steps: u64,
    pub diverging_steps: u64,
    /// This is `None` unless reals were compared only to their printed digits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub printed_precision: Option<Inexactness>,
    /// Only the first few divergences are described, unless the check `keeps_all`.
    pub divergences: Vec<Divergence>,
    #[serde(skip)]
    pub keeps_all: bool,
    #[serde(skip)]
    pub(super) tally: Tally,
    /// Their steps are neither among `steps` nor among `skipped_steps`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_ported: Vec<Unported>,
    #[serde(skip)]
    pub(super) is_limited: bool,
    /// The steps of a known divergence are not among `diverging_steps`.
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

    fn basis(&self) -> Basis {
        Basis {
            has_compared: self.values > 0,
            has_gap: self.error.is_some(),
            has_diverged: self.diverging_steps > 0,
            has_unported_entry: !self.not_ported.is_empty(),
            is_limited: self.is_limited,
            has_stale_mark: self.known_divergences.iter().any(|it| it.passes),
            has_known_divergence: self.known_diverging_steps > 0,
        }
    }

    /// Whether a port that does nothing would have passed too.
    pub fn is_idle(&self) -> bool {
        self.steps > 0 && self.active_steps == Some(0)
    }

    /// Counts a row that was compared. Step 0 begins a case, and its values are no evidence.
    pub(super) fn count(&mut self, step: u64, found: &Comparison) {
        if step == 0 {
            self.cases += 1;
        } else {
            self.steps += 1;
            self.values += found.values;
        }
        if let (Some(sum), Some(more)) = (&mut self.printed_precision, found.inexactness) {
            *sum = sum.sum(more);
        }
    }

    /// Counts a divergence, and keeps it if it is among the first few.
    pub(super) fn diverge(&mut self, divergence: Divergence) {
        self.diverging_steps += 1;
        self.tally.add(&divergence);
        if self.keeps_all {
            self.divergences.push(divergence);
        } else if self.divergences.len() < KEPT_DIVERGENCES {
            self.divergences.push(divergence.shortened());
        }
    }

    /// Gives the reason, if the check has come to its end with nothing to show.
    pub(super) fn require_evidence(&mut self, trace: &str) {
        if self.error.is_none() && self.basis().status() == Status::CouldNotJudge {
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
    pub fn sum(self, other: Self) -> Self {
        let largest_gap = self.largest_gap.max(other.largest_gap);
        Self { values: self.values + other.values, largest_gap }
    }
}

impl std::fmt::Display for Inexactness {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let values = crate::support::text::counted(self.values, "value");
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
    /// The row's line in the second trace of a `diff`.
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
