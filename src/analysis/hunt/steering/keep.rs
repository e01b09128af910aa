//! What a hunt says and saves of the boundaries that it has met.

use anyhow::Result;
use serde::Serialize;

use super::super::case::Case;
use super::Steering;
use super::gauge::{Borrowed, Gauge};
use super::goals::{GoalId, Goals};
use crate::analysis::boundaries::{Seen, Side};
use crate::support::interrupt::interrupted;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct BoundaryTally {
    pub comparisons: usize,
    /// Those that were seen both equal and one beside, as `audit` counts them.
    pub seen: usize,
    /// The steps that the searches ran, on the original alone.
    pub runs: u64,
}

impl Goals {
    pub fn tally(&self) -> BoundaryTally {
        let is_seen = |&site: &usize| {
            let mut seen = Seen::default();
            let nearest = Self::of_site(site).into_iter().filter_map(|it| self.nearest(it));
            nearest.for_each(|it| seen.add(it.reading));
            self.sites.0[site].is_covered_by(&seen)
        };
        let comparisons = self.sites.0.len();
        BoundaryTally {
            comparisons,
            seen: (0..comparisons).filter(is_seen).count(),
            runs: self.runs,
        }
    }
}

impl Steering {
    /// A case of one step for each goal that was met, under a name that says which.
    pub fn small_cases(
        &mut self,
        borrowed: Borrowed,
        goals: &Goals,
    ) -> Result<Vec<(String, Case)>> {
        let mut gauge = Gauge::new(self, borrowed);
        let mut cases: Vec<(String, Case)> = Vec::new();
        for (goal, nearest) in goals.all().filter_map(|it| Some((it, goals.met(it)?))) {
            gauge.begin(&nearest.case, goal.site)?;
            let case = shrink(&mut gauge, nearest.case.clone(), goal, nearest.is_final);
            if !cases.iter().any(|(_, it)| it.state == case.state && it.calls() == case.calls()) {
                let side = match goal.side {
                    Side::Below => "below",
                    Side::Equal => "equal",
                    Side::Above => "above",
                };
                cases.push((format!("{side}-{}", goals.sites.0[goal.site].at), case));
            }
        }
        Ok(cases)
    }
}

/// Gives as many fields as it can their start values, which a trace need not inject.
fn shrink(gauge: &mut Gauge, mut case: Case, goal: GoalId, is_decisive: bool) -> Case {
    let (space, start) = (&gauge.setup.space, &gauge.setup.start);
    let is_legal = |&field: &usize| {
        let bounds = space.fields[field].slot.bounds;
        bounds.zip(space.number(start, field)).is_none_or(|(bounds, it)| bounds.contains(it))
    };
    let mut fields = Vec::new();
    space.differing(&case.state, start, &mut fields);
    fields.retain(is_legal);
    let mut waiting = vec![&fields[..]];
    while let Some(fields) = waiting.pop().filter(|it| !it.is_empty() && !interrupted()) {
        let mut plainer = case.clone();
        for &field in fields {
            space.bytes_mut(&mut plainer.state, field).copy_from_slice(space.bytes(start, field));
        }
        let holds = match is_decisive {
            true => gauge.is_decisive(&plainer, goal),
            false => gauge.measure(&plainer, goal.site).meets(goal.side),
        };
        if holds {
            case = plainer;
        } else if fields.len() > 1 {
            waiting.extend(<[_; 2]>::from(fields.split_at(fields.len() / 2)));
        }
    }
    case
}
