//! Finds the start that a trace names in its first line, so that each runs from its own.

use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use crate::machine::snapshot::MAGIC;
use crate::spec::{COLD_START, SNAPSHOT_START, Target};
use crate::support::paths::folder_of;
use crate::trace::{Origin, Role, Rows};

/// The search for a snapshot looks at no more files than these in one folder and its subfolders.
const MAX_FILES: usize = 20_000;

pub struct Starts {
    target: Arc<Target>,
    /// The last start that was not the target's own.
    last: Option<Arc<Target>>,
}

impl Starts {
    pub fn new(target: &Arc<Target>) -> Self {
        Self { target: Arc::clone(target), last: None }
    }

    /// The target with the start of this trace. Its own start stands for one that is not named.
    pub fn target_of(&mut self, trace: &Path) -> Result<Arc<Target>> {
        let Some(name) = start_named_by(trace, &self.target) else {
            return Ok(Arc::clone(&self.target));
        };
        let mut known = std::iter::once(&self.target).chain(&self.last);
        if let Some(target) = known.find(|it| it.start_name() == name) {
            return Ok(Arc::clone(target));
        }
        let target = match name.strip_prefix(SNAPSHOT_START) {
            Some(checksum) => {
                let path = self.find_snapshot(trace, checksum);
                let path = path.with_context(|| format!("{}:1", trace.display()))?;
                Target::clone(&self.target).with_snapshot(&path, None)
            }
            None if name == COLD_START => Target::clone(&self.target).with_cold_start(),
            None => return Ok(Arc::clone(&self.target)),
        };
        target.start_snapshot()?;
        Ok(Arc::clone(self.last.insert(Arc::new(target))))
    }

    /// A snapshot is known by its checksum, so its name and place do not matter.
    fn find_snapshot(&self, trace: &Path, checksum: &str) -> Result<PathBuf> {
        let beside = [trace, &self.target.path].into_iter().chain(self.target.snapshot.as_deref());
        let is_visible =
            |it: &DirEntry| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".");
        let files = beside.map(folder_of).flat_map(|folder| {
            let all = WalkDir::new(folder).max_depth(2).follow_links(true).into_iter();
            all.filter_entry(is_visible).flatten().take(MAX_FILES)
        });
        let mut files = files.filter(|it| it.file_type().is_file()).map(DirEntry::into_path);
        if let Some(path) = files.find(|it| checksum_of(it).is_some_and(|it| it == checksum)) {
            return Ok(path);
        }
        // If the target's own snapshot cannot be read, it is most likely the one that is meant.
        self.target.start_snapshot()?;
        anyhow::bail!(
            "it was recorded with another start than the target's: {SNAPSHOT_START}{checksum}. Put \
             that snapshot beside the trace or the target, or name it with --snapshot"
        )
    }
}

/// Gives `None` too for a trace that its reader will refuse, and for a pipe, which can be read only once.
pub fn start_named_by(trace: &Path, target: &Target) -> Option<String> {
    let is_field = |name: &str| target.layout.find(name).is_some();
    let rows =
        trace.is_file().then(|| Rows::open(trace, Role::Recording, &target.reading, &is_field));
    let origin = rows?.ok()?.origin.clone()?;
    let program = Origin { program: Some(Origin::program_of(target)), ..Origin::default() };
    origin.check_against(&program, "").ok()?;
    origin.start.map(|it| it.to_ascii_lowercase())
}

/// The checksum that a file ends in, if it begins as a snapshot does.
fn checksum_of(path: &Path) -> Option<String> {
    let (mut file, mut head, mut tail) =
        (std::fs::File::open(path).ok()?, [0; MAGIC.len()], [0; 32]);
    file.read_exact(&mut head).ok().filter(|()| head == MAGIC)?;
    file.seek(SeekFrom::End(-(tail.len() as i64))).and_then(|_| file.read_exact(&mut tail)).ok()?;
    Some(hex::encode(tail))
}
