//! The numbers in a case that a comparison may depend on.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::super::HuntSetup;
use super::super::case::Case;
use super::super::slot::Slot;
use super::super::space::Space;
use crate::engine::emulator::Emulator;
use crate::machine::{FarPtr, GuestMemory, Observer, Touch, View};
use crate::spec::Place;

/// A runaway must not fill the host's memory.
const MOST_READS: usize = 1 << 18;

/// A field, or a scalar of the first call's arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Field(usize),
    Argument(usize),
}

impl Input {
    pub fn slot(self, space: &Space, case: &Case) -> Slot {
        match self {
            Self::Field(field) => space.fields[field].slot,
            Self::Argument(index) => space.arguments[case.calls()[0].entry][index],
        }
    }

    pub fn edit(self, space: &Space, case: &mut Case, edit: impl FnOnce(Slot, &mut [u8])) {
        match self {
            Self::Field(it) => edit(space.fields[it].slot, space.bytes_mut(&mut case.state, it)),
            Self::Argument(index) => space.edit_argument(&mut case.calls_mut()[0], index, edit),
        }
    }

    /// An argument is decoded in place, so the case is borrowed to be changed, but is not.
    pub fn number(self, space: &Space, case: &mut Case) -> Option<f64> {
        let mut number = None;
        self.edit(space, case, |slot, bytes| number = slot.number(bytes));
        number
    }
}

/// The comparisons that a step comes to, and the places that it reads.
pub struct Reads {
    /// The address of each site with its index, in the order of the addresses.
    sites: Vec<(u32, usize)>,
    /// The part of `sites` that is in the running block.
    running: Range<usize>,
    places: Vec<FarPtr>,
    /// For each site, how many places had been read when it last ran.
    counts: Vec<Option<usize>>,
}

impl Observer for Reads {
    const READS: bool = true;
    const BLOCKS: bool = true;

    fn block(&mut self, _: &dyn View, at: FarPtr, length: u16) {
        for &(_, site) in &self.sites[self.running.clone()] {
            self.counts[site] = Some(self.places.len());
        }
        let first = self.sites.partition_point(|it| it.0 < at.to_bits());
        let inside =
            self.sites[first..].iter().take_while(|it| it.0 - at.to_bits() < length.into());
        self.running = first..first + inside.count();
    }

    fn touch(&mut self, _: &dyn View, touch: &Touch) {
        if let Touch::Read(at, _) = touch
            && self.places.len() < MOST_READS
        {
            self.places.push(*at);
        }
    }
}

impl Reads {
    pub fn new(sites: impl Iterator<Item = FarPtr>) -> Self {
        let mut sites: Vec<_> = sites.map(FarPtr::to_bits).zip(0..).collect();
        sites.sort_unstable();
        Self { running: 0..0, places: Vec::new(), counts: vec![None; sites.len()], sites }
    }

    pub fn clear(&mut self) {
        self.places.clear();
        self.counts.fill(None);
        self.running = 0..0;
    }

    pub fn reached(&self) -> Vec<usize> {
        (0..self.counts.len()).filter(|&it| self.counts[it].is_some()).collect()
    }

    /// The fields that may vary and were read before the site last ran, and those read only after.
    /// Both begin with the one that was read nearest to it.
    pub fn fields(&self, site: usize, map: &FieldPlaces) -> [Vec<Input>; 2] {
        let (before, after) = self.places.split_at(self.counts[site].unwrap_or(0));
        let mut known = HashSet::new();
        let mut new = |&at| map.field_at(at).filter(|&it| known.insert(it)).map(Input::Field);
        [before.iter().rev().filter_map(&mut new).collect(), after.iter().filter_map(new).collect()]
    }
}

/// Where the numbers that may vary are in memory, each with its field and its length.
pub struct FieldPlaces(BTreeMap<u32, (usize, u32)>);

impl FieldPlaces {
    /// Fields behind a pointer are taken to stay where they are now.
    pub fn new(setup: &HuntSetup, emulator: &mut Emulator) -> Self {
        let (guest, fields) = (emulator.guest(), setup.target.layout.fields());
        let free = setup.space.free.iter().flatten().copied();
        let places =
            free.filter(|&it| setup.space.fields[it].slot.bounds.is_some()).filter_map(|it| {
                let Place::Memory(address) = &fields[it].place else { return None };
                let at = guest.resolve(address).ok()?;
                Some((
                    guest.machine.memory().canonical(at).to_bits(),
                    (it, fields[it].bytes.len() as u32),
                ))
            });
        Self(places.collect())
    }

    fn field_at(&self, at: FarPtr) -> Option<usize> {
        let (start, &(field, length)) = self.0.range(..=at.to_bits()).next_back()?;
        (at.to_bits() - start < length).then_some(field)
    }
}
