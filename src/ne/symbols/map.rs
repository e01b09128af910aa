//! The MAP files of Borland's linkers: segment rows, publics, and line numbers.
//!
//! A MAP from another build would put names on the wrong code, so whatever can be checked
//! against the program is checked.

use anyhow::{Context, Result, bail, ensure};

use super::{Symbols, fits};
use crate::ne::{Location, NeFile};

#[derive(Clone, Copy)]
enum Section {
    /// The title, or a part that is of no use here.
    Ignored,
    Segments,
    Publics,
    Lines,
}

pub(super) fn read(text: &str, program: &NeFile, symbols: &mut Symbols) -> Result<()> {
    let mut reader = MapReader { program, symbols, section: Section::Ignored, has_rows: false };
    // DOS editors end a file with Ctrl-Z.
    for (index, line) in text.trim_matches(['\u{feff}', '\u{1a}']).lines().enumerate() {
        reader.read_line(line).with_context(|| format!("line {}", index + 1))?;
    }
    ensure!(
        reader.has_rows,
        "no `Publics by Value` or `Line numbers for` rows: expected a Borland linker's MAP file \
         with publics (the Public or Detailed setting)"
    );
    Ok(())
}

struct MapReader<'a> {
    program: &'a NeFile,
    symbols: &'a mut Symbols,
    section: Section,
    has_rows: bool,
}

impl MapReader<'_> {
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
        } else if starts(&["Address", "Publics"]) {
            self.section = Section::Publics;
        } else if starts(&["Line", "numbers", "for"]) {
            self.symbols.source_files.push(source_file(&words[3..].join(" ")).to_owned());
            self.section = Section::Lines;
        } else if starts(&["Program", "entry", "point", "at"]) {
            self.check_start(words.get(4).unwrap_or(&""))?;
        } else if words.first().is_some_and(|word| word.starts_with(|c: char| c.is_ascii_digit())) {
            self.read_row(&words)?;
        } else if starts(&["Detailed", "map"]) || starts(&["Address", "Export"]) {
            self.section = Section::Ignored;
        }
        Ok(())
    }

    fn read_row(&mut self, words: &[&str]) -> Result<()> {
        match (self.section, words) {
            (Section::Ignored, _) => Ok(()),
            (Section::Segments, [start, length, ..]) => self.read_segment(start, length),
            (Section::Segments, _) => bail!("expected an address and a length"),
            (Section::Publics, [_, "Abs" | "Imp", _, ..]) => Ok(()),
            (Section::Publics, [at, "idle" | "Idle", name @ ..]) if !name.is_empty() => {
                self.read_public(at, name)
            }
            (Section::Publics, [at, name @ ..]) if !name.is_empty() => self.read_public(at, name),
            (Section::Publics, _) => bail!("expected an address and a name"),
            (Section::Lines, _) => words.chunks(2).try_for_each(|pair| self.read_line_number(pair)),
        }
    }

    fn read_segment(&mut self, start: &str, length: &str) -> Result<()> {
        let length = u32::from_str_radix(length.trim_end_matches(['H', 'h']), 16)
            .with_context(|| format!("`{length}` is not a length such as 0757H"))?;
        let Some(start) = self.locate(start, length)? else { return Ok(()) };
        self.symbols.boundaries.insert(start);
        if let Ok(offset) = (u32::from(start.offset) + length).try_into() {
            self.symbols.boundaries.insert(Location { offset, ..start });
        }
        Ok(())
    }

    fn read_public(&mut self, address: &str, name: &[&str]) -> Result<()> {
        self.has_rows = true;
        if let Some(location) = self.locate(address, 0)? {
            self.symbols.add(&name.join(" "), location);
        }
        Ok(())
    }

    fn read_line_number(&mut self, pair: &[&str]) -> Result<()> {
        let [line, address] = pair else { bail!("expected pairs of a line number and an address") };
        let line = line.parse().with_context(|| format!("`{line}` is not a line number"))?;
        self.has_rows = true;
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
