//! `parity16 audit`

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::engines;
use super::format::Format;
use super::output::{progress_line, tell};
use crate::analysis::coverage::{Auditor, Evidence, drcov};
use crate::cli::replacing::{FileKind, Force};
use crate::compare::{Status, Verdict, narrowing_notes};
use crate::engine::checked::Scrutiny;
use crate::report;
use crate::spec::Target;
use crate::support::{interrupt, whole_file};
use crate::trace::find_traces;

/// Show how much of the code behind the entries the matching traces have run
#[derive(clap::Args)]
#[command(after_help = "Examples:
  parity16 audit --require-complete
  parity16 audit traces/shuffle.csv --coverage shuffle.drcov")]
pub(super) struct Args {
    /// Traces, or folders of them [default: traces, here or else beside the target]
    #[arg(value_name = "TRACE|DIR")]
    traces: Vec<PathBuf>,
    /// Exit with 1 if a gap has no reason, a reason is needless, or an input is unnamed
    #[arg(long)]
    require_complete: bool,
    /// Write what has run as a drcov file, for Ghidra's coverage plug-ins
    #[arg(long, value_name = "FILE")]
    coverage: Option<PathBuf>,
    /// How to print the audit
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    options: engines::EngineArgs,
}

impl Args {
    pub fn run(mut self) -> Result<ExitCode> {
        if self.traces.is_empty() {
            self.traces.push(self.options.default_traces());
        }
        let target = self.options.open_target()?;
        let files = traces(&target, &self.traces)?;
        if let Some(path) = &self.coverage {
            whole_file::check(path, &files)?;
            self.force.outputs(&target).check(path, FileKind::Coverage)?;
        }
        let (status, Evidence { audit, matched, .. }) = replay(&self.options, &target, &files)?;
        self.format.print(&audit)?;
        if let Some(path) = &self.coverage {
            whole_file::replace(path, |file| {
                Ok(file.write_all(&drcov(&target.program, &matched))?)
            })?;
        }
        let has_run = audit.total.instructions.run > 0;
        ensure!(has_run || status == Status::Diverged, "no matching step has run any code");
        let fails = self.require_complete && !audit.complete && status != Status::NotPorted;
        Ok(if fails { Status::Diverged } else { status }.exit_code().into())
    }
}

pub(super) fn traces(target: &Target, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    target.require_marked_traces()?;
    let mut files = Vec::new();
    for path in paths {
        files.extend(find_traces(path)?);
    }
    Ok(files)
}

/// Tells on stderr of each trace that is not simply equal.
pub(super) fn replay(
    options: &engines::EngineArgs,
    target: &Arc<Target>,
    files: &[PathBuf],
) -> Result<(Status, Evidence)> {
    let engines = options.start_usual(target, Scrutiny::EveryRead)?;
    let mut verdict = Verdict::new(Vec::new(), narrowing_notes(&engines.original));
    let mut auditor = Auditor::new(engines)?;
    for (index, file) in files.iter().enumerate() {
        let _progress = progress_line(index, files.len(), file)?;
        verdict.traces.push(auditor.replay(file));
        interrupt::check()?;
    }
    let status = verdict.status();
    verdict.traces.retain(|it| it.status() != Status::Equal || !it.is_plain());
    if verdict.traces.is_empty() {
        verdict.notes.iter().for_each(|note| tell(&format!("note: {note}")));
    } else {
        report::plain_text(&verdict).lines().for_each(tell);
    }
    ensure!(status != Status::CouldNotJudge, "there is no audit of traces that cannot be judged");
    Ok((status, auditor.finish()?))
}
