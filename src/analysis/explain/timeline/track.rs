//! Values against rows, kept as changes only.

use serde::{Serialize, Serializer};

use crate::compare::Difference;

/// Each value holds from its row on. A row is stored as its distance from the one before.
#[derive(Serialize)]
pub(super) struct Track<T> {
    gaps: Vec<usize>,
    values: Vec<T>,
    #[serde(skip)]
    last_row: usize,
}

#[derive(Default, Serialize)]
pub(super) struct Column {
    pub recorded: Track<Cell>,
    pub replayed: Track<Cell>,
}

#[derive(PartialEq)]
pub(super) enum Cell {
    Unknown,
    AsRecorded,
    /// The engine's value is not the recorded one, but agrees in the digits that were printed.
    Rounded(String),
    Text(String),
}

impl<T: PartialEq> Track<T> {
    pub fn set(&mut self, row: usize, value: T) {
        if self.values.last() != Some(&value) {
            self.gaps.push(row - self.last_row);
            self.values.push(value);
            self.last_row = row;
        }
    }
}

impl<T> Default for Track<T> {
    fn default() -> Self {
        Self { gaps: Vec::new(), values: Vec::new(), last_row: 0 }
    }
}

impl Column {
    pub fn set(&mut self, row: usize, [recorded, replayed]: [Option<String>; 2], is_rounded: bool) {
        let replayed = match replayed {
            None => Cell::Unknown,
            same if same == recorded => Cell::AsRecorded,
            Some(text) => Cell::of_engine(text, is_rounded),
        };
        self.replayed.set(row, replayed);
        self.recorded.set(row, recorded.into());
    }

    pub fn set_difference(&mut self, row: usize, Difference { expected, got, .. }: &Difference) {
        self.recorded.set(row, Cell::Text(expected.clone()));
        self.replayed.set(row, Cell::Text(got.clone()));
    }
}

impl Cell {
    pub fn of_engine(text: String, is_rounded: bool) -> Self {
        if is_rounded { Self::Rounded(text) } else { Self::Text(text) }
    }
}

impl From<Option<String>> for Cell {
    fn from(text: Option<String>) -> Self {
        text.map_or(Self::Unknown, Self::Text)
    }
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unknown => serializer.serialize_none(),
            Self::AsRecorded => serializer.serialize_bool(true),
            Self::Rounded(text) => [text].serialize(serializer),
            Self::Text(text) => serializer.serialize_str(text),
        }
    }
}
