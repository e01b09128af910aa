//! The bytes that the target names, which move with the pointers that it follows.

use super::accesses::Stack;
use super::roles::{COVERED, NAMED, Roles};
use crate::engine::emulator::Emulator;
use crate::image::Address;
use crate::machine::GuestMemory;
use crate::machine::{FarPtr, INSTANCE_HEADER};
use crate::spec::{Place, Target};

#[derive(Default)]
pub(super) struct Cover {
    /// The pointers that the target follows, and where each led when it was last covered.
    anchors: Vec<(Address, Option<FarPtr>)>,
    covered: Vec<(FarPtr, usize)>,
}

pub(super) fn locate(emulator: &mut Emulator, address: &Address) -> Option<FarPtr> {
    let at = emulator.guest().resolve(address).ok()?;
    Some(emulator.machine().memory().canonical(at))
}

impl Cover {
    pub fn new(target: &Target, emulator: &mut Emulator, roles: &mut Roles) -> Self {
        let anchors = emulator.guest().pointees().keys().map(|it| (it.clone(), None)).collect();
        let mut cover = Self { anchors, covered: Vec::new() };
        cover.follow_pointers(emulator);
        cover.apply(target, emulator, roles);
        cover
    }

    pub fn update(&mut self, target: &Target, emulator: &mut Emulator, roles: &mut Roles) {
        if self.follow_pointers(emulator) {
            self.apply(target, emulator, roles);
        }
    }

    /// Gives whether any of the pointers leads elsewhere now.
    fn follow_pointers(&mut self, emulator: &mut Emulator) -> bool {
        let mut has_moved = false;
        for (anchor, known) in &mut self.anchors {
            let now = locate(emulator, anchor);
            has_moved |= std::mem::replace(known, now) != now;
        }
        has_moved
    }

    fn apply(&mut self, target: &Target, emulator: &mut Emulator, roles: &mut Roles) {
        self.covered.drain(..).for_each(|(at, length)| roles.remove(at, length, COVERED));
        let fields = target.layout.fields().iter().filter_map(|field| match &field.place {
            Place::Memory(address) => Some((address, field.scalar.size())),
            _ => None,
        });
        for (address, length) in fields.chain(target.scratch.memory.iter().map(|it| (&it.0, it.1)))
        {
            if let Some(at) = locate(emulator, address) {
                roles.add(at, length, COVERED | NAMED);
                self.covered.push((at, length));
            }
        }
        let pointers = self.anchors.iter().filter_map(|(anchor, _)| anchor.last_pointer());
        let pointers = pointers.map(|(address, hop)| (address, hop.pointer_size()));
        for (address, length) in pointers.chain(target.constants.memory.iter().cloned()) {
            locate(emulator, &address).inspect(|&at| roles.add(at, length, NAMED));
        }
    }

    /// The stack before any call has used it.
    pub fn stack(target: &Target, emulator: &mut Emulator) -> Stack {
        let top = emulator.machine().memory().canonical(emulator.base_registers().stack_top());
        let file = &target.program.file;
        let is_behind_variables = file.header.stack.is_some_and(|it| it.offset == 0);
        let segment = emulator.guest().location_of(top).filter(|_| is_behind_variables);
        let variables = segment.map_or(0, |it| file.segments[it.segment.index()].size);
        let floor = u16::try_from(variables).ok().filter(|&it| it < top.offset).unwrap_or(0);
        let used = top.offset..top.offset;
        Stack {
            selector: top.selector,
            used,
            floor: floor.max(INSTANCE_HEADER),
            is_apart: floor > 0,
        }
    }
}
