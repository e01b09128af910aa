//! Room for what a target names and the program has not made: named objects, and what lies behind
//! null pointers.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::{EngineMachine, Guest};
use crate::image::Address;
use crate::machine::{Registers, Room, SEGMENT_BYTES, Selector};
use crate::spec::{Call, Pointee, addresses_in};

/// Far room is a whole segment, so that an access past the named bytes is reported and is no fault.
/// DGROUP can spare only this much for the purpose.
const NEAR_MARGIN: usize = 1024;
/// This will do where DGROUP is crowded.
const LEAST_NEAR_MARGIN: usize = 16;
const NEAR_MARGINS_TOGETHER: usize = 8192;

/// Says for which pointees room may be made.
pub type RoomRule<'a> = &'a dyn Fn(&Address) -> bool;

/// How many bytes from where a near pointer points go by its name.
pub(super) fn near_reach(pointee: &Pointee) -> usize {
    pointee.size + NEAR_MARGIN
}

impl<M: EngineMachine> Guest<M> {
    pub(super) fn make_objects(&mut self, base: &Registers) -> Result<()> {
        for (name, _) in Arc::clone(&self.target).program.objects.iter() {
            let at = self.machine.make_room(Room::Segment, base);
            let at = at.with_context(|| format!("cannot make room for the object `{name}`"))?;
            self.objects.insert(Arc::clone(name), (at, SEGMENT_BYTES));
        }
        Ok(())
    }

    /// A start call may be the constructor of the object that it is given.
    pub(super) fn make_room_for_call(
        &mut self,
        call: &Call,
        base: &Registers,
        rule: RoomRule,
    ) -> Result<()> {
        let target = Arc::clone(&self.target);
        let fixed = target.entries[call.entry].signature.parameters.iter().flat_map(|it| &it.fixed);
        let mut followed = Vec::new();
        for address in fixed.flat_map(addresses_in) {
            let pointers = std::iter::successors(address.last_pointer(), |it| it.0.last_pointer());
            followed.extend(pointers.map(|(pointer, hop)| pointer.followed(hop.is_near)));
        }
        self.make_rooms(base, &|it| followed.contains(it) && rule(it))
    }

    /// Points each null pointer that the target follows at a new block of zeros.
    pub(super) fn make_rooms(&mut self, base: &Registers, rule: RoomRule) -> Result<()> {
        let pointees = Arc::clone(&self.pointees);
        let is_near = |it: &&Address| it.hops.last().is_some_and(|hop| hop.is_near);
        let share = NEAR_MARGINS_TOGETHER / pointees.keys().filter(is_near).count().max(1);
        for (address, pointee) in pointees.iter().filter(|(_, it)| it.needs_room()) {
            let Some((pointer, hop)) = address.last_pointer() else { continue };
            // Whatever needs a pointer that cannot be read says so itself.
            let Ok(at) = self.resolve(&pointer) else { continue };
            if !matches!(self.follow(at, hop), Ok(None)) || !rule(address) {
                continue;
            }
            let near = |margin| Room::InDgroup(pointee.size + margin);
            let room = if hop.is_near {
                let generous = near(share.clamp(LEAST_NEAR_MARGIN, NEAR_MARGIN));
                (self.machine.make_room(generous, base))
                    .or_else(|_| self.machine.make_room(near(LEAST_NEAR_MARGIN), base))
            } else {
                self.machine.make_room(Room::Segment, base)
            };
            let room = room.with_context(|| {
                let address = address.spelled(&self.target.program.file);
                format!("{address} follows a null pointer, and no room can be made for it")
            })?;
            self.machine.write(at, &room.to_bits().to_le_bytes()[..hop.pointer_size()])?;
            self.rooms.insert(address.clone(), room);
        }
        Ok(())
    }

    /// Whether this pointee is room of the harness's, and no object of the program's.
    pub fn has_made_room(&self, pointee: &Address) -> bool {
        self.rooms.contains_key(pointee)
    }

    pub(super) fn room_selectors(&self) -> impl Iterator<Item = Selector> {
        let objects = self.objects.values().map(|(at, _)| at);
        objects.chain(self.rooms.values()).map(|at| at.selector)
    }
}
