//! How a CSV file was saved, judged by its header: the first line with the columns `step` and `entry`.

const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];

#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    pub separator: u8,
    /// The header's line. Those above it are comments or a title.
    pub header_line: u64,
    pub lines_end_in_cr: bool,
}

impl Dialect {
    /// `start` is the file's first bytes.
    pub fn of(start: &[u8]) -> Self {
        let lines_end_in_cr = !start.contains(&b'\n') && start.contains(&b'\r');
        let line_end = if lines_end_in_cr { b'\r' } else { b'\n' };
        let header = start.split(|&byte| byte == line_end).zip(1..).find_map(|(line, number)| {
            Some((
                SEPARATORS.into_iter().find(|&it| is_header(line, it, &["step", "entry"]))?,
                number,
            ))
        });
        let (separator, header_line) = header.unwrap_or((b',', 1));
        Self { separator, header_line, lines_end_in_cr }
    }

    /// For a table that is no trace, whose header is the first line with this column.
    pub fn with_column(text: &[u8], name: &str) -> Option<Self> {
        text.split(|&byte| byte == b'\n').zip(1..).find_map(|(line, header_line)| {
            let separator = SEPARATORS.into_iter().find(|&it| is_header(line, it, &[name]))?;
            Some(Self { separator, header_line, lines_end_in_cr: false })
        })
    }

    /// Where commas separate nothing, the one in `-5,28` is a decimal point. Gives its place.
    pub fn decimal_comma(self, cell: &[u8]) -> Option<usize> {
        let is_numeric = |byte: &u8| byte.is_ascii_digit() || b"+-eE ,\r".contains(byte);
        let comma = cell.iter().position(|&byte| byte == b',')?;
        let is_only = !cell[comma + 1..].contains(&b',');
        (self.separator != b',' && is_only && cell.iter().all(is_numeric)).then_some(comma)
    }
}

fn is_header(line: &[u8], separator: u8, columns: &[&str]) -> bool {
    let line = String::from_utf8_lossy(line);
    let is_padding = |it: char| it.is_whitespace() || it == '"' || it == '\u{feff}';
    let cells = || line.split(char::from(separator)).map(|cell| cell.trim_matches(is_padding));
    let has = |name: &str| cells().any(|cell| cell.eq_ignore_ascii_case(name));
    !line.trim_start_matches(is_padding).starts_with('#') && columns.iter().copied().all(has)
}
