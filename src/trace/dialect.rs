//! How a CSV file was saved, and which of its first lines is the header.

use super::ReadOptions;
use crate::target::RESERVED_COLUMNS;

const SEPARATORS: [char; 3] = [',', ';', '\t'];

#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    pub separator: u8,
    /// The header's line. Those above it are comments or a title.
    pub header_line: u64,
    /// Whether lines were passed over for a header that has neither `step` nor `entry`.
    pub is_header_guessed: bool,
    pub lines_end_in_cr: bool,
}

/// How much a line looks like the header, in falling order of weight.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    has_step_and_entry: bool,
    known_names: usize,
    is_as_wide_as_next: bool,
    names: usize,
}

impl Dialect {
    /// `start` is the file's first bytes.
    pub fn of(start: &[u8], options: &ReadOptions, is_field: &dyn Fn(&str) -> bool) -> Self {
        let lines_end_in_cr = !start.contains(&b'\n') && start.contains(&b'\r');
        let start = String::from_utf8_lossy(start);
        let lines = start.split(if lines_end_in_cr { '\r' } else { '\n' }).zip(1..);
        let is_blank = |it: char| is_padding(it) || SEPARATORS.contains(&it);
        let mut lines: Vec<(&str, u64)> = lines
            .filter(|(line, _)| !is_comment(line))
            .filter(|(line, _)| !line.chars().all(is_blank))
            .collect();
        let declared = lines.first().and_then(|(line, _)| declared_separator(line));
        lines.drain(..usize::from(declared.is_some()));
        let separators = declared.as_ref().map_or(&SEPARATORS[..], std::slice::from_ref);

        let first = lines.first().map_or(1, |&(_, number)| number);
        let (mut best, mut separator, mut header_line) = (Rank::default(), separators[0], first);
        let mut has_rows_begun = false;
        for (index, &(line, number)) in lines.iter().enumerate() {
            let next = lines.get(index + 1).map_or("", |(line, _)| line);
            // Were a later line taken, the rows above it would go unread.
            has_rows_begun |= best.known_names > 0 && cells(line, separator).any(is_number);
            for &candidate in separators {
                let rank = Rank::of(line, next, candidate, options, is_field);
                if rank > best && (rank.has_step_and_entry || !has_rows_begun) {
                    (best, separator, header_line) = (rank, candidate, number);
                }
            }
            if best.has_step_and_entry {
                break;
            }
        }
        let is_header_guessed = header_line > first && !best.has_step_and_entry;
        Self { separator: separator as u8, header_line, is_header_guessed, lines_end_in_cr }
    }

    /// For a table that is no trace, whose header is the first line with this column.
    pub fn with_column(text: &[u8], name: &str) -> Option<Self> {
        let text = String::from_utf8_lossy(text);
        let mut lines = text.split('\n').zip(1..).filter(|(line, _)| !is_comment(line));
        lines.find_map(|(line, header_line)| {
            let has_name = |&it: &char| cells(line, it).any(|cell| cell.eq_ignore_ascii_case(name));
            let separator = SEPARATORS.into_iter().find(has_name)? as u8;
            Some(Self { separator, header_line, is_header_guessed: false, lines_end_in_cr: false })
        })
    }
}

impl Rank {
    fn of(
        line: &str,
        next: &str,
        separator: char,
        options: &ReadOptions,
        is_field: &dyn Fn(&str) -> bool,
    ) -> Self {
        let names = cells(line, separator).filter(|cell| !cell.is_empty());
        let names: Vec<_> = names.map(|name| options.our_name(name).unwrap_or(name)).collect();
        let has = |wanted: &str| names.iter().any(|name| name.eq_ignore_ascii_case(wanted));
        let has_step_and_entry = has("step") && has("entry");
        if !has_step_and_entry && names.iter().any(|name| is_number(name)) {
            return Self::default();
        }
        let reserved = RESERVED_COLUMNS.into_iter().filter(|name| has(name)).count();
        Self {
            has_step_and_entry,
            known_names: reserved + names.iter().filter(|name| is_field(name)).count(),
            is_as_wide_as_next: cells(line, separator).count() == cells(next, separator).count(),
            names: names.len(),
        }
    }
}

/// Excel's `sep=;`.
fn declared_separator(line: &str) -> Option<char> {
    let line = line.trim_matches(['\u{feff}', '"', '\r', ' ']).to_lowercase();
    line.strip_prefix("sep=")?.chars().next().filter(|it| SEPARATORS.contains(it) || *it == '|')
}

fn cells(line: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let ends_cell = move |it: char| {
        is_quoted ^= it == '"';
        it == separator && !is_quoted
    };
    line.split(ends_cell).map(|cell| cell.trim_matches(is_padding))
}

fn is_comment(line: &str) -> bool {
    line.trim_start_matches(is_padding).starts_with('#')
}

fn is_padding(character: char) -> bool {
    character.is_whitespace() || character == '"' || character == '\u{feff}'
}

fn is_number(cell: &str) -> bool {
    cell.trim_start_matches(['-', '+', '$']).starts_with(|first: char| first.is_ascii_digit())
}
