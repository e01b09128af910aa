//! Holds a replay against the target's known divergences.
//!
//! A step is excused only if all that differs in it is marked. An excused step is never equal.

use std::collections::HashSet;

use serde::Serialize;

use super::{Check, Divergence};
use crate::spec::Mark;
use crate::trace::Row;

/// What became of one mark on one engine.
#[derive(Clone, Debug, Default, Serialize)]
pub struct KnownDivergence {
    /// The mark's place in the target.
    pub mark: String,
    pub reason: String,
    /// The steps that the mark excused.
    pub steps: u64,
    pub first: Option<Divergence>,
    /// The excused steps in which only the result was compared, because one side ended in an error.
    pub result_only_steps: u64,
    /// The marked steps that did not run, because their case could not go on.
    pub skipped_steps: u64,
    /// Whether all marked steps were compared, and none differed at all or in `passing_fields`.
    pub passes: bool,
    /// The marked fields that no longer differ.
    pub passing_fields: Vec<String>,
}

/// Counts the steps that each mark covers, for one trace and one engine.
#[derive(Default)]
pub(super) struct MarkTallies<'a> {
    tallies: Vec<Tally<'a>>,
}

struct Tally<'a> {
    mark: &'a Mark,
    found: KnownDivergence,
    /// The fields that differed in the marked steps, whether or not those were excused.
    differing: HashSet<String>,
    /// Whether a marked step was not compared in full, so that the mark may still hold.
    has_gap: bool,
}

impl<'a> MarkTallies<'a> {
    pub fn new(marks: &[&'a Mark], engine: &str) -> Self {
        let tallies = marks.iter().filter(|mark| mark.is_for(engine)).map(|&mark| {
            let (place, reason) = (mark.place.clone(), mark.reason.clone());
            let found = KnownDivergence { mark: place, reason, ..KnownDivergence::default() };
            Tally { mark, found, differing: HashSet::new(), has_gap: false }
        });
        Self { tallies: tallies.collect() }
    }

    /// Gives whether marks excuse a step that differs. `result_only` says that no more was compared.
    pub fn excuse(&mut self, row: &Row, result_only: bool, divergence: &Divergence) -> bool {
        let mut covering: Vec<_> = self.covering(row).collect();
        if covering.is_empty() {
            return false;
        }
        let fields = || divergence.differences.iter().map(|it| &it.field);
        for tally in &mut covering {
            tally.differing.extend(fields().cloned());
            tally.has_gap |= result_only;
        }
        if !fields().all(|field| covering.iter().any(|tally| tally.names(field))) {
            return false;
        }
        covering.retain(|tally| fields().any(|field| tally.names(field)));
        let is_excused = !covering.is_empty();
        for Tally { found, .. } in covering {
            found.steps += 1;
            found.result_only_steps += u64::from(result_only);
            found.first.get_or_insert_with(|| divergence.clone().shortened());
        }
        is_excused
    }

    pub fn skip(&mut self, row: &Row) {
        for tally in self.covering(row) {
            tally.has_gap = true;
            tally.found.skipped_steps += 1;
        }
    }

    /// `is_whole` says that the trace was read to its end.
    pub fn finish(self, check: &mut Check, is_whole: bool, lacks: impl Fn(&String) -> bool) {
        let is_whole = is_whole && check.error.is_none();
        for Tally { mark, mut found, differing, has_gap } in self.tallies {
            let passing = mark.fields.iter().filter(|&it| !differing.contains(it));
            if let Some(field) = passing.clone().find(|it| is_whole && lacks(it)) {
                let (place, trace) = (&mark.place, mark.trace.display());
                check.error.get_or_insert(format!(
                    "{place}: the known divergence cannot be judged: {trace} does not hold `{field}`"
                ));
            } else if is_whole && !has_gap {
                found.passing_fields = passing.cloned().collect();
                found.passes = differing.is_empty() || !found.passing_fields.is_empty();
            }
            if found.steps > 0 || found.passes {
                check.known_divergences.push(found);
            }
        }
    }

    fn covering(&mut self, row: &Row) -> impl Iterator<Item = &mut Tally<'a>> {
        self.tallies.iter_mut().filter(|it| it.mark.covers(&row.case, row.step))
    }
}

impl Tally<'_> {
    fn names(&self, field: &String) -> bool {
        self.mark.fields.is_empty() || self.mark.fields.contains(field)
    }
}
