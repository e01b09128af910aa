//! Types with parts: arrays and named structs.

use std::fmt;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;

use super::spelling::{parse_integer, split_unquoted};
use super::{Scalar, Value};
use crate::image::Program;
use crate::support::text::suggestion;

const MAX_BYTES: usize = 0x1_0000;
const MAX_DEPTH: usize = 16;
pub(super) const MAX_SCALARS: usize = 200_000;
/// The limit also holds for a whole path, such as `records[57].active`.
pub(super) const MAX_NAME_BYTES: usize = 255;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Scalar(Scalar),
    Array(Box<Type>, usize),
    Struct(Arc<Struct>),
}

#[derive(Debug, PartialEq)]
pub struct Struct {
    pub name: String,
    pub size: usize,
    /// Each member's name, type and offset. Bytes between members belong to no field.
    pub members: Vec<(String, Type, usize)>,
    depth: usize,
    scalar_count: usize,
    longest_path: usize,
}

pub type Structs = IndexMap<String, Arc<Struct>>;

impl Struct {
    pub fn new(name: &str, size: usize, members: Vec<(String, Type, usize)>) -> Result<Self> {
        ensure!((1..=MAX_BYTES).contains(&size), "the size must be from 1 to {MAX_BYTES}");
        let types = || members.iter().map(|(_, member, _)| member);
        let depth = 1 + types().map(Type::depth).max().context("the struct has no fields")?;
        ensure!(depth <= MAX_DEPTH, "types nest deeper than the limit of {MAX_DEPTH}");
        let scalar_count = types().map(Type::scalar_count).fold(0, usize::saturating_add);
        let paths = members.iter().map(|(name, member, _)| 1 + name.len() + member.longest_path());
        let longest_path = paths.max().unwrap_or(0);
        Ok(Self { name: name.to_owned(), size, members, depth, scalar_count, longest_path })
    }
}

impl Type {
    /// Reads `u16`, `string[20]`, `ball[2]` or `u8[4][13]`, where the first count is the outermost.
    pub fn parse(text: &str, structs: &Structs) -> Result<Self> {
        let text = text.trim();
        let (name, brackets) = text.split_at(text.find('[').unwrap_or(text.len()));
        let mut counts = parse_counts(brackets).with_context(|| format!("bad type `{text}`"))?;
        let mut parsed = match structs.get(name.trim()) {
            Some(known) => Self::Struct(Arc::clone(known)),
            None => Self::Scalar(parse_scalar(name.trim(), &mut counts, structs)?),
        };
        for &count in counts.iter().rev() {
            parsed = Self::Array(Box::new(parsed), count);
            ensure!(parsed.size() <= MAX_BYTES, "`{text}` is larger than a segment");
            ensure!(parsed.depth() <= MAX_DEPTH, "types nest deeper than the limit of {MAX_DEPTH}");
        }
        // A struct's members may overlap, so its size does not bound this.
        let fits = parsed.scalar_count() <= MAX_SCALARS;
        ensure!(fits, "`{text}` has more than the limit of {MAX_SCALARS} fields");
        parsed.check_paths("")?;
        Ok(parsed)
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Array(element, count) => element.size() * count,
            Self::Struct(layout) => layout.size,
        }
    }

    /// The element of the innermost array, or the type itself.
    pub fn innermost(&self) -> &Self {
        if let Self::Array(element, _) = self { element.innermost() } else { self }
    }

    fn depth(&self) -> usize {
        match self {
            Self::Scalar(_) => 0,
            Self::Array(element, _) => 1 + element.depth(),
            Self::Struct(layout) => layout.depth,
        }
    }

    fn longest_path(&self) -> usize {
        match self {
            Self::Scalar(_) => 0,
            Self::Array(element, count) => {
                format!("[{}]", count - 1).len() + element.longest_path()
            }
            Self::Struct(layout) => layout.longest_path,
        }
    }

    /// Fails if a path in the type is too long under `name`.
    pub(super) fn check_paths(&self, name: &str) -> Result<()> {
        let fits = name.len() + self.longest_path() <= MAX_NAME_BYTES;
        ensure!(fits, "a field's path is longer than the limit of {MAX_NAME_BYTES} bytes");
        Ok(())
    }

    pub fn scalar_count(&self) -> usize {
        match self {
            Self::Scalar(_) => 1,
            Self::Array(element, count) => element.scalar_count().saturating_mul(*count),
            Self::Struct(layout) => layout.scalar_count,
        }
    }

    /// Each scalar in the type, with its path under `name` and its offset.
    pub fn scalars(&self, name: &str) -> Vec<(String, Scalar, usize)> {
        let mut found = Vec::new();
        self.collect_scalars(name.to_owned(), 0, &mut found);
        found
    }

    fn collect_scalars(&self, path: String, at: usize, found: &mut Vec<(String, Scalar, usize)>) {
        match self {
            Self::Scalar(scalar) => found.push((path, *scalar, at)),
            Self::Array(element, count) => (0..*count).for_each(|index| {
                let offset = at + index * element.size();
                element.collect_scalars(format!("{path}[{index}]"), offset, found);
            }),
            Self::Struct(layout) => layout.members.iter().for_each(|(name, member, offset)| {
                member.collect_scalars(format!("{path}.{name}"), at + offset, found);
            }),
        }
    }

    /// Reads one value. An array or struct is a flat list of its scalars, joined by commas.
    pub fn parse_value(&self, text: &str, program: &Program) -> Result<Value> {
        if let Self::Scalar(scalar) = self {
            return scalar.parse(text, program);
        }
        let items = split_unquoted(text, |character| character == ',');
        let count = self.scalar_count();
        ensure!(items.len() == count, "a {self} takes {count} values, not {}", items.len());
        let scalars = self.scalars("");
        let values = scalars.iter().zip(items).map(|((_, it, _), item)| it.parse(item, program));
        Ok(Value::List(values.collect::<Result<_>>()?))
    }

    /// Each scalar of `value` with its type and offset.
    pub fn parts<'a>(&self, value: &'a Value) -> Result<Vec<(Scalar, usize, &'a Value)>> {
        match (self, value) {
            (Self::Scalar(scalar), _) => Ok(vec![(*scalar, 0, value)]),
            (_, Value::List(items)) if items.len() == self.scalar_count() => {
                let parts = self.scalars("").into_iter().zip(items);
                Ok(parts.map(|((_, scalar, offset), item)| (scalar, offset, item)).collect())
            }
            _ => bail!("a {self} takes a list of {} values", self.scalar_count()),
        }
    }

    /// Fails unless `value` is one of this type.
    pub fn check(&self, value: &Value) -> Result<()> {
        self.parts(value)?.into_iter().try_for_each(|(it, _, part)| it.to_bytes(part).map(drop))
    }

    /// The value whose bytes are all zero.
    pub fn zero(&self) -> Value {
        let zero = |scalar: Scalar| scalar.decode(&vec![0; scalar.state_size()]);
        match self {
            Self::Scalar(scalar) => zero(*scalar),
            _ => Value::List(self.scalars("").into_iter().map(|(_, it, _)| zero(it)).collect()),
        }
    }
}

