//! How balls enter play at the special hole, and how they leave it.

use crate::ball::Mover;
use crate::{Ball, Contact, Event, Game, Lamps, RecordId, Slot, Sound, TABLE, Vector};

const SPAWN_VELOCITY: Vector = Vector::new(0, 3040);

/// What came of losing a ball.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loss {
    OthersPlayOn,
    Respawned,
    TurnEnded,
}

impl<const BALLS: usize> Game<BALLS> {
    /// T3: a promoted survivor is still in multiball until the callback ends.
    pub(super) fn is_multiball(&self, mover: Mover) -> bool {
        self.balls.are_several() || mover.slot != Slot::FIRST
    }

    /// H6
    pub(super) fn spawn_ball(&mut self, events: &mut Vec<Event>) {
        let mut ball = self.ball_from_special_hole(events);
        ball.escape();
        self.balls.push(ball);
    }

    pub(crate) fn lose_ball(&mut self, mover: Mover, events: &mut Vec<Event>) -> Loss {
        self.remove_ball(mover.index);
        if !self.balls.is_empty() {
            Loss::OthersPlayOn
        } else if self.records[RecordId::SPECIAL_HOLE].contact.is_set() {
            self.respawn(events);
            Loss::Respawned
        } else {
            self.end_turn(events);
            Loss::TurnEnded
        }
    }

    /// H7
    fn respawn(&mut self, events: &mut Vec<Event>) {
        let hole = &mut self.records[RecordId::SPECIAL_HOLE];
        hole.contact = Contact::FREE;
        hole.active = false;
        self.player_mut().lit_items.darken(Lamps::SPECIAL);
        let ball = self.ball_from_special_hole(events);
        self.balls.push(ball);
    }

    fn ball_from_special_hole(&self, events: &mut Vec<Event>) -> Ball {
        self.play(Sound::Spawn, events);
        let position = TABLE[RecordId::SPECIAL_HOLE].origin.to_millipixels();
        Ball { position, velocity: SPAWN_VELOCITY, ..Ball::default() }
    }
}
