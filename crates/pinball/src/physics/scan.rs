//! Finds the record that a motion meets.

use borland::{Real48, RuntimeError};

use crate::vector::{MILLIPIXELS_PER_PIXEL, millipixels};
use crate::{Ball, Bounds, Flags, Kind, Layers, Record, RecordId, Table, Vector};

const BROADPHASE_MARGIN: i32 = 5000;

/// A response moves the ball unchecked, and in a corner that can put it behind the other wall.
/// So a line still holds a ball that is this far behind it.
const LINE_DEPTH: i32 = 5000;
/// At a sharp outer corner that much would reach through the other side, and trap a ball.
const THIN_LINE_DEPTH: i32 = 20;

pub(super) struct Motion {
    from: Vector,
    pub to: Vector,
    velocity: Vector,
}

pub(super) struct Collision {
    pub record: RecordId,
    /// The surface's direction. Its open side is on the left, as seen on screen.
    pub surface: Vector,
}

impl Motion {
    pub fn predict(ball: &Ball) -> Self {
        Self { from: ball.position, to: ball.position + ball.velocity, velocity: ball.velocity }
    }

    /// P3 to P6: the first in id order, however near a later one is.
    pub fn first_collision(&self, table: &Table) -> Result<Option<Collision>, RuntimeError> {
        let upper = self.from.y < millipixels(Table::LAYER_BORDER);
        let layer = if upper { Layers::UPPER } else { Layers::LOWER };
        for (id, record) in table.iter() {
            if !(self.ends_near(record.bounds) && record.active && record.layers.contains(layer)) {
                continue;
            }
            let surface = match record.kind {
                Kind::LINE => self.meet_line(record),
                Kind::CIRCLE => self.meet_circle(record)?,
                _ => None,
            };
            if let Some(surface) = surface {
                return Ok(Some(Collision { record: id, surface }));
            }
        }
        Ok(None)
    }

    fn ends_near(&self, bounds: Bounds) -> bool {
        let widened = |low, high| {
            millipixels(low) - BROADPHASE_MARGIN..=millipixels(high) + BROADPHASE_MARGIN
        };
        widened(bounds.left, bounds.right).contains(&self.to.x)
            && widened(bounds.top, bounds.bottom).contains(&self.to.y)
    }

    /// Depths and distances along the line are multiplied by its length.
    fn meet_line(&self, line: &Record) -> Option<Vector> {
        let direction = line.extent.to_direction();
        let offsets = [self.from, self.to].map(|point| point - line.origin.to_millipixels());

        let [depth, next_depth] = offsets.map(|offset| offset.dot(direction.turned()));
        let reach = if line.flags.contains(Flags::THIN) { THIN_LINE_DEPTH } else { LINE_DEPTH };
        let sinks_in = next_depth > depth.max(0) && depth <= i32::from(line.size) * reach;

        let along = offsets.map(|offset| offset.dot(direction));
        let end = direction.dot(direction).wrapping_mul(MILLIPIXELS_PER_PIXEL);
        let passes_by = along.iter().all(|&a| a < 0) || along.iter().all(|&a| a > end);

        (sinks_in && !passes_by).then_some(direction)
    }

    /// The surface is the tangent nearest to the position before the move.
    fn meet_circle(&self, circle: &Record) -> Result<Option<Vector>, RuntimeError> {
        let centre = circle.origin.to_millipixels();
        let tangent = (self.from - centre).turned();
        if self.velocity.dot(tangent.turned()) <= 0 {
            return Ok(None);
        }
        let radius = Real48::from(millipixels(circle.size));
        let ends_inside = (self.to - centre).length_squared().compare(radius.sqr())?.is_lt();
        Ok(ends_inside.then_some(tangent))
    }
}
