//! The options that name a program and its symbols, for the commands that need no target.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::output;
use crate::engine::run::Run;
use crate::image::Program;
use crate::spec::Target;

pub(super) const DEFAULT_TARGET: &str = "parity.toml";

#[derive(clap::Args)]
pub(super) struct ProgramArgs {
    /// A 16-bit Windows program or library, or a run of one
    #[arg(value_name = "EXE")]
    pub file: PathBuf,
    /// A linker's MAP, a .SYM file, or a symbol table that Ghidra exported as CSV
    #[arg(long, value_name = "FILE")]
    symbols: Vec<PathBuf>,
    /// A target for its symbols, and for `call` its start state and stubs [default: parity.toml, if it describes EXE]
    #[arg(long, value_name = "FILE")]
    pub target: Option<PathBuf>,
}

impl ProgramArgs {
    pub fn open(&self) -> Result<Program> {
        Ok(self.open_with_target()?.0)
    }

    /// The program, and the target that describes it if there is one.
    pub fn open_with_target(&self) -> Result<(Program, Option<Target>)> {
        self.with_symbols(match Run::is_run(&self.file) {
            true => Run::open(&self.file)?.program,
            false => Program::open(&self.file, &[])?,
        })
    }

    /// Gives the program the symbols of the target and of `--symbols`.
    fn with_symbols(&self, mut program: Program) -> Result<(Program, Option<Target>)> {
        let target = self.target_of(&program)?;
        (program.symbols, program.objects) = target
            .as_ref()
            .map(|it| (it.program.symbols.clone(), it.program.objects.clone()))
            .unwrap_or_default();
        for path in &self.symbols {
            program.symbols.load(path, &program.file)?;
        }
        program.symbols.add_own(&program.file);
        program.symbol_files.clone_from(&self.symbols);
        output::warn(program.symbols.warnings());
        Ok((program, target))
    }

    /// The target under which `called` runs, and what is called. With nothing there, the program's
    /// place holds an entry. An address never runs under a target that was not asked for.
    pub fn open_for_call(&self, called: Option<&str>) -> Result<(Target, String)> {
        let Some(called) = called else {
            let name = self.file.to_string_lossy().into_owned();
            let target = Target::open(self.target.as_deref().unwrap_or(Path::new(DEFAULT_TARGET)));
            let target = target.and_then(|it| it.entry_named(first_word(&name)).map(|_| it));
            let advice = "give a program and an address, or an entry of a target";
            return Ok((target.context(advice)?, name));
        };
        let program = self.open()?;
        let is_asked_for = self.target.is_some();
        let may_be_entry = is_asked_for
            || program.symbols.yields(called)
            || program.code_location(called).is_err();
        let target = if may_be_entry { self.target_of(&program)? } else { None };
        let target =
            match target.filter(|it| is_asked_for || it.entry_named(first_word(called)).is_ok()) {
                Some(target) => Target { program, ..target },
                None => Target::bare(program),
            };
        Ok((target, called.to_owned()))
    }

    fn target_of(&self, program: &Program) -> Result<Option<Target>> {
        let describes = |target: &Target| target.program.sha256 == program.sha256;
        if let Some(path) = &self.target {
            let target = Target::open(path)?;
            let (path, file) = (path.display(), self.file.display());
            ensure!(describes(&target), "{path} describes another program than {file}");
            return Ok(Some(target));
        }
        let path = Path::new(DEFAULT_TARGET);
        // People look at a program in order to mend its target, so a broken one must not stop them.
        Ok(match path.exists().then(|| Target::open(path)).transpose() {
            Ok(target) => target.filter(describes),
            Err(error) => {
                output::tell(&format!("warning: the target's symbols are not used: {error:#}"));
                None
            }
        })
    }
}

/// The name in a call that has its arguments behind it.
pub(super) fn first_word(call: &str) -> &str {
    call.trim_start().split([' ', '|']).next().unwrap_or_default()
}
