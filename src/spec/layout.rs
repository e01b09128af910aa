//! A target's fields, flattened to scalars, and the state that holds a value for each.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Context, Result, ensure};

use super::types::MAX_SCALARS;
use super::{Generator, Place, Scalar, Type, Value};
use crate::support::text::suggestion;

const MAX_STATE_BYTES: usize = 4 << 20;

#[derive(Clone, Debug)]
pub struct Field {
    /// The field's path, which is its column in a trace: `records[57].active`.
    pub name: String,
    pub scalar: Scalar,
    pub place: Place,
    /// Where the field is in a [`State`].
    pub bytes: Range<usize>,
    /// Whether the field is the seed of `Random` or `rand`.
    pub is_random_seed: bool,
    /// The generator of that seed, if the target names it.
    pub generator: Option<Generator>,
}

/// A field as the target declares it, before an array or a struct is taken apart.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub kind: Type,
    pub place: Place,
    /// The indexes of its scalars among the layout's fields.
    pub fields: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Layout {
    variables: Vec<Variable>,
    fields: Vec<Field>,
    /// The index of each field, by its name in lower case.
    indexes: HashMap<String, usize>,
}

impl Layout {
    #[inline]
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The variable that the field with this index is part of.
    pub fn variable_of(&self, field: usize) -> &Variable {
        &self.variables[self.variables.partition_point(|it| it.fields.end <= field)]
    }

    /// The index of the field with this name, in any letter case.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.indexes.get(&name.to_lowercase()).copied()
    }

    pub fn index_of(&self, name: &str) -> Result<usize> {
        let refusal = || format!("there is no field `{name}`{}", suggestion(name, self.names()));
        self.find(name).with_context(refusal)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| field.name.as_str())
    }

    /// The index of the field that has this byte of a state.
    pub fn field_at(&self, offset: usize) -> usize {
        self.fields.partition_point(|it| it.bytes.end <= offset)
    }

    pub fn zeroed(&self) -> State {
        State(vec![0; self.state_size()])
    }

    fn state_size(&self) -> usize {
        self.fields.last().map_or(0, |field| field.bytes.end)
    }

    /// Adds a field for each scalar in `kind`, and gives their indexes.
    pub fn add(&mut self, name: &str, kind: &Type, place: &Place) -> Result<Range<usize>> {
        let first = self.fields.len();
        let room = MAX_SCALARS - first;
        ensure!(kind.scalar_count() <= room, "more than the limit of {MAX_SCALARS} fields");
        kind.check_paths(name)?;
        for (name, scalar, offset) in kind.scalars(name) {
            let place = place.plus(offset).context("it runs past its segment")?;
            let bytes = self.state_size()..self.state_size() + scalar.state_size();
            let limit = MAX_STATE_BYTES >> 20;
            ensure!(bytes.end <= MAX_STATE_BYTES, "the fields pass the limit of {limit} MB");
            let clash = self.indexes.insert(name.to_lowercase(), self.fields.len());
            ensure!(clash.is_none(), "there are two fields named `{name}`");
            self.fields.push(Field {
                name,
                scalar,
                place,
                bytes,
                is_random_seed: false,
                generator: None,
            });
        }
        let (name, kind, place) = (name.to_owned(), kind.clone(), place.clone());
        self.variables.push(Variable { name, kind, place, fields: first..self.fields.len() });
        Ok(first..self.fields.len())
    }

    pub(super) fn mark_random_seed(&mut self, index: usize, generator: Option<Generator>) {
        self.fields[index].is_random_seed = true;
        self.fields[index].generator = generator;
    }
}

/// A value for each field of one [`Layout`]. Equal values have equal bytes.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct State(Vec<u8>);

impl State {
    pub fn get(&self, field: &Field) -> Value {
        field.scalar.decode(self.bytes_of(field))
    }

    pub fn set(&mut self, field: &Field, value: &Value) -> Result<()> {
        field.scalar.encode(value, self.bytes_of_mut(field))
    }

    #[inline]
    pub fn bytes_of(&self, field: &Field) -> &[u8] {
        &self.0[field.bytes.clone()]
    }

    #[inline]
    pub fn bytes_of_mut(&mut self, field: &Field) -> &mut [u8] {
        &mut self.0[field.bytes.clone()]
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// The offsets at which the two have different bytes, in order.
    pub fn differing_bytes(&self, other: &Self) -> impl Iterator<Item = usize> {
        let word = |bytes: &[u8]| match bytes.first_chunk() {
            Some(&whole) => u64::from_le_bytes(whole),
            None => bytes.iter().rfold(0, |sum, &it| sum << 8 | u64::from(it)),
        };
        self.0.chunks(8).zip(other.0.chunks(8)).enumerate().flat_map(move |(index, (a, b))| {
            let mut left = word(a) ^ word(b);
            std::iter::from_fn(move || {
                let byte = (left != 0).then(|| left.trailing_zeros() as usize / 8)?;
                left &= !(0xff << (8 * byte));
                Some(8 * index + byte)
            })
        })
    }

    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}

impl Clone for State {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    // The derived one would allocate on every step.
    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}
