//! Finds traces on disk.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::csv_file::{is_text, open_text};
use super::csv_format::looks_like_trace;

/// The folder beside a target in which its traces are kept.
pub const TRACES_FOLDER: &str = "traces";

const TABLES: [&str; 2] = ["csv", "tsv"];
/// A document may quote a trace, and a killed run leaves the draft of one.
const NO_TRACES: [&str; 3] = ["md", "html", "draft"];
const WORKBOOKS: [&str; 3] = ["xlsx", "xls", "ods"];
const COMPRESSED: [&str; 5] = ["gz", "zip", "xz", "zst", "bz2"];

#[derive(Debug, thiserror::Error)]
#[error("{}: the folder has no .csv or .tsv file", .0.display())]
pub struct NoTraces(PathBuf);

/// The file itself, or the traces in and below a folder, in order of name: every `.csv` and `.tsv`
/// file, and any other that looks like a trace.
pub fn find_traces(path: &Path) -> Result<Vec<PathBuf>> {
    if !fs_err::metadata(path)?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut traces = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
        let entry = entry?;
        let (file, kind) = (entry.path(), entry.file_type());
        if has_extension(file, &TABLES) && !kind.is_dir() {
            let name = file.display();
            ensure!(kind.is_file(), "{name}: a trace in a folder cannot be a pipe or a device");
            traces.push(entry.into_path());
        } else if kind.is_file() && !has_extension(file, &NO_TRACES) && may_be_trace(file)? {
            traces.push(entry.into_path());
        }
    }
    ensure!(!traces.is_empty(), NoTraces(path.to_owned()));
    Ok(traces)
}

/// A workbook or a compressed table counts, and so is refused, until it has been saved as text.
fn may_be_trace(file: &Path) -> Result<bool> {
    let unpacked = file.with_extension("");
    if has_extension(file, &WORKBOOKS) {
        return Ok(!TABLES.iter().any(|it| file.with_extension(it).exists()));
    }
    if has_extension(file, &COMPRESSED) && has_extension(&unpacked, &TABLES) {
        return Ok(!unpacked.exists());
    }
    let (start, _) =
        open_text(file).with_context(|| format!("{} may be a trace", file.display()))?;
    // UTF-16 with no byte-order mark is text but for its zeros.
    let bytes: Vec<_> = start.iter().copied().filter(|&byte| byte != 0).collect();
    Ok(looks_like_trace(if is_text(&start) { &start } else { &bytes }))
}

fn has_extension(file: &Path, known: &[&str]) -> bool {
    file.extension().is_some_and(|it| known.iter().any(|known| it.eq_ignore_ascii_case(known)))
}
