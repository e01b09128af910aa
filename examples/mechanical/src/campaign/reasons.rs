//! Why a mistake is not tried, or why no trace can catch it.

use std::fs;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::Mistake;

pub const FILE: &str = "examples/mechanical/reasons.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reasons {
    /// Each names files, or functions and constants behind their file.
    left_out: Vec<Reason>,
    /// Each names mistakes by their keys.
    equivalent: Vec<Reason>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reason {
    reason: String,
    at: Vec<String>,
}

fn find(reasons: &[Reason], fits: impl Fn(&str) -> bool) -> Option<&str> {
    let found = reasons.iter().find(|it| it.at.iter().any(|name| fits(name)));
    found.map(|it| it.reason.trim()).filter(|it| !it.is_empty())
}

impl Reasons {
    pub fn read() -> Result<Self> {
        let read = || anyhow::Ok(toml::from_str(&fs::read_to_string(FILE)?)?);
        read().with_context(|| format!("cannot read {FILE}"))
    }

    pub fn leaves_out(&self, mistake: &Mistake) -> bool {
        find(&self.left_out, |name| mistake.is_in(name)).is_some()
    }

    pub fn of(&self, survivor: &Mistake) -> Option<&str> {
        find(&self.equivalent, |key| key == survivor.key)
    }

    /// The names in the file that stand for none of these mistakes.
    pub fn stale(&self, left_out: &[&Mistake], survivors: &[&Mistake]) -> Vec<&String> {
        let places = self.left_out.iter().flat_map(|it| &it.at);
        let places = places.filter(|name| !left_out.iter().any(|it| it.is_in(name)));
        let keys = self.equivalent.iter().flat_map(|it| &it.at);
        places.chain(keys.filter(|key| !survivors.iter().any(|it| it.key == *key))).collect()
    }
}
