//! Traces on disk: finding them, and replacing one without ever leaving half of it.

use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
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
            traces.push(entry.into_path());
        }
    }
    ensure!(!traces.is_empty(), "{}: the folder has no .csv file", path.display());
    Ok(traces)
}

/// Makes the folders that are missing. A device or a pipe is written to, not replaced.
pub fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let write = || {
        let existing = path.metadata().ok();
        if existing.as_ref().is_some_and(|it| !it.is_file()) {
            return fill(&mut std::fs::File::create(path)?);
        }
        // Resolved, so that a link stays a link.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().context("it is no file name")?;
        fs_err::create_dir_all(folder)?;
        let permissions = existing.map_or(Permissions::from_mode(0o666), |it| it.permissions());
        let mut draft = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;
        fill(&mut draft)?;
        draft.as_file().sync_all()?;
        draft.persist(&path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
