//! The places that a target reaches by following pointers.

use indexmap::IndexMap;

use super::{Field, Place, Target, addresses_in};
use crate::image::Address;

/// Each place that a followed pointer points to. One comes after those that lead to it.
pub type Pointees = IndexMap<Address, Pointee>;

#[derive(Clone, Debug, Default)]
pub struct Pointee {
    /// The bytes from there to the end of the last that the target names.
    pub size: usize,
    /// Whether a field lies there, or behind a pointer that does.
    pub has_fields: bool,
    /// Whether it leads to a field or a fixed argument. Such a place is preferred as a pointer's name.
    pub is_anchor: bool,
    /// The fields that hold a part of the pointer, as indexes into the layout.
    pub held_by: Vec<usize>,
}

impl Pointee {
    /// A pointer that is itself a field, and has none behind it, may well be null.
    pub fn needs_room(&self) -> bool {
        self.has_fields || self.held_by.is_empty()
    }
}

impl Field {
    /// Gives `None` for an entry's own field.
    pub fn address(&self) -> Option<&Address> {
        if let Place::Memory(address) = &self.place { Some(address) } else { None }
    }
}

impl Target {
    pub fn pointees(&self) -> Pointees {
        let (mut all, fields) = (Pointees::new(), self.layout.fields());
        for (field, address) in fields.iter().filter_map(|it| Some((it, it.address()?))) {
            add(&mut all, address, field.scalar.size(), &|it| {
                (it.has_fields, it.is_anchor) = (true, true);
            });
        }
        let parameters = self.entries.iter().flat_map(|entry| &entry.signature.parameters);
        for address in parameters.flat_map(|it| &it.fixed).flat_map(addresses_in) {
            add(&mut all, address, 0, &|it| it.is_anchor = true);
        }
        for (address, length) in self.scratch.memory.iter().chain(&self.constants.memory) {
            add(&mut all, address, *length, &|_| {});
        }
        find_holders(&mut all, fields);
        all
    }
}

fn add(all: &mut Pointees, address: &Address, length: usize, mark: &dyn Fn(&mut Pointee)) {
    let Some((pointer, hop)) = address.last_pointer() else { return };
    add(all, &pointer, hop.pointer_size(), mark);
    let pointee = all.entry(pointer.followed(hop.is_near)).or_default();
    pointee.size = pointee.size.max(usize::from(hop.offset) + length);
    mark(pointee);
}

fn find_holders(all: &mut Pointees, fields: &[Field]) {
    let mut pointers: IndexMap<Address, Vec<_>> = IndexMap::new();
    for (index, (pointer, hop)) in all.keys().filter_map(Address::last_pointer).enumerate() {
        let (origin, start) = pointer.split();
        let start = usize::from(start);
        pointers.entry(origin).or_default().push((index, start..start + hop.pointer_size()));
    }
    for (holder, field) in fields.iter().enumerate().filter(|_| !pointers.is_empty()) {
        let Some((origin, start)) = field.address().map(Address::split) else { continue };
        let (start, end) = (usize::from(start), usize::from(start) + field.scalar.size());
        for (index, bytes) in pointers.get(&origin).into_iter().flatten() {
            if bytes.start < end && start < bytes.end {
                all[*index].held_by.push(holder);
            }
        }
    }
}
