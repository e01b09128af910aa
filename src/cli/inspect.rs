//! `parity16 inspect`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use super::engines;
use super::format::Format;
use super::inspect_html::Printed;
use super::output::{print, tell};
use super::reading::CompareArgs;
use crate::analysis::explain::{Explanation, History, Inspector, StepId};
use crate::analysis::starts::Starts;
use crate::cli::replacing::{FileKind, Force};
use crate::compare::{Mode, Status};
use crate::engine::checked::Scrutiny;
use crate::spec::Target;
use crate::support::text::counted;
use crate::support::whole_file;
use crate::trace::{Role, Rows};

#[derive(serde::Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    explanation: &'a Explanation,
    #[serde(skip_serializing_if = "Option::is_none")]
    when: Option<History>,
}

/// Explain a step: what differs, and which of the original's instructions is behind it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  parity16 inspect traces/shuffle.csv
  parity16 inspect traces/shuffle.csv --case deal --step 3
  parity16 inspect traces/game.csv --when 'score < prev(score)' --save fell.csv")]
pub(super) struct Args {
    /// The trace that holds the step
    trace: PathBuf,
    /// Look only at this case [default: all, or with --step the only one]
    #[arg(long)]
    case: Option<String>,
    /// Explain this step, whether it differs or not [default: the first that differs]
    #[arg(long, value_name = "N")]
    step: Option<u64>,
    /// Explain the first step at which this holds, and list the changes that led there
    #[arg(long, value_name = "CONDITION", conflicts_with = "step", allow_hyphen_values = true)]
    when: Option<String>,
    /// Cut the step out as a small trace that reproduces it
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Inject nothing after a divergence
    #[arg(long)]
    free_run: bool,
    /// How to print the explanation
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    page: super::inspect_html::PageArgs,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    options: engines::EngineArgs,
    #[command(flatten)]
    comparing: CompareArgs,
}

/// The program and the flags with which `inspect` runs these engines and reads a trace this way.
pub(super) fn command_words(options: &engines::EngineArgs, comparing: &CompareArgs) -> Vec<String> {
    // A port that is built in exists only in the program that is running.
    let own = std::env::args_os().next().filter(|_| super::ports::GIVEN.get().is_some());
    let program = own.map_or("parity16".into(), |it| it.to_string_lossy().into_owned());
    [vec![program], options.flags(), comparing.flags()].concat()
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let target = self.comparing.apply(self.options.open_target()?)?;
        let target = Starts::new(&target).target_of(&self.trace)?;
        let (outputs, mut needed) = (self.force.outputs(&target), vec![&self.trace]);
        for (output, kind) in [(&self.save, FileKind::Trace), (&self.page.html, FileKind::Page)] {
            let Some(output) = output else { continue };
            whole_file::check(output, needed.iter().copied())?;
            outputs.check(output, kind)?;
            needed.push(output);
        }
        let engines = self.options.start_usual(&target, Scrutiny::Usual)?;
        let mode = if self.free_run { Mode::Adrift } else { Mode::Resuming };
        let mut inspector = Inspector::new(engines, &self.trace, mode)?;
        let history = self.history(&inspector)?;
        let explanation = match &history {
            Some(history) => inspector.explain(&history.id)?,
            None => self.explain(&mut inspector)?,
        };
        if let Some(path) = &self.save {
            let steps = counted(inspector.cut(&explanation.id, path)? as u64, "step");
            tell(&format!("{}: saved {steps}", path.display()));
        }
        let text = history.as_ref().map_or_else(String::new, |it| format!("{it}\n"))
            + &explanation.to_string();
        match self.format {
            Format::Text => print(&text)?,
            Format::Json => {
                let json = Json { explanation: &explanation, when: history };
                print(&(serde_json::to_string_pretty(&json)? + "\n"))?;
            }
        }
        let is_chosen = self.when.is_some()
            || self.case.is_some()
            || self.step.is_some()
            || explanation.status != Status::Equal;
        let mut words = command_words(&self.options, &self.comparing);
        words.extend(self.free_run.then(|| "--free-run".into()));
        self.page.write(
            &mut inspector,
            &Printed { id: &explanation.id, text, is_chosen },
            words,
        )?;
        Ok(explanation.status.exit_code().into())
    }

    fn history(&self, inspector: &Inspector) -> Result<Option<History>> {
        let search = |text: &String| {
            let found = inspector.first_step_where(text, self.case.as_deref())?;
            found.with_context(|| format!("{}: `{text}` never holds", self.trace.display()))
        };
        self.when.as_ref().map(search).transpose()
    }

    fn explain(&self, inspector: &mut Inspector) -> Result<Explanation> {
        if let Some(step) = self.step {
            let case = self.case.clone().map_or_else(|| self.only_case(&inspector.target), Ok)?;
            return inspector.explain(&StepId { case, step });
        }
        inspector.explain_first(self.case.as_deref())
    }

    fn only_case(&self, target: &Target) -> Result<String> {
        let is_field = |name: &str| target.layout.find(name).is_some();
        let mut rows = Rows::open(&self.trace, Role::Recording, &target.reading, &is_field)?;
        let mut case = None;
        while rows.advance()? {
            let first = case.get_or_insert_with(|| rows.case.clone());
            if *first != rows.case {
                bail!("{} has several cases, such as `{first}`: give --case", rows.name);
            }
        }
        case.with_context(|| format!("{} has no case", rows.name))
    }
}
