//! Text, JSON, JUnit and HTML views of verdicts and of the analyses.

mod arithmetic;
mod audit;
mod boundaries;
pub mod call;
mod explanation;
pub mod functions;
mod history;
pub mod html;
pub mod hunt;
mod info;
mod inputs;
mod json;
mod junit;
pub mod known;
pub mod lesson;
mod limits;
mod listing;
pub mod names;
pub mod project;
mod reach;
pub mod run;
mod shell;
mod summary;
mod text;
mod unaccounted;

use anyhow::Result;

use crate::compare::Verdict;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Junit,
}

/// Text has colour codes, which `anstream` takes out where they are not wanted.
pub fn render(verdict: &Verdict, format: Format) -> Result<String> {
    match format {
        Format::Text => Ok(verdict.to_string()),
        Format::Json => json::render(verdict),
        Format::Junit => junit::render(verdict),
    }
}

/// A text report without its colour, for a page, a file or a test's failure message.
pub fn plain_text(report: &impl ToString) -> String {
    anstream::adapter::strip_str(&report.to_string()).to_string()
}
