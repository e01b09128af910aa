//! What a user says about files that parity16 did not write.

use anyhow::{Result, ensure};
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum DecimalMark {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// Each pair is a file's name for a column and our name, which is empty for a column to ignore.
    pub columns: Vec<(String, String)>,
    /// What each step calls, in a file with no `entry` column.
    pub entry: Option<String>,
    /// The columns in which bare digits are hex, by either name.
    pub hex: Vec<String>,
    pub decimal_mark: Option<DecimalMark>,
    pub printed_precision: bool,
}

impl ReadOptions {
    pub fn our_name(&self, theirs: &str) -> Option<&str> {
        let pair = self.columns.iter().find(|(known, _)| same_name(known, theirs));
        pair.map(|(_, ours)| ours.as_str())
    }

    /// Whether the user has said, with `--column step=`, that a case's first row is only injected.
    pub fn ignores_steps(&self) -> bool {
        self.our_name("step") == Some("")
    }

    /// Several of their names may stand for one of ours, as long as no file has two of them.
    pub fn rename(&mut self, theirs: &str, ours: &str) -> Result<()> {
        let (theirs, ours) = (theirs.trim(), ours.trim());
        ensure!(!theirs.is_empty(), "the column's name in the file is missing");
        ensure!(self.our_name(theirs).is_none(), "the column `{theirs}` is mapped twice");
        self.columns.push((theirs.to_owned(), ours.to_owned()));
        Ok(())
    }
}

/// The flags that ignore these columns, as a shell takes them.
pub(crate) fn flags_to_ignore<'a>(names: impl Iterator<Item = &'a str>) -> String {
    const SHOWN: usize = 20;
    let mut flags = names.map(|name| {
        let is_plain = name.chars().all(|it| it.is_alphanumeric() || "_.".contains(it));
        let joint = if name.starts_with('-') { '=' } else { ' ' };
        if is_plain {
            format!("--column {name}=")
        } else {
            format!("--column{joint}'{}='", name.replace('\'', r"'\''"))
        }
    });
    let shown: Vec<_> = flags.by_ref().take(SHOWN).collect();
    format!("`{}`{}", shown.join(" "), if flags.next().is_some() { " and so on" } else { "" })
}

pub(crate) fn same_name(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}

impl DecimalMark {
    pub fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }

    pub fn character(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }
}
