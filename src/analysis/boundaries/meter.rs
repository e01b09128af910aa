//! Measures how near to equal the comparisons of a step come.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;

use super::{Reading, Side, Site, Sites};
use crate::cpu::unicorn::{Listener, Operands};
use crate::engine::emulator::Emulator;
use crate::image::Location;

/// What was seen of one comparison.
#[derive(Clone, Copy, Debug, Default)]
pub struct Seen {
    nearest: [Option<Reading>; 3],
    pub count: u64,
}

impl Seen {
    pub fn nearest(&self, side: Side) -> Option<Reading> {
        self.nearest[side as usize]
    }

    pub fn readings(&self) -> impl Iterator<Item = Reading> {
        self.nearest.into_iter().flatten()
    }

    pub fn meets(&self, side: Side) -> bool {
        self.nearest(side).is_some_and(|it| it.meets(side))
    }

    pub fn add(&mut self, reading: Reading) {
        let nearest = &mut self.nearest[reading.side() as usize];
        if nearest.is_none_or(|it| reading.distance() < it.distance()) {
            *nearest = Some(reading);
        }
        self.count += 1;
    }
}

/// What happens at a hooked instruction. The numbers are indexes of sites.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Compares(usize),
    CallsHelper(usize),
    InHelper,
    Jumps { site: usize, is_last: bool },
}

fn first_place((index, site): (usize, &Site)) -> (Location, Role) {
    (
        site.at,
        if site.in_helper.is_some() { Role::CallsHelper(index) } else { Role::Compares(index) },
    )
}

/// A comparison that is at the boundary on the side `real`, and comes out as on the side `shown`.
#[derive(Clone, Copy)]
struct Pretence {
    site: usize,
    real: Side,
    shown: Side,
    is_due: bool,
}

#[derive(Default)]
struct Log {
    sites: Arc<Sites>,
    roles: Vec<Role>,
    needless: Vec<usize>,
    seen: Vec<Seen>,
    reached: Vec<usize>,
    caller: Option<usize>,
    pretence: Option<Pretence>,
}

impl Log {
    fn read(&mut self, site: usize, operands: &Operands) {
        let Some(reading) = self.sites.0[site].form.read(operands) else { return };
        if self.seen[site].count == 0 {
            self.reached.push(site);
        }
        self.seen[site].add(reading);
        if let Some(pretence) = self.pretence.as_mut().filter(|it| it.site == site) {
            pretence.is_due = reading.meets(pretence.real);
        }
    }
}

impl Listener for Log {
    fn reached(&mut self, place: usize, operands: &Operands) -> Option<Ordering> {
        match self.roles[place] {
            Role::Compares(site) => self.read(site, operands),
            Role::CallsHelper(site) => self.caller = Some(site),
            Role::InHelper => self.caller.take().into_iter().for_each(|it| self.read(it, operands)),
            Role::Jumps { site, is_last } => {
                let pretence = self.pretence.as_mut().filter(|it| it.site == site && it.is_due)?;
                pretence.is_due = !is_last;
                let shown = if is_last { pretence.shown } else { Side::Equal };
                return Some(self.sites.0[site].flags(shown));
            }
        }
        None
    }

    fn give_up_places(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.needless)
    }
}

/// It belongs to one emulator. Unicorn looks through all hooks whenever it calls one, so the fewer
/// sites it watches, the less each costs.
pub struct Meter {
    log: Rc<RefCell<Log>>,
}

impl Meter {
    /// It watches no site yet.
    pub fn new(sites: &Arc<Sites>) -> Self {
        let seen = vec![Seen::default(); sites.0.len()];
        Self {
            log: Rc::new(RefCell::new(Log { sites: Arc::clone(sites), seen, ..Log::default() })),
        }
    }

    pub fn watch_all(&self, emulator: &mut Emulator) -> Result<()> {
        let sites = Arc::clone(&self.log.borrow().sites);
        let helpers: BTreeSet<_> = sites.0.iter().filter_map(|it| it.in_helper).collect();
        let helpers = helpers.into_iter().map(|at| (at, Role::InHelper));
        self.hook(emulator, sites.0.iter().enumerate().map(first_place).chain(helpers))
    }

    /// Watches this site alone, and its jumps for [`pretend`](Self::pretend).
    pub fn watch(&self, emulator: &mut Emulator, index: usize) -> Result<()> {
        let sites = Arc::clone(&self.log.borrow().sites);
        let site = &sites.0[index];
        let jumps = site.jumps.iter().rev().enumerate();
        let jumps =
            jumps.map(|(count, it)| (it.at, Role::Jumps { site: index, is_last: count == 0 }));
        let helper = site.in_helper.map(|at| (at, Role::InHelper));
        self.hook(emulator, jumps.chain(helper).chain([first_place((index, site))]))
    }

    fn hook(
        &self,
        emulator: &mut Emulator,
        places: impl Iterator<Item = (Location, Role)>,
    ) -> Result<()> {
        let (guest, log) = (emulator.guest(), &mut *self.log.borrow_mut());
        let pointers: Vec<_>;
        (pointers, log.roles) = places.map(|(at, role)| (guest.pointer_to(at), role)).unzip();
        log.needless.clear();
        guest.machine.listen(&pointers, &self.log)
    }

    /// The hooks are gone when the emulator's next call begins.
    pub fn stop(&self) {
        let Log { roles, needless, .. } = &mut *self.log.borrow_mut();
        *needless = (0..roles.len()).collect();
    }

    pub fn stop_watching(&self, site: usize) {
        let Log { roles, needless, .. } = &mut *self.log.borrow_mut();
        let own = [Role::Compares(site), Role::CallsHelper(site)];
        needless.extend(roles.iter().position(|it| own.contains(it)));
    }

    /// Until it is cleared, `site` comes out as on the side `shown` whenever it meets `real`.
    pub fn pretend(&mut self, site: usize, real: Side, shown: Side) {
        self.log.borrow_mut().pretence = Some(Pretence { site, real, shown, is_due: false });
    }

    pub fn clear(&mut self) {
        let Log { seen, reached, caller, pretence, .. } = &mut *self.log.borrow_mut();
        reached.drain(..).for_each(|site| seen[site] = Seen::default());
        (*caller, *pretence) = (None, None);
    }

    /// The watched sites that have run since it was cleared.
    pub fn reached(&self) -> Vec<(usize, Seen)> {
        self.log.borrow().reached.iter().map(|&site| (site, self.seen(site))).collect()
    }

    pub fn seen(&self, site: usize) -> Seen {
        self.log.borrow().seen[site]
    }
}
