//! A CSV file as a header and rows of trimmed cells. How other tools write CSV is known only here.

use std::collections::HashMap;
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use csv::{ByteRecord, ReaderBuilder, Terminator};

use super::dialect::Dialect;
use super::{Digest, Origin};
use crate::target::RESERVED_COLUMNS;

const MAX_ROW_BYTES: usize = 16 << 20;
/// The header has to begin within this many bytes.
const HEAD_BYTES: u64 = 64 << 10;

pub(super) struct Sheet {
    pub name: String,
    pub origin: Option<Origin>,
    pub header: Vec<String>,
    dialect: Dialect,
    reader: csv::Reader<Metered>,
    record: ByteRecord,
}

impl Sheet {
    pub fn open(path: &Path) -> Result<Self> {
        let (mut file, mut head) = (fs_err::File::open(path)?, Vec::new());
        file.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        let (dialect, file) = (Dialect::of(&head), io::Cursor::new(head).chain(file));
        let input = Metered { file, dialect, row_bytes: 0, at_end: false };
        // With only LF as the terminator, the reader's line count is exact and a CR is padding.
        let reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(dialect.separator)
            .terminator(Terminator::Any(b'\n'))
            .buffer_capacity(64 << 10)
            .from_reader(input);
        let (name, record) = (path.display().to_string(), ByteRecord::new());
        let mut sheet = Self { name, origin: None, header: Vec::new(), dialect, reader, record };
        sheet.read_header()?;
        Ok(sheet)
    }

    fn read_header(&mut self) -> Result<()> {
        loop {
            ensure!(self.read_record()?, "{}: it has no header row", self.name);
            let cells = (0..self.record.len()).map(|column| self.text(column).map(str::to_owned));
            let cells = cells.collect::<Result<Vec<_>>>()?;
            if !cells[0].starts_with('#') {
                if self.line() < self.dialect.header_line {
                    continue;
                }
                return self.name_columns(cells);
            }
            let comment = cells.join(if self.dialect.separator == b',' { "," } else { ";" });
            if let Some(origin) = Origin::parse(&comment).with_context(|| self.place())? {
                ensure!(self.origin.is_none(), "{}: a second `# parity16` line", self.place());
                self.origin = Some(origin);
            }
        }
    }

    fn name_columns(&mut self, mut names: Vec<String>) -> Result<()> {
        let mut numbers = HashMap::new();
        for (name, number) in names.iter_mut().zip(1..) {
            if name.is_empty() {
                *name = format!("(column {number} of {})", self.name);
            } else if let Some(first) = numbers.insert(name.to_lowercase(), number) {
                bail!("{}: columns {first} and {number} are both named `{name}`", self.place());
            }
        }
        self.header = names;
        Ok(())
    }

    /// Moves to the next row, which has one cell for each column.
    pub fn advance(&mut self) -> Result<bool> {
        if !self.read_record()? {
            return Ok(false);
        }
        let (cells, columns) = (self.record.len(), self.header.len());
        if cells != columns {
            let place = self.place_of(cells.min(columns));
            bail!("{place}: the row has {cells} cells, but the header has {columns}");
        }
        if self.dialect.separator != b',' {
            self.replace_decimal_commas();
        }
        Ok(true)
    }

    /// The reserved columns are left alone, because there a comma joins an array's elements.
    fn replace_decimal_commas(&mut self) {
        let cells = self.record.iter().zip(&self.header).map(|(cell, name)| {
            let mut cell = cell.to_vec();
            let is_field = || !RESERVED_COLUMNS.iter().any(|it| it.eq_ignore_ascii_case(name));
            if let Some(comma) = self.dialect.decimal_comma(&cell).filter(|_| is_field()) {
                cell[comma] = b'.';
            }
            cell
        });
        self.record = cells.collect();
    }

    /// What is left of a cell that was cut off may read as a valid value. Editors often leave out
    /// the last line break, but parity16 never does, so its own traces have to end in a digest.
    fn may_be_cut_off(&self) -> bool {
        let is_digest = |cell: &[u8]| Digest::parse(cell.trim_ascii()).is_ok();
        let last = self.record.iter().next_back().unwrap_or_default();
        let ends_in_digest = self.header.last().is_some_and(|it| it.eq_ignore_ascii_case("digest"));
        last.contains(&b'\n') || ((self.origin.is_some() || ends_in_digest) && !is_digest(last))
    }

    fn read_record(&mut self) -> Result<bool> {
        loop {
            self.reader.get_mut().row_bytes = 0;
            let line = self.reader.position().line();
            let read = self.reader.read_byte_record(&mut self.record);
            if !read.with_context(|| format!("{}:{line}", self.name))? {
                return Ok(false);
            }
            if self.record.as_slice().trim_ascii_start().is_empty() {
                continue;
            }
            if self.reader.get_ref().at_end && self.may_be_cut_off() {
                bail!(
                    "{}: the file ends inside this row, so it may be cut off; \
                     a whole row ends with a line break, outside quotes",
                    self.place_of(self.record.len() - 1)
                );
            }
            return Ok(true);
        }
    }

    #[inline]
    pub fn cell(&self, column: usize) -> &[u8] {
        self.record[column].trim_ascii()
    }

    /// Whether these cells have not even a space.
    #[inline]
    pub fn is_blank(&self, columns: &RangeInclusive<usize>) -> bool {
        let ends = self.record.range(*columns.start()).zip(self.record.range(*columns.end()));
        ends.is_some_and(|(first, last)| first.start == last.end)
    }

    pub fn text(&self, column: usize) -> Result<&str> {
        let text = str::from_utf8(self.cell(column)).ok();
        text.with_context(|| format!("{}: not UTF-8 text", self.place_of(column)))
    }

    /// The line on which the current row starts.
    pub fn line(&self) -> u64 {
        let inner_breaks = self.record.as_slice().iter().filter(|&&byte| byte == b'\n').count();
        let last_break = u64::from(!self.reader.get_ref().at_end);
        self.reader.position().line() - inner_breaks as u64 - last_break
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.name, self.line())
    }

    pub fn place_of(&self, column: usize) -> String {
        let name = self.header.get(column).map_or_else(String::new, |name| format!(" (`{name}`)"));
        format!("{}: column {}{name}", self.place(), column + 1)
    }
}

/// Limits what one row may take, and notices the end of the file.
struct Metered {
    file: io::Chain<io::Cursor<Vec<u8>>, fs_err::File>,
    dialect: Dialect,
    row_bytes: usize,
    at_end: bool,
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.row_bytes > MAX_ROW_BYTES {
            let limit = MAX_ROW_BYTES >> 20;
            return Err(io::Error::other(format!("a row passes the limit of {limit} MB")));
        }
        let count = self.file.read(buffer)?;
        if self.dialect.lines_end_in_cr {
            buffer[..count].iter_mut().filter(|it| **it == b'\r').for_each(|it| *it = b'\n');
        }
        self.row_bytes += count;
        self.at_end = count == 0;
        Ok(count)
    }
}
