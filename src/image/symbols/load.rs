//! Where symbols come from: files of each format, and the program itself.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::{MAX_RECORDS, Symbols, borland, exports, ghidra, map, sym, table};
use crate::image::ne::{NeFile, read_limited};
use crate::support::text::decode;

const SHOWN_WARNINGS: usize = 5;

impl Symbols {
    /// Adds a linker's MAP, a .SYM file or Ghidra's CSV, or nothing if it does not fit `program`.
    pub fn load(&mut self, path: &Path, program: &NeFile) -> Result<()> {
        let (bytes, file) = (read_limited(path)?, path.display());
        let mut extended = self.clone();
        extended.indexes.take();
        let read = extended.read(&bytes, path, program);
        let mut warnings = read.with_context(|| file.to_string())?;
        extended.end_lines();
        if let hidden @ 1.. = warnings.len().saturating_sub(SHOWN_WARNINGS) {
            warnings.truncate(SHOWN_WARNINGS);
            warnings.push(format!("and {hidden} more"));
        }
        extended.warnings.extend(warnings.iter().map(|warning| format!("{file}: {warning}")));
        *self = extended;
        Ok(())
    }

    fn read(&mut self, bytes: &[u8], path: &Path, program: &NeFile) -> Result<Vec<String>> {
        let ends_with = |ending| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending));
        let is_utf_16 = matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
        if sym::is_whole(bytes) || (ends_with("sym") && !is_utf_16 && bytes.contains(&0)) {
            return sym::read(bytes, program, self);
        }
        let text = decode(bytes)?.replace("\r\n", "\n").replace('\r', "\n");
        check_lines(&text)?;
        let is_table = ends_with("csv") || table::has_header(&text);
        let read = if is_table { ghidra::read } else { map::read };
        let mut warnings = read(&text, program, self)?;
        if text.contains(char::REPLACEMENT_CHARACTER) {
            let warning =
                "it is not UTF-8, so a name with letters beyond ASCII cannot be looked up";
            warnings.insert(0, warning.to_owned());
        }
        Ok(warnings)
    }

    /// Adds the names of the program's entry points.
    pub fn add_exports(&mut self, program: &NeFile) {
        exports(program).for_each(|(name, at)| self.add(name, at));
    }

    /// Adds the exports, and Borland's debug data if the program has any.
    pub fn add_own(&mut self, program: &NeFile) {
        self.add_exports(program);
        if self.debug.is_some() {
            return;
        }
        // Nobody has asked for these names, so trouble with them must not stop a command.
        let debug = borland::read(program).unwrap_or_else(|error| {
            self.warnings.push(format!("the program's debug data is left out: {error:#}"));
            Some(Self::default())
        });
        self.debug = debug.map(Arc::new);
    }
}

/// A short line can take thirty times its size in memory, so the file's size is not enough of a bound.
fn check_lines(text: &str) -> Result<()> {
    const MAX_LINE_BYTES: usize = 1 << 20;
    for (line, number) in text.lines().zip(1..) {
        ensure!(number <= MAX_RECORDS, "it has more than the limit of {MAX_RECORDS} lines");
        let limit = MAX_LINE_BYTES >> 20;
        ensure!(line.len() <= MAX_LINE_BYTES, "line {number} passes the limit of {limit} MB");
    }
    Ok(())
}
