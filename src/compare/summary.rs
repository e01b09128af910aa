//! Sums divergences up by entry and by what differs, in memory that does not grow with the steps.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde::Serialize;

use super::{Difference, Divergence, Verdict};
use crate::spec::path_pattern;

/// `diff` has no target to bound the names of entries.
const MAX_ENTRIES: usize = 1024;
const OTHER_ENTRIES: &str = "(others)";
const NOT_LEGAL: &str = "called not legal";
const EXAMPLE_DIFFERENCES: usize = 4;

/// The divergences of one entry against one engine.
#[derive(Clone, Debug, Default, Serialize)]
pub struct EntrySummary {
    pub against: String,
    /// This is empty for a step 0.
    pub entry: String,
    pub steps: u64,
    pub traces: u64,
    /// The most frequent comes first.
    pub differs: Vec<Differing>,
}

/// One thing that differs: a field with `*` for its indexes, a reserved column, or the port's
/// answer that a state is not legal.
#[derive(Clone, Debug, Serialize)]
pub struct Differing {
    pub what: String,
    pub steps: u64,
    pub trace: String,
    /// The smallest step, with only its differences in `what` listed.
    pub example: Divergence,
}

/// What one check adds to the summary.
#[derive(Clone, Debug, Default)]
pub struct Tally(IndexMap<String, EntryTally>);

#[derive(Clone, Debug, Default)]
struct EntryTally {
    steps: u64,
    /// The count of steps and the smallest of them, for each thing that differs.
    things: IndexMap<String, (u64, Divergence)>,
}

impl Tally {
    pub(super) fn add(&mut self, divergence: &Divergence) {
        let name = divergence.entry.split_whitespace().next().unwrap_or_default();
        let has_room = self.0.len() < MAX_ENTRIES || self.0.contains_key(name);
        let entry = self.0.entry(if has_room { name } else { OTHER_ENTRIES }.into()).or_default();
        entry.steps += 1;
        let mut things = IndexMap::<_, Vec<_>>::new();
        for difference in &divergence.differences {
            let what = if difference.not_legal { NOT_LEGAL } else { &difference.field };
            things.entry(path_pattern(what)).or_default().push(difference);
        }
        for (what, own) in things {
            let (steps, smallest) = entry.things.entry(what).or_default();
            if *steps == 0 || size(divergence) < size(smallest) {
                *smallest = example(divergence, &own);
            }
            *steps += 1;
        }
    }
}

/// A step is the easier to follow the earlier it comes in its case, and the less differs in it.
fn size(divergence: &Divergence) -> (u64, usize) {
    (divergence.step, divergence.differences.len() + divergence.more_differences)
}

fn example(whole: &Divergence, own: &[&Difference]) -> Divergence {
    let differences: Vec<_> = own.iter().take(EXAMPLE_DIFFERENCES).copied().cloned().collect();
    Divergence {
        case: whole.case.clone(),
        entry: whole.entry.clone(),
        more_differences: whole.differences.len() - differences.len(),
        differences,
        ..*whole
    }
}

impl Verdict {
    /// The entry with the most diverging steps comes first.
    pub fn summary(&self) -> Vec<EntrySummary> {
        let mut sums = IndexMap::<_, (u64, u64, IndexMap<_, (u64, &String, &Divergence)>)>::new();
        for trace in &self.traces {
            for check in &trace.checks {
                for (entry, tally) in &check.tally.0 {
                    let (steps, traces, things) = sums.entry((&check.against, entry)).or_default();
                    (*steps, *traces) = (*steps + tally.steps, *traces + 1);
                    for (what, (steps, example)) in &tally.things {
                        let sum = things.entry(what).or_insert((0, &trace.trace, example));
                        sum.0 += steps;
                        if size(example) < size(sum.2) {
                            (sum.1, sum.2) = (&trace.trace, example);
                        }
                    }
                }
            }
        }
        let mut all = Vec::new();
        for ((against, entry), (steps, traces, things)) in sums {
            let things = things.into_iter().map(|(what, (steps, trace, example))| Differing {
                what: what.clone(),
                steps,
                trace: trace.clone(),
                example: example.clone(),
            });
            let mut differs: Vec<_> = things.collect();
            differs.sort_by_key(|it| Reverse(it.steps));
            let (against, entry) = (against.clone(), entry.clone());
            all.push(EntrySummary { against, entry, steps, traces, differs });
        }
        all.sort_by_key(|it| Reverse(it.steps));
        all
    }
}
