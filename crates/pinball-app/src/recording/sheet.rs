//! A CSV file as comments, a header and rows, however a spreadsheet has saved it.
//!
//! parity16 has such a reader too, but a build without `lockstep` does not link it.

use std::io::{Cursor, Read, Take};

use anyhow::{Context, Result, ensure};
use csv::{ReaderBuilder, StringRecord, Terminator};

const SEPARATORS: [char; 3] = [',', ';', '\t'];
/// The header has to lie within this many bytes.
const HEAD_BYTES: u64 = 64 << 10;
const MAX_ROW_BYTES: u64 = 1 << 20;

/// Each comment's line, and its parts in lower case.
pub(super) type Comments = Vec<(u64, Vec<String>)>;

pub(super) struct Sheet {
    pub name: String,
    /// In lower case.
    pub header: Vec<String>,
    line: u64,
    reader: csv::Reader<Take<Box<dyn Read>>>,
    row: StringRecord,
}

/// A file whose start has been read, so that its version can be judged before its header.
pub(super) struct Head {
    name: String,
    bytes: Vec<u8>,
    rest: Box<dyn Read>,
    pub comments: Comments,
    /// Its line, and the separator.
    header: Option<(u64, char)>,
}

impl Head {
    pub fn read(name: &str, mut rest: Box<dyn Read>) -> Result<Self> {
        let mut bytes = Vec::new();
        rest.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes)?;
        let lines_end_in_cr = !bytes.contains(&b'\n') && bytes.contains(&b'\r');
        ensure!(!lines_end_in_cr, "{name}: its lines end in CR: save it with LF or CRLF");
        let (mut comments, mut header) = (Vec::new(), None);
        for (line, number) in String::from_utf8_lossy(&bytes).to_lowercase().lines().zip(1..) {
            if let Some(comment) = unpadded(line).strip_prefix('#') {
                let parts = comment.split(SEPARATORS).map(unpadded).filter(|it| !it.is_empty());
                comments.push((number, parts.map(str::to_owned).collect()));
            } else if let Some(separator) = SEPARATORS.into_iter().find(|&it| is_header(line, it)) {
                header = Some((number, separator));
                break;
            }
        }
        Ok(Self { name: name.into(), bytes, rest, comments, header })
    }

    pub fn into_sheet(self) -> Result<Sheet> {
        let Self { name, mut bytes, rest, header, .. } = self;
        let (line, separator) = header.with_context(|| {
            format!(
                "{name}: not a recording: no line of UTF-8 text names the columns \
                 `step` and `action` or `entry`"
            )
        })?;
        let above = bytes.split_inclusive(|&byte| byte == b'\n').take(line as usize - 1);
        bytes.drain(..above.map(<[u8]>::len).sum::<usize>());
        // The lines stay as empty ones, so that the reader counts as an editor does.
        bytes.splice(..0, (1..line).map(|_| b'\n'));
        let whole: Box<dyn Read> = Box::new(Cursor::new(bytes).chain(rest));
        let reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(separator as u8)
            .terminator(Terminator::Any(b'\n'))
            .from_reader(Read::take(whole, 0));
        let mut sheet = Sheet { name, header: Vec::new(), line, reader, row: StringRecord::new() };
        sheet.read_row()?;
        sheet.header = sheet.row.iter().map(|name| unpadded(name).to_lowercase()).collect();
        Ok(sheet)
    }
}

fn unpadded(cell: &str) -> &str {
    cell.trim_matches(|it: char| it.is_whitespace() || it == '"' || it == '\u{feff}')
}

fn is_header(line: &str, separator: char) -> bool {
    let has = |name| line.split(separator).any(|cell| unpadded(cell) == name);
    has("step") && (has("action") || has("entry"))
}

impl Sheet {
    pub fn column(&self, name: &str) -> Option<usize> {
        self.header.iter().position(|it| it == name)
    }

    /// Moves to the next row, which has one cell for each column.
    pub fn advance(&mut self) -> Result<bool> {
        if !self.read_row()? {
            return Ok(false);
        }
        let (cells, columns) = (self.row.len(), self.header.len());
        let hint = if cells < columns { ", so it may be cut off" } else { "" };
        ensure!(
            cells == columns,
            "{}: the header has {columns} cells, but this row has {cells}{hint}",
            self.place()
        );
        Ok(true)
    }

    fn read_row(&mut self) -> Result<bool> {
        loop {
            self.reader.get_mut().set_limit(MAX_ROW_BYTES);
            let first_line = self.reader.position().line();
            let read = self.reader.read_record(&mut self.row);
            self.line = first_line.max(self.reader.position().line() - 1);
            let (fits, limit) = (self.reader.get_ref().limit() > 0, MAX_ROW_BYTES >> 20);
            ensure!(fits, "{}: a row passes the limit of {limit} MB", self.place());
            if !read.with_context(|| self.place())? {
                return Ok(false);
            }
            if !self.row.as_slice().trim().is_empty() {
                return Ok(true);
            }
        }
    }

    pub fn cell(&self, column: usize) -> &str {
        self.row[column].trim()
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.name, self.line)
    }
}
