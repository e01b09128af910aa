//! Names and source lines for places in a program.

mod borland;
mod evidence;
mod ghidra;
mod load;
mod map;
mod sym;
mod table;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail, ensure};

use super::Location;
use super::ne::{EntryTarget, NeFile};
use crate::support::text::suggestion;

const SHOWN_PLACES: usize = 5;
/// The limit on the lines of a text, and on the records of a binary file.
const MAX_RECORDS: usize = 1_000_000;
/// Microsoft's linker gives this number to code that belongs to no line.
const NO_LINE: u32 = 0;

/// The spellings and places of each name, by the name in lower case.
type Index = HashMap<String, Vec<(String, Location)>>;

#[derive(Clone, Debug, Default)]
pub struct Symbols {
    /// The first name given to a place is the one that reports use.
    names: BTreeMap<Location, indexmap::IndexSet<String>>,
    /// Names that can be looked up when no other fits, but that reports do not use.
    aliases: BTreeSet<(Location, String)>,
    /// The first lookup after a change makes an index of the names, and one of the aliases.
    indexes: OnceLock<[Index; 2]>,
    /// An index into `source_files`, and a line number.
    lines: BTreeMap<Location, (usize, u32)>,
    source_files: Vec<String>,
    /// Where units start and end. A name or line says nothing about code beyond one of these.
    boundaries: BTreeSet<Location>,
    /// The names that Ghidra has already.
    from_ghidra: BTreeSet<(Location, String)>,
    /// The program's debug data comes without being asked for, so all other names win over it.
    debug: Option<Arc<Symbols>>,
    warnings: Vec<String>,
}

/// Where a name comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Ghidra,
    Linker,
    Debug,
    Export,
}

