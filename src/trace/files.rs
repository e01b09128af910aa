//! Finds traces on disk.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

/// The file itself, or every `.csv` file in and below a folder, in order of name.
pub fn find_traces(path: &Path) -> Result<Vec<PathBuf>> {
    if !fs_err::metadata(path)?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut traces = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
        let entry = entry?;
        let is_csv = entry.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("csv"));
        if is_csv && !entry.file_type().is_dir() {
            let is_file = entry.file_type().is_file();
            ensure!(
                is_file,
                "{}: a trace in a folder cannot be a pipe or a device",
                entry.path().display()
            );
            traces.push(entry.into_path());
        }
    }
    ensure!(!traces.is_empty(), "{}: the folder has no .csv file", path.display());
    Ok(traces)
}
