//! The integrator: gravity, prediction, scan, response, publication.

mod motion;
mod response;
mod scan;

use borland::Real48;

pub(crate) use motion::{Collision, Motion};
pub(crate) use scan::BROADPHASE_MARGIN;

use crate::ball::Mover;
use crate::difference::Difference;
use crate::rules::Loss;
use crate::vector::millipixels;
use crate::{Event, Flags, Game, RecordId, Result, Slot, TABLE, Table, Vector};

/// Added to the downward velocity in each substep.
pub const GRAVITY: i32 = 15;
/// The greatest speed at the start of a move, in millipixels a substep.
pub const SPEED_LIMIT: i32 = 3800;

/// How a substep ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Nothing stopped the ball.
    Moved,
    /// It bounced off this record.
    Hit(RecordId),
    /// It hit this drain line.
    Drained(RecordId),
    /// It was about to leave the table.
    LeftTable,
    /// The slot has no ball, or its ball waits in the launcher.
    NoBall,
    /// This hole holds it, or has just finished with it.
    Captured(RecordId),
}

impl Outcome {
    /// What the reference program's `substep` returns.
    pub const fn code(self) -> i16 {
        match self {
            Self::Moved => 0,
            Self::Hit(_) => 1,
            Self::Drained(_) => 2,
            Self::LeftTable => 3,
            Self::NoBall => 4,
            Self::Captured(_) => 5,
        }
    }

    /// The record that stopped the ball.
    pub const fn record(self) -> Option<RecordId> {
        match self {
            Self::Hit(id) | Self::Drained(id) | Self::Captured(id) => Some(id),
            Self::Moved | Self::LeftTable | Self::NoBall => None,
        }
    }
}

impl<const BALLS: usize> Game<BALLS> {
    /// Moves one ball once, and appends what that causes to `events`.
    pub fn substep(&mut self, slot: Slot, events: &mut Vec<Event>) -> Result<Outcome> {
        self.move_ball(self.balls.mover(slot, 0), events)
    }

    pub(crate) fn move_ball(
        &mut self,
        mover: Option<Mover>,
        events: &mut Vec<Event>,
    ) -> Result<Outcome> {
        let Some(mover) = mover.filter(|it| !self.balls[it.index].waiting) else {
            return Ok(Outcome::NoBall);
        };
        let ball = &mut self.balls[mover.index];
        ball.velocity = limited(ball.velocity + Vector::new(0, GRAVITY))?;
        let mut motion = Motion::predict(mover, ball);
        if !is_on_table(motion.to) {
            self.lose_ball(mover, events);
            return Ok(Outcome::LeftTable);
        }

        self.scan(&mut motion, events)?;
        let ball = &mut self.balls[mover.index];
        if ball.is_escaping() {
            ball.capture_age += 1;
        } else if motion.hole.is_none() {
            ball.capture_age = 0;
        }

        let outcome = match motion.collision {
            Some(collision) => self.resolve(mover, collision, events)?,
            None => {
                ball.position = motion.to;
                Outcome::Moved
            }
        };
        let Some(hole) = motion.hole else { return Ok(outcome) };
        self.finish_hold(mover, hole, events);
        Ok(Outcome::Captured(hole))
    }

    fn resolve(
        &mut self,
        mover: Mover,
        hit: Collision,
        events: &mut Vec<Event>,
    ) -> Result<Outcome> {
        let response = self.respond(mover, hit)?;
        // T6
        if mover.slot == Slot::FIRST || Self::has(Difference::AnyBallSetsLastHit) {
            self.last_hit = hit.record;
        }
        let flags = TABLE[hit.record].flags;
        if flags.contains(Flags::DRAIN) {
            // M3: a respawned ball goes on with the response of the one that drained.
            if self.lose_ball(mover, events) == Loss::Respawned {
                response.apply(&mut self.balls[mover.index]);
            }
            return Ok(Outcome::Drained(hit.record));
        }
        response.apply(&mut self.balls[mover.index]);
        self.reward_hit(hit.record, response.kicked, events)?;
        if flags.contains(Flags::SHOOTER_STOP) {
            self.meet_shooter_stop(mover, events);
        }
        Ok(Outcome::Hit(hit.record))
    }
}

/// P1
fn limited(velocity: Vector) -> Result<Vector> {
    let square = |component: i32| u64::from(component.unsigned_abs()).pow(2);
    if square(velocity.x) + square(velocity.y) <= square(SPEED_LIMIT) {
        return Ok(velocity);
    }
    let speed = velocity.length().value()?;
    let scaled = |component| (Real48::from(component) * SPEED_LIMIT / speed).round();
    Ok(Vector::new(scaled(velocity.x)?, scaled(velocity.y)?))
}

/// P2
fn is_on_table(position: Vector) -> bool {
    (1..=millipixels(Table::WIDTH)).contains(&position.x)
        && (1..=millipixels(Table::HEIGHT)).contains(&position.y)
}
