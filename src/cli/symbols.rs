//! `parity16 symbols`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::output;
use super::program::{DEFAULT_TARGET, ProgramArgs};
use crate::analysis::names::Names;
use crate::analysis::runtime;
use crate::report::names::for_ghidra;
use crate::support::whole_file;

/// List the names of a program's functions and variables, or write them for Ghidra
#[derive(clap::Args)]
#[command(
    after_help = "Examples:
  parity16 symbols GAME.EXE --symbols GAME.SYM
  parity16 symbols GAME.EXE --format ghidra -o names.txt",
    mut_arg("target", |it| it.help("A target for its entries, fields and symbols [default: parity.toml, if it describes EXE]")),
)]
pub(super) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// How to write the names. `ghidra` is for Ghidra's ImportSymbolsScript.py.
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The file to write [default: the standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "output")]
    force: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Ghidra,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let (program, target) = self.program.open_with_target()?;
        if let Some(path) = &self.output {
            // A target that is broken gives no names, but is an input all the same.
            let default = DEFAULT_TARGET.into();
            let own = [&self.program.file, &program.path, &default]
                .into_iter()
                .chain(&program.symbol_files);
            whole_file::check(path, own.chain(target.iter().flat_map(|it| it.inputs())))?;
            whole_file::refuse_to_lose(path, || Ok((!self.force).then(|| "it exists".to_owned())))?;
        }
        // A program that cannot be loaded still has its other names.
        let runtime = runtime::find(&program).unwrap_or_default();
        let names = Names::of(&program, target.as_ref(), &runtime);
        let text = match self.format {
            Format::Text => names.to_string(),
            Format::Json => serde_json::to_string_pretty(&names)? + "\n",
            Format::Ghidra => for_ghidra(&names),
        };
        ensure!(!text.is_empty(), "there is no name to write: give --target or --symbols");
        match &self.output {
            Some(path) => whole_file::replace(path, |file| Ok(file.write_all(text.as_bytes())?))?,
            None => output::print(&text)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
