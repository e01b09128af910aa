//! Text as people save and type it.

/// UTF-8, or what a byte-order mark says. Other bytes become U+FFFD. DOS ends a file with Ctrl-Z.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.trim_end_matches('\u{1a}').to_owned()
}

/// The digits after `0x` or `$`.
pub fn hex_digits(text: &str) -> Option<&str> {
    ["0x", "0X", "$"].iter().find_map(|prefix| text.strip_prefix(prefix))
}

/// The digits of an integer that is marked as hex: `0x1c`, `$1C` or an assembler's `1Ch`.
pub fn hex_integer_digits(text: &str) -> Option<&str> {
    // `ah` is a register, and `each` a word.
    let is_number = text.starts_with(|first: char| first.is_ascii_digit());
    hex_digits(text).or_else(|| text.strip_suffix(['h', 'H']).filter(|_| is_number))
}

/// "; did you mean X?" if one of `known` is close to `name`, else nothing.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MIN_SIMILARITY: f64 = 0.8;
    // Each comparison takes longer with the name, and one this long is no slip of the hand.
    const MAX_BYTES: usize = 255;
    if name.len() > MAX_BYTES {
        return String::new();
    }
    let name = name.to_lowercase();
    known
        .into_iter()
        .map(|known| (strsim::jaro_winkler(&name, &known.to_lowercase()), known))
        .filter(|&(similarity, _)| similarity >= MIN_SIMILARITY)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(String::new, |(_, near)| format!("; did you mean `{near}`?"))
}
