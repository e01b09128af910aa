//! From a selector and an offset to a place that a target can name.

use std::collections::HashMap;

use super::accesses::{ByteAccess, Stack};
use crate::engine::emulator::Emulator;
use crate::engine::original::Frame;
use crate::image::{Address, Location};
use crate::machine::FarPtr;
use crate::machine::GuestMemory;
use crate::machine::Selector;
use crate::spec::Target;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Region {
    /// The address at offset 0.
    Memory(Address),
    /// The frame of the entry with this index. Offsets are from BP.
    Frame(usize),
    /// An entry, and its parameter that is passed by reference, or else its result.
    Lent(usize, Option<usize>),
    /// A segment to which no pointer in the program's data leads.
    Unnamed(Selector),
}

/// An access, in the target's terms.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Placed {
    pub region: Region,
    pub offset: i32,
    pub length: usize,
    pub by: FarPtr,
}

/// Names the places of one step, from the memory as that step left it.
pub(super) struct Namer<'a> {
    pub target: &'a Target,
    pub emulator: &'a mut Emulator,
    pub stack: &'a Stack,
    pub entry: usize,
    pub frame: &'a Frame,
    /// For each selector, the variables that point into it, each with the offset that it holds.
    pub pointers: HashMap<Selector, Vec<(u16, Location)>>,
}

impl Namer<'_> {
    pub fn place(&mut self, ByteAccess { at, length, by }: ByteAccess) -> Placed {
        let (region, offset) = self.region(at);
        Placed { region, offset, length, by }
    }

    fn region(&mut self, at: FarPtr) -> (Region, i32) {
        let (frame, offset) = (self.frame, i32::from(at.offset));
        if self.stack.contains(at) {
            if let Some(it) = frame.lent.iter().find(|it| it.offsets.contains(&at.offset)) {
                return (Region::Lent(self.entry, it.parameter), offset - i32::from(it.start));
            }
            if frame.locals.contains(&at.offset) {
                return (Region::Frame(self.entry), offset - i32::from(frame.base.offset));
            }
        }
        let address = match self.emulator.guest().name_pointer(at) {
            Ok(address) => address,
            Err(_) => self.through_variable(at),
        };
        let Some((origin, offset)) = address.as_ref().map(Address::split) else {
            return (Region::Unnamed(at.selector), offset);
        };
        (Region::Memory(origin), offset.into())
    }

    fn through_variable(&mut self, at: FarPtr) -> Option<Address> {
        let segment = self.target.program.file.header.dgroup?;
        let start = self.emulator.guest().pointer_to(Location { segment, offset: 0 });
        let size = self.target.program.file.segments[segment.index()].size as usize;
        let variables = self.emulator.machine().memory().bytes(start, size).ok()?;
        let pointers = self.pointers.entry(at.selector).or_insert_with(|| {
            let all = variables.array_windows().zip(0..=u16::MAX).map(|(bytes, offset)| {
                (FarPtr::from_bits(u32::from_le_bytes(*bytes)), Location { segment, offset })
            });
            let leading = all.filter(|(to, _)| to.selector == at.selector);
            leading.map(|(to, variable)| (to.offset, variable)).collect()
        });
        let (start, base) = pointers.iter().filter(|it| it.0 <= at.offset).max_by_key(|it| it.0)?;
        Address::from(*base).followed(false).plus((at.offset - start).into())
    }
}
