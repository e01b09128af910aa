//! The rows of a symbol table, however it was saved.

use anyhow::{Context, Result, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};

use crate::support::table::header_with;

pub(super) fn has_header(text: &str) -> bool {
    let line_of = |name| header_with(text, name).map(|(_, line)| line);
    line_of("Location").is_some_and(|line| line_of("Name") == Some(line))
}

pub(super) struct Row {
    pub line: u64,
    pub name: String,
    pub location: String,
    pub namespace: String,
    pub is_function: bool,
}

pub(super) struct Table {
    pub rows: Vec<Row>,
    /// The columns are counted from 1.
    pub name_column: usize,
    pub location_column: usize,
}

impl Table {
    pub fn read(text: &str) -> Result<Self> {
        let expected = "expected a symbol table exported by Ghidra";
        let (separator, header_line) = header_with(text, "Location")
            .with_context(|| format!("no `Location` column: {expected}"))?;
        let title_lines = header_line - 1;
        let title: usize =
            text.split_inclusive('\n').take(title_lines as usize).map(str::len).sum();
        let body = with_doubled_quotes(&text.as_bytes()[title..], separator);
        let body = &without_padding(&body, separator)[..];
        let mut reader = ReaderBuilder::new()
            .delimiter(separator)
            .trim(Trim::All)
            .flexible(true)
            .from_reader(body);
        let header = reader.headers()?.clone();
        let column = |name| header.iter().position(|it| it.eq_ignore_ascii_case(name));
        let required = |name| {
            column(name)
                .with_context(|| format!("line {}: no `{name}` column: {expected}", header_line))
        };
        let (name, location) = (required("Name")?, required("Location")?);
        let (kind, namespace) = (column("Type"), column("Namespace"));
        let mut rows = Vec::new();
        for record in reader.records() {
            let record = record?;
            // The reader's position is in front of the blank lines that it skips.
            let start = record.position().map_or((0, 0), |it| (it.line(), it.byte() as usize));
            let blank = body[start.1..].iter().take_while(|&&byte| byte == b'\n').count();
            let line = title_lines + start.0 + blank as u64;
            if filled(&record) == 0 || (filled(&record) == 1 && record[0].starts_with('#')) {
                continue;
            }
            ensure!(
                record.len() >= filled(&header) && filled(&record) <= header.len(),
                "line {line}: expected {} cells as in the header, but it has {}",
                header.len(),
                record.len()
            );
            let cell = |index: Option<usize>| index.map_or("", |index| &record[index]);
            ensure!(
                !cell(Some(name)).contains('\n') && !cell(Some(location)).contains('\n'),
                "line {line}: a quote is not closed"
            );
            rows.push(Row {
                line,
                name: cell(Some(name)).replace("\\,", ","),
                location: cell(Some(location)).to_owned(),
                namespace: cell(namespace).replace("\\,", ","),
                is_function: cell(kind).eq_ignore_ascii_case("Function"),
            });
        }
        Ok(Self { rows, name_column: name + 1, location_column: location + 1 })
    }
}

/// Ghidra puts a backslash in front of each quote and comma in a cell, but leaves a backslash as it
/// is. So `\"` is a quote in the text unless the cell ends there. This respells it as CSV has it.
fn with_doubled_quotes(text: &[u8], separator: u8) -> Vec<u8> {
    let ends_cell = |rest: &[u8]| {
        rest.iter().find(|&&it| it != b' ').is_none_or(|&it| it == separator || it == b'\n')
    };
    let respelled = (0..text.len()).map(|at| match &text[at..] {
        // A spreadsheet has doubled this quote already.
        [b'\\', b'"', b'"', rest @ ..] if !ends_cell(rest) => b'\\',
        [b'\\', b'"', rest @ ..] if !ends_cell(rest) => b'"',
        _ => text[at],
    });
    respelled.collect()
}

/// After padding, the reader would take a cell's quotes as part of its text.
fn without_padding(text: &[u8], separator: u8) -> Vec<u8> {
    let (mut kept, mut is_quoted, mut starts_cell) = (Vec::new(), false, true);
    for &byte in text {
        if starts_cell && byte != separator && matches!(byte, b' ' | b'\t') {
            continue;
        }
        is_quoted = byte != b'\n' && is_quoted != (byte == b'"');
        starts_cell = !is_quoted && (byte == separator || byte == b'\n');
        kept.push(byte);
    }
    kept
}

/// The number of cells up to the last that is not empty.
fn filled(record: &StringRecord) -> usize {
    record.len() - record.iter().rev().take_while(|cell| cell.is_empty()).count()
}
