//! `parity16 init`

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::output::{tell, warn};
use crate::analysis::{Template, runtime};
use crate::engine::emulator::Emulator;
use crate::image::Program;
use crate::spec::Target;
use crate::support::paths::{folder_of, relative};
use crate::support::whole_file;

/// Write a commented target for a program, with what can be found filled in
#[derive(clap::Args)]
#[command(after_help = "Example:
  parity16 init GAME.EXE --symbols ghidra.csv")]
pub(super) struct Args {
    /// A 16-bit Windows program or library
    exe: PathBuf,
    /// A linker's MAP, a .SYM file or a Ghidra symbol CSV [default: the MAP or .SYM beside EXE, if it fits]
    #[arg(long, value_name = "FILE")]
    symbols: Vec<PathBuf>,
    /// The file to write, which must not exist yet
    #[arg(
        short,
        long,
        visible_alias = "target",
        value_name = "FILE",
        default_value = "parity.toml"
    )]
    output: PathBuf,
}

impl Args {
    pub fn run(mut self) -> Result<ExitCode> {
        let name = self.output.display().to_string();
        ensure!(!self.output.exists(), "{name} exists already; move it, or choose another with -o");
        let mut program = Program::open(&self.exe, &self.symbols)?;
        let stem = self.exe.file_stem().unwrap_or_default().to_string_lossy();
        for kind in ["MAP", "SYM"] {
            let file = self.beside(&format!("{stem}.{kind}"));
            let Some(file) = file.filter(|_| self.symbols.is_empty()) else { continue };
            match program.symbols.load(&file, &program.file) {
                Ok(()) => self.symbols.push(file),
                Err(error) => tell(&format!("warning: the {kind} is left out: {error:#}")),
            }
        }
        warn(program.symbols.warnings());
        let modules = program.file.modules.iter();
        let libraries: Vec<_> =
            modules.filter_map(|it| self.beside(&format!("{it}.dll"))).collect();
        let folder = folder_of(&self.output);
        let paths =
            |paths: &[PathBuf]| paths.iter().map(|it| relative(it, folder)).collect::<Result<_>>();
        let mut template = Template {
            program: &program,
            runtime: &runtime::find(&program)?,
            file: relative(&self.exe, folder)?,
            symbols: paths(&self.symbols)?,
            libraries: paths(&libraries)?,
        };
        if let Err(error) = self.try_out(&template) {
            if std::mem::take(&mut template.libraries).is_empty() {
                return Err(error);
            }
            self.try_out(&template)?;
            tell(&format!("warning: the DLLs beside it are left out: {error:#}"));
        }
        whole_file::create(&self.output, |file| Ok(write!(file, "{template}")?))?;
        tell(&format!("Wrote {name}. Add your fields and entries to it, then `parity16 record`."));
        Ok(ExitCode::SUCCESS)
    }

    fn try_out(&self, template: &Template) -> Result<()> {
        Emulator::new(&Arc::new(Target::parse(&template.to_string(), &self.output)?)).map(drop)
    }

    /// The file of this name, in any letter case, in the program's folder.
    fn beside(&self, name: &str) -> Option<PathBuf> {
        let mut files = folder_of(&self.exe).read_dir().ok()?.flatten();
        files.find(|file| file.file_name().eq_ignore_ascii_case(name)).map(|file| file.path())
    }
}
