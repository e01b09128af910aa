//! Runs the original and the port side by side on generated cases, guided by the original's code.
//!
//! Cases run in rounds of a fixed size. Each case is made from its number and from the corpus that
//! its round was given, and results are merged in the cases' order, so threads change nothing.

mod answers;
mod budgets;
mod case;
mod cause;
mod comparer;
mod corpus;
mod features;
mod findings;
mod freedom;
mod habits;
mod learner;
mod legal;
mod making;
mod mutate;
mod operands;
mod options;
mod play;
mod pool;
mod reach;
mod rng;
mod rounds;
mod save;
mod shrink;
mod slot;
mod space;
mod starts;
mod steering;
mod summary;
mod tally;
mod trial;
mod worker;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

pub use cause::{Evidence, FindingKind};
pub use findings::Finding;
pub use options::{HuntOptions, Limit, Shard};
pub use play::Source;
pub use reach::{Change, Reach};
pub use summary::{Shortfall, Summary};

use self::answers::KnownAnswers;
use self::findings::Findings;
use self::legal::RealSteps;
use self::play::Play;
use self::rounds::{Found, Merged, Rounds};
use self::space::Space;
use self::starts::{Gathered, Start};
use self::tally::RoundResult;
use self::worker::Worker;
use crate::analysis::boundaries::Sites;
use crate::analysis::checked_emulator;
use crate::compare::narrowing_notes;
use crate::engine::Engine;
use crate::engine::checked::{CheckedEmulator, Cleared, Scrutiny};
use crate::engine::port::LacksAnswers;
use crate::spec::{State, Target};
use crate::support::interrupt::interrupted;

/// When the time is up, shrinking may go on for a twentieth of it, and no longer than this.
const GRACE: Duration = Duration::from_secs(1);

pub type NewPort<'a> = &'a (dyn Fn() -> Result<Box<dyn Engine>> + Sync);

pub struct HuntProgress {
    pub cases: u64,
    /// This is `None` if the limit is a time.
    pub planned_cases: Option<u64>,
    pub elapsed: Duration,
    pub findings: usize,
}

/// What all threads share, and none changes.
struct HuntSetup<'a> {
    target: &'a Arc<Target>,
    options: &'a HuntOptions,
    space: Space,
    /// The target's start state.
    start: State,
    starts: Vec<Start>,
    play: Play,
    answers: KnownAnswers,
    real: RealSteps,
    cleared: Arc<Cleared>,
    /// The comparisons that it steers by.
    sites: Arc<Sites>,
    began: Instant,
}

impl HuntSetup<'_> {
    fn start_count(&self) -> u64 {
        self.starts.len() as u64
    }

    fn planned_cases(&self) -> Option<u64> {
        match self.options.limit {
            Limit::Cases(cases) => Some(self.options.shard.share(cases)),
            Limit::Time(_) => None,
        }
    }

    fn is_late_by(&self, margin: Duration) -> bool {
        let over = |time| self.began.elapsed().saturating_sub(margin) >= time;
        interrupted() || matches!(self.options.limit, Limit::Time(time) if over(time))
    }

    fn must_stop(&self) -> bool {
        self.is_late_by(Duration::ZERO)
    }

    fn must_stop_shrinking(&self) -> bool {
        let Limit::Time(time) = self.options.limit else { return interrupted() };
        self.is_late_by(GRACE.min(time / 20))
    }
}

pub fn hunt(
    target: &Arc<Target>,
    options: &HuntOptions,
    new_port: NewPort,
    show: &mut dyn FnMut(HuntProgress),
) -> Result<Summary> {
    ensure!(!options.entries.is_empty(), "{}: it has no entry", target.path.display());
    let (began, space) = (Instant::now(), Space::new(target, &options.entries));
    let mut original = checked_emulator(target, Scrutiny::Usual)?;
    let Gathered { starts, play, answers, traced: real, warnings } =
        starts::gather(target, &space, &mut original.emulator, options, began)?;
    let total = RoundResult { warnings, ..RoundResult::new(target, 0) };
    let start = original.emulator.start_state().clone();
    let cleared = Arc::new(Cleared::new(target));
    let sites = Arc::new(if options.steer > 0 { Sites::of(target)? } else { Sites::default() });
    let setup = HuntSetup {
        target,
        options,
        space,
        start,
        starts,
        play,
        answers,
        real,
        cleared,
        sites,
        began,
    };
    let rounds = Rounds::new(&setup, total);
    let search = pool::run(&setup, &rounds, new_port, || {
        let worker = Worker::new(&setup, original, new_port)?;
        let mut search = Search { worker, findings: Findings::new(&options.out) };
        search.run(&rounds, show).map(|()| search)
    })?;
    search.finish(rounds.finish())
}

