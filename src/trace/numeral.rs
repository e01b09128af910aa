//! One number as a spreadsheet or a script prints it, taken apart without its file or its type.

use crate::spec::{DecimalMark, Extended, beyond_f64};
use crate::support::text::hex_digits;

const GROUP_SPACES: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'];

/// The text as a plain decimal, if it is a number where `mark` is the decimal mark.
pub(super) fn with_mark(text: &str, mark: DecimalMark) -> Option<String> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (digits, power) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let (whole, fraction) = digits.split_once(mark.character()).unwrap_or((digits, ""));
    let is_gap = |it: char| it == mark.other().character() || GROUP_SPACES.contains(&it);
    let groups: Vec<_> = whole.split(is_gap).collect();
    let is_grouped_well = groups.len() == 1
        || (power.is_empty()
            && (1..=3).contains(&groups[0].len())
            && !groups[0].starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3));
    let whole = groups.concat();
    let is_number = is_grouped_well
        && are_digits(&[&whole, fraction].concat())
        && (power.is_empty() || power[1..].parse::<i16>().is_ok());
    let sign = if text.starts_with('-') { "-" } else { "" };
    let point = if fraction.is_empty() { "" } else { "." };
    is_number.then(|| format!("{sign}{whole}{point}{fraction}{power}"))
}

pub(super) fn is_decimal(text: &str) -> bool {
    [DecimalMark::Point, DecimalMark::Comma].into_iter().any(|mark| with_mark(text, mark).is_some())
}

/// A plain decimal's digits, and the power of ten of the last.
fn digits_and_power(plain: &str) -> Option<(String, i32)> {
    let (digits, power) = plain.split_once(['e', 'E']).unwrap_or((plain, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let power = i32::from(power.parse::<i16>().ok()?) - i32::try_from(fraction.len()).ok()?;
    Some(([whole, fraction].concat(), power))
}

pub(super) enum Whole {
    Exactly(String),
    /// The number is like `1e+05`, which is how R and `%g` print 100000.
    PowerOfTen(String),
    /// The number is like `1.23457E+09`, which does not show its last digits.
    LostDigits,
    Fraction,
}

pub(super) fn whole(plain: &str) -> Whole {
    /// No integer type has more digits.
    const MAX_DIGITS: i32 = 19;
    let Some((digits, power)) = digits_and_power(plain) else { return Whole::Fraction };
    if power > 0 {
        let is_single = digits.trim_start_matches('-').len() == 1 && power <= MAX_DIGITS;
        let zeros = || "0".repeat(power as usize);
        return if is_single { Whole::PowerOfTen(digits + &zeros()) } else { Whole::LostDigits };
    }
    let (kept, dropped) = digits.split_at(digits.len().saturating_sub(-power as usize));
    let is_whole = dropped.bytes().all(|digit| digit == b'0');
    match kept {
        _ if !is_whole => Whole::Fraction,
        "" | "-" => Whole::Exactly("0".into()),
        _ => Whole::Exactly(kept.to_owned()),
    }
}

/// Reads hex digits with or without a prefix, or in pairs as a debugger shows bytes: `81 00 c0`.
pub(super) fn hex_bytes(text: &str) -> Option<String> {
    let text = hex_digits(text).unwrap_or(text);
    let pairs: Vec<_> = text.split([' ', '-', ':']).collect();
    let digits = pairs.concat();
    let is_hex = !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    (is_hex && (pairs.len() == 1 || pairs.iter().all(|pair| pair.len() == 2))).then_some(digits)
}

pub(super) fn are_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|digit| digit.is_ascii_digit())
}

/// Whether this is what scripts and spreadsheets put where they have no number.
pub fn is_placeholder(text: &str) -> bool {
    text.starts_with('#') || is_word_for_no_value(text)
}

pub fn is_word_for_no_value(text: &str) -> bool {
    let words = ["na", "n/a", "nan", "null", "none", "-", "--", "?"];
    words.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Every placeholder passes this quick test, and no number does.
#[inline]
pub fn may_be_placeholder(cell: &[u8]) -> bool {
    matches!(cell, [b'#' | b'n' | b'N' | b'?', ..] | b"-" | b"--")
}

/// A decimal with digits after its point, which may stand for any value that rounds to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Printed {
    value: f64,
    /// What an `f80` has beyond `value`.
    rest: f64,
    half_unit: f64,
}

impl Printed {
    /// A whole number is taken as exact: otherwise `0` would stand for 0.4.
    pub fn of(plain: &str) -> Option<Self> {
        let value = plain.parse::<f64>().ok().filter(|value| value.is_finite())?;
        let (_, power) = digits_and_power(plain)?;
        (power < 0 || plain.contains('.')).then(|| Self {
            value,
            rest: 0.0,
            half_unit: 10_f64.powi(power) / 2.0,
        })
    }

    /// The same for an `f80`. Digits that are too small for an `f64` to weigh are taken as exact.
    pub fn of_extended(plain: &str) -> Option<Self> {
        let (printed, exact) = (Self::of(plain)?, Extended::from_decimal(plain)?);
        let (value, rest) = (exact.to_f64(), beyond_f64(exact));
        printed.half_unit.is_normal().then_some(Self { value, rest, ..printed })
    }

    /// How far `value` is from this, if it rounds to it. A tie may have been rounded either way.
    pub fn gap_to(self, value: f64) -> Option<f64> {
        self.if_rounded(value - self.value)
    }

    pub fn gap_to_extended(self, value: Extended) -> Option<f64> {
        self.if_rounded((value.to_f64() - self.value) + (beyond_f64(value) - self.rest))
    }

    fn if_rounded(self, gap: f64) -> Option<f64> {
        /// This leaves room for the error of `self.value`, which is binary.
        const SLACK: f64 = 1.0 + 1e-9;
        Some(gap.abs()).filter(|&gap| gap <= self.half_unit * SLACK)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_printed_decimal_stands_for_what_rounds_to_it() {
        let fits = |text, value| Printed::of(text).and_then(|it| it.gap_to(value)).is_some();
        assert!(fits("-5.28", -5.280000000006) && fits("0.13", 0.125) && fits("0.12", 0.125));
        assert!(fits("1.5E+03", 1549.0) && fits("3e-2", 0.034));
        assert!(!fits("-5.28", -5.2851) && !fits("-5.280", -5.281) && !fits("5.28", -5.28));
        assert!(!fits("0", 0.4) && !fits("1e5", 100_001.0) && !fits("1.0", f64::NAN));
    }
}
