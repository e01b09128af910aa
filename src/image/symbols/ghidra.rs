//! The CSV file that Ghidra exports from its Symbol Table window.
//!
//! The user chooses its columns and their order, and many of its rows are no place in the program:
//! imports, parameters, locals, and the segments that Ghidra adds for resources and thunks. Those
//! are skipped in silence. Any other row that is left out gets a warning.

use anyhow::{Result, bail, ensure};

use super::table::{Row, Table};
use super::{Symbols, fits};
use crate::image::address::{parse_hex, parse_segment};
use crate::image::ne::NeFile;
use crate::image::{Location, SegmentNumber};
use crate::support::text::is_error_mark;

/// Ghidra's own names for jump targets. In a report they would hide the function's name.
const JUMP_LABELS: [&str; 3] = ["LAB_", "caseD_", "switchD"];
const SPREADSHEET: &str = "if a spreadsheet has changed it, export the table again";

pub(super) fn read(text: &str, program: &NeFile, symbols: &mut Symbols) -> Result<Vec<String>> {
    let Table { rows, name_column, location_column } = Table::read(text)?;
    // Ghidra writes four digits. Where the others have them, one with fewer may have been changed.
    let is_padded = rows.iter().any(|row| row.offset().len() == 4);
    let unfinished_line = rows.last().filter(|_| !text.ends_with('\n')).map(|row| row.line);
    let (mut warnings, mut has_places) = (Vec::new(), false);
    for row in rows.iter().filter(|row| !row.name.is_empty()) {
        let Row { line, name, location, .. } = row;
        let place = format!("line {line}, column {location_column}");
        let located = row.locate(program).and_then(|at| match row.offset() {
            _ if at.is_none() => Ok(None),
            offset if is_padded && is_minutes(offset) => {
                Err(format!("`{location}` may be a time, so write four digits; {SPREADSHEET}"))
            }
            offset if is_padded && unfinished_line == Some(*line) && is_cut(offset) => {
                Err(format!("the file ends in `{location}`, which may be cut short"))
            }
            _ => Ok(at),
        });
        match located {
            Ok(Some(at)) if fits(program, at, 0) => {
                has_places = true;
                add(symbols, &row.namespace, name, at);
                if is_spreadsheet_value(name) {
                    let place = format!("line {line}, column {name_column}");
                    warnings.push(format!("{place}: `{name}` is no name; {SPREADSHEET}"));
                }
            }
            // A stray reference makes a label anywhere, but a function has to be on real code.
            Ok(Some(at)) if row.is_function => {
                bail!(
                    "{place}: {name} at {at} is outside its segment; is the file from another build?"
                )
            }
            Ok(Some(at)) if !row.has_default_name() => {
                warnings.push(format!("{place}: {name} is left out: {at} is outside its segment"));
            }
            Ok(_) => {}
            Err(cause) => warnings.push(format!("{place}: {name} is left out: {cause}")),
        }
    }
    let first = warnings.first().map_or_else(String::new, |it| format!(" ({it})"));
    ensure!(has_places, "no row has a Location in the program, such as 1000:0310{first}");
    Ok(warnings)
}

impl Row {
    fn offset(&self) -> &str {
        self.location.split_once(':').map_or("", |(_, offset)| offset)
    }

    /// Whether Ghidra made the name from the address, as in `DAT_1000_ffff`.
    fn has_default_name(&self) -> bool {
        self.name.to_lowercase().contains(&self.location.to_lowercase().replace(':', "_"))
    }

    /// Gives `None` for a row that is no place by its nature. An error is the cause of a failure.
    fn locate(&self, program: &NeFile) -> Result<Option<Location>, String> {
        // An apostrophe keeps a spreadsheet's hands off a cell.
        let text = self.location.trim_start_matches('\'').to_ascii_lowercase();
        let (segment, offset) = text.split_once(':').unwrap_or((&text, ""));
        let (segment, offset) = (segment.trim(), parse_hex(offset.trim()));
        if let (Ok(segment), Some(offset)) = (parse_segment(segment, program), offset) {
            return Ok(Some(Location { segment, offset }));
        }
        let is_added = parse_hex(segment).and_then(SegmentNumber::from_ghidra).is_some();
        let is_import = text.contains("external");
        let is_address = text.starts_with(|it: char| !it.is_alphabetic() && it != '<')
            || ["seg", "dgroup"].iter().any(|prefix| text.starts_with(prefix));
        if (is_added && offset.is_some()) || is_import || !(is_address || self.is_function) {
            return Ok(None);
        }
        match (offset, parse_segment(segment, program)) {
            (Some(_), _) if self.has_default_name() && !self.is_function => Ok(None),
            (Some(_), Err(error)) => Err(error.to_string()),
            _ => Err(format!(
                "`{}` is not an address such as 1000:0310; {SPREADSHEET}",
                self.location
            )),
        }
    }
}

/// As hours and minutes, `1000:0480` is `1008:00`.
fn is_minutes(offset: &str) -> bool {
    offset.len() == 2 && offset.parse::<u8>().is_ok_and(|minutes| minutes < 60)
}

fn is_cut(offset: &str) -> bool {
    (1..4).contains(&offset.len()) && offset.starts_with('0')
}

/// Whether the name is what a spreadsheet leaves of `1E10` or `-operator`.
fn is_spreadsheet_value(name: &str) -> bool {
    let is_number = name.contains("E+") && name.replace(',', ".").parse::<f64>().is_ok();
    is_number || is_error_mark(name.as_bytes())
}

fn add(symbols: &mut Symbols, namespace: &str, name: &str, at: Location) {
    if JUMP_LABELS.iter().any(|prefix| name.starts_with(prefix) || namespace.starts_with(prefix)) {
        symbols.aliases.insert((at, name.to_owned()));
        return;
    }
    let mut full_name = name.to_owned();
    if !namespace.is_empty() && !namespace.eq_ignore_ascii_case("Global") {
        full_name = format!("{namespace}::{name}");
        symbols.aliases.insert((at, name.to_owned()));
    }
    symbols.add(&full_name, at);
    symbols.from_ghidra.insert((at, full_name));
}
