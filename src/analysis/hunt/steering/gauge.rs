//! Measuring cases on a thread's emulators.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Result;

use super::super::case::Case;
use super::super::{HuntSetup, budgets};
use super::goals::GoalId;
use super::inputs::{FieldPlaces, Input, Reads};
use crate::analysis::boundaries::{Meter, Seen, Side};
use crate::engine::Engine;
use crate::engine::emulator::Emulator;

/// A step takes about this many times as long while its reads are watched.
const COST_OF_READS: u64 = 4;

pub type Borrowed<'a> = (&'a HuntSetup<'a>, &'a mut Emulator);

/// What a thread keeps between its searches.
pub struct Steering {
    meter: Meter,
    /// Watching reads slows an emulator for good, so that has one of its own.
    reader: Emulator,
    reads: Rc<RefCell<Reads>>,
    places: FieldPlaces,
}

impl Steering {
    /// Gives `None` if there is nothing to steer by.
    pub fn new(setup: &HuntSetup) -> Result<Option<Self>> {
        if setup.sites.0.is_empty() {
            return Ok(None);
        }
        let mut reader = Emulator::new(setup.target)?;
        let sites = setup.sites.0.iter().map(|it| reader.guest().pointer_to(it.at));
        let reads = Rc::new(RefCell::new(Reads::new(sites)));
        reader.guest().machine.attach(&reads)?;
        let (meter, places) = (Meter::new(&setup.sites), FieldPlaces::new(setup, &mut reader));
        Ok(Some(Self { meter, reader, reads, places }))
    }
}

/// It borrows the thread's emulator, and leaves that as it was when it is dropped.
pub struct Gauge<'a> {
    pub setup: &'a HuntSetup<'a>,
    emulator: &'a mut Emulator,
    own_budget: u64,
    kept: &'a mut Steering,
    /// The steps that it has run, weighed by their cost.
    pub runs: u64,
}

impl Drop for Gauge<'_> {
    fn drop(&mut self) {
        self.kept.meter.stop();
        self.emulator.guest().machine.set_budget(self.own_budget);
    }
}

impl<'a> Gauge<'a> {
    pub fn new(kept: &'a mut Steering, (setup, emulator): Borrowed<'a>) -> Self {
        let own_budget = emulator.machine().budget();
        Self { setup, emulator, own_budget, kept, runs: 0 }
    }

    /// Turns to another site, and measures a case that is known to end. The cases that are made
    /// from it may run only so much longer.
    pub fn begin(&mut self, case: &Case, site: usize) -> Result<Seen> {
        self.kept.meter.watch(self.emulator, site)?;
        self.emulator.guest().machine.set_budget(self.setup.target.budget);
        let seen = self.measure(case, site);
        let budget = budgets::around(self.setup, self.emulator.machine().blocks_run());
        self.emulator.guest().machine.set_budget(budget);
        Ok(seen)
    }

    /// A case that is not legal, or that the original cannot run, sees nothing.
    pub fn measure(&mut self, case: &Case, site: usize) -> Seen {
        self.kept.meter.clear();
        self.runs += 1;
        if run(self.setup, self.emulator, case) {
            self.kept.meter.seen(site)
        } else {
            Seen::default()
        }
    }

    /// Whether `case` meets the goal, and its step would come out otherwise if the branch went the
    /// other way there. Only then can it show a mistake, since later code often makes up for one.
    pub fn is_decisive(&mut self, case: &Case, GoalId { site, side }: GoalId) -> bool {
        if !self.measure(case, site).meets(side) {
            return false;
        }
        let comparison = &self.setup.sites.0[site];
        let shown = match side {
            Side::Equal => Side::ALL.into_iter().find(|&it| comparison.turns(it)),
            _ => comparison.turns(side).then_some(Side::Equal),
        };
        let (Some(shown), true) = (shown, comparison.has_jump()) else { return true };
        let real = self.emulator.last_step().clone();
        self.kept.meter.pretend(site, side, shown);
        self.runs += 1;
        case.requests().all(|request| {
            !self.emulator.step(request).is_ok_and(|step| {
                (&step.outcome, &step.events) == (&real.outcome, &real.events)
                    && (step.outcome.ends_case() || step.state == real.state)
            })
        })
    }

    /// The sites that `case` comes to, and the blocks that it runs.
    pub fn survey(&mut self, case: &Case) -> Option<(Vec<usize>, u64)> {
        self.read(case)
            .then(|| (self.kept.reads.borrow().reached(), self.kept.reader.machine().blocks_run()))
    }

    /// The fields that `case` reads in front of the comparison, and behind it.
    pub fn fields_read(&mut self, case: &Case, site: usize) -> [Vec<Input>; 2] {
        self.read(case);
        self.kept.reads.borrow().fields(site, &self.kept.places)
    }

    fn read(&mut self, case: &Case) -> bool {
        self.kept.reads.borrow_mut().clear();
        self.runs += COST_OF_READS;
        run(self.setup, &mut self.kept.reader, case)
    }
}

/// The cases here have one step.
fn run(setup: &HuntSetup, emulator: &mut Emulator, case: &Case) -> bool {
    case.requests().all(|it| setup.may_run(&case.state, it.call) && emulator.step(it).is_ok())
}
