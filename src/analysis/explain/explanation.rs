//! What is known about one step. Text, JSON and the page are views of this.

use serde::Serialize;

use super::arithmetic::Arithmetic;
use super::{Inputs, Site, StepId};
use crate::compare::{Difference, MissingInputs, Status};
use crate::engine::checked::Unaccounted;

pub(super) const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Explanation {
    pub version: u32,
    pub status: Status,
    /// Whether a difference was found. A step with a blind spot can have one too.
    #[serde(skip)]
    pub differs: bool,
    pub trace: String,
    pub line: u64,
    #[serde(flatten)]
    pub id: StepId,
    /// The call, with its arguments. Empty at step 0.
    pub entry: String,
    /// What came in from outside during the call, or during the substep if one is named.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<String>,
    /// The arguments and fields that went into the call, or into the substep.
    pub inputs: Inputs,
    /// The engine that is compared with the trace. Each `got` is its value.
    pub engine: String,
    /// If a substep is named, the fields below describe it and not the whole step.
    pub substep: Option<Substep>,
    /// The fields that differ, or else those that the original changed, earliest write first.
    pub groups: Vec<Group>,
    pub result: Option<Difference>,
    pub events: Option<Events>,
    /// The arithmetic is compared only if the port differs from the original.
    pub arithmetic: Option<Arithmetic>,
    /// Why the engine gave no answer.
    pub failure: Option<String>,
    /// The original's last instruction, if the result differs, is an error, or is missing.
    pub end: Option<Site>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blind_spots: Vec<Unaccounted>,
    /// What the target may lack, if the emulator does not reproduce a step of the real program.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing_inputs: Option<MissingInputs>,
    /// The unnamed inputs of this step, and of the other steps that were examined.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unnamed_inputs: Vec<Unaccounted>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Substep {
    /// Substeps are counted from 1.
    pub number: usize,
    pub count: usize,
    pub entry: String,
}

/// Fields with one cause.
#[derive(Clone, Debug, Serialize)]
pub struct Group {
    pub fields: Vec<Change>,
    #[serde(flatten)]
    pub cause: Cause,
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    /// The original's value before the step. Step 0 and a digest have none.
    pub before: Option<String>,
    /// If nothing differs, `expected` and `got` are both the original's new value.
    #[serde(flatten)]
    pub difference: Difference,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case", tag = "cause", content = "writer")]
pub enum Cause {
    Written(Site),
    NotWritten,
    /// The field is in a register or in the entry's frame.
    Local,
    /// No instruction writes a digest, or a value at step 0.
    Unknown,
}

#[derive(Clone, Debug, Serialize)]
pub struct Events {
    pub expected: Vec<String>,
    pub got: Vec<String>,
    /// The original's calls, from the first that differs to the last.
    pub sites: Vec<(String, Site)>,
}
