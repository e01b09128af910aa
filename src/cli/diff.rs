//! `parity16 diff`

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;

use super::output::print_verdict;
use super::program::DEFAULT_TARGET;
use crate::compare::{Verdict, are_described_differently, diff_files, diff_with_target};
use crate::report::Format;
use crate::spec::Target;

/// Compare two traces, with no program and no target
#[derive(clap::Args)]
#[command(after_help = "Examples:
  parity16 diff original.csv port.csv
  parity16 diff original.csv captured.csv --column PosX=ball.x --printed-precision")]
pub(super) struct Args {
    /// The trace whose values are expected
    #[arg(value_name = "A.csv")]
    first: PathBuf,
    /// The trace to compare with it
    #[arg(value_name = "B.csv")]
    second: PathBuf,
    /// Read both with this target, if a trace describes other names or types than the other [default: parity.toml]
    #[arg(long, value_name = "FILE")]
    target: Option<PathBuf>,
    /// How to print the verdict
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    comparing: super::reading::CompareArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let (first, second, options) = (&self.first, &self.second, self.comparing.options()?);
        let at_hand = Some(DEFAULT_TARGET.into()).filter(|it: &PathBuf| it.exists());
        let target = self.target.or(at_hand);
        let verdict = match target.filter(|_| are_described_differently([first, second], &options))
        {
            Some(path) => {
                let target = self.comparing.apply(Arc::new(Target::open(&path)?))?;
                diff_with_target(first, second, &target)
            }
            None => diff_files(first, second, &options),
        };
        print_verdict(&Verdict::new(vec![verdict], Vec::new()), self.format)
    }
}
