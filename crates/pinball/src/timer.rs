//! One timer callback: the balls, then the mechanisms, then the flippers.

use crate::difference::Difference;
use crate::{Event, Game, Mode, Outcome, Result, Slot};

const FEWEST_SUBSTEPS: i16 = 3;

impl<const BALLS: usize> Game<BALLS> {
    /// Advances the game by 30 ms, and appends what that causes to `events`.
    pub fn timer(&mut self, events: &mut Vec<Event>) -> Result {
        let mut ball_is_active = false;
        if self.mode == Mode::Attract {
            self.attract.tick()?;
        } else if self.wheel_panel.is_running() && !Self::has(Difference::PanelRunsInPlay) {
            self.advance_panel();
        } else {
            if self.wheel_panel.is_running() {
                self.advance_panel();
            }
            self.move_balls(events)?;
            ball_is_active = !self.balls.is_empty() && !self.waits_for_launch();
        }
        // T4
        if ball_is_active {
            self.advance_rotation()?;
            self.records.count_down();
            self.tilt.settle();
            self.rest_claw();
        }
        self.move_flippers(ball_is_active, events)
    }

    /// T1: the most moves that a ball makes in one timer callback.
    pub fn substeps_per_callback(&self) -> i16 {
        self.speed.wrapping_add(FEWEST_SUBSTEPS)
    }

    /// T1 to T3: the slots are counted once, and each runs until something happens to its ball.
    fn move_balls(&mut self, events: &mut Vec<Event>) -> Result {
        let count = self.balls.len();
        for slot in Slot::first(count) {
            let mover = self.balls.mover(slot, count.saturating_sub(self.balls.len()));
            for _ in 0..self.substeps_per_callback() {
                if self.move_ball(mover, events)? != Outcome::Moved {
                    break;
                }
            }
        }
        Ok(())
    }
}
