//! `--format`, for the reports that are no verdict.

use anyhow::Result;
use serde::Serialize;

use super::output;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    Json,
}

impl Format {
    pub fn print(self, report: &(impl Serialize + ToString)) -> Result<()> {
        output::print(&match self {
            Self::Text => report.to_string(),
            Self::Json => serde_json::to_string_pretty(report)? + "\n",
        })
    }
}
