//! The table: 175 records. Their geometry is what the ball's centre meets.

mod layout;
mod record;
mod shapes;

use std::ops::{Index, IndexMut};

pub use record::{Bounds, Flags, Kind, Layers, Material, Record};

/// A record's number, from 1 to [`Table::RECORD_COUNT`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RecordId(pub u16);

/// All the records. The default is the game's layout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// Indexed by id. Element 0 takes no part in play.
    pub records: [Record; Self::RECORD_COUNT as usize + 1],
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

    /// The records in id order.
    pub fn iter(&self) -> impl Iterator<Item = (RecordId, &Record)> {
        (1..=Self::RECORD_COUNT).map(RecordId).zip(&self.records[1..])
    }
}

impl Default for Table {
    fn default() -> Self {
        let mut table = Self { records: [Record::default(); _] };
        layout::lay_out(&mut table);
        table
    }
}

impl Index<RecordId> for Table {
    type Output = Record;

    fn index(&self, id: RecordId) -> &Record {
        &self.records[usize::from(id.0)]
    }
}

impl IndexMut<RecordId> for Table {
    fn index_mut(&mut self, id: RecordId) -> &mut Record {
        &mut self.records[usize::from(id.0)]
    }
}
