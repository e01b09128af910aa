//! From a target file to a [`Target`]: the program, its state and its start.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::schema::{self, Table, Text};
use super::source::Source;
use super::spelling::parse_offset;
use super::types::MAX_NAME_BYTES;
use super::{
    ErrorHandler, Place, RESERVED_COLUMNS, Scalar, Scene, Struct, Target, Type, parse_field,
};
use crate::image::Program;
use crate::support::limits::read_file;
use crate::support::text::decode;

const MAX_BYTES: usize = 4 << 20;

impl Target {
    pub fn open(path: &Path) -> Result<Self> {
        Self::parse(&Self::read_text(path)?, path)
    }

    pub fn read_text(path: &Path) -> Result<String> {
        Ok(decode(&read_file(path, MAX_BYTES)?)?)
    }

    /// `path` is where the text came from, or would be saved.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let source = Source { path, text };
        let file = source.schema()?;
        Self::load(&source, &file, open_program(&source, &file.program)?)
    }

    pub(super) fn load(source: &Source, file: &schema::File, program: Program) -> Result<Self> {
        let mut target = Self::bare(program);
        target.path = source.path.to_owned();
        target.port.clone_from(&file.port);
        target.budget = file.program.budget.map_or(target.budget, u64::from);
        target.load_objects(source, &file.objects)?;
        target.load_structs(source, &file.structs)?;
        target.load_fields(source, &file.fields, false)?;
        target.scratch = target.load_exempt(source, &file.scratch, "holds no state", false)?;
        target.constants = target.load_exempt(source, &file.constants, "never changes", false)?;
        if !target.program.is_absent() {
            target.load_paths(source, &file.start)?;
        }
        target.load_code(source, file)?;
        target.load_marks(source, &file.known_divergence)?;
        target.load_reading(source, file)?;
        target.load_ranges(source, &file.ranges)?;
        target.load_legal(source, file)?;
        target.load_start(source, &file.start)?;
        target.load_runtime(source, &file.runtime)?;
        target.scene = Scene::load(source, &file.scene, &target.layout)?;
        if !target.program.is_absent() {
            // The names in these lines are of no use to a replay, so they are not noted as used.
            let used = std::mem::take(&mut target.program.used_symbols);
            target.load_left_out(source, &file.left_out)?;
            target.program.used_symbols = used;
        }
        Ok(target)
    }

    /// Whether a field may have this name.
    pub fn is_field_name(name: &str) -> bool {
        let is_bare_key = name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        is_bare_key
            && check_name(name).is_ok()
            && !name.eq_ignore_ascii_case(super::ANSWERS_COLUMN)
            && !RESERVED_COLUMNS.contains(&&*name.to_lowercase())
    }

    fn load_structs(&mut self, source: &Source, structs: &Table<schema::Struct>) -> Result<()> {
        for (name, declared) in structs {
            let mut members = Vec::new();
            for (member, text) in &declared.fields {
                source.at(member, |name| check_name(name))?;
                let (kind, offset) = source.at(text, |it| self.parse_member(it, declared.size))?;
                members.push((member.get_ref().clone(), kind, offset));
            }
            let layout = source.at(name, |name| Struct::new(name, declared.size, members))?;
            self.structs.insert(layout.name.clone(), Arc::new(layout));
        }
        Ok(())
    }

    pub(super) fn parse_member(&self, text: &str, struct_size: usize) -> Result<(Type, usize)> {
        let (kind, offset) = text
            .split_once('@')
            .with_context(|| format!("`{text}` is not TYPE@OFFSET, such as i32@0x04"))?;
        let (kind, offset) = (Type::parse(kind, &self.structs)?, offset.trim());
        let offset = usize::try_from(parse_offset(offset)?).context("the offset is negative")?;
        let fits = offset.saturating_add(kind.size()) <= struct_size;
        ensure!(fits, "`{text}` ends past the struct's {struct_size} bytes");
        Ok((kind, offset))
    }

    /// An entry's own fields are `local`: in registers or its frame.
    pub(super) fn load_fields(
        &mut self,
        source: &Source,
        fields: &Table<Text>,
        local: bool,
    ) -> Result<()> {
        for (name, text) in fields {
            source.at(name, |name| {
                let reserved = RESERVED_COLUMNS.contains(&name.to_lowercase().as_str());
                ensure!(!reserved, "traces have a column `{name}` of their own");
                check_name(name)
            })?;
            source.at(text, |text| {
                let (kind, place) = parse_field(text, &self.structs, &self.program)?;
                if let Place::Memory(_) = place {
                    ensure!(!local, "a field in memory belongs under [fields]");
                } else {
                    ensure!(local, "a register or a local belongs in the `fields` of its entry");
                }
                self.layout.add(name.get_ref(), &kind, &place)
            })?;
        }
        Ok(())
    }

    fn load_paths(&mut self, source: &Source, start: &schema::Start) -> Result<()> {
        let existing = |text: &Text| {
            let path = source.resolve(text.get_ref());
            source.at(text, |_| Ok(fs_err::metadata(&path).map(|_| path)?))
        };
        self.libraries = start.libraries.iter().map(existing).collect::<Result<_>>()?;
        for text in &start.files {
            let path = existing(text)?;
            source.at(text, |_| self.files.add(&path, &self.program.path))?;
        }
        self.snapshot = start.snapshot.as_ref().map(|path| source.resolve(path.get_ref()));
        Ok(())
    }

    fn load_start(&mut self, source: &Source, start: &schema::Start) -> Result<()> {
        for call in &start.calls {
            self.start_calls.push(source.at(call, |text| self.parse_answered_call(text))?);
        }
        if let Some(place) = &start.stop_at {
            self.stop_at = Some(source.at(place, |text| self.parse_stop(text))?);
        }
        Ok(())
    }

    fn load_runtime(&mut self, source: &Source, runtime: &schema::Runtime) -> Result<()> {
        for handler in &runtime.error_handlers {
            self.error_handlers.push(source.at(handler, |value| {
                let handler = ErrorHandler::parse(value, &self.program)?;
                let is_new =
                    self.error_handlers.iter().all(|it| it.at != handler.at || *it == handler);
                ensure!(is_new, "{} is already listed with other numbers", handler.at);
                Ok(handler)
            })?);
        }
        let Some(seed) = &runtime.seed else {
            let refuse = |it| source.at(it, |_| anyhow::bail!("a `generator` needs a `seed`"));
            return runtime.generator.as_ref().map_or(Ok(()), refuse);
        };
        source.at(seed, |name| {
            let address = self.program.address(name).ok();
            let placed = address.and_then(|at| {
                self.layout.fields().iter().position(|it| it.address() == Some(&at))
            });
            let index = self.layout.index_of(name).or_else(|error| placed.ok_or(error))?;
            let scalar = self.layout.fields()[index].scalar;
            ensure!(matches!(scalar, Scalar::U32 | Scalar::I32), "a seed is a u32, not a {scalar}");
            self.layout.mark_random_seed(index, runtime.generator.as_ref().map(|it| *it.get_ref()));
            Ok(())
        })
    }
}

