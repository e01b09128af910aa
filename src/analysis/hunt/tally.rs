//! What was run, and what one thread brings back from a batch of cases.

use anyhow::Error;
use serde::Serialize;

use super::budgets::Stopped;
use super::cause::Mismatch;
use super::corpus::Candidate;
use super::legal::LegalTally;
use super::steering::Progress;
use crate::engine::checked::Unreported;
use crate::engine::original::{Failure, FailureKind};
use crate::image::Location;
use crate::spec::{Entry, OutOfAnswers, Target};

#[derive(Clone, Debug, Default, Serialize)]
pub struct EntryTally {
    pub name: String,
    /// The cases that came to a call of it.
    pub cases: u64,
    pub compared: u64,
    pub port_failures: u64,
    /// The steps that the port did not run, because it does not have the entry yet.
    pub not_ported: u64,
    /// The steps in which the original faulted or ran away, so that nothing was compared.
    pub faults: u64,
    /// Those of `faults` that were stopped before the target's budget was used up.
    pub stopped: u64,
    /// The loops that there was no time to give the target's budget.
    #[serde(skip)]
    pub untried: u64,
    /// The steps that have a blind spot.
    pub unjudged: u64,
    /// Those of `faults` in which the original asked for more answers than the traces could give.
    #[serde(skip)]
    pub unanswered: u64,
    #[serde(flatten)]
    pub legal: LegalTally,
}

impl EntryTally {
    /// Whether the port has only ever said that it lacks the entry.
    pub fn is_left_out(&self) -> bool {
        self.not_ported > 0 && self.compared + self.port_failures == 0
    }
}

/// Cases that the original could not run, for one reason.
#[derive(Clone, Debug, Serialize)]
pub struct Faults {
    pub entry: String,
    pub count: u64,
    /// The message comes from the case with the lowest number.
    pub message: String,
    #[serde(skip)]
    number: u64,
    #[serde(skip)]
    reason: Option<(FailureKind, Option<Location>)>,
}

/// Each item carries its case's number, by which the threads' results are put in order.
#[derive(Default)]
pub struct RoundResult {
    pub cases: u64,
    pub entries: Vec<EntryTally>,
    pub faults: Vec<Faults>,
    pub warnings: Vec<String>,
    pub found: Unreported,
    /// Whether a step had answers that the port cannot be given.
    pub lacks_answers: bool,
    /// How often each feature was hit or chosen.
    pub uses: Vec<u32>,
    pub candidates: Vec<(u64, Candidate)>,
    pub searches: Vec<(u64, Progress)>,
    pub mismatches: Vec<(u64, Mismatch)>,
    pub stopped: Vec<Stopped>,
    /// The entry and the blocks of each start that returned.
    pub longest: Vec<(usize, u64)>,
}

impl RoundResult {
    pub fn new(target: &Target, features: usize) -> Self {
        let tally = |it: &Entry| EntryTally { name: it.name.clone(), ..EntryTally::default() };
        let entries = target.entries.iter().map(tally).collect();
        Self { entries, uses: vec![0; features], ..Self::default() }
    }

    pub fn add_fault(&mut self, number: u64, entry: usize, error: &Error) {
        self.entries[entry].faults += 1;
        self.entries[entry].unanswered += u64::from(error.is::<OutOfAnswers>());
        // Where a runaway is stopped is a matter of chance.
        let reason = error.downcast_ref::<Failure>();
        let reason = reason.map(|it| (it.kind, it.at.filter(|_| it.kind == FailureKind::Fault)));
        let entry = self.entries[entry].name.clone();
        self.merge_fault(Faults { entry, message: format!("{error:#}"), count: 1, number, reason });
    }

    fn merge_fault(&mut self, fault: Faults) {
        let is_alike = |it: &&mut Faults| (&it.entry, it.reason) == (&fault.entry, fault.reason);
        let Some(known) = self.faults.iter_mut().find(is_alike) else {
            return self.faults.push(fault);
        };
        known.count += fault.count;
        if fault.number < known.number {
            (known.number, known.message) = (fault.number, fault.message);
        }
    }

    /// Adds all but `uses`. The sum does not depend on which thread ran which case.
    pub fn merge(&mut self, other: Self) {
        self.cases += other.cases;
        self.lacks_answers |= other.lacks_answers;
        for (total, tally) in self.entries.iter_mut().zip(other.entries) {
            total.cases += tally.cases;
            total.compared += tally.compared;
            total.port_failures += tally.port_failures;
            total.not_ported += tally.not_ported;
            total.faults += tally.faults;
            total.unanswered += tally.unanswered;
            total.unjudged += tally.unjudged;
            total.legal.merge(tally.legal);
        }
        other.faults.into_iter().for_each(|fault| self.merge_fault(fault));
        self.faults.sort_by_key(|it| it.number);
        self.found.add(other.found);
        self.stopped.extend(other.stopped);
        self.longest.extend(other.longest);
        self.candidates.extend(other.candidates);
        self.candidates.sort_by_key(|&(number, _)| number);
        self.searches.extend(other.searches);
        self.searches.sort_by_key(|&(number, _)| number);
        self.mismatches.extend(other.mismatches);
        self.mismatches.sort_by_key(|&(number, _)| number);
    }
}
