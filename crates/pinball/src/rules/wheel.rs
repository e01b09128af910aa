//! The wheel's five locks, and the panel that replaces it when it is full.

use borland::long;

use crate::ball::Mover;
use crate::difference::Difference;
use crate::{Contact, Event, Game, RecordId, Sound};

const FIRST_LOCK_AWARD: i32 = 10_000;

/// H3: while it runs, physics stands still.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WheelPanel {
    /// From 1 to [`FRAMES`](Self::FRAMES), or 0 while it does not run.
    pub frame: i16,
}

impl WheelPanel {
    /// One for each timer callback.
    pub const FRAMES: i16 = 281;

    /// Whether it is being shown.
    pub fn is_running(self) -> bool {
        self.frame != 0
    }
}

impl<const BALLS: usize> Game<BALLS> {
    /// How many of the wheel's holes are owned or filled.
    pub fn locks(&self) -> usize {
        RecordId::LOCKS.iter().filter(|&&id| self.records[id].contact.is_set()).count()
    }

    /// H1 and H2
    pub(super) fn complete_lock(&mut self, mover: Mover, id: RecordId, events: &mut Vec<Event>) {
        if self.is_single_capture(mover) || Self::has(Difference::OwnersFollowBalls) {
            self.records[id].contact = Contact::FILLED;
        }
        if Self::has(Difference::PanelRunsInPlay) {
            self.start_panel_if_full();
        }
        if self.tilt.tilted {
            return;
        }
        let locks = self.locks();
        self.player_mut().add_secondary(FIRST_LOCK_AWARD << (locks - 1));
        if locks < RecordId::LOCKS.len() {
            return;
        }
        self.play(Sound::FifthLock, events);
        let player = self.player_mut();
        let award =
            long::mul(std::mem::take(&mut player.secondary_score), player.multiplier.into());
        player.raise_multiplier();
        player.add_marker();
        self.add_score(award, events);
    }

    pub(super) fn start_panel_if_full(&mut self) {
        let runs_on = Self::has(Difference::PanelRunsInPlay) && self.wheel_panel.is_running();
        if self.locks() == RecordId::LOCKS.len() && !runs_on {
            self.wheel_panel.frame = 1;
        }
    }

    pub(crate) fn advance_panel(&mut self) {
        if self.wheel_panel.frame < WheelPanel::FRAMES {
            self.wheel_panel.frame += 1;
            return;
        }
        self.wheel_panel = WheelPanel::default();
        for id in RecordId::LOCKS {
            self.records[id].contact = Contact::FREE;
        }
    }
}
