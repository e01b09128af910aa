//! The light that goes round the rotating targets.

use borland::{Real48, real};

use crate::{Game, RecordId, Result};

/// Otherwise spin could grow until it held a ball on a slope.
const SPIN_KEPT: Real48 = real!(0.75);

/// Where the light is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rotation {
    /// Below [`PHASES`](Self::PHASES).
    pub phase: usize,
    /// Below [`CALLBACKS_PER_PHASE`](Self::CALLBACKS_PER_PHASE).
    pub clock: usize,
}

impl Rotation {
    /// One for each target.
    pub const PHASES: usize = RecordId::ROTATING_TARGETS.len();
    /// How long a target stays lit.
    pub const CALLBACKS_PER_PHASE: usize = 12;

    /// The target that pays extra.
    pub fn lit_target(self) -> RecordId {
        RecordId::ROTATING_TARGETS[self.phase]
    }
}

impl<const BALLS: usize> Game<BALLS> {
    /// The balls lose spin by the same clock.
    pub(crate) fn advance_rotation(&mut self) -> Result {
        let Rotation { phase, clock } = &mut self.rotation;
        *clock = (*clock + 1) % Rotation::CALLBACKS_PER_PHASE;
        if *clock == 0 {
            *phase = (*phase + 1) % Rotation::PHASES;
            for ball in self.balls.iter_mut() {
                ball.spin = (ball.spin * SPIN_KEPT).value()?;
            }
        }
        Ok(())
    }
}
