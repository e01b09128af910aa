//! Every value of a trace and of one engine's replay of it.

mod builder;
mod track;

use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use self::builder::Builder;
use self::track::{Cell, Column, Track};
use crate::compare::{Engines, Mode, NO_PORT_NOTE, Options, RowStatus, Verdict, narrowing_notes};
use crate::trace::{Role, TraceReader};

/// Rows are counted from 0 through all cases, each case's step 0 included.
#[derive(Default, Serialize)]
pub struct Timeline {
    pub rows: usize,
    pub cases: Vec<CaseStart>,
    /// There is one column for each field of the target.
    fields: Vec<Column>,
    entry: Track<Cell>,
    result: Column,
    calls: Column,
    /// The answers and the digest are known only where they are what differs.
    answers: Column,
    digest: Column,
    standing: Track<RowStatus>,
    /// Why the engine gave no answer, or refused the state.
    message: Track<Cell>,
    /// The rows at which `inspect` in the same mode finds that the engine or the emulator diverges.
    pub divergences: Vec<usize>,
    /// The rows at which `replay` excuses the engine's divergence as known.
    known: Vec<usize>,
    /// The first row at which each entry fails, is not ported, or cannot be judged.
    #[serde(skip)]
    pub undecided: Vec<usize>,
    /// The number of steps that the engine has not carried out.
    #[serde(skip)]
    pub not_run: u64,
}

#[derive(Serialize)]
pub struct CaseStart {
    pub name: String,
    pub first: usize,
}

impl Timeline {
    /// The timeline shows the last of `engines`, and ignores marks as explanations do.
    /// The verdict is that of `replay`, so it covers all engines and heeds the marks.
    pub fn record(engines: &mut Engines, path: &Path, mode: Mode) -> Result<(Self, Verdict)> {
        let (target, last) =
            (&std::sync::Arc::clone(engines.original.target()), engines.others.len());
        let reading =
            TraceReader::open(path, Role::Recording, target, engines.start_state())?.header;
        let mut builder = Builder::new(target, &reading.fields);
        let options = Options { mode, ..Options::default() };
        let unmarked = Options { ignores_marks: true, ..options };
        let mut verdict = engines.replay_with(path, unmarked, &mut |seen| {
            if seen.engine == 0 {
                builder.has_emulator_diverged = seen.status == RowStatus::Diverged;
            }
            if seen.engine == last {
                builder.add(&seen);
            }
            true
        });
        if let Some(error) = verdict.error {
            bail!(error);
        }
        let mut timeline = builder.timeline;
        ensure!(timeline.rows > 0, "{}: the trace has no rows", verdict.trace);
        if !target.marks_of(path).is_empty() {
            let mut row = 0;
            verdict = engines.replay_with(path, options, &mut |seen| {
                if seen.engine == last {
                    timeline.known.extend((seen.status == RowStatus::Known).then_some(row));
                    row += 1;
                }
                true
            });
        }
        let mut notes = Vec::from_iter(engines.others.is_empty().then(|| NO_PORT_NOTE.to_owned()));
        notes.extend(narrowing_notes(&engines.original));
        Ok((timeline, Verdict::new(vec![verdict], notes)))
    }

    pub fn row(&self, case: &str, step: u64) -> Option<usize> {
        Some(self.cases.iter().find(|it| it.name == case)?.first + step as usize)
    }

    /// The name of a row's case, and its step.
    pub fn place(&self, row: usize) -> (&str, u64) {
        let case = &self.cases[self.cases.partition_point(|case| case.first <= row) - 1];
        (&case.name, (row - case.first) as u64)
    }
}
