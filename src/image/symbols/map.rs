//! The MAP files of Borland's and Microsoft's linkers: segment rows, exports, publics and line numbers.
//!
//! A MAP from another build would put names on the wrong code, so whatever can be checked
//! against the program is checked.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Context, Result, bail, ensure};

use super::evidence::OTHER_BUILD;
use super::{Symbols, exports, fits};
use crate::image::ne::{EntryTarget, NeFile};
use crate::image::{Location, SegmentNumber};

const UNUSED_PARTS: [[&str; 2]; 2] = [["Detailed", "map"], ["Origin", "Group"]];
/// A linker may pad a segment to a paragraph.
const PADDING: u32 = 16;

#[derive(Clone, Copy)]
enum Section {
    Title,
    /// A part that is of no use here.
    Ignored,
    Segments,
    Exports,
    Publics,
    Lines,
}

pub(super) fn read(text: &str, program: &NeFile, symbols: &mut Symbols) -> Result<Vec<String>> {
    let mut reader = MapReader {
        program,
        symbols,
        section: Section::Title,
        has_publics: false,
        has_lines: false,
        exports: Vec::new(),
        has_start: false,
        ends: BTreeMap::new(),
        warnings: Vec::new(),
    };
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        // A linker ends its lines, so the end of this one may be missing.
        let cause = if !line.ends_with('\n') && reader.lacks_its_end() && is_row(line) {
            "the file ends in the middle of it"
        } else if matches!(reader.section, Section::Title) && starts_with_address(line) {
            "there is no heading such as `Address  Publics by Value` above it"
        } else {
            reader.read_line(line).with_context(|| format!("line {number}"))?;
            continue;
        };
        reader.warnings.push(format!("line {number} is left out: {cause}"));
    }
    ensure!(
        reader.has_publics || reader.has_lines || !reader.exports.is_empty(),
        "no publics, exports or line numbers: expected a linker's MAP file (Borland's Public or \
         Detailed setting, or LINK /MAP), a .SYM file, or Ghidra's symbol table as CSV"
    );
    reader.take_exports()?;
    if reader.lacks_its_end() && program.header.start.is_some() {
        reader.warnings.push("it has no `Program entry point` line; is it cut short?".to_owned());
    }
    reader.warnings.extend(reader.uncovered_code());
    Ok(reader.warnings)
}

/// This is also true of an address with a slip in its segment, so that the slip is reported.
fn starts_with_address(line: &str) -> bool {
    let address = line.split_whitespace().next().and_then(|word| word.split_once(':'));
    address.is_some_and(|(segment, offset)| {
        let is_hex = offset.len() == 4 && offset.bytes().all(|it| it.is_ascii_hexdigit());
        is_hex && !segment.starts_with(['#', ';', '/'])
    })
}

fn is_row(line: &str) -> bool {
    line.trim_start().starts_with(|first: char| first.is_ascii_digit()) || starts_with_address(line)
}

struct MapReader<'a> {
    program: &'a NeFile,
    symbols: &'a mut Symbols,
    section: Section,
    has_publics: bool,
    has_lines: bool,
    /// Each export has the name that other modules use, and the one that its source has.
    exports: Vec<([String; 2], Location)>,
    has_start: bool,
    /// How far the segment rows reach in each segment.
    ends: BTreeMap<SegmentNumber, u32>,
    warnings: Vec<String>,
}

