//! One predicted move, and whether it meets a line or a circle.

use borland::Real48;

use crate::ball::Mover;
use crate::vector::{MILLIPIXELS_PER_PIXEL, millipixels};
use crate::{Ball, Flags, Record, RecordId, Result, Vector};

/// A response moves the ball unchecked, and in a corner that can put it behind the other wall.
/// So a line still holds a ball that is this far behind it.
const LINE_DEPTH: i32 = 5000;
/// At a sharp outer corner that much would reach through the other side, and trap a ball.
const THIN_LINE_DEPTH: i32 = 20;

/// What the scan works on.
pub struct Motion {
    pub mover: Mover,
    pub from: Vector,
    /// P5: kept apart from the ball's velocity, which records may change.
    pub to: Vector,
    /// The hole that holds the ball.
    pub hole: Option<RecordId>,
    pub collision: Option<Collision>,
}

#[derive(Clone, Copy)]
pub struct Collision {
    pub record: RecordId,
    /// The surface's direction. Its open side is on the left, as seen on screen.
    pub surface: Vector,
    /// The index of the ball that the record stands for.
    pub other_ball: Option<usize>,
}

impl Motion {
    pub fn predict(mover: Mover, ball: &Ball) -> Self {
        let (from, to) = (ball.position, ball.position + ball.velocity);
        Self { mover, from, to, hole: None, collision: None }
    }

    /// P6: the first candidate wins, however near a later one is.
    pub fn collect(&mut self, candidate: Collision) {
        self.collision.get_or_insert(candidate);
    }

    /// Depths and distances along the line are multiplied by its length.
    pub fn meet_line(&mut self, id: RecordId, line: &Record) {
        let direction = line.extent.to_direction();
        let offsets = [self.from, self.to].map(|point| point - line.origin.to_millipixels());

        let [depth, next_depth] = offsets.map(|offset| offset.dot(direction.turned()));
        let reach = if line.flags.contains(Flags::THIN) { THIN_LINE_DEPTH } else { LINE_DEPTH };
        let sinks_in = next_depth > depth.max(0) && depth <= i32::from(line.size) * reach;

        let along = offsets.map(|offset| offset.dot(direction));
        let end = direction.dot(direction) * MILLIPIXELS_PER_PIXEL;
        let passes_by = along.iter().all(|&a| a < 0) || along.iter().all(|&a| a > end);

        if sinks_in && !passes_by {
            self.collect(Collision { record: id, surface: direction, other_ball: None });
        }
    }

    pub fn meet_circle(&mut self, id: RecordId, circle: &Record) -> Result {
        if let Some(surface) = self.tangent_met(circle.origin.to_millipixels(), circle.size)? {
            self.collect(Collision { record: id, surface, other_ball: None });
        }
        Ok(())
    }

    /// If the move runs into this circle, the tangent nearest to the position before the move.
    pub fn tangent_met(&self, centre: Vector, radius: i16) -> Result<Option<Vector>> {
        let approaches = (self.to - self.from).dot(centre - self.from) > 0;
        let meets = approaches && (self.to - centre).is_within(radius)?;
        Ok(meets.then(|| (self.from - centre).turned()))
    }
}

impl Record {
    /// For a round record.
    pub(crate) fn encloses(&self, point: Vector) -> Result<bool> {
        (point - self.origin.to_millipixels()).is_within(self.size)
    }
}

impl Vector {
    /// Whether it is shorter than `radius` pixels.
    pub(crate) fn is_within(self, radius: i16) -> Result<bool> {
        Ok(self.length_squared().compare(Real48::from(millipixels(radius)).sqr())?.is_lt())
    }
}
