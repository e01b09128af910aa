//! The results of an audit, of which the reports are views.

use std::collections::BTreeMap;

use serde::Serialize;

use super::comparisons::Comparisons;
use super::{BoundaryCounts, Gap, Missing, MissingBoundary};
use crate::compare::TraceVerdict;
use crate::engine::checked::Unaccounted;
use crate::image::Location;
use crate::image::functions::{Cuts, Graph, Transfers, Walker};
use crate::spec::{Callee, Exit, Target};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Audit {
    pub version: u32,
    /// Whether every gap has a reason, every reason a gap, and every input a name. It says
    /// nothing of boundaries.
    pub complete: bool,
    pub evidence: TraceTotals,
    pub total: Counts,
    pub functions: Vec<Function>,
    pub left_out: Vec<Reason>,
    pub unnamed_inputs: Vec<Unaccounted>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct TraceTotals {
    pub engines: Vec<String>,
    /// How many traces each engine recorded.
    pub recorded_on: BTreeMap<String, u64>,
    /// The traces that do not compare everything on every row.
    pub partial_traces: Vec<String>,
    pub steps: u64,
    pub matching_steps: u64,
}

impl TraceTotals {
    pub(super) fn add(&mut self, verdict: &TraceVerdict) {
        let engine = verdict.origin.as_ref().and_then(|it| it.engine.as_deref());
        *self.recorded_on.entry(engine.unwrap_or("unknown").to_owned()).or_default() += 1;
        if !verdict.not_compared.is_empty() {
            self.partial_traces.push(verdict.trace.clone());
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Share {
    pub reachable: u64,
    pub run: u64,
    /// The count that has not run, for a reason that the target gives.
    pub left_out: u64,
}

impl Share {
    fn add(&mut self, reachable: usize, missed: usize, has_reason: bool) {
        self.reachable += reachable as u64;
        self.run += (reachable - missed) as u64;
        self.left_out += if has_reason { missed as u64 } else { 0 };
    }

    pub fn unexplained(self) -> u64 {
        self.reachable - self.run - self.left_out
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Counts {
    pub instructions: Share,
    pub directions: Share,
    pub boundaries: BoundaryCounts,
}

#[derive(Clone, Debug, Serialize)]
pub struct Function {
    pub address: String,
    pub name: Option<String>,
    #[serde(flatten)]
    pub counts: Counts,
    pub gaps: Vec<Gap>,
    pub missing_boundaries: Vec<MissingBoundary>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Reason {
    pub at: String,
    pub reason: String,
    pub standing: ReasonStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ReasonStatus {
    Unreachable,
    Covered,
    Needed,
}

/// The code that the entries can reach.
pub fn reachable(target: &Target, seen: &Transfers) -> Graph {
    let stubs = target.intercepts.iter().filter_map(|it| match it.callee {
        Callee::Function { at, .. } if it.stub.is_some() => Some(at),
        _ => None,
    });
    let error_handlers = target.error_handlers.iter().map(|it| it.at).collect();
    let cuts = Cuts { stubs: stubs.collect(), error_handlers };
    let (mut walker, mut all_ends) = (Walker::new(&target.program, cuts, seen), Vec::new());
    for entry in &target.entries {
        let ends = if let Exit::Until(places) = &entry.exit { &places[..] } else { &[] };
        walker.walk(entry.at, ends);
        all_ends.extend(ends);
    }
    walker.walk_rest_of_seen(&all_ends);
    walker.graph
}

impl Audit {
    pub(super) fn new(
        target: &Target,
        evidence: TraceTotals,
        seen: &Transfers,
        proved: &Transfers,
        comparisons: &Comparisons,
        unnamed_inputs: Vec<Unaccounted>,
    ) -> Self {
        let graph = reachable(target, seen);
        let reasons = target.left_out.iter().map(|it| Reason {
            at: it.name.clone(),
            reason: it.reason.clone(),
            standing: ReasonStatus::Unreachable,
        });
        let mut audit = Self {
            version: VERSION,
            evidence,
            left_out: reasons.collect(),
            unnamed_inputs,
            ..Self::default()
        };
        for (start, body) in graph.functions() {
            let mut function = audit.function(target, &graph, proved, start, &body);
            (function.counts.boundaries, function.missing_boundaries) =
                comparisons.of(&target.program, &body);
            audit.total.boundaries.add(function.counts.boundaries);
            audit.functions.push(function);
        }
        audit.complete = audit.open_gaps().next().is_none()
            && audit.needless().next().is_none()
            && audit.unnamed_inputs.is_empty();
        audit
    }

    /// Adds to the totals and to the standing of the reasons.
    fn function(
        &mut self,
        target: &Target,
        graph: &Graph,
        proved: &Transfers,
        start: Location,
        body: &[Location],
    ) -> Function {
        let (program, mut counts, mut gaps) = (&target.program, Counts::default(), Vec::new());
        let mut last_end = None;
        for &at in body {
            let (node, gap) = (&graph.nodes[&at], Gap::at(program, graph, proved, at));
            let standing = if gap.is_some() { ReasonStatus::Needed } else { ReasonStatus::Covered };
            let mut left_out = None;
            for (place, reason) in target.left_out.iter().zip(&mut self.left_out) {
                if place.contains(program, start, at) {
                    reason.standing = reason.standing.max(standing);
                    left_out.get_or_insert(&place.reason);
                }
            }
            let is_unrun = gap.as_ref().is_some_and(|it| it.missing != Missing::Destinations);
            let untaken = gap.as_ref().map_or(0, |it| it.directions.len());
            for counts in [&mut counts, &mut self.total] {
                counts.instructions.add(1, is_unrun.into(), left_out.is_some());
                counts.directions.add(node.directions().count(), untaken, left_out.is_some());
            }
            if let Some(gap) = gap {
                let end = node.instruction.map(|it| it.next_ip16());
                let continues = std::mem::replace(&mut last_end, end) == Some(at.offset);
                gaps.push(Gap { continues, left_out: left_out.cloned(), ..gap });
            }
        }
        let name = program.symbols.name_at(start).map(str::to_owned);
        Function { address: start.to_string(), name, counts, gaps, missing_boundaries: Vec::new() }
    }

    pub fn open_gaps(&self) -> impl Iterator<Item = &Gap> {
        self.functions.iter().flat_map(|it| &it.gaps).filter(|it| it.left_out.is_none())
    }

    pub fn needless(&self) -> impl Iterator<Item = &Reason> {
        self.left_out.iter().filter(|it| it.standing != ReasonStatus::Needed)
    }
}
