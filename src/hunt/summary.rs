//! What a hunt ran and found.

use std::path::PathBuf;

use serde::Serialize;

use super::findings::Finding;
use super::options::Shard;
use super::tally::EntryTally;
use crate::compare::Status;

#[derive(Debug, Serialize)]
pub struct Summary {
    pub seed: u64,
    pub shard: Shard,
    pub interrupted: bool,
    pub seconds: f64,
    /// The steps from traces and from the start state, which were run as they are.
    pub starts: u64,
    /// The cases that were made and run.
    pub cases: u64,
    pub edges: usize,
    pub entries: Vec<EntrySummary>,
    /// The entries that were not called.
    pub not_hunted: Vec<String>,
    pub findings: Vec<Finding>,
    /// Cases that differ, and for which no group was left.
    pub ungrouped: u64,
    pub faults: Vec<FaultSummary>,
    pub passing: Option<Passing>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct EntrySummary {
    pub name: String,
    #[serde(flatten)]
    pub steps: EntryTally,
}

#[derive(Debug, Serialize)]
pub struct FaultSummary {
    pub entry: String,
    pub count: u64,
    pub message: String,
}

#[derive(Debug, Serialize)]
pub struct Passing {
    pub file: PathBuf,
    pub cases: usize,
}

impl Summary {
    pub fn compared(&self) -> u64 {
        self.entries.iter().map(|it| it.steps.compared).sum()
    }

    /// The entries that the port was asked for and never answered.
    pub fn unanswered(&self) -> impl Iterator<Item = &str> {
        let entries = self.entries.iter();
        entries
            .filter(|it| it.steps.compared == 0 && it.steps.port_failures > 0)
            .map(|it| &*it.name)
    }

    pub fn status(&self) -> Status {
        if self.compared() == 0 || self.unanswered().next().is_some() {
            Status::CouldNotJudge
        } else if self.findings.is_empty() {
            Status::Equal
        } else {
            Status::Diverged
        }
    }
}
