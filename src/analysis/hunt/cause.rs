//! How the two sides of one step differ.

use anyhow::Result;
use serde::Serialize;

use super::HuntSetup;
use super::case::Case;
use super::space::Space;
use crate::compare::Difference;
use crate::engine::port::Hang;
use crate::spec::{ANSWERS_COLUMN, Event, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    Divergence,
    /// The port panicked, or gave no answer, on a step that the original ran.
    PortFailure,
}

/// What the findings of one group have in common.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FindingCause {
    pub kind: FindingKind,
    pub entry: usize,
    /// The parts are sorted, so that equal causes compare equal.
    parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Pattern(usize),
    Result,
    Calls,
    Answers,
    NotLegal,
}

impl FindingCause {
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.kind, self.entry) == (other.kind, other.entry)
            && other.parts.iter().any(|part| self.parts.contains(part))
    }

    pub fn names(&self, space: &Space) -> Vec<String> {
        let names = self.parts.iter().filter_map(|&part| match part {
            Part::Pattern(index) => space.patterns.get_index(index).map(|(name, _)| name.as_str()),
            Part::Result => Some("result"),
            Part::Calls => Some("calls"),
            Part::NotLegal => Some("what is legal"),
            Part::Answers => Some(ANSWERS_COLUMN),
        });
        names.map(str::to_owned).collect()
    }
}

/// A case whose last step does not agree.
#[derive(Clone, Debug)]
pub struct Mismatch {
    pub cause: FindingCause,
    pub case: Case,
    pub evidence: Evidence,
    /// Whether the port timed out. Each further try would take as long.
    pub is_hang: bool,
}

impl Mismatch {
    /// Holds the two sides of a call of `entry` against each other, and gives `None` if they agree.
    pub(super) fn of(
        setup: &HuntSetup,
        entry: usize,
        original: &Step,
        port: &Result<&Step>,
        case: impl FnOnce() -> Case,
    ) -> Option<Self> {
        let (kind, parts, evidence) = match port {
            Ok(port) if original.agrees_with(port) => return None,
            Ok(port) => {
                let (mut parts, all): (Vec<_>, _) =
                    differences(setup, original, port).into_iter().unzip();
                parts.sort_unstable();
                parts.dedup();
                (FindingKind::Divergence, parts, Evidence::Differences(all))
            }
            Err(error) => {
                (FindingKind::PortFailure, Vec::new(), Evidence::Error(format!("{error:#}")))
            }
        };
        let is_hang = port.as_ref().is_err_and(|it| it.is::<Hang>());
        Some(Self { cause: FindingCause { kind, entry, parts }, case: case(), evidence, is_hang })
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    Differences(Vec<Difference>),
    Error(String),
}

fn differences(setup: &HuntSetup, original: &Step, port: &Step) -> Vec<(Part, Difference)> {
    let mut fields = Vec::new();
    let both_returned = !original.outcome.ends_case() && !port.outcome.ends_case();
    // All else follows from this, and a port that has run out has not finished its step.
    if both_returned && original.asked != port.asked {
        return vec![(Part::Answers, Difference::of_answers(&original.asked, &port.asked))];
    }
    if both_returned {
        setup.space.differing(&original.state, &port.state, &mut fields);
    }
    let of_field = |index: usize| {
        let field = &setup.target.layout.fields()[index];
        let [expected, got] = [original, port].map(|it| it.state.bytes_of(field));
        (
            Part::Pattern(setup.space.fields[index].pattern),
            Difference::of_field(field, expected, got),
        )
    };
    let mut all: Vec<_> = fields.into_iter().map(of_field).collect();
    if original.outcome != port.outcome {
        let part = if port.outcome.is_not_legal() { Part::NotLegal } else { Part::Result };
        all.push((part, Difference::of_outcomes(&original.outcome, &port.outcome)));
    }
    if both_returned && original.events != port.events {
        let [expected, got] = [original, port].map(|it| Event::joined(&it.events));
        all.push((Part::Calls, Difference::new("calls", expected, got)));
    }
    all
}
