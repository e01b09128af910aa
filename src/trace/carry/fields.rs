//! A state of the fields that a trace was written with, as a state of the target's.

use std::collections::HashMap;

use anyhow::{Result, bail};

use super::objects::Renaming;
use super::recast::{Part, Recast, Source, Space, register_offsets};
use super::start::OldStart;
use crate::spec::{Field, Place, Scalar, State, Target, Type};

/// A message names this many fields at most.
const SHOWN: usize = 20;

pub(super) struct FieldCarry {
    recast: Recast,
    /// Bytes that no field has any more, and that each row has to leave as they start.
    watched: Vec<Watched>,
    pub old_start: OldStart,
    pub notes: Vec<String>,
}

struct Watched {
    part: usize,
    bytes: Vec<usize>,
    /// With `None` the target does not name them at all, so a row may not even state them.
    start: Option<Vec<u8>>,
    refusal: String,
}

/// The target of then and that of now.
pub(super) struct Edit<'a> {
    pub old: &'a Target,
    pub new: &'a Target,
    pub objects: &'a Renaming,
    /// The new index of each old entry that has one.
    pub entries: &'a [Option<usize>],
}

/// What a trace has of one of its fields.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Column {
    None,
    Read,
    /// The user has mapped it to nothing.
    Ignored,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Exemption {
    Scratch,
    Constant,
}

impl FieldCarry {
    pub fn new(edit: &Edit, start: &State) -> Result<Self> {
        let old = parts(edit.old, edit.objects.into(), &|it| edit.entries[it]);
        let recast = Recast::new(old, parts(edit.new, None, &Some));
        let old_start = OldStart::new(&recast, edit, start)?;
        Ok(Self { recast, watched: Vec::new(), old_start, notes: Vec::new() })
    }

    /// The old field that has the same type and place as this new one.
    pub fn same_as(&self, new: usize) -> Option<usize> {
        if let Source::Same(old) = self.recast.sources[new] { Some(old) } else { None }
    }

    /// The new fields that have bytes of an old one that `is_stated`.
    pub fn stated(&self, is_stated: impl Fn(usize) -> bool) -> Vec<usize> {
        let sources = self.recast.sources.iter().enumerate();
        sources.filter(|(_, it)| it.parts().into_iter().any(&is_stated)).map(|it| it.0).collect()
    }

    /// Decides about each byte that the target has no field for any more. `columns` are by old field.
    pub fn account(&mut self, edit: &Edit, columns: &[Column]) -> Result<()> {
        let exempt = exemptions(edit.new);
        let (mut refused, mut scratch, mut idle) = (Vec::new(), Vec::new(), Vec::new());
        for (index, bytes) in self.recast.lost() {
            let part = &self.recast.old[index];
            let ranges = exempt.get(&part.space).map_or(&[][..], Vec::as_slice);
            let exemption = |byte: usize| {
                ranges.iter().find(|it| it.0.contains(&part.offsets[byte])).map(|it| it.1)
            };
            let with = |wanted| {
                bytes.iter().copied().filter(|&it| exemption(it) == wanted).collect::<Vec<_>>()
            };
            let (unnamed, constant) = (with(None), with(Some(Exemption::Constant)));
            let line = || line_to_add(edit, index, part);
            match columns[index] {
                Column::Ignored => {}
                Column::None if !unnamed.is_empty() => idle.push(index),
                Column::None => {}
                Column::Read if unnamed.first().is_some_and(|&it| it == 0 || !part.is_string()) => {
                    refused.push(index)
                }
                Column::Read => {
                    scratch.extend((unnamed.len() + constant.len() < bytes.len()).then_some(index));
                    if !unnamed.is_empty() {
                        let refusal = format!(
                            "`{}` is longer than the target's fields now are\n{}",
                            part.name,
                            line()
                        );
                        self.watched.push(Watched {
                            part: index,
                            bytes: unnamed,
                            start: None,
                            refusal,
                        });
                    }
                    if !constant.is_empty() {
                        let refusal = format!(
                            "`{}` is among the [constants] now, but does not have its start value here\n{}",
                            part.name,
                            line()
                        );
                        let start = Some(self.old_start.state.bytes()[part.bytes.clone()].to_vec());
                        self.watched.push(Watched { part: index, bytes: constant, start, refusal });
                    }
                }
            }
        }
        if !refused.is_empty() {
            refused.dedup_by_key(|it| edit.old.layout.variable_of(*it).fields.start);
            let lines =
                refused.iter().take(SHOWN).map(|&it| line_to_add(edit, it, &self.recast.old[it]));
            bail!(
                "it has values of {}, whose bytes the target no longer names in full\n{}",
                listed(edit.old, &refused),
                lines.collect::<Vec<_>>().join("\n")
            );
        }
        self.note(edit.old, &scratch, "is scratch now, and is neither injected nor compared");
        self.note(edit.old, &idle, "is no field any more, and never left its start value");
        self.note_new_fields(edit.new);
        Ok(())
    }

    fn note_new_fields(&mut self, new: &Target) {
        let Recast { old, new: parts, sources } = &self.recast;
        let those = |test: &dyn Fn(&Part, &Source) -> bool| {
            (0..parts.len()).filter(|&it| test(&parts[it], &sources[it])).collect::<Vec<_>>()
        };
        let widened = those(&|part, source| !part.is_string() && source.has_gap());
        let joined = those(&|part, it| {
            part.is_string() && it.parts().iter().any(|&it| !old[it].is_string())
        });
        let opened = those(&|part, it| {
            !part.is_string() && it.parts().iter().any(|&it| old[it].is_string())
        });
        self.note(
            new,
            &widened,
            "has bytes that the trace does not state, which are taken to keep their start values",
        );
        self.note(
            new,
            &joined,
            "is a string now, so bytes past its end are neither injected nor compared",
        );
        self.note(
            new,
            &opened,
            "was a string, so bytes past its end are taken to stay as they were",
        );
    }

