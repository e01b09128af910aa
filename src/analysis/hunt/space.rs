//! All that a hunt may vary in one target, and how its fields are related.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::case::Case;
use super::slot::{FieldSlot, Slot};
use crate::spec::{Bounds, Call, Scalar, State, Target, Value, path_pattern};

pub struct Space {
    pub fields: Vec<FieldSlot>,
    /// The fields of each path without indexes.
    pub patterns: IndexMap<String, Vec<usize>>,
    /// The groups of `patterns` that have fields which can vary, with only those fields.
    pub free: Vec<Vec<usize>>,
    /// For each entry of the target, a slot for each scalar of its arguments.
    pub arguments: Vec<Vec<Slot>>,
    /// The entries that are hunted, with their plainest arguments.
    pub calls: Vec<Call>,
    /// Each entry that has substeps, with the entry that they call.
    pub substeps: Vec<(usize, usize)>,
    /// The fields that hold a pointer which is followed.
    pointers: HashSet<usize>,
    /// The field that is the random seed.
    pub seed: Option<usize>,
    /// The fields whose range is narrower than their type.
    narrowed: Vec<usize>,
    field_of_byte: Vec<u32>,
}

impl Space {
    pub fn new(target: &Target, entries: &[usize]) -> Self {
        let slot = |path: &str, scalar| Slot { scalar, bounds: target.ranges.of(path, scalar) };
        let mut patterns: IndexMap<String, Vec<usize>> = IndexMap::new();
        let (mut fields, mut field_of_byte) = (Vec::new(), Vec::new());
        let elements = target
            .layout
            .fields()
            .chunk_by(|a, b| parent(&a.name).is_some_and(|it| Some(it) == parent(&b.name)));
        for members in elements {
            let element = fields.len()..fields.len() + members.len();
            for (index, field) in element.clone().zip(members) {
                let siblings = patterns.entry(path_pattern(&field.name));
                let (pattern, siblings) = (siblings.index(), siblings.or_default());
                fields.push(FieldSlot {
                    slot: slot(&field.name, field.scalar),
                    bytes: field.bytes.clone(),
                    pattern,
                    position: siblings.len(),
                    element: element.clone(),
                });
                siblings.push(index);
                field_of_byte.resize(field.bytes.end, index as u32);
            }
        }
        // Another number in a pointer that is followed would put its fields anywhere.
        let pointers: HashSet<_> =
            target.pointees().into_values().flat_map(|it| it.held_by).collect();
        let can_vary = |field: &usize| fields[*field].slot.can_vary() && !pointers.contains(field);
        let free =
            patterns.values().map(|all| all.iter().copied().filter(can_vary).collect::<Vec<_>>());
        let arguments = (0..target.entries.len()).map(|entry| {
            let paths = target.argument_paths(entry);
            paths.into_iter().map(|(path, scalar)| slot(&path, scalar)).collect()
        });
        let mut space = Self {
            free: free.filter(|it| !it.is_empty()).collect(),
            seed: target.layout.fields().iter().position(|it| it.is_random_seed),
            narrowed: (0..fields.len()).filter(|&it| is_narrowed(fields[it].slot)).collect(),
            arguments: arguments.collect(),
            calls: Vec::new(),
            substeps: entries
                .iter()
                .filter_map(|&it| Some((it, target.entries[it].substeps?)))
                .collect(),
            fields,
            patterns,
            pointers,
            field_of_byte,
        };
        for &entry in entries {
            let parameters = target.entries[entry].signature.open_parameters();
            let mut call = Call {
                entry,
                args: parameters.map(|it| it.kind.zero()).collect(),
                answers: Vec::new(),
            };
            for index in 0..space.arguments[entry].len() {
                space.edit_argument(&mut call, index, |slot, bytes| slot.set(bytes, 0.0));
            }
            space.calls.push(call);
        }
        space
    }

    pub fn is_hunted(&self, call: &Call) -> bool {
        self.calls.iter().any(|it| it.entry == call.entry)
    }

    pub fn can_vary(&self, field: usize) -> bool {
        self.fields[field].slot.can_vary() && !self.pointers.contains(&field)
    }

    pub fn is_in_range(&self, state: &State, call: &Call) -> bool {
        let mut arguments = self.arguments[call.entry].iter().zip(argument_numbers(call));
        self.narrowed.iter().all(|&it| self.fields[it].slot.holds(self.bytes(state, it)))
            && arguments.all(|(slot, number)| {
                !is_narrowed(*slot) || number.is_none_or(|it| slot.holds_number(it))
            })
    }

