//! What stands in for a program whose file is absent: just enough to read its target.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::ne::NeFile;
use super::{Address, Location, Objects, Program, SegmentNumber, Symbols};
use crate::machine::Import;

/// It holds no byte of any segment.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Outline {
    sha256: String,
    segment_sizes: Vec<u32>,
    data_segments: Vec<u16>,
    dgroup: Option<u16>,
    /// Only those that the target names or leaves out.
    imports: Vec<String>,
    /// The place of each name that the target uses.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    symbols: BTreeMap<String, String>,
}

/// The names that addresses have used so far. The clones of a program share them.
#[derive(Clone, Debug, Default)]
pub(crate) struct UsedSymbols(Arc<Mutex<BTreeMap<String, Location>>>);

impl UsedSymbols {
    pub(super) fn lock(&self) -> MutexGuard<'_, BTreeMap<String, Location>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Outline {
    pub fn of<'a>(program: &Program, imports: impl Iterator<Item = &'a Import>) -> Self {
        let (segments, used) = (&program.file.segments, program.used_symbols.lock());
        let data = segments.iter().zip(1..).filter(|(segment, _)| segment.is_data());
        Self {
            sha256: program.sha256.clone(),
            segment_sizes: segments.iter().map(|it| it.size).collect(),
            data_segments: data.map(|(_, number)| number).collect(),
            dgroup: program.file.header.dgroup.map(|it| it.0),
            imports: imports.map(Import::to_string).collect(),
            symbols: used.iter().map(|(name, at)| (name.clone(), at.to_string())).collect(),
        }
    }

    /// `path` is where the file would be.
    pub fn program(&self, path: &Path) -> Result<Program> {
        let segments = self.segment_sizes.iter().zip(1..=u16::MAX);
        let segments = segments.map(|(&size, number)| (size, self.data_segments.contains(&number)));
        let file = NeFile::without_bytes(segments, self.dgroup.map(SegmentNumber))?;
        let used_symbols = UsedSymbols::default();
        for (name, text) in &self.symbols {
            let at = Address::parse(text, &file, &Symbols::default())?.direct();
            used_symbols.lock().insert(name.clone(), at.context("a symbol is behind a pointer")?);
        }
        let imports = self.imports.iter().map(|it| it.parse());
        Ok(Program {
            path: path.to_owned(),
            file,
            sha256: self.sha256.to_ascii_lowercase(),
            symbols: Symbols::default(),
            symbol_files: Vec::new(),
            objects: Objects::default(),
            used_symbols,
            outlined_imports: Some(imports.collect::<Result<_>>()?),
        })
    }
}

impl Program {
    /// Whether it was made from an [`Outline`], and so has no code to run or read.
    pub fn is_absent(&self) -> bool {
        self.outlined_imports.is_some()
    }

    pub fn require_file(&self) -> Result<()> {
        let path = self.path.display();
        ensure!(!self.is_absent(), "this needs the program, and {path} does not exist");
        Ok(())
    }

    pub(super) fn lookup(&self, name: &str) -> Result<Location> {
        if self.is_absent() {
            return self.used_symbols.lock().get(name).copied().with_context(|| {
                format!("without the program, only the target's symbols are known, not `{name}`")
            });
        }
        let at = self.symbols.lookup(name)?;
        self.used_symbols.lock().insert(name.to_owned(), at);
        Ok(at)
    }
}
