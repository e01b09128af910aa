//! How a CSV file was saved.

mod search;

use self::search::Search;
use super::ReadOptions;

/// The header has to begin within this many bytes.
pub(super) const HEAD_BYTES: u64 = 64 << 10;
const SEPARATORS: [char; 3] = [',', ';', '\t'];

#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    pub separator: u8,
    /// The header's line. Those above it are comments or a title.
    pub header_line: u64,
    pub header: Header,
    pub lines_end_in_cr: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Header {
    Plain,
    /// Lines were passed over for one that lacks `step` or `entry`.
    Guessed,
    /// It starts with `#`, as numpy writes it.
    Commented,
    /// The first line is a row of values.
    Missing,
}

impl Dialect {
    /// `start` is the file's first [`HEAD_BYTES`].
    pub fn of(start: &[u8], options: &ReadOptions, is_field: &dyn Fn(&str) -> bool) -> Self {
        let is_cut = start.len() as u64 == HEAD_BYTES;
        let lines_end_in_cr = !start.contains(&b'\n') && start.contains(&b'\r');
        let start = String::from_utf8_lossy(start);
        let lines = start.split(if lines_end_in_cr { '\r' } else { '\n' }).zip(1..);
        let is_blank = |it: char| is_padding(it) || SEPARATORS.contains(&it);
        let lines = lines.filter(|(line, _)| !line.chars().all(is_blank));
        let (comments, mut lines): (Vec<_>, Vec<_>) = lines.partition(|(line, _)| is_comment(line));
        let declared = lines.first().and_then(|(line, _)| declared_separator(line));
        lines.drain(..usize::from(declared.is_some()));
        let separators = declared.as_ref().map_or(&SEPARATORS[..], std::slice::from_ref);
        let search = Search { separators, options, is_field };

        let (first_text, first) = lines.first().copied().unwrap_or(("", 1));
        let found = search.among(&lines, is_cut);
        let commented = match found {
            None => search.among_comments(&comments, &lines),
            Some(it) if it.rank.known_names > 0 => None,
            Some(_) => {
                search.among_comments(&comments, &lines).filter(|it| it.rank.known_names > 0)
            }
        };
        let header = commented.or(found).or_else(|| search.among_numbers((first_text, first)));
        Self {
            separator: header.map_or(separators[0], |it| it.separator) as u8,
            header_line: header.map_or(first, |it| it.line),
            header: match header {
                None => Header::Missing,
                Some(_) if commented.is_some() => Header::Commented,
                Some(it) if it.line > first && !it.rank.has_step_and_entry => Header::Guessed,
                Some(_) => Header::Plain,
            },
            lines_end_in_cr,
        }
    }

    /// For a table that is no trace, whose header is the first line with this column.
    pub fn with_column(text: &[u8], name: &str) -> Option<Self> {
        let text = String::from_utf8_lossy(text);
        let mut lines = text.split('\n').zip(1..).filter(|(line, _)| !is_comment(line));
        lines.find_map(|(line, header_line)| {
            let has_name = |&it: &char| cells(line, it).any(|cell| cell.eq_ignore_ascii_case(name));
            let separator = SEPARATORS.into_iter().find(has_name)? as u8;
            Some(Self { separator, header_line, header: Header::Plain, lines_end_in_cr: false })
        })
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