    /// Moves each field and argument that is outside its range to the nearer end.
    pub fn confine(&self, case: &mut Case) {
        for &field in &self.narrowed {
            self.fields[field].slot.confine(self.bytes_mut(&mut case.state, field));
        }
        for call in case.calls_mut() {
            let slots = self.arguments[call.entry].iter().enumerate();
            for (index, _) in slots.filter(|it| is_narrowed(*it.1)) {
                self.edit_argument(call, index, Slot::confine);
            }
        }
    }

    /// A state's bytes in front of the seed and behind it.
    pub fn around_seed<'a>(&self, state: &'a State) -> [&'a [u8]; 2] {
        let seed = self.seed.map_or(0..0, |it| self.fields[it].bytes.clone());
        [&state.bytes()[..seed.start], &state.bytes()[seed.end..]]
    }

    pub fn bytes<'a>(&self, state: &'a State, field: usize) -> &'a [u8] {
        &state.bytes()[self.fields[field].bytes.clone()]
    }

    pub fn bytes_mut<'a>(&self, state: &'a mut State, field: usize) -> &'a mut [u8] {
        &mut state.bytes_mut()[self.fields[field].bytes.clone()]
    }

    pub fn number(&self, state: &State, field: usize) -> Option<f64> {
        self.fields[field].slot.number(self.bytes(state, field))
    }

    pub fn set(&self, state: &mut State, field: usize, number: f64) {
        self.fields[field].slot.set(self.bytes_mut(state, field), number);
    }

    pub fn copy(&self, state: &mut State, source: &State, fields: impl Iterator<Item = usize>) {
        for field in fields {
            self.fields[field].slot.copy(self.bytes_mut(state, field), self.bytes(source, field));
        }
    }

    /// Gives a field the value of another one, if their types allow it.
    pub fn copy_within(&self, state: &mut State, field: usize, source: usize) {
        let (to, from) = (&self.fields[field], &self.fields[source]);
        if to.slot.scalar == from.slot.scalar
            && matches!(to.slot.scalar, Scalar::F80 | Scalar::Comp)
        {
            let bytes = self.bytes(state, source).to_vec();
            return to.slot.copy(self.bytes_mut(state, field), &bytes);
        }
        match self.number(state, source) {
            Some(number) => self.set(state, field, number),
            None if to.slot.scalar == from.slot.scalar => {
                state.bytes_mut().copy_within(from.bytes.clone(), to.bytes.start);
            }
            None => {}
        }
    }

    pub fn siblings(&self, field: usize) -> &[usize] {
        &self.patterns[self.fields[field].pattern]
    }

    /// `index` counts the scalars of all arguments.
    pub fn edit_argument(&self, call: &mut Call, index: usize, edit: impl FnOnce(Slot, &mut [u8])) {
        let slot = self.arguments[call.entry][index];
        let mut scalars = call.args.iter_mut().flat_map(|argument| match argument {
            Value::List(parts) => parts.as_mut_slice(),
            scalar => std::slice::from_mut(scalar),
        });
        if let Some(value) = scalars.nth(index) {
            slot.edit(value, |bytes| edit(slot, bytes));
        }
    }

    /// Fills `found` with the fields whose values differ, in order.
    pub fn differing(&self, a: &State, b: &State, found: &mut Vec<usize>) {
        found.clear();
        a.differing_bytes(b).for_each(|it| found.push(self.field_of_byte[it] as usize));
        found.dedup();
    }
}

/// Each scalar of a call's arguments, as `edit_argument` counts them.
pub fn scalars(call: &Call) -> impl Iterator<Item = &Value> {
    call.args.iter().flat_map(Value::parts)
}

pub fn argument_numbers(call: &Call) -> impl Iterator<Item = Option<f64>> {
    scalars(call).map(number_of)
}

pub fn number_of(value: &Value) -> Option<f64> {
    if let Value::Int(number) = *value { Some(number as f64) } else { value.real() }
}

/// The hunt writes only 0 and 1 into a `bool`, but a program may have another value for true.
fn is_narrowed(slot: Slot) -> bool {
    slot.is_pinned() || (slot.scalar != Scalar::Bool && slot.bounds != Bounds::of_type(slot.scalar))
}

fn parent(path: &str) -> Option<&str> {
    path.rsplit_once('.').map(|(parent, _)| parent)
}