impl Symbols {
    /// What was left out of the files, and the signs that one is incomplete.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn add(&mut self, name: &str, location: Location) {
        self.indexes.take();
        self.names.entry(location).or_default().insert(name.to_owned());
    }

    fn add_unit(&mut self, start: Location, length: u32) {
        self.boundaries.insert(start);
        if let Ok(offset) = (u32::from(start.offset) + length).try_into() {
            self.boundaries.insert(Location { offset, ..start });
        }
    }

    /// Adds the names and lines of a file that was checked by itself.
    fn take(&mut self, found: Self) {
        found.iter().for_each(|(name, at)| self.add(name, at));
        let first = self.source_files.len();
        self.lines
            .extend(found.lines.iter().map(|(&at, &(file, line))| (at, (first + file, line))));
        self.source_files.extend(found.source_files);
    }

    /// A file's last line would otherwise cover the libraries that are linked behind it.
    fn end_lines(&mut self) {
        let followers = self.lines.iter().skip(1).map(Some).chain([None]);
        let ends = self.lines.iter().zip(followers).filter_map(|((&at, &(file, line)), next)| {
            let next = next.filter(|it| it.0.segment == at.segment);
            let (&name, _) = self.names.range((Excluded(at), Unbounded)).next()?;
            let is_end = next.is_none_or(|(&next, other)| other.0 != file && name < next);
            (is_end && line != NO_LINE && name.segment == at.segment)
                .then_some((name, (file, NO_LINE)))
        });
        let ends: Vec<_> = ends.collect();
        self.lines.extend(ends);
    }

    /// The places that the files and exports have for a name.
    fn places_of(&self, name: &str) -> Vec<&(String, Location)> {
        let indexes = self.indexes.get_or_init(|| {
            let aliases = self.aliases.iter().map(|(at, known)| (known.as_str(), *at));
            [index_of(self.own_names()), index_of(aliases)]
        });
        let lower = name.to_ascii_lowercase();
        let [names, aliases] = indexes.each_ref().map(|index| index.get(&lower));
        let mut found: Vec<_> = names.into_iter().flatten().filter(|it| it.0 == name).collect();
        if found.is_empty() {
            found.extend(names.or(aliases).into_iter().flatten());
        }
        found.dedup_by_key(|it| it.1);
        found
    }

    /// Whether only the debug data has this name, which then yields to any other meaning of it.
    pub fn yields(&self, name: &str) -> bool {
        let name = name.trim();
        self.debug.as_ref().is_some_and(|it| !it.places_of(name).is_empty())
            && self.places_of(name).is_empty()
    }

    /// Finds a name as spelled, or else in any letter case.
    pub fn lookup(&self, name: &str) -> Result<Location> {
        // Two names that differ only in such bytes would pass for each other.
        ensure!(!name.contains(char::REPLACEMENT_CHARACTER), "`{name}` is not UTF-8");
        let mut found = self.layers().map(|it| it.places_of(name));
        let found = found.find(|it| !it.is_empty()).unwrap_or_default();
        match found[..] {
            [(_, location)] => Ok(*location),
            [] if self.layers().all(|it| it.names.is_empty()) => {
                bail!("unknown symbol `{name}`: no symbols are loaded")
            }
            [] => {
                let hint = suggestion(name, self.iter().map(|(known, _)| known));
                bail!("unknown symbol `{name}`{hint}")
            }
            _ => {
                let first = found.iter().take(SHOWN_PLACES);
                let places: Vec<_> = first.map(|(name, at)| format!("{name} at {at}")).collect();
                bail!(
                    "`{name}` is ambiguous: it names {} places, such as {}; give the address",
                    found.len(),
                    places.join(", ")
                )
            }
        }
    }

    fn layers(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.debug.as_deref())
    }

    pub fn name_at(&self, location: Location) -> Option<&str> {
        let [own, debug] = [Some(self), self.debug.as_deref()]
            .map(|it| it?.names.get(&location)?.first().map(String::as_str));
        own.filter(|it| debug.is_none() || !is_made_from_address(it, location)).or(debug)
    }

    /// The last name at or before `location` in the same unit, and the distance from it.
    pub fn nearest(&self, location: Location) -> Option<(&str, u16)> {
        let unit = self.layers().map(|it| it.unit_start(location)).max()?;
        let starts = self.layers().filter_map(|it| it.names.range(unit..=location).next_back());
        let start = starts.map(|it| *it.0).max()?;
        Some((self.name_at(start)?, location.offset - start.offset))
    }

    /// Files that have lines take the place of the debug data's, whose file names may differ.
    fn with_lines(&self) -> &Self {
        self.debug.as_deref().filter(|_| self.source_files.is_empty()).unwrap_or(self)
    }

    /// The source file and line of the code at `location`.
    pub fn line(&self, location: Location) -> Option<(&str, u32)> {
        let layer = self.with_lines();
        let (_, &(file, line)) =
            layer.lines.range(layer.unit_start(location)..=location).next_back()?;
        (line != NO_LINE).then(|| (&*layer.source_files[file], line))
    }

    pub fn source_files(&self) -> &[String] {
        &self.with_lines().source_files
    }

    fn unit_start(&self, location: Location) -> Location {
        let segment_start = Location { offset: 0, ..location };
        *self.boundaries.range(segment_start..=location).next_back().unwrap_or(&segment_start)
    }

    /// The address with its name, if it has one: `1018:087c Name+0x10`.
    pub fn describe(&self, location: Location) -> String {
        match self.nearest(location) {
            Some((name, 0)) => format!("{location} {name}"),
            Some((name, distance)) => format!("{location} {name}+{distance:#x}"),
            None => location.to_string(),
        }
    }

    /// Every name, in the order of their locations.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Location)> {
        let debug = self.debug.iter().flat_map(|it| it.own_names());
        let debug = debug.filter(|&(name, at)| !self.has_own(name, at));
        let mut names: Vec<_> = self.own_names().chain(debug).collect();
        names.sort_by_key(|it| it.1);
        names.into_iter()
    }

    /// The same, with where each name comes from.
    pub fn with_origins(&self, program: &NeFile) -> Vec<(&str, Location, Origin)> {
        let exported: BTreeSet<_> = exports(program).collect();
        let origin = |name: &str, at| match () {
            () if exported.contains(&(name, at)) => Origin::Export,
            () if self.from_ghidra.contains(&(at, name.to_owned())) => Origin::Ghidra,
            () if self.has_own(name, at) => Origin::Linker,
            () => Origin::Debug,
        };
        self.iter().map(|(name, at)| (name, at, origin(name, at))).collect()
    }

    fn own_names(&self) -> impl Iterator<Item = (&str, Location)> {
        self.names.iter().flat_map(|(&at, names)| names.iter().map(move |name| (name.as_str(), at)))
    }

    fn has_own(&self, name: &str, at: Location) -> bool {
        self.names.get(&at).is_some_and(|it| it.contains(name))
    }
}

/// Whether a name only repeats its address, as those do that Ghidra and `learn` make up.
pub fn is_made_from_address(name: &str, at: Location) -> bool {
    name.to_ascii_lowercase().ends_with(&format!("_{:04x}", at.offset))
}

fn exports(program: &NeFile) -> impl Iterator<Item = (&str, Location)> {
    program.entries.iter().filter_map(|entry| match entry.target {
        EntryTarget::Code(at) => Some((entry.name.as_deref()?, at)),
        EntryTarget::Constant(_) => None,
    })
}

fn index_of<'a>(names: impl Iterator<Item = (&'a str, Location)>) -> Index {
    let mut index = Index::new();
    for (name, at) in names {
        let same = index.entry(name.to_ascii_lowercase());
        same.or_insert_with(|| Vec::with_capacity(1)).push((name.to_owned(), at));
    }
    index
}

/// Whether the loaded program has `length` bytes at `location`.
fn fits(program: &NeFile, location: Location, length: u32) -> bool {
    let header = &program.header;
    let growth = if header.dgroup == Some(location.segment) {
        u32::from(header.stack_size) + u32::from(header.heap_size)
    } else {
        0
    };
    let end = length.saturating_add(location.offset.into());
    program.segment(location.segment).is_some_and(|it| end <= it.size + growth)
}
