//! What `learn` wrote.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use crate::analysis::learn::Lesson;
use crate::engine::run::RunEnd;
use crate::support::escape::escaped;
use crate::support::text::counted;

const VERSION: u32 = 1;
const SHOWN_FIELDS: usize = 40;
const SHOWN_LOSSES: usize = 5;

#[derive(Serialize)]
pub struct LessonReport<'a> {
    version: u32,
    #[serde(flatten)]
    lesson: &'a Lesson,
    /// What of the run was not learned from.
    notes: Vec<String>,
}

impl<'a> LessonReport<'a> {
    pub fn new(lesson: &'a Lesson) -> Self {
        let (run, mut notes) = (&lesson.run, Vec::new());
        if run.unequal > 0 {
            notes.push(format!(
                "nothing was learned from {} of the run's {} stretches, which the emulator did not repeat",
                run.unequal, run.stretches
            ));
        }
        if let RunEnd::Cut(why) = &run.end {
            notes.push(format!("only the beginning of the run was learned from: {why}"));
        }
        if !lesson.unvaried.is_empty() {
            let shown = &lesson.unvaried[..lesson.unvaried.len().min(SHOWN_FIELDS)];
            let more = if shown.len() < lesson.unvaried.len() { " and more" } else { "" };
            notes.push(format!(
                "these never had a second value, so the traces say little about their use: {}{more}",
                shown.join(", ")
            ));
        }
        Self { version: VERSION, lesson, notes }
    }
}

impl Display for LessonReport<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Lesson { target, entries, fields, choices, .. } = self.lesson;
        for entry in entries {
            let (trace, calls) =
                (escaped(&entry.trace.to_string_lossy()), counted(entry.calls, "call"));
            let branches = match entry.lost_branches {
                0 if entry.lost.is_empty() => ", with every branch that was seen".to_owned(),
                0 => String::new(),
                lost => format!("; of the branches that were seen, it lacks {lost}"),
            };
            writeln!(
                f,
                "{} at {}: {trace} has {} of its {calls}{branches}",
                entry.name, entry.address, entry.steps
            )?;
            for loss in entry.lost.iter().take(SHOWN_LOSSES) {
                writeln!(
                    f,
                    "  {} of the {} tried could not be learned: {}",
                    loss.calls,
                    counted(entry.tried, "call"),
                    loss.reason
                )?;
            }
            if let hidden @ 1.. = entry.lost.len().saturating_sub(SHOWN_LOSSES) {
                writeln!(
                    f,
                    "  and {} more; --format json has all",
                    counted(hidden as u64, "reason")
                )?;
            }
        }
        let shown = &fields[..fields.len().min(SHOWN_FIELDS)];
        let width = |text: fn(&crate::analysis::learn::LearnedField) -> &str| {
            shown.iter().map(|it| text(it).len()).max().unwrap_or(0)
        };
        let (name, kind, address) =
            (width(|it| &it.name), width(|it| &it.kind), width(|it| &it.address));
        writeln!(
            f,
            "\n{}{}",
            counted(fields.len() as u64, "new field"),
            if fields.is_empty() { "" } else { ":" }
        )?;
        for it in shown {
            let uses = [(it.read, "read"), (it.written, "written")]
                .into_iter()
                .filter(|it| it.0)
                .map(|it| it.1);
            writeln!(
                f,
                "  {:name$}  {:kind$}  {:address$}  {}",
                it.name,
                it.kind,
                it.address,
                uses.collect::<Vec<_>>().join(", ")
            )?;
        }
        if let hidden @ 1.. = fields.len() - shown.len() {
            writeln!(f, "  and {hidden} more")?;
        }
        if !choices.is_empty() {
            writeln!(f, "\nCalls that do not run:")?;
        }
        let name = choices.iter().map(|it| it.name.len()).max().unwrap_or(0);
        choices
            .iter()
            .try_for_each(|it| writeln!(f, "  {:name$}  {}", escaped(&it.name), it.choice))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "\nnote: {note}"))?;
        writeln!(
            f,
            "\nWrote {}. Beside it, `parity16 replay` checks the traces, and `parity16 new-port` begins your rewrite.",
            escaped(&target.to_string_lossy())
        )
    }
}
