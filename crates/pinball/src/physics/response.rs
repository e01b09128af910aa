//! How a surface changes a ball's velocity and spin: P10 to P13.
//!
//! Every Real operation rounds, so their order matters.

use borland::{Real48, real};

use super::motion::Collision;
use crate::ball::Mover;
use crate::{Ball, Game, Result, TABLE, Vector};

const SPIN_GRIP: Real48 = real!(0.4);
const SPIN_GAIN: Real48 = real!(0.02);
/// How much of its approach a ball loses to a free ball that it hits.
const BALL_GIVE: i32 = 1000;

#[derive(Clone, Copy)]
pub(super) struct Response {
    velocity: Vector,
    pub kicked: bool,
}

impl Response {
    pub fn apply(self, ball: &mut Ball) {
        ball.velocity = self.velocity;
        ball.position += self.velocity;
    }
}

/// Converts between the table's axes and those along and into a surface.
struct Surface {
    dx: Real48,
    dy: Real48,
    length: Real48,
}

impl Surface {
    fn new(direction: Vector) -> Result<Self> {
        Ok(Self {
            dx: direction.x.into(),
            dy: direction.y.into(),
            length: direction.length().value()?,
        })
    }

    fn split(&self, Vector { x, y }: Vector) -> Result<(i32, i32)> {
        let Self { dx, dy, length } = *self;
        Ok((((x * dx + y * dy) / length).round()?, ((y * dx - x * dy) / length).round()?))
    }

    fn join(&self, along: i32, into: i32) -> Result<Vector> {
        let Self { dx, dy, length } = *self;
        Ok(Vector::new(
            ((along * dx - into * dy) / length).round()?,
            ((into * dx + along * dy) / length).round()?,
        ))
    }
}

impl<const BALLS: usize> Game<BALLS> {
    /// Works out the mover's new velocity, and changes its spin and a ball that it hits.
    pub(super) fn respond(&mut self, mover: Mover, collision: Collision) -> Result<Response> {
        let material = &TABLE[collision.record].material;
        let surface = Surface::new(collision.surface)?;
        // The speed limit keeps both far from overflow.
        let (sliding, mut approach) = surface.split(self.balls[mover.index].velocity)?;

        // P13
        if let Some(other) = collision.other_ball.map(|index| &mut self.balls[index])
            && !other.is_held()
        {
            other.velocity += surface.join(0, approach)?;
            approach -= BALL_GIVE;
        }

        let ball = &mut self.balls[mover.index];
        let pressure = if sliding < 0 { -approach.abs() } else { approach.abs() };
        let along = (ball.spin * SPIN_GRIP - pressure * material.tangent).round()?;
        let mut into = (-approach * (1 + material.normal)).round()?;
        // P12
        let kicked =
            material.kick != 0 && approach > material.threshold.into() && !self.tilt.tilted;
        if kicked {
            into -= i32::from(material.kick);
        }

        ball.spin = (ball.spin + sliding * SPIN_GAIN * material.tangent).value()?;
        Ok(Response { velocity: ball.velocity + surface.join(along, into)?, kicked })
    }
}
