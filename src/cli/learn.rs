//! `parity16 learn`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::format::Format;
use super::output::warn;
use crate::analysis::learn::{Folder, Subject, learn};
use crate::analysis::start_values::{self, Sources};
use crate::engine::run::Run;
use crate::report::lesson::LessonReport;

/// Write a target, and traces of the real calls, for functions that ran in a run
#[derive(clap::Args)]
#[command(after_help = "Examples:
  parity16 learn game.run 1000:2b68 -o verify
  parity16 learn game.run 1000:2e12 1008:0400..1008:0466 -o verify")]
pub(super) struct Args {
    /// A run that `parity16 watch` recorded
    #[arg(value_name = "FILE.run")]
    run: PathBuf,
    /// A function, or a fragment as START..END with commas between several ends
    #[arg(value_name = "ADDRESS", required = true)]
    subjects: Vec<String>,
    /// The folder for parity.toml and traces/. What is there already is kept.
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The calls that each trace keeps, or as many more as its branches need
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    calls: u32,
    /// A linker's MAP, a .SYM file, or a symbol table that Ghidra exported as CSV
    #[arg(long, value_name = "FILE")]
    symbols: Vec<PathBuf>,
    /// How to print what was learned
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let run = Run::open(&self.run)?;
        let (folder, mut subjects) =
            (Folder::open(&self.output, &run.program, &self.symbols)?, Vec::new());
        warn(folder.program.symbols.warnings());
        for text in &self.subjects {
            let subject = Subject::parse(text, &folder.program)?;
            if !subjects.contains(&subject) {
                subjects.push(subject);
            }
        }
        let lesson = learn(&run, &folder, &subjects, self.calls as usize)?;
        self.format.print(&LessonReport::new(&lesson))?;
        match self.format {
            Format::Text => super::start_values::write(&lesson.target)?,
            Format::Json => {
                warn(&start_values::write(&lesson.target, Sources::default())?.warnings)
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
