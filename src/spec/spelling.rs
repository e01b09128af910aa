//! Values as people and their tools write them.

use anyhow::{Context, Result, bail, ensure};
use borland::Real48;

use super::{Extended, Pointer, Scalar, Value};
use crate::image::Program;
use crate::support::text::{hex_digits, hex_integer_digits, is_padded_decimal, parse_truth};

impl Scalar {
    /// Reads a value of this type. `program` gives meaning to the address in a pointer.
    pub fn parse(self, text: &str, program: &Program) -> Result<Value> {
        let text = text.trim();
        let value = match self {
            Self::Real48 => {
                text.parse::<Real48>().with_context(|| format!("`{text}` is not a real48"))?.into()
            }
            Self::F32 => Value::F32(parse_float(self, text, f32::from_le_bytes, finite)?),
            Self::F64 => Value::F64(parse_float(self, text, f64::from_le_bytes, finite)?),
            Self::F80 => {
                parse_float(self, text, Extended::from_bytes, Extended::from_decimal)?.into()
            }
            Self::Bytes(_) => Value::Bytes(
                hex::decode(hex_digits(text).unwrap_or(text))
                    .with_context(|| format!("`{text}` is not hex bytes"))?,
            ),
            Self::PascalString(_) | Self::CString(_) => Value::Text(parse_text(text)?),
            Self::Far if is_null(text) => Pointer::default().into(),
            Self::Far => program.address(text)?.into(),
            Self::Bool if let Some(truth) = parse_truth(text) => truth.into(),
            _ => return self.parse_whole(text).map(Value::Int),
        };
        if !matches!(value, Value::Real48(_)) {
            self.to_bytes(&value)?;
        }
        Ok(value)
    }

    /// Hex is a bit pattern, so `0xffff` is an `i16` of -1. A decimal has to be in range.
    fn parse_whole(self, text: &str) -> Result<i64> {
        let (lowest, highest) = self.integer_range().context("not an integer type")?;
        let [lowest, highest] = [lowest, highest].map(i128::from);
        let mut number = parse_wide(text)?;
        let span = highest - lowest + 1;
        if hex_integer_digits(text).is_some() && (highest + 1..span).contains(&number) {
            number -= span;
        }
        let fits = (lowest..=highest).contains(&number);
        ensure!(fits, "`{text}` is outside the range of {self}, {lowest} to {highest}");
        Ok(number as i64)
    }
}

fn is_null(text: &str) -> bool {
    ["0", "null", "nil"].iter().any(|null| text.eq_ignore_ascii_case(null))
}

/// Reads a decimal, or hex after `0x` or `$` or before `h`, with an optional sign.
pub fn parse_integer(text: &str) -> Result<i64> {
    parse_wide(text)?.try_into().ok().with_context(|| format!("`{text}` is not an integer"))
}

fn parse_wide(text: &str) -> Result<i128> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (digits, radix) =
        hex_integer_digits(unsigned).map_or((unsigned, 10), |digits| (digits, 16));
    let size = u64::from_str_radix(digits, radix)
        .ok()
        .map(i128::from)
        .filter(|_| !digits.starts_with(['-', '+']));
    let size = size.with_context(|| format!("`{text}` is not an integer"))?;
    Ok(if text.starts_with('-') { -size } else { size })
}

/// Reads a member's offset or a distance from BP. `0010` is probably hex copied from a listing.
pub(super) fn parse_offset(text: &str) -> Result<i64> {
    let (offset, digits) = (parse_integer(text)?, text.trim_start_matches(['-', '+']));
    ensure!(
        !is_padded_decimal(digits),
        "`{text}` is ambiguous: write hex as 0x10, or decimal as 16"
    );
    Ok(offset)
}

/// "NaN" does not say which of the many it is, and an overflow would read as infinity.
fn finite<F: std::str::FromStr + Into<f64> + Copy>(text: &str) -> Option<F> {
    text.parse().ok().filter(|&float: &F| float.into().is_finite())
}

fn parse_float<F, const N: usize>(
    scalar: Scalar,
    text: &str,
    from_bytes: fn([u8; N]) -> F,
    from_decimal: fn(&str) -> Option<F>,
) -> Result<F> {
    let float = match hex_digits(text) {
        Some(digits) => hex::decode(digits).ok().and_then(|it| it.try_into().ok()).map(from_bytes),
        None => from_decimal(text),
    };
    float.with_context(|| {
        format!("`{text}` is not an {scalar}: write a decimal, or 0x and {N} bytes in memory order")
    })
}

/// Text in quotes may have `\xNN` escapes. Characters stand for their Latin-1 bytes.
fn parse_text(text: &str) -> Result<Vec<u8>> {
    let inner = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let mut characters = inner.unwrap_or(text).chars();
    let mut bytes = Vec::new();
    while let Some(character) = characters.next() {
        bytes.push(if character == '\\' && inner.is_some() {
            let escape: String = characters.by_ref().take(3).collect();
            match escape.strip_prefix('x').and_then(|digits| hex::decode(digits).ok()).as_deref() {
                Some(&[byte]) => byte,
                _ => bail!("`\\{escape}` is not an escape: write a byte as \\x5c"),
            }
        } else {
            u8::try_from(character).with_context(|| {
                format!("`{character}` is not in Latin-1: write its byte as \\xNN, inside quotes")
            })?
        });
    }
    Ok(bytes)
}

/// Splits at separators outside double quotes, and drops empty pieces.
pub fn split_unquoted(text: &str, is_separator: impl Fn(char) -> bool) -> Vec<&str> {
    let mut quoted = false;
    text.split(|character| {
        quoted ^= character == '"';
        !quoted && is_separator(character)
    })
    .map(str::trim)
    .filter(|piece| !piece.is_empty())
    .collect()
}
