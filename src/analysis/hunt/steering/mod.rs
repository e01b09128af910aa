//! Makes some of a hunt's cases by a search for the boundary of one of the original's comparisons.
//!
//! A search runs only the original. What it gives depends on its case's number and on the goals and
//! the corpus of its round, so threads change nothing.

mod approach;
mod gauge;
mod goals;
mod inputs;
mod keep;
mod lattice;

use std::sync::Arc;

pub use self::gauge::Steering;
pub use self::goals::{Goals, Progress};
pub use self::keep::BoundaryTally;

use self::approach::Approach;
use self::gauge::{Borrowed, Gauge};
use self::goals::{GoalId, Nearest, Sample};
use self::inputs::Input;
use super::case::Case;
use super::corpus::Corpus;
use super::rng::CaseRng;

/// One search in this many begins with a survey of so many steps of the corpus.
const SURVEY_ONE_IN: usize = 3;
const SURVEYED: usize = 2;
const SECOND_TURNS: usize = 3;
const UNMASKING_TRIES: usize = 6;

/// Where a search begins.
struct Start {
    goal: GoalId,
    case: Case,
    movers: Vec<Input>,
}

impl Steering {
    /// Searches in a share of the calls, and overwrites `case` with the nearest that it gets to a
    /// goal if it finds one to go for.
    pub fn search(
        &mut self,
        borrowed: Borrowed,
        corpus: &Corpus,
        rng: &mut CaseRng,
        case: &mut Case,
    ) -> Option<Progress> {
        let goals = &*corpus.goals;
        if rng.fraction() >= goals.chance {
            return None;
        }
        let mut gauge = Gauge::new(self, borrowed);
        let (mut start, mut surveyed) = (kept_start(goals, rng), Vec::new());
        if start.is_none() || rng.one_in(SURVEY_ONE_IN) {
            surveyed.extend((0..SURVEYED).filter_map(|_| survey(&mut gauge, corpus, rng)));
            start = start.or_else(|| {
                let (sample, sites) = surveyed.first()?;
                let goal = goals.choose(sites.iter().copied().flat_map(Goals::of_site), rng)?;
                Some(Start { goal, case: Case::clone(&sample.case), movers: Vec::new() })
            });
        }
        let tried = start.as_ref().map(|it| it.goal);
        let nearest = start.and_then(|it| approach(&mut gauge, goals, it, rng));
        nearest.as_ref().inspect(|it| case.clone_from(&it.case));
        Some(Progress { runs: gauge.runs, tried, nearest, surveyed })
    }
}

/// Finds the sites that a step of the corpus comes to, which is how they get fresh cases.
fn survey(gauge: &mut Gauge, corpus: &Corpus, rng: &mut CaseRng) -> Option<(Sample, Vec<usize>)> {
    let (_, example) = corpus.choose(rng)?;
    let case = Case::new(&example.before, std::slice::from_ref(&example.call));
    let (sites, blocks) = gauge.survey(&case)?;
    Some((Sample { case: Arc::new(case), blocks }, sites))
}

fn approach(gauge: &mut Gauge, goals: &Goals, start: Start, rng: &mut CaseRng) -> Option<Nearest> {
    let Start { goal, case, movers } = start;
    let seen = gauge.begin(&case, goal.site).ok()?;
    // A case that has been tried before would only come to the same end.
    let shakes = if goals.tries(goal) == 0 { 0 } else { rng.below(4) };
    let shaken: Vec<_> = (0..shakes).map(|_| rng.fraction().powi(2)).collect();
    let is_real = goals.sites.0[goal.site].is_real();
    let mut approach = Approach::new(gauge, rng, (goal, is_real), (case, seen))?;
    if shakes == 0 {
        approach.run(&movers);
    }
    if shakes > 0 || !approach.is_met() {
        let inputs = approach.inputs();
        let shaken = shaken.iter().filter_map(|it| inputs.get((it * inputs.len() as f64) as usize));
        shaken.for_each(|&it| approach.shake(it));
        approach.run(&inputs);
        // A factor moves nothing while the other is 0, so the first inputs get a second turn.
        let first = &inputs[..inputs.len().min(SECOND_TURNS)];
        if approach.movers.is_empty() && !approach.is_met() {
            first.iter().for_each(|&it| approach.shake(it));
        }
        approach.run(first);
    }
    let (is_met, Approach { mut case, reading, movers: moved, .. }) = (approach.is_met(), approach);
    let is_final =
        is_met && (gauge.is_decisive(&case, goal) || unmask(gauge, &mut case, goal, rng));
    Some(Nearest { case, reading, movers: if moved.is_empty() { movers } else { moved }, is_final })
}

/// Varies what is read behind the comparison, and gives whether its branch then shows in the step.
fn unmask(gauge: &mut Gauge, case: &mut Case, goal: GoalId, rng: &mut CaseRng) -> bool {
    let [_, later] = gauge.fields_read(case, goal.site);
    for _ in 0..UNMASKING_TRIES.min(2 * later.len()) {
        let (mut varied, index) =
            (case.clone(), rng.magnitude(later.len() as f64 + 1.0) as usize - 1);
        let input = later[index.min(later.len() - 1)];
        input.edit(&gauge.setup.space, &mut varied, |slot, bytes| rng.vary(slot, bytes));
        if gauge.is_decisive(&varied, goal) {
            *case = varied;
            return true;
        }
    }
    false
}

/// An open goal, with a case that is kept for its comparison or else with its latest sample.
fn kept_start(goals: &Goals, rng: &mut CaseRng) -> Option<Start> {
    let goal = goals.choose(goals.reached(), rng)?;
    let all: Vec<_> =
        Goals::of_site(goal.site).into_iter().filter_map(|it| goals.nearest(it)).collect();
    let nearest = match goals.tries(goal) {
        0 => all.into_iter().min_by(|a, b| a.reading.distance().total_cmp(&b.reading.distance())),
        _ => all.get(rng.below(2 * all.len().max(1))).copied(),
    };
    let case = nearest.map(|it| &it.case).or(goals.sample(goal.site))?.clone();
    Some(Start { goal, case, movers: nearest.map(|it| it.movers.clone()).unwrap_or_default() })
}
