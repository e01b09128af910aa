//! Which of the target's objects each of a trace's has become.
//!
//! An object has no address to tell by. A wrong match cannot earn a verdict, since the original
//! still has to reproduce each row.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::image::{Address, Root};
use crate::spec::{Entry, Scalar, Target, address_in, addresses_in};

/// The new name of each object that has one.
#[derive(Clone, Default)]
pub(super) struct Renaming(HashMap<Arc<str>, Arc<str>>);

/// What is known of an object besides its name: its fields' names, and their places and types.
type Traits = HashSet<String>;

impl Renaming {
    /// An object is the one that the same argument passes, or else that of the same name, or else
    /// the one that is most like it.
    pub fn find(old: &Target, new: &Target) -> Self {
        let mut renaming = Self::default();
        for entry in &old.entries {
            let alike =
                |target: &'_ Target| target.entries.iter().filter(|it| it.at == entry.at).count();
            let now = new.entries.iter().filter(|it| it.at == entry.at);
            let is_only = alike(old) == 1 && alike(new) == 1;
            for now in now.filter(|it| is_only || it.name.eq_ignore_ascii_case(&entry.name)) {
                let (before, after) = (passed_objects(entry), passed_objects(now));
                if before.len() == after.len() {
                    before.into_iter().zip(after).for_each(|(from, to)| renaming.pair(from, to));
                }
            }
        }
        for (name, _) in old.program.objects.iter() {
            new.program.objects.find(name).inspect(|(same, _)| renaming.pair(name, same));
        }
        let (before, after) = (traits(old), traits(new));
        let taken: HashSet<_> = renaming.0.values().collect();
        let mut pairs = Vec::new();
        for (from, had) in before.iter().filter(|it| !renaming.0.contains_key(*it.0)) {
            let free = after.iter().filter(|it| !taken.contains(*it.0));
            pairs.extend(free.map(|(to, has)| (had.intersection(has).count(), *from, *to)));
        }
        // The sort is stable, so among equals the order of declaration decides.
        pairs.sort_by_key(|it| std::cmp::Reverse(it.0));
        pairs.into_iter().for_each(|(_, from, to)| renaming.pair(from, to));
        renaming
    }

    fn pair(&mut self, from: &Arc<str>, to: &Arc<str>) {
        if !self.0.contains_key(from) && !self.0.values().any(|it| it == to) {
            self.0.insert(Arc::clone(from), Arc::clone(to));
        }
    }

    pub fn reversed(&self) -> Self {
        Self(self.0.iter().map(|(from, to)| (Arc::clone(to), Arc::clone(from))).collect())
    }

    pub fn address(&self, address: &Address) -> Result<Address> {
        let Root::Object(name) = &address.root else { return Ok(address.clone()) };
        let name = self.0.get(name).with_context(|| {
            format!("it points into `{name}`, which the target no longer has under [objects]")
        })?;
        Ok(Address { root: Root::Object(Arc::clone(name)), ..address.clone() })
    }

    /// Copies a value as a state holds it.
    pub fn copy(&self, scalar: Scalar, from: &[u8], to: &mut [u8]) -> Result<()> {
        to.copy_from_slice(from);
        let pointer = (scalar == Scalar::Far).then(|| scalar.decode(from));
        match pointer.as_ref().and_then(address_in) {
            Some(at) => scalar.encode(&self.address(at)?.into(), to),
            None => Ok(()),
        }
    }
}

fn passed_objects(entry: &Entry) -> Vec<&Arc<str>> {
    let fixed = entry.signature.parameters.iter().flat_map(|it| &it.fixed);
    let roots = fixed.flat_map(addresses_in).map(|it| &it.root);
    roots.filter_map(|it| if let Root::Object(name) = it { Some(name) } else { None }).collect()
}

fn traits(target: &Target) -> indexmap::IndexMap<&Arc<str>, Traits> {
    let objects = target.program.objects.iter();
    let mut all: indexmap::IndexMap<_, _> =
        objects.map(|(name, size)| (name, Traits::from([size.to_string()]))).collect();
    for variable in target.layout.variables() {
        if let crate::spec::Place::Memory(Address { root: Root::Object(name), offset, hops }) =
            &variable.place
            && let Some(traits) = all.get_mut(name)
        {
            let place = format!("{offset} {hops:?}");
            traits.extend([
                format!("{place} {}", variable.name),
                format!("{place} {}", variable.kind),
                place,
            ]);
        }
    }
    all
}
