//! Two values of one cell, and how far apart they are.

use borland::Real48;
use serde::Serialize;

use super::Draws;
use crate::spec::{ANSWERS_COLUMN, Asked, Extended, Field, Outcome, Value};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Difference {
    /// A field's path, or a reserved column.
    pub field: String,
    pub expected: String,
    pub got: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub real48: Option<RealDistance>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub f80: Option<RealDistance>,
    /// How far `got` is from `expected`, if they are seeds.
    #[serde(flatten)]
    pub draws: Option<Draws>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Whether `got` is a port's answer that the state is not legal.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub not_legal: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct RealDistance {
    pub expected_bytes: String,
    pub got_bytes: String,
    /// How far `got` is above `expected`.
    pub last_places: i64,
}

impl RealDistance {
    pub(super) fn new(expected: Real48, got: Real48) -> Self {
        let [expected_bytes, got_bytes] = [expected, got].map(|it| hex::encode(it.to_bytes()));
        Self { expected_bytes, got_bytes, last_places: got.ulps_from(expected) }
    }

    fn of_extended(expected: Extended, got: Extended) -> Option<Self> {
        Some(Self {
            expected_bytes: hex::encode(expected.to_bytes()),
            got_bytes: hex::encode(got.to_bytes()),
            last_places: got.last_places_from(expected)?,
        })
    }
}

impl Difference {
    pub fn new(field: &str, expected: impl ToString, got: impl ToString) -> Self {
        let (expected, got) = (expected.to_string(), got.to_string());
        Self { field: field.to_owned(), expected, got, ..Self::default() }
    }

    pub fn of_values(name: &str, expected: &Value, got: &Value) -> Self {
        let real48 = match (expected, got) {
            (&Value::Real48(a), &Value::Real48(b)) => Some(RealDistance::new(a, b)),
            _ => None,
        };
        let f80 = match (expected, got) {
            (&Value::F80(a), &Value::F80(b)) => RealDistance::of_extended(a, b),
            _ => None,
        };
        Self { real48, f80, ..Self::new(name, expected, got) }
    }

    pub fn of_outcomes(expected: &Outcome, got: &Outcome) -> Self {
        let not_legal = got.is_not_legal();
        let note = "the port calls the state before this step not legal, but the original had it";
        let note = not_legal.then(|| note.to_owned());
        Self { not_legal, note, ..Self::new("result", expected, got) }
    }

    pub fn of_answers(expected: &Asked, got: &Asked) -> Self {
        Self::new(ANSWERS_COLUMN, expected, got).with_note("these are the answers asked for")
    }

    /// Takes the field's bytes in two states.
    pub fn of_field(field: &Field, expected: &[u8], got: &[u8]) -> Self {
        let (expected, got) = (field.scalar.decode(expected), field.scalar.decode(got));
        let draws = match (&expected, &got) {
            (&Value::Int(expected), &Value::Int(got)) if field.is_random_seed => {
                Some(Draws::between(expected as u32, got as u32, field.generator))
            }
            _ => None,
        };
        Self { draws, ..Self::of_values(&field.name, &expected, &got) }
    }

    pub(super) fn with_note(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }
}
