//! What each object is called, and which of an earlier target's objects it is.

use std::collections::HashMap;

use super::Drafter;
use super::names::of_place;
use crate::analysis::learn::flow::{Cell, Space, SpaceId};
use crate::analysis::learn::objects::Home;
use crate::image::{Address, Location, Root};
use crate::spec::{Scalar, address_in};

impl Drafter<'_> {
    /// What the object behind `pointer` is called, in its own name and those of its fields.
    pub(super) fn label(
        &self,
        pointer: Cell,
        home: Home,
        labels: &HashMap<SpaceId, String>,
    ) -> String {
        let (study, program) = (self.found.study, &self.old.program);
        let is_self = study.decisions.same_as.values().any(|&it| it == pointer);
        match study.spaces.get(pointer.space) {
            &Space::Static(segment) => {
                match (Location { segment, offset: pointer.offset }, is_self) {
                    (at, true) if program.symbols.name_at(at).is_none() => "self".into(),
                    // The symbol is the pointer's, so it cannot name the object too.
                    (at, _) if home == Home::Named && program.symbols.name_at(at).is_some() => {
                        format!("{}_to", of_place(program, "object", at))
                    }
                    (at, _) => of_place(program, "object", at),
                }
            }
            Space::Arguments(_) if pointer.offset == 0 && study.setting.runtime.is_pascals() => {
                "self".into()
            }
            &Space::Arguments(subject) if home == Home::Lent => {
                format!("{}_argument", self.draft.entries[subject])
            }
            Space::Object { .. } if home == Home::Named && self.is_link(pointer) => "node".into(),
            Space::Object { .. }
                if let Some(parent) = labels.get(&pointer.space).filter(|it| it.len() < 20) =>
            {
                format!("{parent}_{:02x}_to", pointer.offset)
            }
            _ => "object".into(),
        }
    }

    /// Whether its object was reached by a pointer at the same offset, or reaches on by one, as in a list.
    fn is_link(&self, pointer: Cell) -> bool {
        let spaces = &self.found.study.spaces;
        let onward = |pointer| spaces.find(&Space::Object { pointer, is_near: false });
        matches!(spaces.get(pointer.space), Space::Object { pointer: it, .. } if it.offset == pointer.offset && matches!(spaces.get(it.space), Space::Object { .. }))
            || onward(pointer).and_then(|it| onward(it.at(pointer.offset))).is_some()
    }

    /// The named object that an entry of the old target always passes as this argument.
    pub(super) fn fixed_object(&self, pointer: Cell) -> Option<Address> {
        let Space::Arguments(subject) = *self.found.study.spaces.get(pointer.space) else {
            return None;
        };
        let signature = &self.old.entries[self.old_entry(subject)?].signature;
        let lowest = match signature.convention {
            crate::machine::Convention::Pascal => signature.parameters.last(),
            crate::machine::Convention::C => signature.parameters.first(),
        };
        let fixed = lowest.filter(|_| pointer.offset == 0)?.fixed.as_ref()?;
        address_in(fixed)
            .cloned()
            .filter(|it| matches!(it.root, Root::Object(_)) && it.hops.is_empty())
    }

    /// An object of the old target that is still free, and that has fields for all of `object`.
    /// It must have the same label, unless nothing new is learned and the user may have renamed it.
    pub(super) fn old_object(&self, object: SpaceId, label: &str) -> Option<Address> {
        let (found, old) = (self.found, self.old);
        let is_again =
            (0..found.study.setting.subjects.len()).all(|it| self.old_entry(it).is_some());
        let is_followed = |offset: u16| {
            let mut objects = found.study.spaces.objects().filter(|it| it.1 == object.at(offset));
            objects.any(|it| found.homes.get(&it.0) == Some(&Home::BehindPointer))
        };
        let fits = |origin: &Address| {
            let fields = old.layout.fields().iter().filter_map(|it| {
                let (own, offset) = it.address()?.split();
                (own == *origin).then_some((usize::from(offset), it.scalar))
            });
            let fields: Vec<_> = fields.collect();
            found.scalars.of(object).iter().filter(|it| !is_followed(*it.0)).all(
                |(&at, &scalar)| {
                    (usize::from(at)..usize::from(at) + scalar.size()).all(|byte| {
                        let holder =
                            fields.iter().find(|it| (it.0..it.0 + it.1.size()).contains(&byte));
                        holder.is_some_and(|it| (it.1 == Scalar::Far) == (scalar == Scalar::Far))
                    })
                },
            )
        };
        let has_label = |name: &str| {
            let number = name.strip_prefix(label).map(|it| it.trim_start_matches('_'));
            number.is_some_and(|it| it.bytes().all(|it| it.is_ascii_digit()))
        };
        let large = old.program.objects.iter().filter(|it| it.1 >= found.scalars.extent(object));
        let named = large.map(|it| (has_label(it.0), Address::of_object(it.0)));
        let free = named.filter(|it| {
            (it.0 || is_again) && !self.draft.addresses.values().any(|used| *used == it.1)
        });
        free.filter(|it| fits(&it.1)).min_by_key(|it| !it.0).map(|it| it.1)
    }
}
