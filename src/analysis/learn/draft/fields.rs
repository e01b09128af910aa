//! The target's objects, fields, constants and scratch.

use std::collections::HashMap;

use anyhow::{Context, Result};
use toml_edit::InlineTable;

use super::names::{Named, of_place};
use super::variables::{Accesses, Taken, joined};
use super::{Drafter, LearnedField};
use crate::analysis::learn::flow::{Cell, Space, SpaceId};
use crate::analysis::learn::objects::Home;
use crate::image::{Address, Location, Root};
use crate::machine::INSTANCE_HEADER;
use crate::spec::{Scalar, Type, Value};

impl Drafter<'_> {
    pub(super) fn add_fields(&mut self) -> Result<()> {
        let (found, old) = (self.found, self.old);
        let mut accesses = found.study.evidence.accesses_by_space();
        let mut named = HashMap::<_, Vec<_>>::new();
        let fields = old
            .layout
            .fields()
            .iter()
            .filter_map(|it| Some((it.address()?.clone(), it.scalar.size())));
        for (address, size) in
            fields.chain(old.scratch.memory.iter().chain(&old.constants.memory).cloned())
        {
            let (origin, offset) = address.split();
            named.entry(origin).or_default().push((offset, size));
        }
        let mut labels = HashMap::new();
        for (id, space) in found.study.spaces.iter() {
            let (accesses, mut taken) = (accesses.remove(&id).unwrap_or_default(), Taken::new());
            let origin = match (space, found.homes.get(&id)) {
                (&Space::Static(segment), _) => Location { segment, offset: 0 }.into(),
                (&Space::Object { pointer, is_near }, Some(&home)) => {
                    labels.insert(id, self.label(pointer, home, &labels));
                    match home {
                        Home::Lent => {
                            self.lent.insert(
                                id,
                                joined(&labels[&id], found.variables(id, accesses, &taken))?,
                            );
                            continue;
                        }
                        Home::BehindPointer => self.address_of(pointer)?.followed(is_near),
                        Home::Named => {
                            let known = self
                                .fixed_object(pointer)
                                .or_else(|| self.old_object(id, &labels[&id]));
                            let address = known.unwrap_or_else(|| {
                                Address::of_object(
                                    &self.take_name(Named::Object, &labels[&id]).into(),
                                )
                            });
                            labels.insert(id, address.to_string());
                            address
                        }
                    }
                }
                _ => continue,
            };
            named
                .get(&origin)
                .into_iter()
                .flatten()
                .for_each(|&(offset, size)| taken.add(offset, size));
            self.draft.addresses.insert(id, origin);
            self.add_space(id, labels.get(&id).map(String::as_str), accesses, taken)?;
        }
        Ok(())
    }

    fn address_of(&self, cell: Cell) -> Result<Address> {
        let origin = self.draft.addresses.get(&cell.space);
        origin.and_then(|it| it.plus(cell.offset.into())).context("a pointer has no address")
    }

    fn add_space(
        &mut self,
        space: SpaceId,
        label: Option<&str>,
        accesses: Accesses,
        mut taken: Taken,
    ) -> Result<()> {
        let found = self.found;
        self.set_aside(space, &mut taken)?;
        let mut size = found.scalars.extent(space).max(1);
        for (offset, whole) in found.variables(space, accesses, &taken) {
            for (offset, kind) in taken.rest_of(offset, &whole)? {
                size = size.max(offset + kind.size());
                self.add_variable(space.at(offset as u16), &kind, label)?;
            }
        }
        let header = &self.old.program.file.header;
        let heap = found
            .heap_start(space)
            .map_or(0, |it| size.saturating_sub(usize::from(it) + usize::from(header.stack_size)));
        if heap > header.heap_size.into() {
            self.draft.document.set(
                &["program"],
                "heap",
                heap as i64,
                "Some fields lie in the local heap, which had grown.",
            )?;
        }
        let address = &self.draft.addresses[&space];
        if let (Root::Object(name), []) = (&address.root, &address.hops[..])
            && self.old.program.objects.find(name).is_none_or(|it| it.1 < size)
        {
            let table = InlineTable::from_iter([("size", size as i64)]);
            self.draft.document.set(&["objects"], name, table, "")?;
        }
        Ok(())
    }

    /// Lists what is touched but can be no field, and marks it as taken.
    fn set_aside(&mut self, space: SpaceId, taken: &mut Taken) -> Result<()> {
        let (found, setting) = (self.found, self.found.study.setting);
        let followed = found.study.spaces.objects().filter(|it| {
            it.1.space == space && found.homes.get(&it.0) == Some(&Home::BehindPointer)
        });
        followed.for_each(|(_, pointer, is_near)| {
            taken.add(pointer.offset, if is_near { 2 } else { 4 })
        });
        let loaded = found.scalars.loaded.iter().filter(|it| it.0.space == space);
        let mut exempt: Vec<_> = loaded
            .map(|(&cell, &size)| {
                (cell, Scalar::Bytes(size as u16), "constants", "The loader fills in this address.")
            })
            .collect();
        let has_header = matches!(*found.study.spaces.get(space), Space::Static(it) if setting.segments.selector(it) == setting.recording.stack.selector);
        if has_header && setting.runtime.stack_check.is_some() {
            taken.add(0x0a, 6);
        }
        for (&offset, &scalar) in found.scalars.of(space) {
            let (cell, evidence) = (space.at(offset), &found.study.evidence);
            let is_written = evidence.any(cell, scalar.size(), |it| it.is_written);
            if has_header && offset < INSTANCE_HEADER {
                let table = if is_written { "scratch" } else { "constants" };
                exempt.push((
                    cell,
                    scalar,
                    table,
                    "Windows and the runtime keep the bounds of stack and heap here.",
                ));
            } else if evidence.any(cell, scalar.size(), |it| it.holds_stack_address) {
                exempt.push((
                    cell,
                    scalar,
                    "scratch",
                    "It is given an address on the stack, which differs between engines.",
                ));
            }
        }
        for (cell, scalar, table, reason) in exempt {
            if !taken.has_any(cell.offset.into(), scalar.size()) {
                taken.add(cell.offset, scalar.size());
                let key =
                    format!("{scalar}@{}", self.address_of(cell)?.spelled(&setting.program.file));
                self.draft.document.set(&[table], &key, reason, "")?;
            }
        }
        Ok(())
    }

    fn add_variable(&mut self, cell: Cell, kind: &Type, label: Option<&str>) -> Result<()> {
        let (setting, place) = (self.found.study.setting, self.address_of(cell)?);
        let (at, address) = (place.direct(), place.spelled(&setting.program.file));
        if let Some(text) = at.and_then(|it| self.constant_text(cell, it, kind)) {
            return self.draft.document.set(
                &["constants"],
                &format!("{kind}@{address}"),
                format!("The text {text}."),
                "",
            );
        }
        let mut seeds = setting.runtime.routines.iter().filter_map(|it| it.seed);
        let seed = seeds.find(|it| Some(it.at) == at && kind.size() == 4);
        let is_seed = seed.is_some();
        let wanted = match (at, label) {
            (Some(at), _)
                if self.found.heap_start(cell.space).is_some_and(|it| at.offset >= it) =>
            {
                format!("heap_{:04x}", at.offset)
            }
            (Some(at), _) if !is_seed || self.old.program.symbols.name_at(at).is_some() => {
                of_place(&self.old.program, "v", at)
            }
            (None, Some(label)) => format!("{label}_{:02x}", cell.offset),
            _ => "seed".into(),
        };
        let kind = if is_seed { &Type::Scalar(Scalar::U32) } else { kind };
        self.add_field(&["fields"], &wanted, (cell, kind), address.clone())?;
        if let Some(seed) = seed.filter(|_| !self.draft.document.has(&["runtime", "seed"])) {
            self.draft.document.set(&["runtime"], "seed", address, "")?;
            self.draft.document.set(&["runtime"], "generator", seed.generator.name(), "")?;
        }
        Ok(())
    }

    pub(super) fn add_field(
        &mut self,
        table: &[&str],
        wanted: &str,
        (cell, kind): (Cell, &Type),
        address: String,
    ) -> Result<()> {
        let (name, text) = (self.take_name(Named::Field, wanted), self.spell(kind)?);
        let evidence = &self.found.study.evidence;
        let read =
            evidence.any(cell, kind.size(), |it| it.read_in > 0 || (it.matters && !it.is_written));
        let written = evidence.any(cell, kind.size(), |it| it.is_written);
        let comment = match (read, written) {
            (true, true) => "read and written",
            (true, false) => "read",
            (false, true) => "written",
            (false, false) => "",
        };
        self.draft.document.set(table, &name, format!("{text}@{address}"), comment)?;
        self.draft.fields.push(LearnedField {
            name,
            kind: text,
            address,
            bytes: kind.size(),
            read,
            written,
        });
        Ok(())
    }

    /// The text of a string that the file holds, and that no call found or left changed.
    fn constant_text(&self, cell: Cell, at: Location, kind: &Type) -> Option<Value> {
        let Type::Scalar(scalar @ (Scalar::CString(_) | Scalar::PascalString(_))) = *kind else {
            return None;
        };
        let (setting, size) = (self.found.study.setting, scalar.size());
        let stored = setting.program.file.segments[at.segment.index()]
            .data
            .get(at.offset.into()..)?
            .get(..size)?;
        let mut tapes = setting.recording.tapes.iter();
        let is_constant = stored[0] != 0
            && !self.found.study.evidence.any(cell, size, |it| it.is_written)
            && tapes
                .all(|it| it.before.bytes(setting.segments.pointer_to(at), size) == Some(stored));
        is_constant.then(|| scalar.decode(stored))
    }
}
