//! Holders of strings and raw bytes. A plain `Vec<u8>` stands for an array of numbers.

use std::fmt;
use std::ops::{Deref, DerefMut};

use crate::{FieldValue, Value};

/// A `string[n]` or a `cstring[n]`: its characters in the program's code page, with no length byte
/// and no closing zero.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text(pub Vec<u8>);

/// A `bytes[n]`. It has to keep its length.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bytes(pub Vec<u8>);

macro_rules! holders {
    ($($holder:ident)*) => {$(
        impl FieldValue for $holder {
            fn from_value(value: &Value) -> Option<Self> {
                if let Value::$holder(bytes) = value { Some(Self(bytes.clone())) } else { None }
            }

            fn to_value(&self) -> Value {
                self.clone().into()
            }
        }

        impl From<$holder> for Value {
            fn from(held: $holder) -> Self {
                Self::$holder(held.0)
            }
        }

        impl Deref for $holder {
            type Target = Vec<u8>;

            fn deref(&self) -> &Vec<u8> {
                &self.0
            }
        }

        impl DerefMut for $holder {
            fn deref_mut(&mut self) -> &mut Vec<u8> {
                &mut self.0
            }
        }

        impl fmt::Debug for $holder {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}", self.to_value())
            }
        }
    )*};
}

holders!(Text Bytes);

/// Takes the UTF-8 bytes, which suits ASCII. Write other text as `Text(b"caf\xe9".into())`.
impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}
