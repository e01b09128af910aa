//! P5: one pass over the records, in id order.

use super::motion::{Collision, Motion};
use crate::difference::Difference;
use crate::vector::millipixels;
use crate::{Event, Game, Kind, Layers, RecordId, Result, TABLE, Table};

/// P4: how far outside a record's bounds a prediction may end, in millipixels.
pub const BROADPHASE_MARGIN: i32 = 5000;

impl<const BALLS: usize> Game<BALLS> {
    pub(super) fn scan(&mut self, motion: &mut Motion, events: &mut Vec<Event>) -> Result {
        // P3
        let is_upper = motion.from.y < millipixels(Table::LAYER_BORDER);
        let layer = if is_upper { Layers::UPPER } else { Layers::LOWER };
        for (id, record) in TABLE.around(motion.from) {
            let is_near = record.bounds.covers(motion.to, BROADPHASE_MARGIN);
            if !(is_near && self.records[id].active && record.layers.contains(layer)) {
                continue;
            }
            match record.kind {
                Kind::Line => motion.meet_line(id, record),
                Kind::Circle => motion.meet_circle(id, record)?,
                Kind::Hole => self.meet_hole(motion, id, events)?,
                Kind::Trigger => self.meet_trigger(motion, id, events)?,
                Kind::Magnet => self.meet_magnet(motion, id, events)?,
                Kind::Ball => {}
            }
        }
        self.meet_wheel_guard(motion)?;
        self.meet_other_balls(motion)
    }

    /// The last records stand for the balls, and their bounds go where those go. The second
    /// also stands for every later ball.
    fn meet_other_balls(&self, motion: &mut Motion) -> Result {
        let lifted = self.ball_in_claw().filter(|_| Self::has(Difference::ClawLiftsItsBall));
        if lifted == Some(motion.mover.index) {
            return Ok(());
        }
        let records = RecordId::BALLS.map(|id| (id, &TABLE[id]));
        for (index, other) in self.balls.iter().enumerate() {
            let (id, record) = records[index.min(1)];
            let is_near = record.bounds.covers(motion.to - other.position, BROADPHASE_MARGIN);
            if index != motion.mover.index
                && is_near
                && lifted != Some(index)
                && self.records[id].active
                && let Some(surface) = motion.tangent_met(other.position, record.size)?
            {
                motion.collect(Collision { record: id, surface, other_ball: Some(index) });
            }
        }
        Ok(())
    }
}
