//! `parity16 replay`

use std::cell::RefCell;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::engines::{self, EngineKind};
use super::output::{print, print_verdict, progress_line};
use super::replayer::Replayer;
use crate::compare::{Mode, NO_PORT_NOTE, Options, Selection, TraceVerdict, Verdict, notes_on};
use crate::engine::checked::Scrutiny;
use crate::engine::run::{Run, Unobserved};
use crate::report::Format;
use crate::report::run::{self, RunReport};
use crate::support::interrupt;
use crate::trace::{NoTraces, find_traces};

/// Compare recorded traces with the original's machine code and with the port, or replay a run
#[derive(clap::Args)]
#[command(after_help = "Examples:
  parity16 replay
  parity16 replay --only shuffle
  parity16 replay game.run
  parity16 replay traces/shuffle.csv --on port --free-run")]
pub(super) struct Args {
    /// Traces, or else runs, which need no target; or folders of either [default: traces, here or else beside the target]
    #[arg(value_name = "TRACE|DIR|RUN")]
    traces: Vec<PathBuf>,
    /// The engines to check [default: the emulator, and the port if there is one]
    #[arg(long, value_name = "ENGINES", value_delimiter = ',')]
    on: Vec<EngineKind>,
    /// Judge only this entry, field or case; may be repeated, and may begin with entry:, field: or case:
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// List every diverging step with all that differs in it, and not only the first few
    #[arg(long)]
    all: bool,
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
        if self.traces.is_empty() {
            self.traces.push(self.options.default_traces());
        }
        self.traces.iter().try_for_each(|it| refuse_program(it))?;
        self.traces = self.traces.into_iter().flat_map(runs_or_itself).collect();
        if self.traces.iter().any(|it| is_meant_as_run(it)) {
            return self.replay_runs();
        }
        let (target, without_program) = self.options.open_for_replay(&self.comparing)?;
        target.require_marked_traces()?;
        let only = (!self.only.is_empty()).then(|| Selection::new(&target, &self.only));
        let only = only.transpose().context("--only")?;
        let mut verdict = Verdict::default();
        if self.on.is_empty() && without_program.is_none() {
            self.on.push(EngineKind::Emulator);
            if self.options.has_port(&target) {
                self.on.push(EngineKind::Port);
            } else {
                verdict.notes.push(NO_PORT_NOTE.into());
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
                verdict.inspect_with =
                    super::inspect::command_words(&self.options, &self.comparing);
                self.options.keep_start_values_current();
                Replayer::with_program(&target, &new_engines)
            }
        };
        verdict.notes.extend(notes_on(&target, scrutiny));
        let mode = if self.free_run { Mode::FreeRun } else { Mode::Resuming };
        let options =
            Options { mode, only: only.as_ref(), keeps_all: self.all, ..Options::default() };
        for (index, file) in files.iter().enumerate() {
            let _progress = progress_line(index, files.len(), file)?;
            let trace = replayer.replay(file, options)?;
            verdict.traces.extend(Some(trace).filter(|it| only.iter().all(|only| only.keeps(it))));
            interrupt::check()?;
        }
        // A name may be in a trace that could not be read, which is then the thing to say.
        if verdict.traces.iter().all(|it| it.error.is_none()) {
            only.iter().try_for_each(Selection::require_matches).context("--only")?;
        }
        verdict.only = only.map(Selection::into_limits);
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
        ensure!(self.only.is_empty(), "--only: a run has no entries, cases or fields to choose");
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

/// A program should not be told that it needs a target either.
fn refuse_program(path: &Path) -> Result<()> {
    let mut head = Vec::new();
    // Reading from a pipe would take its bytes away.
    if let Some(Ok(file)) = path.is_file().then(|| std::fs::File::open(path)) {
        file.take(0x40).read_to_end(&mut head).with_context(|| path.display().to_string())?;
    }
    ensure!(
        !(head.starts_with(b"MZ") && head.contains(&0)),
        "{}: this is a program, and `replay` takes traces or runs; `parity16 watch` records a run of it",
        path.display()
    );
    Ok(())
}

/// The runs in and below a folder that has no trace. A project's folder may hold both.
fn runs_or_itself(path: PathBuf) -> Vec<PathBuf> {
    let walk = WalkDir::new(&path).follow_links(true).sort_by_file_name().min_depth(1);
    let files: Result<Vec<_>, _> = walk.into_iter().map(|it| it.map(|it| it.into_path())).collect();
    let runs: Vec<_> = files.into_iter().flatten().filter(|it| is_meant_as_run(it)).collect();
    let has_no_trace = || find_traces(&path).is_err_and(|it| it.is::<NoTraces>());
    if !runs.is_empty() && has_no_trace() { runs } else { vec![path] }
}

/// A run that is missing or has lost its beginning should not be told that it needs a target.
fn is_meant_as_run(path: &Path) -> bool {
    Run::is_run(path)
        || !path.is_dir() && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("run"))
}
