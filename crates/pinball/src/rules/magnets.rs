//! P9: a magnet brakes a falling ball, and throws it back up once.

use crate::physics::Motion;
use crate::vector::{millipixels, quotient};
use crate::{Event, Game, RecordId, Result, Sound, TABLE, Vector};

const BRAKING: i32 = 600;
const THROWING_SPEED: i32 = 3400;
const CENTRING_SUBSTEPS: i32 = 16;

impl<const BALLS: usize> Game<BALLS> {
    pub(crate) fn meet_magnet(
        &mut self,
        motion: &mut Motion,
        id: RecordId,
        events: &mut Vec<Event>,
    ) -> Result {
        let field = TABLE[id].bounds;
        if !field.covers(motion.from, 0) {
            return Ok(());
        }
        let centre = millipixels(field.left).midpoint(millipixels(field.right));
        let velocity = &mut self.balls[motion.mover.index].velocity;
        *velocity = Vector::new(
            quotient(centre - motion.from.x, CENTRING_SUBSTEPS)?,
            if velocity.y > BRAKING { velocity.y - BRAKING } else { -THROWING_SPEED },
        );
        motion.to = motion.from + *velocity;
        if !field.covers(motion.to, 0) {
            self.records[id].active = false;
            self.play(Sound::Magnet, events);
        }
        Ok(())
    }
}
