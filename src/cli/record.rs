//! `parity16 record`

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::engines::{self, EngineKind};
use super::output::{progress_line, tell, warn};
use crate::cli::replacing::{FileKind, Force};
use crate::compare::{Recording, WatchOptions, record_file, watch_to_file};
use crate::cpu::wine::LaunchOptions;
use crate::engine::checked::Scrutiny;
use crate::support::text::counted;
use crate::support::whole_file;
use crate::trace::find_traces;

/// Run a script on an engine, or watch the program run, and write the trace
#[derive(clap::Args)]
#[command(after_help = "Examples:
  parity16 record script.csv --on wine -o traces/shuffle.csv
  parity16 record traces --on wine -o traces
  parity16 record --on wine --watch --steps 1000 --save-snapshot start.snapshot -o played.csv")]
pub(super) struct Args {
    /// A script, a trace to capture again, or a folder of them
    #[arg(value_name = "SCRIPT|DIR", required_unless_present = "watch", conflicts_with = "Watch")]
    script: Option<PathBuf>,
    /// The engine to record
    #[arg(long, value_name = "ENGINE")]
    on: EngineKind,
    /// The trace to write, or the folder for the traces
    #[arg(short, long, value_name = "TRACE|DIR")]
    output: PathBuf,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    options: engines::EngineArgs,
    #[command(flatten)]
    reading: super::reading::ReadArgs,
    #[command(flatten)]
    watch: Watch,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Watching")]
struct Watch {
    /// Inject nothing: log each entry that the program calls by itself, until Ctrl-C or its end
    #[arg(long, conflicts_with = "port")]
    watch: bool,
    /// Stop after this many steps
    #[arg(long, value_name = "N", requires = "watch", value_parser = clap::value_parser!(u64).range(1..))]
    steps: Option<u64>,
    /// Stop after this many seconds
    #[arg(long, value_name = "S", requires = "watch", value_parser = engines::seconds)]
    seconds: Option<Duration>,
    /// Show the program's window, so that it can be played
    #[arg(long, requires = "watch")]
    show_window: bool,
    /// Save the program at the first entry, and make that the trace's start
    #[arg(long, value_name = "FILE", requires = "watch", conflicts_with = "snapshot")]
    save_snapshot: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        match &self.script {
            Some(source) => self.run_scripts(source),
            None => self.run_watch(),
        }
    }

    fn run_watch(self) -> Result<ExitCode> {
        let Watch { steps, seconds, show_window, save_snapshot, .. } = self.watch;
        ensure!(
            self.on == EngineKind::Wine,
            "--watch needs `--on wine`: only there does a program run by itself"
        );
        let target = self.options.open_target()?;
        let outputs = self.force.outputs(&target);
        outputs.check(&self.output, FileKind::Trace)?;
        if let Some(path) = &save_snapshot {
            outputs.check(path, FileKind::Snapshot)?;
            ensure!(
                !whole_file::is_same(path, &self.output),
                "the snapshot needs a file of its own"
            );
        }
        let launch = LaunchOptions::unattended_or_played(show_window);
        let options = WatchOptions { steps, time: seconds, save_snapshot, launch };
        tell(&format!(
            "watching {}; Ctrl-C stops and keeps the trace",
            target.program.path.display()
        ));
        report(&watch_to_file(&target, &options, &self.output)?, &self.output, "wine");
        self.options.keep_start_values_current();
        Ok(ExitCode::SUCCESS)
    }

    fn run_scripts(&self, source: &Path) -> Result<ExitCode> {
        let target = self.reading.apply(self.options.open_target()?)?;
        let scripts = find_traces(source)?;
        let outputs = self.outputs(source, &scripts)?;
        let (rule, on_wine) = (self.force.outputs(&target), self.on == EngineKind::Wine);
        for (script, output) in scripts.iter().zip(&outputs) {
            rule.check(output, FileKind::Recording { script, on_wine })?;
        }
        let mut engines = self.options.start(&target, &[self.on], Scrutiny::None)?;
        let start = engines.start_state().clone();
        let engine = engines.others.first_mut().map_or(&mut engines.original as _, AsMut::as_mut);
        for (index, (script, output)) in scripts.iter().zip(&outputs).enumerate() {
            let progress = progress_line(index, scripts.len(), script)?;
            let recording = record_file(script, output, &target, &start, engine)?;
            drop(progress);
            report(&recording, output, engine.name());
        }
        self.options.keep_start_values_current();
        Ok(ExitCode::SUCCESS)
    }

    /// A trace may replace its own script, but no other.
    fn outputs(&self, source: &Path, scripts: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let real = |path: &PathBuf| path.canonicalize().ok();
        let all: HashSet<_> = scripts.iter().filter_map(real).collect();
        let output_of = |script: &PathBuf| {
            let output = match script.file_name() {
                _ if source.is_dir() => self.output.join(script.strip_prefix(source)?),
                Some(name) if self.output.is_dir() => self.output.join(name),
                _ => self.output.clone(),
            };
            let replaced = real(&output).filter(|it| all.contains(it));
            ensure!(
                replaced.is_none() || replaced == real(script),
                "the trace of {} would replace {}, which is a script too: write to a folder outside {}",
                script.display(),
                output.display(),
                source.display()
            );
            Ok(output)
        };
        scripts.iter().map(output_of).collect()
    }
}

fn report(recording: &Recording, output: &Path, engine: &str) {
    warn(&recording.warnings);
    let (steps, cases) = (counted(recording.steps, "step"), counted(recording.cases, "case"));
    tell(&format!("{}: recorded {steps} of {cases} on {engine}", output.display()));
}