impl Source<'_> {
    pub(super) fn schema(&self) -> Result<schema::File> {
        self.at(&self.deserialize::<schema::Versioned>()?.version, |&version| {
            let known = schema::VERSION;
            ensure!(version == known, "this parity16 reads version {known}, not {version}");
            Ok(())
        })?;
        self.deserialize()
    }
}

fn open_program(source: &Source, declared: &schema::Program) -> Result<Program> {
    let mut program = source.at(&declared.file, |file| {
        let path = source.resolve(file);
        ensure!(
            path.try_exists().unwrap_or(true),
            "this needs the program, and {} does not exist. Only a replay on a port does without it",
            path.display()
        );
        Program::open(&path, &[])
    })?;
    source.at(&declared.sha256, |pinned| {
        // A trace's first line has the prefix, and certutil puts spaces between the bytes.
        let pinned = pinned.to_ascii_lowercase().split_whitespace().collect::<String>();
        let pinned = pinned.trim_start_matches("sha256:");
        ensure!(
            pinned.len() == program.sha256.len(),
            "`{pinned}` is not a SHA-256, which has 64 hex digits; that of {} is {}",
            program.path.display(),
            program.sha256
        );
        ensure!(
            pinned == program.sha256,
            "{} is not the program that this target describes: its SHA-256 is {}, not {pinned}",
            program.path.display(),
            program.sha256
        );
        Ok(())
    })?;
    program.file.header.heap_size = declared.heap.unwrap_or(program.file.header.heap_size);
    for file in &declared.symbols {
        source.at(file, |file| program.symbols.load(&source.resolve(file), &program.file))?;
        program.symbol_files.push(source.resolve(file.get_ref()));
    }
    Ok(program)
}

/// Names go into traces and the port protocol unquoted, and must be harmless there.
pub(super) fn check_name(name: &str) -> Result<()> {
    let fits = name.len() <= MAX_NAME_BYTES;
    ensure!(fits, "the name is longer than the limit of {MAX_NAME_BYTES} bytes");
    let allowed = |character: char| character.is_alphanumeric() || "_.[]".contains(character);
    ensure!(
        name.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && name.chars().all(allowed),
        "`{}` is not a name: use letters, digits and `_`, starting with a letter",
        name.escape_debug()
    );
    Ok(())
}
