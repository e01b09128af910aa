//! The data for Turbo Debugger that Borland's linkers put at the end of a program.

mod mangling;
mod tables;

use anyhow::{Context, Result, ensure};

use self::tables::{Record, Tables};
use super::{Symbols, evidence, fits};
use crate::image::Location;
use crate::image::ne::NeFile;

/// The data begins and ends as CodeView's does, but has a mark of its own.
const START: &[u8] = b"NB02\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xfb\x52";
const END: &[u8] = b"NB02";
/// The low bits of a symbol's flags are 0 if it has an address in the program.
const STORAGE: u8 = 0x07;
const HAS_FRAME: u8 = 0x08;
/// This bit of a symbol's segment marks an import.
const IMPORTED: u16 = 0x8000;
/// Kinds of type.
const LABEL: u8 = 0x24;
const METHOD: u8 = 0x2d;
const CLASS: u8 = 0x2e;
/// Many records can share one long name, so their number is not enough of a bound.
const MAX_TEXT_BYTES: usize = 16 << 20;

/// Gives `None` for a program without such data.
pub(super) fn read(program: &NeFile) -> Result<Option<Symbols>> {
    let segments = program.segments.iter().map(|it| it.file_offset + it.file_length);
    let image_end = segments.chain(program.resources.iter().map(|it| it.range.start)).max();
    let file = &program.bytes;
    let mut places = file.windows(START.len()).enumerate().skip(image_end.unwrap_or(0));
    let Some((start, _)) = places.find(|it| it.1 == START) else { return Ok(None) };
    let end = [END, &((file.len() - start) as u32).to_le_bytes()].concat();
    let file = file.strip_suffix(&end[..]).context("it is cut short, or other data follows it")?;
    let tables = Tables::read(file, start + START.len())?;
    let mut reader = DebugReader { tables, program, found: Symbols::default(), text_bytes: 0 };
    reader.tables.symbols.iter().try_for_each(|it| reader.read_symbol(it))?;
    reader.read_lines()?;
    evidence::check(&reader.found, program)?;
    reader.found.end_lines();
    Ok(Some(reader.found))
}

struct DebugReader<'a> {
    tables: Tables<'a>,
    program: &'a NeFile,
    found: Symbols,
    text_bytes: usize,
}

impl DebugReader<'_> {
    fn read_symbol(&mut self, mut symbol: Record) -> Result<()> {
        let (name, kind) = (symbol.index(), symbol.index());
        let (offset, segment, flags) = (symbol.word(), symbol.word(), symbol.byte());
        if flags & STORAGE != 0 || segment == 0 || segment & IMPORTED != 0 || name == 0 {
            return Ok(());
        }
        let (name, at) = (self.name(name)?, Location::new(segment, offset));
        let form = if kind == 0 { 0 } else { self.tables.types.get(kind, 1)?.byte() };
        let qualified = match form {
            // In a report, a label would hide its function's name.
            LABEL => return Ok(()),
            _ if name.starts_with('@') => mangling::demangled(&name),
            // Delphi gives an abstract method a stray address, which only its lack of a frame shows.
            METHOD if flags & HAS_FRAME == 0 => return Ok(()),
            METHOD => Some(format!("{}.{name}", self.class_of(kind)?)),
            _ => None,
        };
        ensure!(fits(self.program, at, 0), "{name} at {at} is outside the program's segments");
        let alias = match qualified {
            Some(_) => Some(&*name),
            None => name.strip_prefix('_'),
        };
        self.found.aliases.extend(alias.map(|it| (at, it.to_owned())));
        self.found.add(&qualified.unwrap_or(name), at);
        Ok(())
    }

    /// Pascal's methods have bare names, but their types lead to their classes.
    fn class_of(&mut self, kind: usize) -> Result<String> {
        let mut method = self.tables.types.get(kind, 2)?;
        let (_form, _name, _size) = (method.byte(), method.index(), method.word());
        let (_convention, _result) = (method.byte(), method.index());
        let mut class = self.tables.types.get(method.index(), 1)?;
        ensure!(class.byte() == CLASS, "its type {kind} is a method of no class");
        self.name(class.index())
    }

    fn read_lines(&mut self) -> Result<()> {
        let Tables { sources, ranges, correlations, lines, .. } = self.tables;
        for mut source in sources.iter() {
            let name = self.name(source.index())?;
            self.found.source_files.push(name);
        }
        for range in ranges.iter() {
            let (start, length) = self.range(range)?;
            self.found.add_unit(start, length.into());
        }
        let mut total = 0;
        for mut correlation in correlations.iter() {
            let (start, length) = self.range(ranges.get(correlation.word().into(), 1)?)?;
            let file = usize::from(correlation.word());
            sources.get(file, 1)?;
            let (first, count) = (correlation.index(), usize::from(correlation.word()));
            total += count;
            ensure!(total <= lines.count(), "its source files share their lines");
            for number in (first..).take(count) {
                let mut record = lines.get(number, 1)?;
                let (line, at) = (record.word(), Location { offset: record.word(), ..start });
                let is_inside = at.offset.checked_sub(start.offset).is_some_and(|it| it <= length);
                ensure!(is_inside, "line {line} at {at} is outside its module");
                self.found.lines.insert(at, (file - 1, line.into()));
            }
        }
        Ok(())
    }

    fn range(&self, mut range: Record) -> Result<(Location, u16)> {
        let _module = range.word();
        let (start, length) = (Location::new(range.word(), range.word()), range.word());
        // A unit with no code has an empty range in segment 0.
        let is_inside = length == 0 || fits(self.program, start, length.into());
        ensure!(is_inside, "the module at {start} reaches outside the program's segments");
        Ok((start, length))
    }

    fn name(&mut self, number: usize) -> Result<String> {
        let name = self.tables.name(number)?;
        self.text_bytes += name.len();
        let limit = MAX_TEXT_BYTES >> 20;
        ensure!(self.text_bytes <= MAX_TEXT_BYTES, "its names pass the limit of {limit} MB");
        Ok(name)
    }
}
