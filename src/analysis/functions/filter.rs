//! Narrows the list to the functions that call something, or touch some memory.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};

use super::activity::Activities;
use crate::engine::run::Run;
use crate::image::functions::Function;
use crate::image::{Address, Hop, Location, Program, Root, catalog};
use crate::machine::{FarPtr, GuestMemory, Import, Selector};

/// A function must pass every part that is given.
#[derive(Default)]
pub struct Filter {
    /// One of its instructions.
    pub at: Option<Location>,
    pub calls: Option<Called>,
    pub touches: Option<Address>,
}

pub enum Called {
    Function(Location),
    Import(Import),
}

impl Called {
    /// An address or a symbol, or else an import with or without its module.
    pub fn parse(text: &str, program: &Program) -> Result<Self> {
        let is_named = |it: &Import| {
            let names =
                [&*it.to_string(), &*catalog::display(it), catalog::name(it).unwrap_or_default()];
            !text.is_empty() && names.iter().any(|name| name.eq_ignore_ascii_case(text))
        };
        let import = program.file.imports().into_iter().find(is_named);
        if let Some(import) = import.clone().filter(|_| program.symbols.yields(text)) {
            return Ok(Self::Import(import));
        }
        program.code_location(text).map(Self::Function).or_else(|error| {
            import
                .ok_or(error)
                .map(Self::Import)
                .with_context(|| format!("`{text}` is neither code nor an import of the program"))
        })
    }
}

/// An address behind pointers, in a run's terms.
pub(super) struct Pointed {
    first_pointer: FarPtr,
    hops: Vec<Hop>,
    dgroup: Selector,
}

impl Pointed {
    pub fn new(run: &Run, address: &Address) -> Result<Self> {
        let Root::Segment(segment) = address.root else {
            bail!("{address} is in an object of the target, which a run does not know by name")
        };
        let dgroup = run.program.file.header.dgroup.map(|it| run.segments.selector(it));
        let first_pointer = run.segments.pointer_to(Location { segment, offset: address.offset });
        Ok(Self { first_pointer, hops: address.hops.clone(), dgroup: dgroup.unwrap_or_default() })
    }

    /// Gives `None` while a pointer is null.
    pub fn place(&self, memory: &dyn GuestMemory) -> Option<FarPtr> {
        let follow = |at, hop: &Hop| {
            let bytes = memory.rest(at).ok()?.get(..hop.pointer_size())?;
            let pointer = match bytes.first_chunk() {
                Some(&far) => FarPtr::from_bits(u32::from_le_bytes(far)),
                None => FarPtr::new(self.dgroup, u16::from_le_bytes(*bytes.first_chunk()?)),
            };
            bytes.iter().any(|&it| it != 0).then(|| pointer.plus(hop.offset))
        };
        self.hops.iter().try_fold(self.first_pointer, follow).map(|at| memory.canonical(at))
    }
}

impl Filter {
    /// `followed` holds the places that an address behind pointers has stood for.
    pub(super) fn apply<'a>(
        &self,
        all: &'a Activities,
        followed: &BTreeSet<FarPtr>,
    ) -> Result<Vec<&'a Function>> {
        let owner = |at| {
            let function = all.functions.containing(at).map(|it| it.start);
            function.with_context(|| format!("no function is known to have an instruction at {at}"))
        };
        let mut chosen: Vec<_> = all.functions.iter().collect();
        if let Some(start) = self.at.map(owner).transpose()? {
            chosen.retain(|it| it.start == start);
        }
        match &self.calls {
            Some(Called::Function(at)) => {
                let callee = owner(*at)?;
                chosen.retain(|it| all.callees(it).contains(&callee));
            }
            Some(Called::Import(import)) => chosen.retain(|it| all.imports(it).contains(import)),
            None => {}
        }
        if let Some(address) = &self.touches {
            let direct = address.direct().map(|it| all.segments.pointer_to(it));
            chosen.retain(|function| {
                let it = &all.of[&function.start];
                direct
                    .iter()
                    .chain(followed)
                    .any(|&at| it.reads.contains(at) || it.writes.contains(at))
            });
        }
        Ok(chosen)
    }
}