impl MapReader<'_> {
    /// A list of publics that was typed by hand has neither segment rows nor an end.
    fn lacks_its_end(&self) -> bool {
        !self.ends.is_empty() && !self.has_start
    }

    /// All Delphi programs start at the same address, so the MAP of a smaller one passes for theirs.
    fn uncovered_code(&self) -> Option<String> {
        let segments = self.program.segments.iter().zip(1..).filter(|_| !self.ends.is_empty());
        segments.filter(|(it, _)| !it.is_data()).find_map(|(segment, number)| {
            let (size, end) = (segment.size, *self.ends.get(&SegmentNumber(number)).unwrap_or(&0));
            (end + PADDING < size).then(|| {
                format!(
                    "it lists {end} of the {size} bytes of seg{number}; is it from another build?"
                )
            })
        })
    }

    /// Without /MAP, LINK lists no publics, and the exports are all the names that there are.
    fn take_exports(&mut self) -> Result<()> {
        let exported: HashMap<_, _> =
            exports(self.program).map(|(name, at)| (name.to_ascii_uppercase(), at)).collect();
        let entries = self.program.entries.iter().filter_map(|it| match it.target {
            EntryTarget::Code(at) => Some(at),
            EntryTarget::Constant(_) => None,
        });
        let entries: BTreeSet<_> = entries.collect();
        for ([name, alias], at) in &self.exports {
            if let Some(actual) = exported.get(&name.to_ascii_uppercase()) {
                ensure!(
                    actual == at,
                    "it has {name} at {at} but the program at {actual}; {OTHER_BUILD}"
                );
            }
            if !self.has_publics {
                ensure!(
                    entries.contains(at),
                    "the program exports no {name} at {at}; {OTHER_BUILD}"
                );
                self.symbols.add(alias, *at);
                self.symbols.add(name, *at);
            }
        }
        Ok(())
    }

    fn read_line(&mut self, line: &str) -> Result<()> {
        let words: Vec<_> = line.split_whitespace().collect();
        let starts = |heading: &[&str]| {
            words.len() >= heading.len()
                && words.iter().zip(heading).all(|(a, b)| a.eq_ignore_ascii_case(b))
        };
        if starts(&["Start", "Length"]) {
            self.section = Section::Segments;
        } else if starts(&["Start", "Stop"]) {
            bail!("this is the MAP of a DOS program, whose addresses are not NE segments");
        } else if starts(&["Address", "Publics"]) || starts(&["Publics", "by"]) {
            self.section = Section::Publics;
        } else if starts(&["Address", "Export"]) {
            self.section = Section::Exports;
        } else if starts(&["Line", "numbers", "for"]) {
            self.symbols.source_files.push(source_file(&words[3..].join(" ")).to_owned());
            self.section = Section::Lines;
        } else if starts(&["Program", "entry", "point", "at"]) {
            self.check_start(words.get(4).unwrap_or(&""))?;
            self.has_start = true;
        } else if is_row(line) {
            self.read_row(&words)?;
        } else if UNUSED_PARTS.iter().any(|heading| starts(heading)) {
            self.section = Section::Ignored;
        }
        Ok(())
    }

    fn read_row(&mut self, words: &[&str]) -> Result<()> {
        let is =
            |word: &str, marks: [&str; 2]| marks.iter().any(|it| it.eq_ignore_ascii_case(word));
        match (self.section, words) {
            (Section::Title | Section::Ignored, _) => Ok(()),
            (Section::Segments, [start, length, ..]) => self.read_segment(start, length),
            (Section::Segments, _) => bail!("expected an address and a length"),
            (Section::Exports, [at, name, .., alias] | [at, name @ alias]) => {
                let names = [name, alias].map(|it| (*it).to_owned());
                self.exports.extend(self.locate(at, 0)?.map(|at| (names, at)));
                Ok(())
            }
            (Section::Publics, [_, mark, _, ..]) if is(mark, ["Abs", "Imp"]) => Ok(()),
            (Section::Publics, [at, mark, name @ ..])
                if is(mark, ["Idle", "Res"]) && !name.is_empty() =>
            {
                self.read_public(at, name)
            }
            (Section::Publics, [at, name @ ..]) if !name.is_empty() => self.read_public(at, name),
            (Section::Exports | Section::Publics, _) => bail!("expected an address and a name"),
            (Section::Lines, _) => words.chunks(2).try_for_each(|pair| self.read_line_number(pair)),
        }
    }

    fn read_segment(&mut self, start: &str, length: &str) -> Result<()> {
        let length = u32::from_str_radix(length.trim_end_matches(['H', 'h']), 16)
            .with_context(|| format!("`{length}` is not a length such as 0757H"))?;
        // LINK lists a segment that is empty, but leaves it out of the program.
        if length == 0 && self.locate(start, 0).is_err() {
            return Ok(());
        }
        let Some(start) = self.locate(start, length)? else { return Ok(()) };
        self.symbols.add_unit(start, length);
        let end = u32::from(start.offset) + length;
        self.ends.entry(start.segment).and_modify(|it| *it = end.max(*it)).or_insert(end);
        Ok(())
    }

    fn read_public(&mut self, address: &str, name: &[&str]) -> Result<()> {
        self.has_publics = true;
        if let Some(location) = self.locate(address, 0)? {
            self.symbols.add(&name.join(" "), location);
        }
        Ok(())
    }

    fn read_line_number(&mut self, pair: &[&str]) -> Result<()> {
        let [line, address] = pair else { bail!("expected pairs of a line number and an address") };
        let line = line.parse().with_context(|| format!("`{line}` is not a line number"))?;
        self.has_lines = true;
        if let Some(location) = self.locate(address, 0)? {
            self.symbols.lines.insert(location, (self.symbols.source_files.len() - 1, line));
        }
        Ok(())
    }

    fn check_start(&self, address: &str) -> Result<()> {
        if let (Some(listed), Some(actual)) = (self.locate(address, 0)?, self.program.header.start)
        {
            ensure!(
                listed == actual,
                "the MAP starts at {listed} but the program at {actual}; is it from another build?"
            );
        }
        Ok(())
    }

    /// Reads `SSSS:OOOO`, which must have `length` bytes of the program after it.
    /// Segment 0 holds constants and imports, which are no places.
    fn locate(&self, address: &str, length: u32) -> Result<Option<Location>> {
        let hex = |digits| u16::from_str_radix(digits, 16).ok();
        let location = address
            .split_once(':')
            .and_then(|(segment, offset)| Some(Location::new(hex(segment)?, hex(offset)?)))
            .with_context(|| format!("`{address}` is not an address such as 0001:07C0"))?;
        if location.segment.0 == 0 {
            return Ok(None);
        }
        ensure!(
            fits(self.program, location, length),
            "{address} reaches outside the program's segments; is the MAP from another build?"
        );
        Ok(Some(location))
    }
}

/// The file in a heading such as `Forms(FORMS.PAS) segment Forms`.
fn source_file(heading: &str) -> &str {
    let module = heading.rsplit_once(" segment ").map_or(heading, |(module, _)| module);
    module.split_once('(').map_or(module, |(_, file)| file.strip_suffix(')').unwrap_or(file))
}
