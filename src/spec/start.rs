//! The start state: a cold load or a snapshot. A snapshot is read once, so that the name in a
//! trace is always that of the memory that ran.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};

use super::Target;
use crate::image::{Location, Program};
use crate::machine::Import;
use crate::machine::snapshot::{SavedSegment, Snapshot};

/// The name of a start with no snapshot.
pub const COLD_START: &str = "cold";
/// How the name of any other start begins. The snapshot's checksum follows.
pub const SNAPSHOT_START: &str = "snapshot:";

/// A place at which the running program can be stopped.
#[derive(Clone, Debug)]
pub enum StopAt {
    Code(Location),
    Import(Import),
}

/// A target's snapshot and its name, once they are needed.
#[derive(Clone, Debug, Default)]
pub(crate) struct LoadedSnapshot(OnceLock<Arc<(Snapshot, String)>>);

impl LoadedSnapshot {
    fn keep(&self, snapshot: Snapshot) -> &(Snapshot, String) {
        self.0.get_or_init(|| {
            let name = format!("{SNAPSHOT_START}{}", snapshot.checksum());
            Arc::new((snapshot, name))
        })
    }
}

impl Target {
    pub(super) fn parse_stop(&self, text: &str) -> Result<StopAt> {
        let entry = self.entry_named(text).map(|entry| self.entries[entry].at);
        if entry.is_err()
            && self.program.symbols.yields(text)
            && let Ok(import) = self.import_named(text)
        {
            return Ok(StopAt::Import(import));
        }
        entry.or_else(|_| self.program.code_location(text)).map(StopAt::Code).or_else(|no_code| {
            let import = self.import_named(text).map(StopAt::Import);
            import.map_err(|no_import| anyhow!("{no_code:#}; as an import: {no_import:#}"))
        })
    }

    /// The same target with another start. `taken` stands in for a file that is yet to be saved.
    pub fn with_snapshot(mut self, path: &Path, taken: Option<Snapshot>) -> Self {
        (self.snapshot, self.loaded_snapshot) = (Some(path.to_owned()), LoadedSnapshot::default());
        if let Some(snapshot) = taken {
            self.loaded_snapshot.keep(snapshot);
        }
        self
    }

    pub fn with_cold_start(self) -> Self {
        Self { snapshot: None, loaded_snapshot: LoadedSnapshot::default(), ..self }
    }

    /// Gives `None` if the target starts with a cold load.
    pub fn start_snapshot(&self) -> Result<Option<&Snapshot>> {
        Ok(self.named_snapshot()?.map(|(snapshot, _)| snapshot))
    }

    /// The start state's name in the first line of a trace.
    pub fn start_name(&self) -> String {
        if let Some(kept) = &self.kept_start {
            return kept.name.clone();
        }
        match self.named_snapshot() {
            Ok(None) => COLD_START.to_owned(),
            Ok(Some((_, name))) => name.clone(),
            Err(_) => "a snapshot that cannot be read".to_owned(),
        }
    }

    fn named_snapshot(&self) -> Result<Option<&(Snapshot, String)>> {
        let Some(path) = &self.snapshot else { return Ok(None) };
        if let Some(loaded) = self.loaded_snapshot.0.get() {
            return Ok(Some(loaded));
        }
        ensure!(
            path.try_exists().unwrap_or(true),
            "the snapshot {} does not exist: `parity16 snapshot` takes one, and so does \
             `parity16 record --watch --save-snapshot`",
            path.display()
        );
        let snapshot = Snapshot::open(path)?;
        check_program(&snapshot, &self.program)
            .with_context(|| format!("the snapshot {}", path.display()))?;
        Ok(Some(self.loaded_snapshot.keep(snapshot)))
    }
}

fn check_program(snapshot: &Snapshot, program: &Program) -> Result<()> {
    ensure!(
        snapshot.program_sha256 == program.sha256,
        "it is of another program: sha256:{}, but {} has sha256:{}",
        snapshot.program_sha256,
        program.path.display(),
        program.sha256
    );
    let (saved, wanted) = (snapshot.selectors.len(), program.file.segments.len());
    ensure!(saved == wanted, "it has {saved} of the program's segments instead of {wanted}");
    for (index, (&selector, own)) in
        snapshot.selectors.iter().zip(&program.file.segments).enumerate()
    {
        let fits = |saved: &SavedSegment| {
            saved.is_code != own.is_data() && saved.bytes.len() >= own.data.len()
        };
        ensure!(
            snapshot.segment(selector).is_some_and(fits),
            "the program's segment {} is missing, or not of the kind and size in the program",
            index + 1
        );
    }
    Ok(())
}
