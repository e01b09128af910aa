//! `parity16 record`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::engines::{self, Engines, Kind};
use super::output::{Progress, tell};
use crate::compare::record_file;
use crate::report::counted;
use crate::trace::find_traces;

/// Run a script on an engine and write the trace
#[derive(clap::Args)]
#[command(after_help = "Examples:
  parity16 record script.csv --on wine -o traces/shuffle.csv
  parity16 record traces --on wine -o traces")]
pub(super) struct Args {
    /// A script, a trace to capture again, or a folder of them
    #[arg(value_name = "SCRIPT|DIR")]
    script: PathBuf,
    /// The engine to record
    #[arg(long, value_name = "ENGINE")]
    on: Kind,
    /// The trace to write, or the folder for the traces
    #[arg(short, long, value_name = "TRACE|DIR")]
    output: PathBuf,
    #[command(flatten)]
    options: engines::Options,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let target = self.options.open_target()?;
        let scripts = find_traces(&self.script)?;
        let Engines { start, mut engines } = self.options.start(&target, &[self.on], false)?;
        let engine = engines[0].as_mut();
        for (index, script) in scripts.iter().enumerate() {
            let output = match script.file_name() {
                _ if self.script.is_dir() => self.output.join(script.strip_prefix(&self.script)?),
                Some(name) if self.output.is_dir() => self.output.join(name),
                _ => self.output.clone(),
            };
            let progress = Progress::show(index, scripts.len(), &script.to_string_lossy());
            let recording = record_file(script, &output, &target, &start, engine)?;
            drop(progress);
            recording.warnings.iter().for_each(|warning| tell(&format!("warning: {warning}")));
            let (steps, cases) =
                (counted(recording.steps, "step"), counted(recording.cases, "case"));
            tell(&format!(
                "{}: recorded {steps} of {cases} on {}",
                output.display(),
                engine.name()
            ));
        }
        Ok(ExitCode::SUCCESS)
    }
}
