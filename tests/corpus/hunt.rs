//! Hunts on what is learned from the runs of real programs.

use std::path::Path;

use anyhow::{Context, Result};

use crate::tricks::Tricks;

const NAMES: [(&str, &str); 6] = [
    ("v_12a6", "leader"),
    ("v_12aa", "last"),
    ("v_12ac", "players"),
    ("v_13c2", "tricks"),
    ("v_13ce", "played"),
    ("self_137", "trumps"),
];

pub fn trick_winner(run: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let words = ["learn", run.to_str().context("no text")?, "1000:2b68", "-o", "."];
    crate::run_in(folder.path(), env!("CARGO_BIN_EXE_parity16"), &words, 0)?;
    let path = folder.path().join("parity.toml");
    let learned = fs_err::read_to_string(&path)?;
    fs_err::write(path, NAMES.iter().fold(learned, |text, (old, new)| text.replace(old, new)))?;
    Tricks { folder: folder.path(), others: "self_170" }.check(100_000)
}
