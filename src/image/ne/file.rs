//! A whole NE file, put together from its tables.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Context;
use sha2::{Digest, Sha256};

use super::relocations::RelocationParser;
use super::{
    EntryPoint, Header, NeError, RelocationTarget, Resource, Segment, entries, header, imports,
    names, resources, segments, stub,
};
use crate::image::SegmentNumber;
use crate::machine::Import;

pub(super) const MAX_BYTES: usize = 64 << 20;

/// A 16-bit Windows program or library.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NeFile {
    pub bytes: Vec<u8>,
    pub header: Header,
    pub module_name: String,
    pub description: String,
    pub segments: Vec<Segment>,
    /// The modules that it imports from, in upper case.
    pub modules: Vec<String>,
    /// The entry points are sorted by ordinal.
    pub entries: Vec<EntryPoint>,
    /// The list is empty for an OS/2 program that keeps its resources in segments.
    pub resources: Vec<Resource>,
}

impl NeFile {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let bytes = read_limited(path)?;
        Self::parse(bytes).with_context(|| path.display().to_string())
    }

    pub fn parse(bytes: Vec<u8>) -> Result<Self, NeError> {
        if bytes.len() > MAX_BYTES {
            return Err(NeError::TooLarge);
        }
        let (header, tables) = header::parse(&bytes, stub::find_ne_header(&bytes)?)?;
        let names = names::parse(&bytes, &tables)?;
        let modules = imports::parse_modules(&bytes, &tables)?;
        let entries = entries::parse(&bytes, &tables, names.by_ordinal)?;
        let relocations = RelocationParser::new(&bytes, &tables, &modules, &entries);
        Ok(Self {
            segments: segments::parse(&bytes, &header, &tables, relocations)?,
            resources: resources::parse(&bytes, &header, &tables, &modules)?,
            module_name: names.module,
            description: names.description,
            bytes,
            header,
            modules,
            entries,
        })
    }

    /// A file of which only each segment's size is known, and whether it holds data.
    pub(in crate::image) fn without_bytes(
        segments: impl Iterator<Item = (u32, bool)>,
        dgroup: Option<SegmentNumber>,
    ) -> anyhow::Result<Self> {
        let segments: Vec<_> = segments.map(Segment::without_bytes).collect();
        anyhow::ensure!(segments.len() <= header::MAX_SEGMENTS.into(), "it has too many segments");
        anyhow::ensure!(
            dgroup.is_none_or(|it| it.index() < segments.len()),
            "DGROUP is no segment"
        );
        Ok(Self {
            bytes: Vec::new(),
            header: Header { dgroup, ..Header::default() },
            module_name: String::new(),
            description: String::new(),
            segments,
            modules: Vec::new(),
            entries: Vec::new(),
            resources: Vec::new(),
        })
    }

    pub fn segment(&self, number: SegmentNumber) -> Option<&Segment> {
        self.segments.get(number.index())
    }

    /// Everything that a relocation imports, sorted and without repeats.
    pub fn imports(&self) -> Vec<Import> {
        let relocations = self.segments.iter().flat_map(|segment| &segment.relocations);
        let imports = relocations.filter_map(|relocation| match &relocation.target {
            RelocationTarget::Import(import) => Some(import),
            _ => None,
        });
        imports.collect::<BTreeSet<_>>().into_iter().cloned().collect()
    }

    /// The SHA-256 of the file, in lower-case hex.
    pub fn sha256(&self) -> String {
        hex::encode(Sha256::digest(&self.bytes))
    }
}

pub(in crate::image) fn read_limited(path: &Path) -> anyhow::Result<Vec<u8>> {
    crate::support::limits::read_file(path, MAX_BYTES)
}
