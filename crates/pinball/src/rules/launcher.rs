//! The launcher, and the shooter stop below it.

use borland::long;

use crate::ball::Mover;
use crate::{Ball, Event, Game, Mode, Slot, Sound};

const MAX_CHARGE: i16 = 12;
const WEAKEST_LAUNCH: i32 = 3300;
const LAUNCH_STEP: i32 = 38;
const LAUNCH_SPREAD: u16 = 40;
/// A ball that leaves the shooter stop more slowly than this has come to rest.
const RESTING_SPEED: i32 = 100;

impl<const BALLS: usize> Game<BALLS> {
    pub(crate) fn charge_launcher(&mut self) {
        if self.balls.waiting().is_some() && self.launcher_charge < MAX_CHARGE {
            self.launcher_charge += 1;
        }
    }

    pub(crate) fn fire_launcher(&mut self, events: &mut Vec<Event>) {
        if self.mode == Mode::Attract {
            return self.new_game(1, events);
        }
        let Some(index) = self.balls.waiting().filter(|_| self.launcher_charge != 0) else {
            return;
        };
        let charge = long::mul(self.launcher_charge.into(), LAUNCH_STEP);
        let speed = WEAKEST_LAUNCH + charge + self.draw_below(LAUNCH_SPREAD);
        let ball = &mut self.balls[index];
        ball.waiting = false;
        ball.velocity.y = -speed;
        self.launcher_charge = 0;
        self.mode = Mode::Playing;
        self.play(Sound::Launch, events);
    }

    /// H8, after the ball has bounced.
    pub(crate) fn meet_shooter_stop(&mut self, mover: Mover, events: &mut Vec<Event>) {
        if self.balls[mover.index].velocity.y <= -RESTING_SPEED {
            return;
        }
        if mover.slot == Slot::FIRST {
            self.balls[mover.index] = Ball::served();
        } else {
            self.lose_ball(mover, events);
        }
    }
}