    fn note(&mut self, target: &Target, fields: &[usize], what: &str) {
        self.notes
            .extend((!fields.is_empty()).then(|| format!("{}: it {what}", listed(target, fields))));
    }

    /// What `old` does not state keeps its value in `new`.
    pub fn apply(&self, old: &State, new: &mut State, objects: &Renaming) -> Result<()> {
        for Watched { part, bytes, start, refusal } in &self.watched {
            let part = &self.recast.old[*part];
            let held = &old.bytes()[part.bytes.clone()];
            let is_kept = match start {
                Some(start) if part.scalar == Scalar::Far => held == start,
                Some(start) => bytes.iter().all(|&it| held[it] == start[it]),
                None => part
                    .byte(old.bytes(), bytes[0])?
                    .is_none_or(|it| it == 0 && matches!(part.scalar, Scalar::CString(_))),
            };
            anyhow::ensure!(is_kept, "{refusal}");
        }
        self.recast.apply(old.bytes(), new.bytes_mut(), objects)
    }
}

/// `entry` gives the index that an entry has now.
fn parts(
    target: &Target,
    objects: Option<&Renaming>,
    entry: &dyn Fn(usize) -> Option<usize>,
) -> Vec<Part> {
    let part = |(index, field): (usize, &Field)| {
        let owner =
            || target.entries.iter().position(|it| it.locals.contains(&index)).and_then(entry);
        let run = |start: i32| (start..).take(field.scalar.size()).collect();
        let (space, offsets) = match &field.place {
            Place::Memory(address) => {
                let (origin, start) = address.split();
                let origin = objects.map_or(Some(origin.clone()), |it| it.address(&origin).ok());
                (origin.map(Space::Memory), run(start.into()))
            }
            &Place::Frame(start) => (owner().map(Space::Frame), run(start.into())),
            Place::Registers(group) => (owner().map(Space::Registers), register_offsets(group)),
        };
        let (name, bytes) = (field.name.clone(), field.bytes.clone());
        Part { name, scalar: field.scalar, bytes, space: space.unwrap_or(Space::Gone), offsets }
    };
    target.layout.fields().iter().enumerate().map(part).collect()
}

/// Scratch comes first in each list.
fn exemptions(target: &Target) -> HashMap<Space, Vec<(std::ops::Range<i32>, Exemption)>> {
    let mut all: HashMap<_, Vec<_>> = HashMap::new();
    for (list, kind) in
        [(&target.scratch, Exemption::Scratch), (&target.constants, Exemption::Constant)]
    {
        for (address, length) in &list.memory {
            let (origin, start) = address.split();
            let range = start.into()..i32::from(start) + *length as i32;
            all.entry(Space::Memory(origin)).or_default().push((range, kind));
        }
    }
    for (index, entry) in target.entries.iter().enumerate() {
        let ranges = entry.scratch.frame.iter().map(|it| (it.clone(), Exemption::Scratch));
        all.entry(Space::Frame(index)).or_default().extend(ranges);
    }
    all
}

/// The names of the variables that these fields are part of.
fn listed(target: &Target, fields: &[usize]) -> String {
    let mut names: Vec<_> = fields.iter().map(|&it| &*target.layout.variable_of(it).name).collect();
    names.dedup();
    let more = if names.len() > SHOWN {
        format!(" and {} more", names.len() - SHOWN)
    } else {
        String::new()
    };
    format!("`{}`{more}", names[..names.len().min(SHOWN)].join("`, `"))
}

fn line_to_add(edit: &Edit, field: usize, part: &Part) -> String {
    let variable = edit.old.layout.variable_of(field);
    let mut element = &variable.kind;
    while let Type::Array(inner, _) = element {
        element = inner;
    }
    let kind = match element {
        Type::Struct(it) if edit.new.structs.get(&it.name) != Some(it) => {
            format!("bytes[{}]", variable.kind.size())
        }
        _ => variable.kind.to_string(),
    };
    let is_taken =
        edit.new.layout.variables().iter().any(|it| it.name.eq_ignore_ascii_case(&variable.name));
    let name = format!("{}{}", variable.name, if is_taken { "_as_recorded" } else { "" });
    let Place::Memory(address) = &variable.place else {
        let owner =
            edit.old.entries.iter().zip(edit.entries).find(|it| it.0.locals.contains(&field));
        let owner =
            owner.map_or("", |(old, new)| &new.map_or(old, |it| &edit.new.entries[it]).name);
        return format!("add to the `fields` of `{owner}`: {name} = \"{kind}@{}\"", variable.place);
    };
    let place = Place::Memory(edit.objects.address(address).unwrap_or_else(|_| address.clone()));
    let text = edit.new.declaration(&kind, &place);
    let object = match &address.root {
        crate::image::Root::Object(name) if part.space == Space::Gone => {
            let size = edit.old.program.objects.find(name).map_or(0, |it| it.1);
            format!("add to [objects]: {name} = {{ size = {size:#x} }}\n")
        }
        _ => String::new(),
    };
    format!(
        "{object}add to [fields]: {name} = \"{text}\"\nor, if it holds no state, to [scratch]: \"{text}\" = \"REASON\""
    )
}
