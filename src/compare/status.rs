//! The one place that decides a verdict.

use anyhow::Result;
use serde::Serialize;

use crate::engine::checked::{CheckedEmulator, Doubt};
use crate::spec::Step;

/// The outcome of a comparison. Where there are several, the greatest counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Equal,
    /// The entries, cases or fields that the user chose are equal, and the rest is not judged.
    SelectionEqual,
    /// Only what the target marks differs.
    KnownDivergence,
    /// A known divergence has started to pass.
    StaleMark,
    /// The port lacks an entry that was called, and nothing else has diverged.
    NotPorted,
    Diverged,
    /// It is the default, because comparing nothing proves nothing.
    #[default]
    CouldNotJudge,
}

impl Status {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Equal | Self::SelectionEqual | Self::KnownDivergence => 0,
            Self::StaleMark | Self::Diverged => 1,
            Self::NotPorted | Self::CouldNotJudge => 2,
        }
    }
}

/// All that a status depends on, whichever command did the comparing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Basis {
    pub has_compared: bool,
    /// A row was not read, a step did not run, or the original did something that is not compared.
    pub has_gap: bool,
    pub has_diverged: bool,
    pub has_unported_entry: bool,
    pub has_stale_mark: bool,
    pub has_known_divergence: bool,
    /// The user has chosen a part to judge.
    pub is_limited: bool,
}

impl Basis {
    /// Holds one step of a port against the step that `original` has just run.
    pub fn of_step(original: &mut CheckedEmulator, port: &Step) -> Result<Self> {
        let agrees = original.emulator.last_step().agrees_with(port);
        if !agrees {
            original.examine()?;
        }
        Ok(Self::of_agreement(agrees, original.doubt()))
    }

    /// Judges one step that was compared, given the doubt that the original has about it.
    pub fn of_agreement(agrees: bool, doubt: Option<Doubt>) -> Self {
        let has_compared = doubt != Some(Doubt::Garbage);
        let has_diverged = has_compared && !agrees;
        Self { has_compared, has_gap: doubt.is_some(), has_diverged, ..Self::default() }
    }

    pub fn status(self) -> Status {
        match self {
            Self { has_gap: true, .. } => Status::CouldNotJudge,
            Self { has_diverged: true, .. } => Status::Diverged,
            Self { has_unported_entry: true, .. } => Status::NotPorted,
            Self { has_compared: false, .. } => Status::CouldNotJudge,
            Self { has_stale_mark: true, .. } => Status::StaleMark,
            Self { has_known_divergence: true, .. } => Status::KnownDivergence,
            Self { is_limited: true, .. } => Status::SelectionEqual,
            _ => Status::Equal,
        }
    }
}