fn parse_counts(mut brackets: &str) -> Result<Vec<usize>> {
    let mut counts = Vec::new();
    while !brackets.is_empty() {
        let pair = brackets.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        let (count, rest) = pair.context("expected a count in brackets")?;
        let count = parse_integer(count.trim())?;
        ensure!((1..=MAX_BYTES as i64).contains(&count), "a count must be from 1 to {MAX_BYTES}");
        counts.push(count as usize);
        brackets = rest.trim_start();
    }
    Ok(counts)
}

/// Takes a string's length off the end of `counts`.
fn parse_scalar(name: &str, counts: &mut Vec<usize>, structs: &Structs) -> Result<Scalar> {
    let mut length = |highest: u16| {
        let length = counts.pop().filter(|&length| length <= highest.into());
        length.with_context(|| format!("`{name}` needs a length up to {highest}: {name}[20]"))
    };
    Ok(match name.to_ascii_lowercase().as_str() {
        "bytes" => Scalar::Bytes(length(u16::MAX)? as u16),
        "cstring" => Scalar::CString(length(u16::MAX)? as u16),
        "string" => Scalar::PascalString(length(u8::MAX.into())? as u8),
        lower => match Scalar::NAMED.iter().find(|(known, _)| *known == lower) {
            Some(&(_, scalar)) => scalar,
            None => bail!(
                "unknown type `{name}`: the types are {}, bytes[n], string[n], cstring[n] \
                 and the structs declared above{}",
                Scalar::NAMED.map(|(known, _)| known).join(", "),
                suggestion(name, structs.keys().map(String::as_str))
            ),
        },
    })
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Struct(layout) => f.write_str(&layout.name),
            Self::Array(element, count) => {
                let element = element.to_string();
                let (name, inner) = element.split_at(element.find('[').unwrap_or(element.len()));
                write!(f, "{name}[{count}]{inner}")
            }
        }
    }
}
