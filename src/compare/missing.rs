//! Why the emulator may differ from a trace of the real program, through no fault of its own.

use anyhow::Result;
use serde::Serialize;

use super::Judge;
use crate::engine::checked::{CheckedEmulator, MissingField};
use crate::trace::{Header, Row};

/// The memory that a step read, and that the target may need a field for.
#[derive(Clone, Debug, Serialize)]
pub struct MissingInputs {
    /// The place of the step.
    pub step: String,
    /// The best supported comes first.
    pub candidates: Vec<MissingField>,
}

impl MissingInputs {
    /// `row` is the one that the last step of `original` has failed to reproduce.
    pub fn find(
        original: &mut CheckedEmulator,
        judge: &Judge,
        (trace, header): (&str, &Header),
        row: &Row,
    ) -> Result<Option<Self>> {
        // What the emulator or a port recorded had the start values wherever there is no field.
        let engine = header.origin.as_ref().and_then(|it| it.engine.as_ref());
        if engine.is_some_and(|it| !it.split('-').any(|word| word == "wine")) {
            return Ok(None);
        }
        let candidates = original.missing_fields(&|step| judge.agrees(row, step))?;
        Ok((!candidates.is_empty()).then(|| Self { step: row.place(trace), candidates }))
    }
}
