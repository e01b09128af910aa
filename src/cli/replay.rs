//! `parity16 replay`

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::{Result, ensure};

use super::engines::{self, EngineKind};
use super::output::{print, print_verdict, progress_line};
use super::replayer::Replayer;
use crate::compare::{Mode, Options, TraceVerdict, Verdict, notes_on};
use crate::engine::checked::Scrutiny;
use crate::engine::run::{Run, Unobserved};
use crate::report::Format;
use crate::report::run::{self, RunReport};
use crate::support::interrupt;
use crate::trace::find_traces;

/// Compare recorded traces with the original's machine code and with the port, or replay a run
#[derive(clap::Args)]
#[command(after_help = "Examples:
  parity16 replay
  parity16 replay game.run
  parity16 replay traces/shuffle.csv --on port --free-run")]
pub(super) struct Args {
    /// Traces or folders of them, or else runs, which need no target
    #[arg(value_name = "TRACE|DIR|RUN", default_value = "traces")]
    traces: Vec<PathBuf>,
    /// The engines to check [default: the emulator, and the port if there is one]
    #[arg(long, value_name = "ENGINES", value_delimiter = ',')]
    on: Vec<EngineKind>,
    /// Stop a case at its first divergence, in place of injecting that row and going on
    #[arg(long)]
    free_run: bool,
    /// Judge the fields alone, whatever else the original changes or reads
    #[arg(long)]
    no_blind_spots: bool,
    /// How to print the verdict
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    options: engines::EngineArgs,
    #[command(flatten)]
    comparing: super::reading::CompareArgs,
}

impl Args {
    pub fn run(mut self) -> Result<ExitCode> {
        if self.traces.iter().any(|it| is_meant_as_run(it)) {
            return self.replay_runs();
        }
        let (target, without_program) = self.options.open_for_replay(&self.comparing)?;
        target.require_marked_traces()?;
        let mut verdict = Verdict::default();
        if self.on.is_empty() && without_program.is_none() {
            self.on.push(EngineKind::Emulator);
            if self.options.has_port(&target) {
                self.on.push(EngineKind::Port);
            } else {
                verdict.notes.push("there is no port, so only the emulator was checked".into());
            }
        }
        let mut files = Vec::new();
        for path in &self.traces {
            match find_traces(path) {
                Ok(found) => files.extend(found),
                Err(error) => verdict.traces.push(TraceVerdict::failed(path, &error)),
            }
        }
        let scrutiny = if self.no_blind_spots { Scrutiny::None } else { Scrutiny::Usual };
        let new_engines = |target: &_| self.options.start(target, &self.on, scrutiny);
        let mut replayer = match &without_program {
            Some(basis) => {
                verdict.notes.push(basis.note());
                let port = self.options.port_alone(&target, &self.on)?;
                Replayer::WithoutProgram { basis, port, scrutiny }
            }
            None => {
                self.options.keep_start_values_current();
                Replayer::with_program(&target, &new_engines)
            }
        };
        verdict.notes.extend(notes_on(&target, scrutiny));
        let mode = if self.free_run { Mode::FreeRun } else { Mode::Resuming };
        for (index, file) in files.iter().enumerate() {
            let _progress = progress_line(index, files.len(), file)?;
            verdict.traces.push(replayer.replay(file, Options { mode, ..Options::default() })?);
            interrupt::check()?;
        }
        print_verdict(&verdict, self.format)
    }

    fn replay_runs(self) -> Result<ExitCode> {
        ensure!(
            self.traces.iter().all(|it| is_meant_as_run(it)),
            "runs and traces cannot be replayed by one command"
        );
        ensure!(
            self.on.iter().all(|it| *it == EngineKind::Emulator)
                && !self.options.names_port_or_start(),
            "a run replays only in the emulator, from its own start; `learn` makes traces of it for a port"
        );
        let runs = self.traces.iter().map(|it| Run::open(it)).collect::<Result<Vec<_>>>()?;
        let mut reports = Vec::new();
        for (index, run) in runs.into_iter().enumerate() {
            let _progress = progress_line(index, self.traces.len(), &run.path)?;
            let verdict = run.replay(&Rc::new(RefCell::new(Unobserved)))?;
            reports.push(RunReport { run, verdict });
        }
        print(&run::render(&reports, self.format)?)?;
        Ok(run::status(&reports).exit_code().into())
    }
}

/// A run that is missing or has lost its beginning should not be told that it needs a target.
fn is_meant_as_run(path: &Path) -> bool {
    Run::is_run(path)
        || !path.is_dir() && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("run"))
}