/// The first thread. Between its batches it shrinks and saves what all threads find.
struct Search<'a> {
    worker: Worker<'a>,
    findings: Findings,
}

impl Search<'_> {
    fn run(&mut self, rounds: &Rounds, show: &mut dyn FnMut(HuntProgress)) -> Result<()> {
        let setup = self.worker.setup;
        while self.worker.run_batch(rounds, true) {
            let (found, cases) = rounds.take_findings();
            self.add(found)?;
            show(HuntProgress {
                cases: cases.saturating_sub(setup.start_count()),
                planned_cases: setup.planned_cases(),
                elapsed: setup.began.elapsed(),
                findings: self.findings.len(),
            });
        }
        Ok(())
    }

    fn add(&mut self, found: Vec<Found>) -> Result<()> {
        found.into_iter().try_for_each(|Found { mismatch, cases, seconds }| {
            self.findings.add(&mut self.worker, mismatch, cases, seconds)
        })
    }

    fn finish(mut self, Merged { corpus, mut total, waiting, .. }: Merged) -> Result<Summary> {
        ensure!(!total.lacks_answers, LacksAnswers);
        self.add(waiting)?;
        let Self { mut worker, mut findings } = self;
        let HuntSetup { target, options, starts, began, .. } = worker.setup;
        let seconds = began.elapsed().as_secs_f64();
        let mut passing = None;
        if options.save_passing {
            let mut differing = Vec::new();
            passing = save::passing(&mut worker, &corpus, &mut differing)?;
            for mismatch in differing {
                if !options.first || findings.len() == 0 {
                    let cases = total.cases.saturating_sub(starts.len() as u64);
                    findings.add(&mut worker, mismatch, cases, seconds)?;
                }
            }
        }
        let name = |entry: usize| target.entries[entry].name.clone();
        worker.original.found.add(total.found);
        if total.entries.iter().all(|it| it.unjudged == 0) {
            worker.original.found.forget_garbage();
        }
        let starts = total.cases.min(starts.len() as u64);
        let unrepaired: u64 = total.entries.iter().map(|it| it.legal.unrepaired).sum();
        for entry in &mut total.entries {
            entry.legal.uncompared_edges.retain(|&it| !features::has_edge(&corpus, it));
        }
        Ok(Summary {
            seed: options.seed,
            shard: options.shard,
            interrupted: interrupted(),
            first: options.first,
            is_timed: matches!(options.limit, Limit::Time(_)),
            seconds,
            starts,
            cases: total.cases - starts - unrepaired,
            edges: corpus.edge_count(),
            boundaries: corpus.goals.tally(),
            entries: options.entries.iter().map(|&it| total.entries[it].clone()).collect(),
            not_hunted: (0..target.entries.len())
                .filter(|it| !options.entries.contains(it))
                .map(name)
                .collect(),
            ungrouped: findings.ungrouped,
            findings: findings.into_ranked(),
            faults: total.faults,
            blind_spots: worker.original.take_blind_spots(),
            unnamed_inputs: worker.original.unnamed_inputs()?,
            notes: notes(&worker.original),
            passing,
            warnings: total.warnings,
        })
    }
}

/// A learned range is often one value, and a hunt then says nothing of any other.
fn notes(original: &CheckedEmulator) -> Vec<String> {
    const SHOWN: usize = 12;
    let (mut notes, fixed) = (narrowing_notes(original), original.target().ranges.fixed());
    if !fixed.is_empty() {
        let shown: Vec<_> = fixed.iter().take(SHOWN).map(String::as_str).collect();
        let more = if fixed.len() > SHOWN {
            format!(" and {} more", fixed.len() - SHOWN)
        } else {
            String::new()
        };
        notes.push(format!(
            "[ranges] gives these one value, so no other was tried: {}{more}",
            shown.join(", ")
        ));
    }
    notes
}
