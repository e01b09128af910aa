//! `parity16 inspect --html`

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use super::output::tell;
use crate::analysis::explain::timeline::Timeline;
use crate::analysis::explain::{Inspector, StepId};
use crate::report::html::Page;
use crate::report::plain_text;
use crate::support::{interrupt, whole_file};

const MAX_EXPLANATIONS: usize = 36;
/// Each explanation runs its case from the start, so late ones in a long case are slow.
const MAX_STEPS_RUN_AGAIN: u64 = 200_000;

#[derive(clap::Args)]
#[group(id = "page")]
pub(super) struct PageArgs {
    /// Also write a page on which to step through the whole trace, with plots and paths
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

/// The step that `inspect` has explained in the terminal.
pub(super) struct Printed<'a> {
    pub id: &'a StepId,
    pub text: String,
    /// The page opens at this step, unless it is only the end of an equal trace.
    pub is_chosen: bool,
}

impl PageArgs {
    /// `words` are the program and the flags for the commands that the page offers.
    pub fn write(
        &self,
        inspector: &mut Inspector,
        printed: &Printed,
        words: Vec<String>,
    ) -> Result<()> {
        let Some(path) = &self.html else { return Ok(()) };
        let (timeline, mut verdict) =
            Timeline::record(&mut inspector.engines, &inspector.trace, inspector.mode)?;
        verdict.inspect_with = words;
        let mut explanations = explain_first(inspector, &timeline, &timeline.divergences)?;
        explanations.extend(explain_first(inspector, &timeline, &timeline.undecided)?);
        let row = timeline.row(&printed.id.case, printed.id.step);
        explanations.extend(row.map(|row| (row, plain_text(&printed.text))));
        let page = Page {
            target: &inspector.target,
            verdict: &verdict,
            mode: inspector.mode,
            timeline: &timeline,
            explanations: &explanations,
            opening_row: row.filter(|_| printed.is_chosen),
        };
        whole_file::replace(path, |out| page.write(out))?;
        tell(&format!("wrote {}", path.display()));
        Ok(())
    }
}

fn explain_first(
    inspector: &mut Inspector,
    timeline: &Timeline,
    rows: &[usize],
) -> Result<BTreeMap<usize, String>> {
    let (mut explanations, mut steps_run) = (BTreeMap::new(), 0);
    for &row in rows.iter().take(MAX_EXPLANATIONS) {
        if steps_run > MAX_STEPS_RUN_AGAIN {
            break;
        }
        let (case, step) = timeline.place(row);
        let text = match inspector.explain(&StepId { case: case.to_owned(), step }) {
            Ok(explanation) => plain_text(&explanation),
            Err(error) => format!("This step cannot be explained: {error:#}"),
        };
        interrupt::check()?;
        explanations.insert(row, text);
        steps_run += step;
    }
    Ok(explanations)
}
