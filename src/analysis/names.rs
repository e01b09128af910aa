//! Every name that is known for a place in a program, to be read or to be taken to another tool.

use std::collections::HashSet;

use serde::Serialize;

use super::runtime::Runtime;
use crate::image::functions::Functions;
use crate::image::{Location, Origin, Program};
use crate::spec::{Exit, Place, Target};

const VERSION: u32 = 1;

#[derive(Serialize)]
pub struct Names {
    pub version: u32,
    /// They are in the order of their places, and the best name for a place comes first.
    pub symbols: Vec<Name>,
}

#[derive(Serialize)]
pub struct Name {
    #[serde(skip)]
    pub at: Location,
    pub address: String,
    pub name: String,
    pub function: bool,
    pub source: Source,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Target,
    Ghidra,
    /// A MAP or a .SYM file.
    Linker,
    Debug,
    Export,
    Runtime,
}

impl Names {
    /// A field behind a pointer or in an object has no place in the program, and so is not listed.
    pub fn of(program: &Program, target: Option<&Target>, runtime: &Runtime) -> Self {
        let entries = target.iter().flat_map(|it| &it.entries);
        let is_whole = |exit: &Exit| !matches!(exit, Exit::Until(_));
        let mut starts: HashSet<_> = Functions::of(program).iter().map(|it| it.start).collect();
        starts.extend(entries.clone().filter(|it| is_whole(&it.exit)).map(|it| it.at));
        starts.extend(runtime.names().keys());

        let mut symbols = Vec::new();
        let mut add = |name: String, at: Location, function, source| {
            symbols.push(Name { at, address: at.to_string(), name, function, source });
        };
        for entry in entries {
            add(entry.name.clone(), entry.at, is_whole(&entry.exit), Source::Target);
        }
        for variable in target.iter().flat_map(|it| it.layout.variables()) {
            if let Place::Memory(address) = &variable.place
                && let Some(at) = address.direct()
            {
                add(variable.name.clone(), at, false, Source::Target);
            }
        }
        for (name, at, origin) in program.symbols.with_origins(&program.file) {
            let source = match origin {
                Origin::Ghidra => Source::Ghidra,
                Origin::Linker => Source::Linker,
                Origin::Debug => Source::Debug,
                Origin::Export => Source::Export,
            };
            add(name.to_owned(), at, starts.contains(&at), source);
        }
        let routines = runtime.routines.iter().map(|it| (it.operation.name(), it.at));
        let handlers = runtime.error_handlers.iter().map(|it| ("error", it.at));
        let others = [("stack_check", runtime.stack_check), ("seed", runtime.seed.map(|it| it.at))];
        let others = others.into_iter().filter_map(|(name, at)| Some((name, at?)));
        for (name, at) in routines.chain(handlers).chain(others) {
            add(format!("runtime_{name}"), at, starts.contains(&at), Source::Runtime);
        }
        // A fragment may begin where its function does, but it does not name that function.
        symbols.sort_by_key(|it| (it.at, !it.function));
        Self { version: VERSION, symbols }
    }
}
