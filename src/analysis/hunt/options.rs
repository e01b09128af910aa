//! What a hunt is asked to do.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::spec::Call;

pub struct HuntOptions {
    pub traces: Vec<PathBuf>,
    /// These calls lead from the target's start state to the hunt's.
    pub start_calls: Vec<Call>,
    pub entries: Vec<usize>,
    pub limit: Limit,
    pub seed: u64,
    pub shard: Shard,
    pub threads: NonZeroUsize,
    pub out: PathBuf,
    pub first: bool,
    pub save_passing: bool,
    /// The steps that searches for boundaries may run for each 100 cases.
    pub steer: u16,
}

impl HuntOptions {
    pub const USUAL_STEER: u16 = 5;
    /// Cases that are saved are worth more than speed.
    pub const STEER_FOR_SAVING: u16 = 100;
}

#[derive(Clone, Copy)]
pub enum Limit {
    /// The count covers all shards together.
    Cases(u64),
    Time(Duration),
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Shard {
    /// Shards are counted from 1.
    pub index: u32,
    pub count: u32,
}

impl Shard {
    /// The number that this shard's case has in the whole hunt.
    pub(super) fn case_number(self, own: u64) -> u64 {
        own.wrapping_mul(self.count.into()).wrapping_add(u64::from(self.index) - 1)
    }

    pub(super) fn share(self, cases: u64) -> u64 {
        cases.saturating_sub(u64::from(self.index) - 1).div_ceil(self.count.into())
    }
}

impl FromStr for Shard {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text.split_once('/');
        let shard =
            parts.and_then(|(a, b)| Some(Self { index: a.parse().ok()?, count: b.parse().ok()? }));
        shard
            .filter(|it| (1..=it.count).contains(&it.index))
            .context("expected I/N, with I from 1 to N")
    }
}
