//! The claw holds a ball, throws it back toward the bumpers, and then rests.

use crate::ball::Mover;
use crate::{Contact, Event, Game, RecordId, Sound, Vector};

/// Where [`Claw::rest`] starts.
pub const CLAW_REST_CALLBACKS: i16 = 100;
const WEAKEST_THROW: i32 = 700;
const THROW_SPREAD: u16 = 1200;
const DROP: i32 = 300;

/// The claw's own state. Its hole is [`RecordId::CLAW`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Claw {
    /// Timer callbacks until it opens again; 0 while it is open.
    pub rest: i16,
}

impl<const BALLS: usize> Game<BALLS> {
    pub(crate) fn ball_in_claw(&self) -> Option<usize> {
        self.records[RecordId::CLAW].contact.owner()
    }

    pub(super) fn close_claw(&mut self, events: &mut Vec<Event>) {
        self.records[RecordId::CLAW].contact = Contact::FILLED;
        self.claw.rest = CLAW_REST_CALLBACKS;
        self.play(Sound::Claw, events);
    }

    pub(super) fn throw_from_claw(&mut self, mover: Mover) {
        let throw = WEAKEST_THROW + self.draw_below(THROW_SPREAD);
        let ball = &mut self.balls[mover.index];
        ball.velocity = Vector::new(-throw, DROP);
        ball.escape();
    }

    pub(crate) fn rest_claw(&mut self) {
        if self.claw.rest == 0 {
            return;
        }
        self.claw.rest = self.claw.rest.wrapping_sub(1);
        if self.claw.rest == 0 {
            self.records[RecordId::CLAW].contact = Contact::FREE;
        }
    }
}
