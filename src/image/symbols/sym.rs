//! The .SYM files that Microsoft's MAPSYM makes from a MAP.
//!
//! A header and the absolute symbols come first. A chain of segments follows, each with its symbols
//! and a chain of source files. Absolute symbols are constants, and so name no place.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use iced_x86::FlowControl;

use super::evidence::{self, OTHER_BUILD};
use super::{MAX_RECORDS, NO_LINE, Symbols, fits};
use crate::image::Location;
use crate::image::disasm::instruction_in;
use crate::image::ne::{NeFile, Reader};

/// Flags of a segment.
const WIDE_OFFSETS: u8 = 0x01;
const OVER_64K: u8 = 0x04;
/// MAPSYM 4 gives this name to a segment that has no other.
const FILLER: &str = "__$dummy$";

/// Whether the file has the end mark where its header says, which no text has.
pub(super) fn is_whole(file: &[u8]) -> bool {
    let [low, high, flags, ..] = *file else { return false };
    let end = usize::from(u16::from_le_bytes([low, high])) << shift(flags);
    end > 0 && matches!(file.get(end..), Some([0, 0, _, _, ..]))
}

/// Links count paragraphs, or larger units in a file of more than a megabyte.
fn shift(flags: u8) -> u8 {
    4 + (flags >> 4 & 3)
}

pub(super) fn read(file: &[u8], program: &NeFile, symbols: &mut Symbols) -> Result<Vec<String>> {
    ensure!(is_whole(file), "it is cut short, or is no .SYM file of MAPSYM 4 or later");
    let mut header = Reader::new(file, "header", 2, file.len());
    let shift = shift(header.u8("flags")?);
    header.u8("padding")?;
    let start_segment = header.u16("start segment")?;
    header.bytes("absolute symbols", 4)?;
    let (count, mut next) = (header.u16("segment count")?, header.u16("first segment")?);
    header.u8("longest name")?;
    let module = header.string("module name")?;

    let mut reader =
        SymReader { file, shift, program, found: Symbols::default(), end: 0, records: 0 };
    for _ in 0..count {
        next = reader.read_segment(next)?;
    }
    let mut found = reader.found;
    let actual = program.header.start.map_or(0, |it| it.segment.0);
    ensure!(
        start_segment == actual,
        "it starts in seg{start_segment} but the program in seg{actual}; {OTHER_BUILD}"
    );
    ensure!(!found.names.is_empty() || !found.lines.is_empty(), "it names no place");
    let is_confirmed = evidence::check(&found, program)?;
    let mut warnings = Vec::new();
    // The name is that of the linker's output or of the MAP, and so need not be the module's.
    if !module.eq_ignore_ascii_case(&program.module_name) {
        let doubt = format!("it is for the module {module}, not {}", program.module_name);
        ensure!(is_confirmed, "{doubt}");
        warnings.push(format!("{doubt}; is it from another program?"));
    } else if !is_confirmed {
        warnings.push(format!("it names neither the start nor an export; {OTHER_BUILD}"));
    }
    cut_last_lines(&mut found, program);
    symbols.take(found);
    Ok(warnings)
}

/// The file does not say where a module ends, so its last line reaches only to the first jump, call
/// or return, and not into the next module.
fn cut_last_lines(found: &mut Symbols, program: &NeFile) {
    let last_lines: BTreeMap<_, _> =
        found.lines.iter().map(|(&at, &(file, _))| (file, at)).collect();
    for (file, mut at) in last_lines {
        while let Some(it) = instruction_in(&program.segments[at.segment.index()], at.offset) {
            let Some(offset) = at.offset.checked_add(it.len() as u16) else { break };
            at.offset = offset;
            if found.lines.contains_key(&at) || it.flow_control() != FlowControl::Next {
                found.lines.entry(at).or_insert((file, NO_LINE));
                break;
            }
        }
    }
}

struct SymReader<'a> {
    file: &'a [u8],
    shift: u8,
    program: &'a NeFile,
    found: Symbols,
    /// Where the last record ended. Links lead forwards only, so no byte is read twice.
    end: usize,
    records: usize,
}

impl<'a> SymReader<'a> {
    fn follow(&self, link: u16, table: &str) -> Result<Reader<'a>> {
        let start = usize::from(link) << self.shift;
        ensure!(start >= self.end.max(1), "it is damaged: a link leads back to {start:#x}");
        Ok(Reader::new(self.file, table, start, self.file.len()))
    }

    /// Gives the link to the next segment.
    fn read_segment(&mut self, link: u16) -> Result<u16> {
        let mut table = self.follow(link, "segment")?;
        let (first, start) = (table.clone(), table.position());
        let (next, count) = (table.u16("next segment")?, table.u16("symbol count")?);
        let mut index = first.ahead(table.u16("symbol index")?);
        let segment = table.u16("segment number")?;
        table.bytes("instances", 6)?;
        let flags = table.u8("flags")?;
        table.u8("padding")?;
        let mut lines = table.u16("first source file")?;
        table.u16("load state")?;
        table.string("name")?;
        for _ in 0..count {
            // The index repeats where each symbol is, but has another form in a large segment.
            if flags & OVER_64K == 0 {
                let indexed = start + usize::from(index.u16("symbol index")?);
                ensure!(indexed == table.position(), "it is damaged at {:#x}", table.position());
            }
            let offset = read_offset(&mut table, flags & WIDE_OFFSETS != 0)?;
            let name = table.string("symbol name")?;
            if name != FILLER && segment != 0 {
                let at = self.locate(segment, offset).with_context(|| name.clone())?;
                self.found.add(&name, at);
            }
        }
        self.end = table.position();
        while lines != 0 {
            lines = self.read_lines(lines, segment)?;
        }
        Ok(next)
    }

    /// Gives the link to the segment's next source file.
    fn read_lines(&mut self, link: u16, segment: u16) -> Result<u16> {
        let mut header = self.follow(link, "source file")?;
        let first = header.clone();
        let next = header.u16("next source file")?;
        header.u16("segment")?;
        let mut table = first.ahead(header.u16("first line")?);
        let (form, count) = (header.u16("form of lines")?, header.u16("line count")?);
        ensure!(form <= 2, "its line numbers have the unknown form {form}");
        let file = self.found.source_files.len();
        self.found.source_files.push(header.string("name")?);
        for row in 1..=count {
            let offset = read_offset(&mut table, form == 2)?;
            // Form 0 has a row for every line, and one without code has the next one's address.
            let line = match form {
                0 => table.u32("place in the source").map(|_| row)?,
                _ => table.u16("line number")?,
            };
            let at = self.locate(segment, offset).with_context(|| format!("line {line}"))?;
            self.found.lines.insert(at, (file, line.into()));
        }
        self.end = table.position().max(header.position());
        Ok(next)
    }

    fn locate(&mut self, segment: u16, offset: u32) -> Result<Location> {
        self.records += 1;
        ensure!(self.records <= MAX_RECORDS, "it has more than the limit of {MAX_RECORDS} records");
        let at = offset.try_into().ok().map(|offset| Location::new(segment, offset));
        at.filter(|&at| fits(self.program, at, 0)).with_context(|| {
            format!("{segment:04X}:{offset:04X} is outside the program's segments; {OTHER_BUILD}")
        })
    }
}

fn read_offset(table: &mut Reader, is_wide: bool) -> Result<u32> {
    Ok(if is_wide { table.u32("offset")? } else { table.u16("offset")?.into() })
}
