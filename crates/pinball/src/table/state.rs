//! What changes about the records in play.

use std::ops::{Index, IndexMut};

use super::{Flags, RecordId, TABLE, Table};
use crate::Slot;

/// Who has a hole or a trigger. Any word but the two below is its owner's slot number (T3).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Contact(pub u16);

impl Contact {
    /// Nobody has it.
    pub const FREE: Self = Self(0);
    /// A hole that takes no ball.
    pub const FILLED: Self = Self(99);

    /// Whether it is owned or filled.
    pub fn is_set(self) -> bool {
        self != Self::FREE
    }

    /// Read as an owner's number, the index that it stands for.
    pub(crate) fn owner(self) -> Option<usize> {
        usize::from(self.0).checked_sub(1).filter(|_| self != Self::FILLED)
    }

    pub(crate) fn owned_by(slot: Slot) -> Self {
        Self(slot.number().into())
    }
}

/// The changing part of one record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RecordState {
    /// Whether it takes part in the scan.
    pub active: bool,
    /// Timer callbacks left of its flash.
    pub countdown: u8,
    /// Its owner.
    pub contact: Contact,
}

/// Indexed by id. Element 0 takes no part in play.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordStates(pub [RecordState; Table::RECORD_COUNT as usize + 1]);

impl RecordStates {
    pub(crate) fn set_active(&mut self, ids: &[RecordId], active: bool) {
        for &id in ids {
            self[id].active = active;
        }
    }

    pub(crate) fn count_down(&mut self) {
        for state in &mut self.0[1..] {
            state.countdown = state.countdown.saturating_sub(1);
        }
    }

    /// Puts everything back for a new game, but leaves the flippers where they are.
    pub(crate) fn reset(&mut self) {
        for (id, record) in TABLE.iter() {
            let flippers = [Flags::LEFT_FLIPPER, Flags::RIGHT_FLIPPER];
            let is_flipper = flippers.into_iter().any(|flag| record.flags.contains(flag));
            let active = if is_flipper { self[id].active } else { record.starts_active };
            self[id] = RecordState { active, ..RecordState::default() };
        }
    }
}

impl Default for RecordStates {
    fn default() -> Self {
        let mut states = Self([RecordState::default(); _]);
        for (id, record) in TABLE.iter() {
            states[id].active = record.starts_active;
        }
        states
    }
}

impl Index<RecordId> for RecordStates {
    type Output = RecordState;

    fn index(&self, id: RecordId) -> &RecordState {
        &self.0[usize::from(id.0)]
    }
}

impl IndexMut<RecordId> for RecordStates {
    fn index_mut(&mut self, id: RecordId) -> &mut RecordState {
        &mut self.0[usize::from(id.0)]
    }
}
