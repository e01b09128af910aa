//! Spares the scan the records that are far from a ball. It never changes a result.

use super::{Kind, Record, RecordId, Table};
use crate::physics::BROADPHASE_MARGIN;
use crate::vector::MILLIPIXELS_PER_PIXEL;
use crate::{SPEED_LIMIT, Vector};

const CELL: i32 = 16 * MILLIPIXELS_PER_PIXEL;
const COLUMNS: i32 = Table::WIDTH as i32 * MILLIPIXELS_PER_PIXEL / CELL + 1;
const ROWS: i32 = Table::HEIGHT as i32 * MILLIPIXELS_PER_PIXEL / CELL + 1;
/// From a cell's middle, for a ball that is anywhere in it or one move off the table.
const REACH: i32 = CELL / 2 + SPEED_LIMIT + BROADPHASE_MARGIN;

#[derive(Debug)]
pub struct Grid(Vec<Vec<RecordId>>);

impl Grid {
    pub fn new(records: &[Record]) -> Self {
        let near = |cell: i32| {
            let middle = |index| index * CELL + CELL / 2;
            let middle = Vector::new(middle(cell % COLUMNS), middle(cell / COLUMNS));
            let is_near = |it: &Record| it.kind != Kind::Ball && it.bounds.covers(middle, REACH);
            (1..).zip(records).filter(|(_, it)| is_near(it)).map(|(id, _)| RecordId(id)).collect()
        };
        Self((0..COLUMNS * ROWS).map(near).collect())
    }

    pub fn cell(&self, position: Vector) -> &[RecordId] {
        let column = (position.x / CELL).clamp(0, COLUMNS - 1);
        let row = (position.y / CELL).clamp(0, ROWS - 1);
        &self.0[(row * COLUMNS + column) as usize]
    }
}
