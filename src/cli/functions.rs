//! `parity16 functions`

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::engines::{EngineArgs, PortArgs};
use super::format::Format;
use super::program::ProgramArgs;
use super::{audit, output};
use crate::analysis::coverage::Evidence;
use crate::analysis::functions::{Called, Filter, FunctionList};
use crate::compare::Status;
use crate::engine::run::Run;
use crate::image::Program;
use crate::report::functions::Table;
use crate::spec::Target;

const SHOWN: usize = 25;

/// List the functions of a program or a run, likely game logic first
#[derive(clap::Args)]
#[command(
    after_help = "Examples:
  parity16 functions game.run
  parity16 functions game.run --touches dgroup:12a6 --details
  parity16 functions GAME.EXE --calls MessageBox
  parity16 functions GAME.EXE --target parity.toml --all",
    mut_arg("file", |it| it.value_name("EXE|FILE.run").help("A 16-bit Windows program, or a run of one")),
    mut_arg("target", |it| it.help("Replay this target's traces, and show which functions they prove")),
    mut_arg("port", |it| it.requires("target")),
)]
pub(super) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Show only the function with an instruction here, in detail
    #[arg(long, value_name = "ADDRESS")]
    at: Option<String>,
    /// Show only those that call this function or import
    #[arg(long, value_name = "FUNCTION")]
    calls: Option<String>,
    /// Show only those that read or write the byte at this address
    #[arg(long, value_name = "ADDRESS")]
    touches: Option<String>,
    /// Show all functions, and not only the first 25. JSON always has all.
    #[arg(long)]
    all: bool,
    /// Add each function's callers, callees, imports, strings and state
    #[arg(long)]
    details: bool,
    /// The target's traces, or a folder of them [default: `traces` beside the target]
    #[arg(long, value_name = "TRACE|DIR", requires = "target")]
    traces: Vec<PathBuf>,
    #[command(flatten)]
    port: PortArgs,
    /// How to print the list
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let file = &self.program.file;
        let run = Run::is_run(file).then(|| Run::open(file)).transpose()?;
        let program = self.program.open()?;
        let filter = self.filter(&program)?;
        let audited = self.program.target.as_deref().map(|it| self.audit(it)).transpose()?;
        let (status, evidence) = audited.unzip();
        let list = match run {
            Some(mut run) => {
                run.program = program;
                let _progress = output::progress_line(0, 1, file)?;
                FunctionList::of_run(&run, &filter, evidence.as_ref())?
            }
            None => FunctionList::of_program(&program, &filter, evidence.as_ref())?,
        };
        let limit = if self.all { usize::MAX } else { SHOWN };
        self.format.print(&Table {
            list,
            limit,
            has_details: self.details || self.at.is_some(),
        })?;
        Ok(status.map_or(0, Status::exit_code).into())
    }

    fn filter(&self, program: &Program) -> Result<Filter> {
        Ok(Filter {
            at: self.at.as_ref().map(|it| program.code_location(it)).transpose().context("--at")?,
            calls: self
                .calls
                .as_ref()
                .map(|it| Called::parse(it, program))
                .transpose()
                .context("--calls")?,
            touches: self
                .touches
                .as_ref()
                .map(|it| program.address(it))
                .transpose()
                .context("--touches")?,
        })
    }

    fn audit(&self, path: &Path) -> Result<(Status, Evidence)> {
        let target = Arc::new(Target::open(path)?);
        let beside = [path.with_file_name(crate::trace::TRACES_FOLDER)];
        let files =
            audit::traces(&target, if self.traces.is_empty() { &beside } else { &self.traces })?;
        audit::replay(&EngineArgs::of(path, self.port.clone()), &target, &files)
    }
}
