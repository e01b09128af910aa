//! N1 and N2: nudges, and the tilt that too many of them bring.

use crate::{Event, Game, Mode, Sound, Vector};

const SPREAD: u16 = 100;
const METER_STEP: i16 = 40;
const METER_LIMIT: i16 = 100;

/// Which way a nudge pushes the balls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nudge {
    /// And a little up.
    Left,
    /// And a little up.
    Right,
    /// Up the table.
    Forward,
}

impl Nudge {
    fn impulse(self) -> Vector {
        match self {
            Self::Left => Vector::new(-300, -150),
            Self::Right => Vector::new(300, -150),
            Self::Forward => Vector::new(0, -400),
        }
    }
}

/// What nudges have led to in this turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tilt {
    /// It rises with each nudge, and falls with time.
    pub meter: i16,
    /// Tilt suppresses flippers, kicks, sounds and scores.
    pub tilted: bool,
}

impl Tilt {
    /// Whether one more nudge would tilt the table.
    pub fn is_near(self) -> bool {
        !self.tilted && self.meter > METER_LIMIT - METER_STEP
    }

    pub(crate) fn settle(&mut self) {
        if self.meter > 0 {
            self.meter -= 1;
        }
    }
}

impl<const BALLS: usize> Game<BALLS> {
    pub(crate) fn nudge(&mut self, nudge: Nudge, events: &mut Vec<Event>) {
        if self.mode != Mode::Playing || self.tilt.tilted || self.waits_for_launch() {
            return;
        }
        self.play(Sound::Nudge, events);
        let mut impulse = self.draw_impulse(nudge);
        // N2: the usual draw is made and dropped.
        if self.balls.are_several() {
            impulse = self.draw_impulse(nudge);
        }
        for ball in self.balls.iter_mut() {
            ball.velocity += impulse;
        }

        self.tilt.meter = self.tilt.meter.wrapping_add(METER_STEP);
        if self.tilt.meter > METER_LIMIT {
            self.play(Sound::Tilt, events);
            self.tilt.tilted = true;
            self.clear_key_flags();
        }
    }

    fn draw_impulse(&mut self, nudge: Nudge) -> Vector {
        nudge.impulse() + Vector::new(self.draw_below(SPREAD) - i32::from(SPREAD / 2), 0)
    }
}
