//! The types that parity16 declares, and values as it spells them.

use std::collections::HashMap;
use std::fmt::Write;

use borland::Real48;

use crate::spelling::Word;
use crate::{Extended, Pointer, Value};

/// A kind of [`Value`] that has no parts. parity16 checks ranges and lengths itself.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Int,
    Real48,
    F32,
    F64,
    F80,
    Bytes,
    Text,
    Pointer,
}

impl Kind {
    fn named(text: &str) -> Option<Self> {
        Some(match text.split('[').next()? {
            "i8" | "u8" | "i16" | "u16" | "i32" | "u32" | "bool" | "comp" => Self::Int,
            "real48" => Self::Real48,
            "f32" => Self::F32,
            "f64" => Self::F64,
            "f80" => Self::F80,
            "bytes" => Self::Bytes,
            "string" | "cstring" => Self::Text,
            "far" => Self::Pointer,
            _ => return None,
        })
    }

    fn read(self, word: &str) -> Option<Value> {
        let bytes = || unhex(word.strip_prefix("0x")?);
        Some(match self {
            Self::Int => Value::Int(word.parse().ok()?),
            Self::Real48 => Real48::from_bytes(bytes()?.try_into().ok()?).into(),
            Self::F32 => f32::from_le_bytes(bytes()?.try_into().ok()?).into(),
            Self::F64 => f64::from_le_bytes(bytes()?.try_into().ok()?).into(),
            Self::F80 => Extended::from_bytes(bytes()?.try_into().ok()?).into(),
            Self::Bytes => Value::Bytes(bytes()?),
            Self::Text => Value::Text(unescape(word.strip_prefix('"')?.strip_suffix('"')?)?),
            Self::Pointer if word == "0" => Pointer::default().into(),
            Self::Pointer => Pointer::to(word.to_owned()).into(),
        })
    }

    fn holds(self, value: &Value) -> bool {
        matches!(
            (self, value),
            (Self::Int, Value::Int(_))
                | (Self::Real48, Value::Real48(_))
                | (Self::F32, Value::F32(_))
                | (Self::F64, Value::F64(_))
                | (Self::F80, Value::F80(_))
                | (Self::Bytes, Value::Bytes(_))
                | (Self::Text, Value::Text(_))
                | (Self::Pointer, Value::Pointer(_))
        )
    }
}

fn unhex(digits: &str) -> Option<Vec<u8>> {
    let byte = |at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
    (0..digits.len()).step_by(2).map(byte).collect()
}

fn unescape(text: &str) -> Option<Vec<u8>> {
    let mut pieces = text.split(r"\x");
    let mut bytes = Vec::from(pieces.next()?);
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(bytes)
}

/// The kinds in each struct, by its name.
#[derive(Default)]
pub(super) struct Structs(HashMap<String, Vec<Kind>>);

impl Structs {
    pub fn add_member(&mut self, name: &str, kind: &str) -> Result<(), String> {
        let kind = Kind::named(kind).ok_or_else(|| unknown(kind))?;
        self.0.entry(name.to_owned()).or_default().push(kind);
        Ok(())
    }
}

fn unknown(text: &str) -> String {
    format!("this parity16-port does not know the type `{text}`: use the one of your parity16")
}

#[derive(Clone)]
pub(super) struct Type {
    name: String,
    /// The kinds in one element.
    kinds: Vec<Kind>,
    /// How many values an array or a struct has in all.
    list_length: Option<usize>,
}

impl Type {
    /// Reads `u16`, `string[20]`, `ball[2]` or `u8[4][13]`.
    pub fn parse(text: &str, structs: &Structs) -> Result<Self, String> {
        let mut pieces = text.split('[');
        let members = pieces.next().and_then(|name| structs.0.get(name));
        let kinds = match members {
            Some(kinds) => kinds.clone(),
            None => vec![Kind::named(text).ok_or_else(|| unknown(text))?],
        };
        if let (None, [Kind::Bytes | Kind::Text]) = (members, &kinds[..]) {
            // The last count is the length of each.
            pieces.next_back();
        }
        let mut list_length = members.map(Vec::len);
        for count in pieces {
            let count = count.strip_suffix(']').and_then(|it| it.parse::<usize>().ok());
            let length = count.and_then(|it| it.checked_mul(list_length.unwrap_or(1)));
            list_length = Some(length.ok_or_else(|| unknown(text))?);
        }
        Ok(Self { name: text.to_owned(), kinds, list_length })
    }

    pub fn read(&self, word: &str) -> Result<Value, String> {
        let mut parts =
            word.split(',').zip(self.kinds.iter().cycle()).map(|(it, kind)| kind.read(it));
        let value = match self.list_length {
            Some(_) => parts.collect::<Option<_>>().map(Value::List),
            None => parts.next().flatten(),
        };
        value.ok_or_else(|| format!("`{word}` is not a value of type {}", self.name))
    }

    /// A value of another kind could be spelled like a right one, and so pass for it.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        let name = &self.name;
        let parts = match (value, self.list_length) {
            (_, None) => std::slice::from_ref(value),
            (Value::List(parts), Some(length)) if parts.len() == length => parts,
            (_, Some(length)) => return Err(format!("a {name} takes a list of {length} values")),
        };
        match parts.iter().zip(self.kinds.iter().cycle()).find(|(part, kind)| !kind.holds(part)) {
            Some((part, _)) => Err(format!("{part} is not a value of type {name}")),
            None => Ok(()),
        }
    }
}

pub(super) struct Types(Vec<Type>);

impl Types {
    fn parse(words: &[&str], structs: &Structs) -> Result<Self, String> {
        words.iter().map(|word| Type::parse(word, structs)).collect::<Result<_, _>>().map(Self)
    }

    pub fn read(&self, words: &[&str]) -> Result<Vec<Value>, String> {
        self.expect(words.len())?;
        self.0.iter().zip(words).map(|(kind, word)| kind.read(word)).collect()
    }

    /// Ends a line with these values.
    pub fn write(&self, values: &[Value], line: &mut String) -> Result<(), String> {
        self.expect(values.len())?;
        for (kind, value) in self.0.iter().zip(values) {
            kind.check(value)?;
            _ = write!(line, " {}", Word(value));
        }
        line.push('\n');
        Ok(())
    }

    fn expect(&self, count: usize) -> Result<(), String> {
        match self.0.len() {
            expected if expected == count => Ok(()),
            expected => Err(format!("the target expects {expected} values, not {count}")),
        }
    }
}

/// An entry, an event or a kind of answer.
pub(super) struct Declared {
    pub name: String,
    pub args: Types,
    pub results: Types,
}

#[derive(Default)]
pub(super) struct Signatures(pub Vec<Declared>);

impl Signatures {
    /// `words` are the types of the arguments, and after any `->` those of the results.
    pub fn add(&mut self, name: &str, words: &[&str], structs: &Structs) -> Result<(), String> {
        let mut sides = words.split(|&word| word == "->");
        let mut side = || Types::parse(sides.next().unwrap_or_default(), structs);
        self.0.push(Declared { name: name.to_owned(), args: side()?, results: side()? });
        Ok(())
    }

    pub fn find(&self, what: &str, name: &str) -> Result<(usize, &Declared), String> {
        self.0.iter().enumerate().find(|(_, it)| it.name.eq_ignore_ascii_case(name)).ok_or_else(
            || {
                let names: Vec<_> = self.0.iter().map(|it| &*it.name).collect();
                let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
                format!("the target has no {what} `{name}`; it has {known}")
            },
        )
    }
}
