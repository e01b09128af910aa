//! The integrator. A substep works on a copy of the ball, so a runtime error changes nothing.

mod response;
mod scan;

use borland::{Real48, RuntimeError};

use crate::vector::millipixels;
use crate::{Event, Flags, Game, RecordId, Table, Vector};
use scan::Motion;

/// Added to the downward velocity in each substep.
pub const GRAVITY: i32 = 15;
/// The greatest speed at the start of a move, in millipixels a substep.
pub const SPEED_LIMIT: i32 = 3800;

/// How a substep ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The ball met nothing.
    Moved,
    /// It bounced off this record.
    Hit(RecordId),
    /// It hit this drain line, and is out of play.
    Drained(RecordId),
    /// It was about to leave the table, and is out of play.
    LeftTable,
    /// The slot is empty, or there is no such slot.
    NoBall,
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
        }
    }

    /// The record that the ball bounced off.
    pub const fn record(self) -> Option<RecordId> {
        match self {
            Self::Hit(id) | Self::Drained(id) => Some(id),
            Self::Moved | Self::LeftTable | Self::NoBall => None,
        }
    }
}

impl Game {
    /// Moves the ball in slot 1 or 2 once, and appends what that causes to `events`.
    pub fn substep(&mut self, slot: i16, events: &mut Vec<Event>) -> Result<Outcome, RuntimeError> {
        let index = usize::try_from(slot).ok().and_then(|slot| slot.checked_sub(1));
        let Some(index) = index.filter(|&i| self.balls.get(i).is_some_and(|ball| ball.in_play))
        else {
            return Ok(Outcome::NoBall);
        };

        let mut ball = self.balls[index];
        ball.velocity = limited(ball.velocity + Vector::new(0, GRAVITY))?;
        let motion = Motion::predict(&ball);
        if !is_on_table(motion.to) {
            self.balls[index].in_play = false;
            return Ok(Outcome::LeftTable);
        }
        let Some(collision) = motion.first_collision(&self.table)? else {
            ball.position = motion.to;
            self.balls[index] = ball;
            return Ok(Outcome::Moved);
        };

        let id = collision.record;
        let record = &self.table[id];
        let kicked = ball.bounce(collision.surface, &record.material, self.tilted)?;
        ball.position += ball.velocity;
        ball.in_play = !record.flags.contains(Flags::DRAIN);
        self.balls[index] = ball;
        if slot == 1 {
            self.last_hit = id;
        }
        self.reward_hit(id, kicked, events);
        Ok(if ball.in_play { Outcome::Hit(id) } else { Outcome::Drained(id) })
    }
}

/// P1
fn limited(velocity: Vector) -> Result<Vector, RuntimeError> {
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
