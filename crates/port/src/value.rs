//! One typed value, and how it is written.

use std::fmt::{self, Write};

use borland::Real48;

use crate::spelling::Hex;
use crate::{Extended, Pointer};

/// What a field, an argument or a result holds. Two values are equal if all their bits are.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value {
    /// Any integer type, `comp` or `bool`.
    Int(i64),
    /// Six bytes, of either dialect.
    Real48(Real48),
    /// An IEEE single.
    F32(f32),
    /// An IEEE double.
    F64(f64),
    /// The x87's ten bytes.
    F80(Extended),
    /// Raw bytes.
    Bytes(Vec<u8>),
    /// The characters of a string, in the program's code page.
    Text(Vec<u8>),
    /// A far pointer, named by what it points to.
    Pointer(Pointer),
    /// The elements of an array or a struct, in one flat list.
    List(Vec<Value>),
}

impl Value {
    /// The elements of a list, or else the value itself.
    #[doc(hidden)]
    pub fn parts(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    /// Gives `None` unless the value is a real of some kind. It is exact for all but an `f80`.
    #[doc(hidden)]
    pub fn real(&self) -> Option<f64> {
        match *self {
            Self::Real48(real) => Some(real.to_f64()),
            Self::F32(float) => Some(float.into()),
            Self::F64(float) => Some(float),
            Self::F80(float) => Some(float.to_f64()),
            _ => None,
        }
    }

    /// Estimates the bytes of memory that the value takes.
    #[doc(hidden)]
    pub fn memory(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Bytes(bytes) | Self::Text(bytes) => bytes.len(),
                Self::List(items) => items.iter().map(Self::memory).sum(),
                _ => 0,
            }
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Real48(a), Self::Real48(b)) => a == b,
            (Self::F32(a), Self::F32(b)) => a.to_bits() == b.to_bits(),
            (Self::F64(a), Self::F64(b)) => a.to_bits() == b.to_bits(),
            (Self::F80(a), Self::F80(b)) => a == b,
            (Self::Bytes(a), Self::Bytes(b)) | (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Pointer(a), Self::Pointer(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for Value {}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Value {
            #[inline]
            fn from(value: $integer) -> Self {
                Self::Int(value.into())
            }
        }
    )*};
}

from_integers!(bool, i8, u8, i16, u16, i32, u32, i64);

impl<D: borland::Dialect> From<borland::Real<D>> for Value {
    fn from(value: borland::Real<D>) -> Self {
        Self::Real48(value.to_dialect())
    }
}

macro_rules! from_variants {
    ($($variant:ident: $kind:ty),*) => {$(
        impl From<$kind> for Value {
            fn from(value: $kind) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}

from_variants!(F32: f32, F64: f64, F80: Extended, Pointer: Pointer);

/// A trace spells a value so. It reads back to the same bits, and has no space or `|` outside quotes.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => value.fmt(f),
            Self::Real48(value) => value.fmt(f),
            Self::F80(value) => value.fmt(f),
            Self::F32(value) if value.is_finite() => write!(f, "{value:?}"),
            Self::F64(value) if value.is_finite() => write!(f, "{value:?}"),
            Self::F32(value) => Hex(&value.to_le_bytes()).fmt(f),
            Self::F64(value) => Hex(&value.to_le_bytes()).fmt(f),
            Self::Bytes(bytes) => Hex(bytes).fmt(f),
            Self::Text(characters) => write_quoted(f, characters),
            Self::Pointer(pointer) => pointer.fmt(f),
            Self::List(items) => items.iter().enumerate().try_for_each(|(index, item)| {
                write!(f, "{}{item}", if index == 0 { "" } else { "," })
            }),
        }
    }
}

/// The opening quote also keeps a spreadsheet from taking the text for a formula or a number.
fn write_quoted(f: &mut fmt::Formatter<'_>, characters: &[u8]) -> fmt::Result {
    f.write_char('"')?;
    for &byte in characters {
        if (b' '..=b'~').contains(&byte) && !b"\"\\|".contains(&byte) {
            f.write_char(byte.into())?;
        } else {
            write!(f, "\\x{byte:02x}")?;
        }
    }
    f.write_char('"')
}
