//! What a hunt ran and found.

use std::path::PathBuf;

use serde::Serialize;

use super::findings::Finding;
use super::options::Shard;
use super::steering::BoundaryTally;
use super::tally::{EntryTally, Faults};
use crate::compare::{Basis, Status};
use crate::engine::checked::Unaccounted;

/// The original may fail in one case of this many. New cases are mostly small changes to ones that
/// ran, so an entry that fails on nearly all values still runs in about half of its cases.
const FAILING_SHARE: u64 = 3;

#[derive(Debug, Serialize)]
pub struct Summary {
    pub seed: u64,
    pub shard: Shard,
    pub interrupted: bool,
    /// Whether it was to stop at its first finding.
    #[serde(skip)]
    pub first: bool,
    #[serde(skip)]
    pub is_timed: bool,
    pub seconds: f64,
    /// The steps from traces and from the start state, which were run as they are.
    pub starts: u64,
    /// The cases that were made and run.
    pub cases: u64,
    pub edges: usize,
    pub boundaries: BoundaryTally,
    pub entries: Vec<EntryTally>,
    /// The entries that were not called.
    pub not_hunted: Vec<String>,
    pub findings: Vec<Finding>,
    /// Cases that differ, and for which no group was left.
    pub ungrouped: u64,
    pub faults: Vec<Faults>,
    pub blind_spots: Vec<Unaccounted>,
    pub unnamed_inputs: Vec<Unaccounted>,
    pub notes: Vec<String>,
    pub passing: Option<Passing>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Passing {
    pub file: PathBuf,
    pub cases: usize,
}

/// Why a hunt says too little about an entry.
#[derive(Clone, Copy, Debug)]
pub enum Shortfall<'a> {
    /// The original failed in too many of the entry's cases, most often with this fault.
    OriginalFailed(&'a Faults),
    BlindSpot,
    /// The original asked for answers that the traces could not give.
    OutOfAnswers,
    /// Most cases could not be made to obey the target's conditions.
    MostUnrepaired,
    /// The port called most cases not legal.
    MostDeclined,
    /// Some of the original's code ran only in steps that the port called not legal.
    DeclinedCode,
    /// The time did not suffice to learn whether a long step would have returned.
    UntriedLoop,
    PortNeverAnswered,
    NeverCalled,
}

impl Summary {
    pub fn compared(&self) -> u64 {
        self.entries.iter().map(|it| it.compared).sum()
    }

    /// The entries that the port has said it lacks, for all of their calls or for some.
    pub fn not_ported(&self) -> Vec<&str> {
        self.entries.iter().filter(|it| it.not_ported > 0).map(|it| it.name.as_str()).collect()
    }

    pub fn gaps(&self) -> impl Iterator<Item = (&EntryTally, Shortfall<'_>)> {
        self.entries.iter().filter_map(|entry| Some((entry, self.gap_of(entry)?)))
    }

    fn gap_of(&self, entry: &EntryTally) -> Option<Shortfall<'_>> {
        let EntryTally { cases, compared, port_failures, faults, unjudged, ref legal, .. } = *entry;
        let own_faults = self.faults.iter().filter(|it| it.entry == entry.name);
        match own_faults.max_by_key(|it| it.count) {
            _ if unjudged > 0 => Some(Shortfall::BlindSpot),
            _ if entry.is_left_out() => None,
            _ if entry.unanswered > 0 => Some(Shortfall::OutOfAnswers),
            Some(fault) if faults > cases / FAILING_SHARE => Some(Shortfall::OriginalFailed(fault)),
            _ if legal.unrepaired > cases => Some(Shortfall::MostUnrepaired),
            _ if legal.not_legal > cases / 2 => Some(Shortfall::MostDeclined),
            _ if !legal.uncompared_edges.is_empty() => Some(Shortfall::DeclinedCode),
            _ if entry.untried > 0 && self.findings.is_empty() => Some(Shortfall::UntriedLoop),
            _ if compared > 0 => None,
            _ if port_failures > 0 => Some(Shortfall::PortNeverAnswered),
            _ => Some(Shortfall::NeverCalled),
        }
    }

    /// Whether the time ran out among the starts, which are no more than a replay.
    pub fn is_too_short(&self) -> bool {
        self.is_timed && self.cases == 0 && self.findings.is_empty() && self.not_ported().is_empty()
    }

    /// A hunt that was cut short has gaps for that reason alone, so only its findings count.
    pub fn status(&self) -> Status {
        let has_diverged = !self.findings.is_empty();
        let is_cut_short = has_diverged && (self.interrupted || self.first);
        let has_gap = (!is_cut_short
            && (self.interrupted || self.is_too_short() || self.gaps().next().is_some()))
            || !self.blind_spots.is_empty();
        let (has_compared, has_unported_entry) =
            (self.compared() > 0, !self.not_ported().is_empty());
        Basis { has_compared, has_gap, has_diverged, has_unported_entry, ..Basis::default() }
            .status()
    }
}
