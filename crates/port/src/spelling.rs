//! The spellings that both sides of the line protocol write.

use std::fmt;
use std::panic::Location;

use crate::Value;

/// `0x` and the bytes in memory order.
pub(crate) struct Hex<'a>(pub &'a [u8]);

impl fmt::Display for Hex<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("0x")?;
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// One of the spellings that a trace allows: the one that needs no decimal fractions and that
/// survives being split at spaces and commas.
pub struct Word<'a>(pub &'a Value);

impl fmt::Display for Word<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Value::Real48(real) => Hex(&real.to_bytes()).fmt(f),
            Value::F32(float) => Hex(&float.to_le_bytes()).fmt(f),
            Value::F64(float) => Hex(&float.to_le_bytes()).fmt(f),
            Value::F80(float) => Hex(&float.to_bytes()).fmt(f),
            Value::Text(_) => {
                f.write_str(&self.0.to_string().replace(' ', r"\x20").replace(',', r"\x2c"))
            }
            Value::List(items) => items.iter().enumerate().try_for_each(|(index, item)| {
                write!(f, "{}{}", if index == 0 { "" } else { "," }, Word(item))
            }),
            Value::Int(_) | Value::Bytes(_) | Value::Pointer(_) => self.0.fmt(f),
        }
    }
}

/// `FILE:LINE`. Cargo gives absolute paths only for code outside the workspace, such as generated
/// files, and those are shortened.
pub fn source_line(place: &Location) -> String {
    let (file, line) = (place.file(), place.line());
    match file.rmatch_indices('/').nth(2).filter(|_| file.starts_with('/')) {
        Some((start, _)) => format!("...{}:{line}", &file[start..]),
        None => format!("{file}:{line}"),
    }
}
