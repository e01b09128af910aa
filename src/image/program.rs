//! An executable together with the names for places in it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::image::ne::NeFile;
use crate::image::outline::UsedSymbols;
use crate::image::{Address, Location, Objects, Symbols};
use crate::machine::Import;

#[derive(Clone, Debug)]
pub struct Program {
    pub path: PathBuf,
    pub file: NeFile,
    pub sha256: String,
    pub symbols: Symbols,
    /// The files that they were read from.
    pub symbol_files: Vec<PathBuf>,
    /// Those of its target.
    pub objects: Objects,
    pub(crate) used_symbols: UsedSymbols,
    /// This is `None` unless the file is absent.
    pub(crate) outlined_imports: Option<Vec<Import>>,
}

impl Program {
    pub fn open(path: &Path, symbol_files: &[PathBuf]) -> Result<Self> {
        let file = NeFile::open(path)?;
        let mut symbols = Symbols::default();
        symbol_files.iter().try_for_each(|path| symbols.load(path, &file))?;
        symbols.add_own(&file);
        Ok(Self {
            path: path.to_owned(),
            sha256: file.sha256(),
            file,
            symbols,
            symbol_files: symbol_files.to_vec(),
            objects: Objects::default(),
            used_symbols: UsedSymbols::default(),
            outlined_imports: None,
        })
    }

    /// A program that is not read from a file of its own.
    pub fn of_bytes(name: &Path, bytes: Vec<u8>) -> Result<Self> {
        let (file, mut symbols) = (NeFile::parse(bytes)?, Symbols::default());
        symbols.add_own(&file);
        let sha256 = file.sha256();
        Ok(Self {
            path: name.to_owned(),
            sha256,
            file,
            symbols,
            symbol_files: Vec::new(),
            objects: Objects::default(),
            used_symbols: UsedSymbols::default(),
            outlined_imports: None,
        })
    }

    pub fn address(&self, text: &str) -> Result<Address> {
        Address::parse_among(text, &self.file, &|name| self.lookup(name), &self.objects)
    }

    /// The address with its symbol and source line, as far as it has any.
    pub fn describe(&self, at: Location) -> String {
        match self.symbols.line(at) {
            Some((file, line)) => format!("{} ({file}:{line})", self.symbols.describe(at)),
            None => self.symbols.describe(at),
        }
    }

    /// An address that has to lie in the bytes of a code segment.
    pub fn code_location(&self, text: &str) -> Result<Location> {
        let location = self.address(text)?.direct();
        let location = location
            .with_context(|| format!("`{text}`: code is not behind a pointer or in an object"))?;
        let segment = &self.file.segments[location.segment.index()];
        ensure!(!segment.is_data(), "`{text}` is in a data segment");
        let length = if self.is_absent() { segment.size as usize } else { segment.data.len() };
        let inside = usize::from(location.offset) < length;
        ensure!(inside, "`{text}` is past the end of its segment, which has {length:#x} bytes");
        Ok(location)
    }
}
