//! The CSV file that Ghidra exports from its Symbol Table window.
//!
//! The user chooses its columns and their order, and many of its rows are no place in the program:
//! imports, parameters, locals, and the segments that Ghidra adds for resources and thunks.

use anyhow::{Context, Result, ensure};
use csv::{Reader, ReaderBuilder, StringRecord, Trim};

use super::{Symbols, fits};
use crate::ne::{Location, NeFile, SegmentNumber};

/// Ghidra's own names for jump targets. In a report they would hide the function's name.
const JUMP_LABELS: [&str; 3] = ["LAB_", "caseD_", "switchD"];

fn reader(text: &str) -> Reader<&[u8]> {
    // Ghidra puts a backslash in front of a quote or a comma.
    ReaderBuilder::new().escape(Some(b'\\')).trim(Trim::All).from_reader(text.as_bytes())
}

fn column(header: &StringRecord, name: &str) -> Option<usize> {
    header.iter().position(|title| title.eq_ignore_ascii_case(name))
}

pub(super) fn has_header(text: &str) -> bool {
    reader(text).headers().is_ok_and(|header| column(header, "Location").is_some())
}

pub(super) fn read(text: &str, program: &NeFile, symbols: &mut Symbols) -> Result<()> {
    let mut reader = reader(text);
    let header = reader.headers()?.clone();
    let required = |name| {
        column(&header, name).with_context(|| {
            format!("line 1: no `{name}` column: expected a symbol table exported by Ghidra")
        })
    };
    let (name, location) = (required("Name")?, required("Location")?);
    let (kind, namespace) = (column(&header, "Type"), column(&header, "Namespace"));
    let mut has_rows = false;
    for row in reader.records() {
        let row = row?;
        let optional = |column: Option<usize>| column.map_or("", |index| &row[index]);
        let name = &row[name];
        let Some(at) = locate(&row[location], program).filter(|_| !name.is_empty()) else {
            continue;
        };
        if !fits(program, at, 0) {
            // A stray reference makes a label anywhere, but a function has to be on real code.
            ensure!(
                !optional(kind).eq_ignore_ascii_case("Function"),
                "line {}: {name} at {at} is outside its segment; is the file from another build?",
                row.position().map_or(0, csv::Position::line)
            );
            continue;
        }
        has_rows = true;
        add(symbols, optional(namespace), name, at);
    }
    ensure!(has_rows, "no row has a Location in the program, such as 1000:0310");
    Ok(())
}

fn add(symbols: &mut Symbols, namespace: &str, name: &str, at: Location) {
    if JUMP_LABELS.iter().any(|prefix| name.starts_with(prefix) || namespace.starts_with(prefix)) {
        symbols.aliases.insert((at, name.to_owned()));
    } else if namespace.is_empty() || namespace.eq_ignore_ascii_case("Global") {
        symbols.add(name, at);
    } else {
        symbols.add(&format!("{namespace}::{name}"), at);
        symbols.aliases.insert((at, name.to_owned()));
    }
}

fn locate(text: &str, program: &NeFile) -> Option<Location> {
    let hex = |digits| u16::from_str_radix(digits, 16).ok();
    let (selector, offset) = text.split_once(':')?;
    let segment = SegmentNumber::from_ghidra(hex(selector)?)?;
    program.segment(segment).and(Some(Location { segment, offset: hex(offset)? }))
}
