//! The launcher, and the shooter stop below it.

use borland::long;

use crate::ball::Mover;
use crate::difference::Difference;
use crate::{Ball, Event, Game, Mode, Slot, Sound};

/// How far the launcher can be drawn back.
pub const MAX_CHARGE: i16 = 12;
const WEAKEST_LAUNCH: i32 = 3300;
const LAUNCH_STEP: i32 = 38;
const LAUNCH_SPREAD: u16 = 40;
/// A ball that leaves the shooter stop more slowly than this has come to rest.
const RESTING_SPEED: i32 = 100;

impl<const BALLS: usize> Game<BALLS> {
    /// T4: whether a ball in the launcher holds up the table.
    pub(crate) fn waits_for_launch(&self) -> bool {
        let others_play =
            Self::has(Difference::PlayGoesOnWhileOneWaits) && self.balls.are_several();
        self.balls.waiting().is_some() && !others_play
    }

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
        if Self::has(Difference::SharedLauncher) {
            // Whatever pushed it while it waited must not spoil the launch.
            *ball = Ball::served();
        }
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
        let may_wait = if Self::has(Difference::SharedLauncher) {
            self.balls.waiting().is_none()
        } else {
            mover.slot == Slot::FIRST
        };
        if may_wait {
            self.balls[mover.index] = Ball::served();
        } else {
            self.lose_ball(mover, events);
        }
    }
}
