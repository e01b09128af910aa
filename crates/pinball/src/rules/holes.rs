//! P7: holes take a ball, hold it, and then send it on.

use crate::ball::Mover;
use crate::difference::Difference;
use crate::physics::Motion;
use crate::{Ball, Contact, Effect, Event, Game, Lamps, RecordId, Result, Sound, TABLE, Vector};

/// H5: what the special hole's contact word is while the respawn is armed.
const RESPAWN_ARMED: Contact = Contact(2);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Hole {
    Lock,
    Claw,
    Special,
}

impl Hole {
    fn of(id: RecordId) -> Self {
        match id {
            RecordId::CLAW => Self::Claw,
            RecordId::SPECIAL_HOLE => Self::Special,
            _ => Self::Lock,
        }
    }

    /// A held ball makes one substep in each timer callback.
    fn is_done_with(self, ball: &Ball) -> bool {
        ball.capture_age >= if self == Self::Claw { 40 } else { 20 }
    }
}

impl<const BALLS: usize> Game<BALLS> {
    pub(crate) fn meet_hole(
        &mut self,
        motion: &mut Motion,
        id: RecordId,
        events: &mut Vec<Event>,
    ) -> Result {
        let mover = motion.mover;
        let is_inside = TABLE[id].encloses(motion.from)?;
        let accepts = self.hole_accepts(id, mover);
        if is_inside && accepts {
            motion.hole = Some(id);
            self.hold(mover, id, events);
        } else if !is_inside && !accepts && self.records[id].contact.is_set() {
            motion.meet_circle(id, &TABLE[id])?;
        } else if is_inside && Self::has(Difference::HolesKickOut) {
            self.kick_out(motion, id)?;
        }
        Ok(())
    }

    fn hole_accepts(&self, id: RecordId, mover: Mover) -> bool {
        let ball = &self.balls[mover.index];
        match self.records[id].contact {
            _ if ball.is_escaping() => false,
            _ if self.holes_are_closed() && !ball.is_held() => false,
            Contact::FILLED => false,
            Contact::FREE => true,
            _ if ball.is_held() => true,
            // H1: a lock that was made in multiball still takes a ball of its owner's number.
            owner => Hole::of(id) == Hole::Lock && owner == self.owner_word(mover),
        }
    }

    fn hold(&mut self, mover: Mover, id: RecordId, events: &mut Vec<Event>) {
        if !self.balls[mover.index].is_held() {
            self.play(Sound::Capture, events);
        }
        self.records[id].contact = self.owner_word(mover);
        let ball = &mut self.balls[mover.index];
        ball.capture_age = ball.capture_age.wrapping_add(1);
        let hole = Hole::of(id);
        if !hole.is_done_with(ball) {
            return;
        }
        match hole {
            Hole::Lock => self.complete_lock(mover, id, events),
            Hole::Claw => self.close_claw(events),
            Hole::Special => self.complete_special(),
        }
        if !self.tilt.tilted {
            self.add_record_score(id, events);
        }
    }

    /// H5
    fn complete_special(&mut self) {
        self.records[RecordId::SPECIAL_HOLE].contact = RESPAWN_ARMED;
        if !self.tilt.tilted {
            let player = self.player_mut();
            player.lit_items.light(Lamps::SPECIAL);
            player.effect = Some(Effect::Multiball);
        }
    }

    /// This comes after the scan and the response, because a capture ends neither.
    pub(crate) fn finish_hold(&mut self, mover: Mover, id: RecordId, events: &mut Vec<Event>) {
        let ball = &mut self.balls[mover.index];
        ball.position = TABLE[id].origin.to_millipixels();
        ball.velocity = Vector::default();
        match Hole::of(id) {
            hole if !hole.is_done_with(ball) => {}
            Hole::Claw => self.throw_from_claw(mover),
            Hole::Lock | Hole::Special => self.take_ball(mover, events),
        }
    }

    pub(super) fn is_single_capture(&self, mover: Mover) -> bool {
        if Self::has(Difference::SurvivorIsSingle) {
            !self.balls.are_several()
        } else {
            !self.is_multiball(mover)
        }
    }

    /// H3 and H4
    fn take_ball(&mut self, mover: Mover, events: &mut Vec<Event>) {
        let is_single = self.is_single_capture(mover);
        if is_single {
            self.start_panel_if_full();
        }
        if is_single && !self.tilt.tilted {
            self.balls[mover.index] = Ball::served();
        } else {
            self.lose_ball(mover, events);
        }
    }
}
