//! `parity16 start-values`, and what other commands do to keep that file current.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;

use super::output::{tell, warn};
use crate::analysis::start_values::{self, Renewal, Sources};
use crate::spec::StartValues;
use crate::support::text::counted;

/// Write the small file with which `replay` checks a port where the program is absent, as in CI
#[derive(clap::Args)]
#[command(
    after_help = "The file lies beside the target, and holds none of the program's code. Once it exists, `replay` keeps it current.

Examples:
  parity16 start-values
  parity16 start-values more-traces"
)]
pub(super) struct Args {
    /// Traces or folders to cover from now on, besides `traces` beside the target
    #[arg(value_name = "TRACE|DIR")]
    traces: Vec<PathBuf>,
    /// The file that describes the program
    #[arg(long, value_name = "FILE", default_value = "parity.toml")]
    target: PathBuf,
    /// A snapshot that a trace starts from, if it lies beside neither the trace nor the target
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let sources = Sources { traces: &self.traces, snapshot: self.snapshot.as_deref() };
        report(&start_values::write(&self.target, sources)?);
        Ok(ExitCode::SUCCESS)
    }
}

/// Writes or renews a target's start values, and tells the user.
pub(super) fn write(target: &Path) -> Result<()> {
    start_values::write(target, Sources::default()).map(|it| report(&it))
}

/// Renews the start values if there are any. A failure is only a warning, since the verdict that
/// the user has asked for does not depend on them.
pub(super) fn keep_current(target: &Path, sources: Sources) {
    match start_values::keep_current(target, sources) {
        Ok(Some(renewal)) if renewal.has_changed => report(&renewal),
        Ok(_) => {}
        Err(error) => {
            let path = StartValues::path_for(target);
            warn(&[format!("{} cannot be kept current: {error:#}", path.display())]);
        }
    }
}

fn report(renewal: &Renewal) {
    warn(&renewal.warnings);
    tell(&format!(
        "{}: {}; commit it to check a port on {} without the program",
        renewal.path.display(),
        if renewal.has_changed { "written" } else { "up to date" },
        counted(renewal.traces, "trace")
    ));
}
