//! The table: 175 records. Their geometry is what the ball's centre meets.

mod grid;
mod id;
mod layout;
mod record;
mod shapes;
mod state;

use std::ops::Index;
use std::sync::LazyLock;

pub use id::RecordId;
pub use record::{Bounds, Flags, Kind, Layers, Material, Record};
pub use state::{Contact, RecordState, RecordStates};

use crate::Vector;
use grid::Grid;

/// The game's table. What changes about it in play is in [`Game::records`](crate::Game::records).
pub static TABLE: LazyLock<Table> = LazyLock::new(Table::lay_out);

/// All the records.
#[derive(Debug)]
pub struct Table {
    records: Vec<Record>,
    grid: Grid,
}

impl Table {
    /// The highest id.
    pub const RECORD_COUNT: u16 = 175;
    /// In pixels.
    pub const WIDTH: i16 = 340;
    /// In pixels.
    pub const HEIGHT: i16 = 460;
    /// The first row of pixels in the lower layer.
    pub const LAYER_BORDER: i16 = 230;

    fn lay_out() -> Self {
        let mut draft = shapes::Draft::default();
        layout::lay_out(&mut draft);
        let records = draft.finish();
        Self { grid: Grid::new(&records), records }
    }

    /// The records in id order.
    pub fn iter(&self) -> impl Iterator<Item = (RecordId, &Record)> {
        (1..).map(RecordId).zip(&self.records)
    }

    /// In id order, at least the fixed records whose broadphase one move from `position` can pass.
    pub(crate) fn around(&self, position: Vector) -> impl Iterator<Item = (RecordId, &Record)> {
        self.grid.cell(position).iter().map(|&id| (id, &self[id]))
    }
}

impl Index<RecordId> for Table {
    type Output = Record;

    fn index(&self, id: RecordId) -> &Record {
        &self.records[usize::from(id.0) - 1]
    }
}
