//! What a program's file says about it: the model behind `parity16 info`.

mod compiler;
mod runtime;

use serde::Serialize;

pub use compiler::{Compiler, Confidence};
pub use runtime::{Routine, RuntimeInfo};

use crate::image::ne::{EntryTarget, NeFile, ResourceId};
use crate::image::{Location, Program, catalog};
use crate::machine::ImportId;

const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize)]
pub struct Info {
    pub version: u32,
    pub file: String,
    pub sha256: String,
    pub module: String,
    pub description: String,
    pub library: bool,
    pub self_loading: bool,
    pub system: String,
    pub windows_version: String,
    pub linker_version: String,
    pub flags: u16,
    pub start: Option<String>,
    pub dgroup: Option<u16>,
    pub heap_size: u16,
    pub stack_size: u16,
    pub compiler: Compiler,
    /// How many names are known for places in the program.
    pub symbols: usize,
    pub segments: Vec<Segment>,
    pub entries: Vec<Entry>,
    pub modules: Vec<String>,
    pub imports: Vec<Import>,
    pub resources: Vec<Resource>,
    pub runtime: RuntimeInfo,
}

#[derive(Clone, Debug, Serialize)]
pub struct Segment {
    pub number: u16,
    pub address: String,
    pub kind: &'static str,
    /// 32 for 32-bit code, and otherwise 16.
    pub bits: u32,
    pub size: u32,
    pub file_offset: usize,
    pub file_length: usize,
    pub flags: u16,
    pub iterated: bool,
    pub relocations: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    pub ordinal: u16,
    pub name: Option<String>,
    pub address: Option<String>,
    pub constant: Option<u16>,
    pub symbol: Option<String>,
    pub exported: bool,
    pub movable: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Import {
    pub module: String,
    pub ordinal: Option<u16>,
    pub name: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Resource {
    pub kind: String,
    pub name: String,
    pub size: usize,
}

impl Info {
    pub fn of(program: &Program) -> Self {
        let (file, header) = (&program.file, &program.file.header);
        Self {
            version: VERSION,
            file: program.path.display().to_string(),
            sha256: program.sha256.clone(),
            // HC31.EXE pads its name with zeros.
            module: file.module_name.trim_end_matches('\0').to_owned(),
            description: file.description.clone(),
            library: header.is_library(),
            self_loading: header.is_self_loading(),
            system: header.target_os.to_string(),
            windows_version: header.windows_version.to_string(),
            linker_version: header.linker_version.to_string(),
            flags: header.flags,
            start: header.start.map(|at| at.to_string()),
            dgroup: header.dgroup.map(|number| number.0),
            heap_size: header.heap_size,
            stack_size: header.stack_size,
            compiler: Compiler::of(file),
            symbols: program.symbols.iter().count(),
            segments: segments(file),
            entries: entries(program),
            modules: file.modules.clone(),
            imports: imports(file),
            resources: resources(file),
            runtime: RuntimeInfo::of(program),
        }
    }
}

fn segments(file: &NeFile) -> Vec<Segment> {
    let row = |(segment, number): (&crate::image::ne::Segment, u16)| Segment {
        number,
        address: Location::new(number, 0).to_string(),
        kind: if segment.is_data() { "data" } else { "code" },
        bits: segment.bitness(),
        size: segment.size,
        file_offset: segment.file_offset,
        file_length: segment.file_length,
        flags: segment.flags,
        iterated: segment.is_iterated(),
        relocations: segment.relocations.len(),
    };
    file.segments.iter().zip(1..).map(row).collect()
}

fn entries(program: &Program) -> Vec<Entry> {
    let rows = program.file.entries.iter().map(|entry| {
        let (at, constant) = match entry.target {
            EntryTarget::Code(at) => (Some(at), None),
            EntryTarget::Constant(value) => (None, Some(value)),
        };
        Entry {
            ordinal: entry.ordinal,
            name: entry.name.clone(),
            address: at.map(|at| at.to_string()),
            constant,
            symbol: at.and_then(|at| program.symbols.name_at(at)).map(str::to_owned),
            exported: entry.exported,
            movable: entry.movable,
        }
    });
    rows.collect()
}

fn imports(file: &NeFile) -> Vec<Import> {
    let row = |import: &crate::machine::Import| Import {
        module: import.module.clone(),
        ordinal: match import.id {
            ImportId::Ordinal(ordinal) => Some(ordinal),
            ImportId::Name(_) => None,
        },
        name: catalog::name(import).map(str::to_owned),
    };
    file.imports().iter().map(row).collect()
}

fn resources(file: &NeFile) -> Vec<Resource> {
    let row = |it: &crate::image::ne::Resource| Resource {
        kind: standard_kind(&it.kind).map_or_else(|| it.kind.to_string(), str::to_owned),
        name: it.name.to_string(),
        size: it.range.len(),
    };
    file.resources.iter().map(row).collect()
}

fn standard_kind(kind: &ResourceId) -> Option<&'static str> {
    let ResourceId::Number(number) = kind else { return None };
    Some(match number {
        1 => "cursor",
        2 => "bitmap",
        3 => "icon",
        4 => "menu",
        5 => "dialog",
        6 => "strings",
        7 => "font directory",
        8 => "font",
        9 => "accelerators",
        10 => "data",
        12 => "cursor group",
        14 => "icon group",
        15 => "name table",
        16 => "version",
        _ => return None,
    })
}
