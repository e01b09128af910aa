//! X8 and X9: what keeps a crowd of balls from settling in the wheel and the holes.

use borland::Real48;

use crate::difference::Difference;
use crate::physics::{Collision, Motion};
use crate::vector::millipixels;
use crate::{Game, RecordId, Result, TABLE, Vector};

/// X8: how near to the hub a ball's centre can come during the panel, in pixels.
pub const GUARD_RADIUS: i16 = 48;
/// In pixels. A ball that is no further inside a rim than this is left alone.
const RIM_DEPTH: i16 = 4;
const KICK_SPEED: i32 = 3000;

impl<const BALLS: usize> Game<BALLS> {
    pub(super) fn holes_are_closed(&self) -> bool {
        Self::has(Difference::PanelClosesHoles) && self.wheel_panel.is_running()
    }

    pub(crate) fn meet_wheel_guard(&self, motion: &mut Motion) -> Result {
        if !self.holes_are_closed() || motion.hole.is_some() {
            return Ok(());
        }
        let hub = TABLE[RecordId::HUB].origin.to_millipixels();
        let Vector { x, y } = motion.to - hub;
        if x.abs().max(y.abs()) < millipixels(GUARD_RADIUS)
            && let Some(surface) = motion.tangent_met(hub, GUARD_RADIUS)?
        {
            motion.collect(Collision { record: RecordId::HUB, surface, other_ball: None });
        }
        Ok(())
    }

    /// For a ball inside a hole that refuses it.
    pub(super) fn kick_out(&mut self, motion: &mut Motion, id: RecordId) -> Result {
        let (hole, ball) = (&TABLE[id], &mut self.balls[motion.mover.index]);
        let centre = hole.origin.to_millipixels();
        if ball.is_escaping() || !(motion.from - centre).is_within(hole.size - RIM_DEPTH)? {
            return Ok(());
        }
        let away = centre - TABLE[RecordId::HUB].origin.to_millipixels();
        let length = away.length().value()?;
        let scaled = |component| (Real48::from(component) * KICK_SPEED / length).round();
        ball.velocity = Vector::new(scaled(away.x)?, scaled(away.y)?);
        ball.position = centre;
        // One step on, it is still deep enough to be kicked again.
        ball.escape();
        *motion = Motion { hole: motion.hole, ..Motion::predict(motion.mover, ball) };
        Ok(())
    }
}
