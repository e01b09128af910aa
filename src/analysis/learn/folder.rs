//! The folder that is learned into: its target, its copy of the program, and its traces.

use std::cell::Cell;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::draft::Document;
use crate::analysis::runtime::Runtime;
use crate::compare::{Engines, Mode, Status};
use crate::engine::checked::Scrutiny;
use crate::image::Program;
use crate::spec::Target;
use crate::support::whole_file;
use crate::trace::{TRACES_FOLDER, find_traces};

const TARGET: &str = "parity.toml";

pub struct Folder {
    path: PathBuf,
    /// The target's text, if there is one already.
    text: Option<String>,
    /// The run's program, with the target's symbols and the given ones.
    pub program: Program,
    symbols: Vec<PathBuf>,
    /// The copy of the program that was made here, until a target that needs it is saved.
    copy: Cell<Option<PathBuf>>,
}

impl Drop for Folder {
    fn drop(&mut self) {
        if let Some(copy) = self.copy.take() {
            _ = fs_err::remove_file(copy);
        }
    }
}

impl Folder {
    /// A target needs its program beside it, so this puts the run's there if it is missing.
    pub fn open(path: &Path, program: &Program, symbols: &[PathBuf]) -> Result<Self> {
        let file = path.join(TARGET);
        whole_file::check(&file, [])?;
        whole_file::check(&path.join(TRACES_FOLDER).join("trace.csv"), [])?;
        let text = file.exists().then(|| Target::read_text(&file)).transpose()?;
        let (program, copy) = (program.clone(), Cell::new(None));
        let mut folder = Self { path: path.to_owned(), text, program, symbols: Vec::new(), copy };
        let document = folder.text.as_deref().map(Document::parse);
        if document
            .is_none_or(|it| it.is_ok_and(|it| it.program_file() == folder.program_name().ok()))
        {
            folder.copy_program()?;
        }
        if let Some(text) = &folder.text {
            let (old, file) = (Target::parse(text, &file)?, file.display());
            ensure!(
                old.program.sha256 == folder.program.sha256,
                "{file} describes another program than the run's"
            );
            ensure!(
                old.snapshot.is_none(),
                "{file} starts from a snapshot, and a learned target needs none: learn into another folder"
            );
            folder.program = old.program;
        }
        for path in symbols {
            if !folder.program.symbol_files.iter().any(|known| whole_file::is_same(known, path)) {
                folder.program.symbols.load(path, &folder.program.file)?;
                folder.symbols.push(path.clone());
            }
        }
        Ok(folder)
    }

    pub fn target_path(&self) -> PathBuf {
        self.path.join(TARGET)
    }

    fn is_new(&self) -> bool {
        self.text.is_none()
    }

    /// The target to add to.
    pub(super) fn document(&self, runtime: &Runtime) -> Result<Document> {
        let mut document = match &self.text {
            Some(text) => Document::parse(text)?,
            None => Document::new(self.program_name()?, &self.program.sha256, runtime)?,
        };
        for path in &self.symbols {
            document.push(
                &["program"],
                "symbols",
                &crate::support::paths::relative(path, &self.path)?,
            )?;
        }
        Ok(document)
    }

    fn program_name(&self) -> Result<&str> {
        self.program
            .path
            .file_name()
            .and_then(|it| it.to_str())
            .context("the run's program has no name")
    }

    fn copy_program(&self) -> Result<()> {
        let (copy, bytes) = (self.path.join(self.program_name()?), &self.program.file.bytes);
        if copy.exists() {
            ensure!(
                fs_err::read(&copy)? == *bytes,
                "{} is another program than the run's",
                copy.display()
            );
        } else {
            whole_file::create(&copy, |file| Ok(file.write_all(bytes)?))?;
            self.copy.set(Some(copy));
        }
        Ok(())
    }

    /// Keeps the copy of the program, if one was made, and keeps it out of commits.
    fn keep_copy(&self) -> Result<()> {
        let (ignored, name) = (self.path.join(".gitignore"), self.program_name()?);
        let line = format!(
            "/{}",
            name.replace(|it: char| !it.is_ascii_alphanumeric() && !"._-".contains(it), "*")
        );
        let is_listed =
            fs_err::read_to_string(&ignored).is_ok_and(|it| it.lines().any(|it| it == line));
        if self.copy.take().is_some() && !is_listed {
            let mut file = fs_err::OpenOptions::new().create(true).append(true).open(ignored)?;
            writeln!(file, "\n# Commit the program only if you may pass it on.\n{line}")?;
        }
        Ok(())
    }

    pub(super) fn parse(&self, document: &Document) -> Result<Arc<Target>> {
        Target::parse(&document.to_string(), &self.target_path()).map(Arc::new)
    }

    /// The traces that are here already, and that the emulator repeats under `target`.
    pub(super) fn equal_traces(&self, target: &Arc<Target>) -> Result<Vec<PathBuf>> {
        let mut traces = find_traces(&self.path.join(TRACES_FOLDER)).unwrap_or_default();
        if !traces.is_empty() && !self.is_new() {
            let mut engines =
                Engines::new(crate::analysis::checked_emulator(target, Scrutiny::Usual)?, None);
            traces.retain(|it| engines.replay(it, Mode::Resuming).status() == Status::Equal);
        }
        Ok(traces)
    }

    pub(super) fn save_target(&self, document: &Document) -> Result<()> {
        let (path, mut text) = (self.target_path(), document.to_string());
        if let Some(old) = &self.text {
            ensure!(
                Target::read_text(&path)? == *old,
                "{} was edited meanwhile; learn again",
                path.display()
            );
            if old.contains("\r\n") {
                text = text.replace("\r\n", "\n").replace('\n', "\r\n");
            }
        }
        let fill = |file: &mut dyn Write| Ok(file.write_all(text.as_bytes())?);
        if self.is_new() {
            whole_file::create(&path, fill)
        } else {
            whole_file::replace(&path, fill)
        }?;
        self.keep_copy()
    }

    /// No trace is replaced: one that differs gets a number behind its name.
    pub(super) fn save_trace(&self, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        let folder = self.path.join(TRACES_FOLDER);
        fs_err::create_dir_all(&folder)?;
        for number in 1.. {
            let path = folder.join(if number == 1 {
                format!("{name}.csv")
            } else {
                format!("{name}-{number}.csv")
            });
            if !path.try_exists()? {
                whole_file::create(&path, |file| Ok(file.write_all(bytes)?))?;
            }
            if fs_err::read(&path).is_ok_and(|it| it == bytes) {
                return Ok(path);
            }
        }
        unreachable!("a folder has only so many files")
    }
}
