//! For each comparison three goals: below by one, equal, and above by one. Each keeps the case that
//! came nearest. Like the corpus, this does not change while a round runs.

use std::sync::Arc;

use super::super::case::Case;
use super::super::rng::CaseRng;
use super::inputs::Input;
use crate::analysis::boundaries::{Reading, Side, Sites};

/// A goal is given up after this many tries, or the few if the branch does not turn on it.
const MOST_TRIES: u32 = 48;
const FEW_TRIES: u32 = 3;
/// The full share of runs is spent while the open goals weigh this much, and a part always is.
const FULL_WEIGHT: f64 = 2.0;
const LEAST_PART: f64 = 0.1;
/// A long step costs more and is harder to steer, so a sample has at most this many times the
/// blocks of the shortest.
const LONGEST_SAMPLE: u64 = 4;
/// A short hunt still gets about this many runs, in one of so many cases.
const FIRST_RUNS: u64 = 150;
const FIRST_CHANCE: f64 = 1.0 / 48.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GoalId {
    pub site: usize,
    pub side: Side,
}

/// A case of one step, and what it made of a goal's comparison.
pub struct Nearest {
    pub case: Case,
    pub reading: Reading,
    /// The inputs that were seen to move the difference.
    pub movers: Vec<Input>,
    /// Whether it meets the goal, was run on the port, and would show a branch that went wrong.
    pub is_final: bool,
}

impl Nearest {
    fn rank(&self) -> (bool, f64, bool) {
        (!self.is_final, self.reading.distance(), self.movers.is_empty())
    }
}

#[derive(Clone, Default)]
struct Goal {
    nearest: Option<Arc<Nearest>>,
    tries: u32,
}

/// A case that comes to a site, and the blocks that it runs.
#[derive(Clone)]
pub struct Sample {
    pub case: Arc<Case>,
    pub blocks: u64,
}

/// What one search brings back.
pub struct Progress {
    pub runs: u64,
    pub tried: Option<GoalId>,
    pub nearest: Option<Nearest>,
    /// Steps of the corpus, with the sites that they come to.
    pub surveyed: Vec<(Sample, Vec<usize>)>,
}

#[derive(Clone)]
pub struct Goals {
    pub sites: Arc<Sites>,
    goals: Vec<[Goal; 3]>,
    /// The latest sample of each site, and the fewest blocks that any had.
    samples: Vec<Option<(Sample, u64)>>,
    /// The runs that may be spent for each case.
    share: f64,
    searches: u64,
    pub runs: u64,
    /// How likely a case is to be made by a search.
    pub chance: f64,
}

impl Goals {
    pub fn new(sites: &Arc<Sites>, share: f64) -> Self {
        let (goals, sites) = (vec![Default::default(); sites.0.len()], Arc::clone(sites));
        let samples = vec![None; sites.0.len()];
        let mut goals = Self { sites, goals, samples, share, searches: 0, runs: 0, chance: 0.0 };
        goals.set_chance();
        goals
    }

    pub fn all(&self) -> impl Iterator<Item = GoalId> + use<> {
        (0..self.goals.len()).flat_map(Self::of_site)
    }

    pub fn of_site(site: usize) -> [GoalId; 3] {
        Side::ALL.map(|side| GoalId { site, side })
    }

    fn goal(&self, id: GoalId) -> &Goal {
        &self.goals[id.site][id.side as usize]
    }

    pub fn nearest(&self, id: GoalId) -> Option<&Nearest> {
        self.goal(id).nearest.as_deref()
    }

    pub fn met(&self, id: GoalId) -> Option<&Nearest> {
        self.nearest(id).filter(|it| it.reading.meets(id.side))
    }

    pub fn sample(&self, site: usize) -> Option<&Case> {
        self.samples[site].as_ref().map(|it| &*it.0.case)
    }

    pub fn tries(&self, id: GoalId) -> u32 {
        self.goal(id).tries
    }

    fn is_final(&self, id: GoalId) -> bool {
        self.nearest(id).is_some_and(|it| it.is_final)
    }

    /// It falls with each try that fails, and is 0 once the goal is met or given up.
    pub fn weight(&self, id: GoalId) -> f64 {
        let (site, other) = (&self.sites.0[id.site], GoalId { side: id.side.opposite(), ..id });
        let matters = id.side == Side::Equal
            || (site.turns(id.side) && !(site.turns(other.side) && self.is_final(other)));
        let (weight, most) = if matters { (1.0, MOST_TRIES) } else { (0.1, FEW_TRIES) };
        // Other cases come to the boundary of a narrow number by chance, and to that of an equality
        // because it is a branch of its own.
        let is_equality = site.turns(Side::Below) && site.turns(Side::Above);
        let weight =
            weight * if site.is_wide() { 1.0 } else { 0.3 } * if is_equality { 0.2 } else { 1.0 };
        let tries = self.tries(id);
        if self.is_final(id) || tries >= most { 0.0 } else { weight / f64::from(1 + tries).powi(2) }
    }

    fn is_open(&self, site: usize) -> bool {
        Self::of_site(site).into_iter().any(|it| self.weight(it) > 0.0)
    }

    /// The goals of the comparisons that have run.
    pub fn reached(&self) -> impl Iterator<Item = GoalId> {
        self.all().filter(|it| self.samples[it.site].is_some())
    }

    pub fn choose(&self, among: impl Iterator<Item = GoalId>, rng: &mut CaseRng) -> Option<GoalId> {
        let (mut chosen, mut total) = (None, 0.0);
        for (id, weight) in among.map(|it| (it, self.weight(it))).filter(|it| it.1 > 0.0) {
            total += weight;
            if rng.fraction() * total < weight {
                chosen = Some(id);
            }
        }
        chosen
    }

    pub fn add(&mut self, Progress { runs, tried, nearest, surveyed }: Progress) {
        (self.searches, self.runs) = (self.searches + 1, self.runs + runs);
        for (sample, sites) in surveyed {
            for site in sites {
                let old = &mut self.samples[site];
                let fewest = old.as_ref().map_or(sample.blocks, |it| it.1.min(sample.blocks));
                if sample.blocks <= LONGEST_SAMPLE * fewest {
                    *old = Some((sample.clone(), fewest));
                }
            }
        }
        if let Some(GoalId { site, side }) = tried {
            self.goals[site][side as usize].tries += 1;
            if let Some(new) = nearest
                && let old = &mut self.goals[site][new.reading.side() as usize].nearest
                && old.as_ref().is_none_or(|old| new.rank() < old.rank())
            {
                *old = Some(Arc::new(new));
            }
        }
        self.set_chance();
    }

    fn set_chance(&mut self) {
        let weight: f64 = self.reached().map(|it| self.weight(it)).sum();
        let part = (weight / FULL_WEIGHT).clamp(LEAST_PART, 1.0);
        let runs_of_a_search = self.runs as f64 / self.searches as f64;
        self.chance = match self.runs {
            _ if self.share == 0.0 || !(0..self.goals.len()).any(|it| self.is_open(it)) => 0.0,
            ..FIRST_RUNS => FIRST_CHANCE,
            _ => self.share * part / runs_of_a_search,
        };
    }
}
