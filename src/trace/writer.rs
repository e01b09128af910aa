//! Writes a trace. Its columns are known only at the end, so rows wait in a temporary file.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use csv::{QuoteStyle, ReaderBuilder, WriterBuilder};

use super::rows::case_cell;
use super::{Description, Digest, Digester, Origin};
use crate::spec::{ANSWERS_COLUMN, Call, Event, RESERVED_COLUMNS, State, Step, Target, UsedNames};
use crate::support::whole_file;

/// The columns `case`, `step` and `entry` come before the fields.
const RESERVED_BEFORE_FIELDS: usize = 3;
/// Among the reserved cells, `answers` comes between `calls` and `digest`.
const ANSWERS_CELL: usize = 5;

pub struct TraceWriter<'a> {
    target: &'a Target,
    start: &'a State,
    origin: Origin,
    comments: Vec<String>,
    /// This is `None` unless the trace describes itself.
    used: Option<UsedNames>,
    digester: Digester<'a>,
    /// Each record has the reserved cells, then an index and a value for each field that changed.
    spool: csv::Writer<File>,
    has_column: Vec<bool>,
    has_answers: bool,
    quote_style: QuoteStyle,
    /// The case's cell, while it may have more steps.
    case: Option<String>,
    step: u64,
    state: State,
}

impl<'a> TraceWriter<'a> {
    /// `engine` is the name of what gave the steps.
    pub fn new(target: &'a Target, start: &'a State, engine: &str) -> Result<Self> {
        let spool = tempfile::tempfile().with_context(spool_failure)?;
        Ok(Self {
            target,
            start,
            origin: Origin { engine: Some(engine.to_owned()), ..Origin::of(target) },
            comments: Vec::new(),
            used: None,
            digester: Digester::new(&target.layout),
            spool: WriterBuilder::new().flexible(true).from_writer(spool),
            has_column: vec![false; target.layout.fields().len()],
            has_answers: target.recorded().next().is_some(),
            quote_style: QuoteStyle::Necessary,
            case: None,
            step: 0,
            state: start.clone(),
        })
    }

    /// Adds lines between the first one and the header.
    pub fn comment(&mut self, text: &str) {
        self.comments.extend(text.lines().map(str::to_owned));
    }

    /// Makes the trace say what its names mean. It has to be called before the first case.
    pub fn describe(&mut self, is_on: bool) {
        self.used = is_on.then(UsedNames::default);
    }

    /// Writes step 0. Each case needs a name of its own.
    pub fn begin_case(&mut self, name: &str, state: &State) -> Result<()> {
        (self.case, self.step) = (Some(case_cell(name)), 0);
        // A spreadsheet may split at these too, and take what follows for a formula.
        if name.contains([';', '\t']) {
            self.quote_style = QuoteStyle::Always;
        }
        self.state.clone_from(self.start);
        self.spool_row([""; 4], Some((state, self.digester.of(state))))
    }

    pub fn step(&mut self, call: &Call, step: &Step) -> Result<()> {
        self.copy_step(call, step, None)
    }

    /// A `recorded` digest is kept, even if it does not fit the step.
    pub fn copy_step(&mut self, call: &Call, step: &Step, recorded: Option<Digest>) -> Result<()> {
        let outcome = &step.outcome;
        ensure!(!outcome.is_not_legal(), "the port answers {outcome}, which a trace cannot hold");
        self.step += 1;
        self.used.iter_mut().for_each(|it| it.add(call, &step.events));
        let (entry, result) = (self.target.call_text(call), step.outcome.to_string());
        let answers = Event::joined(&call.answers);
        self.has_answers |= !call.answers.is_empty();
        if step.outcome.ends_case() {
            self.spool_row([&entry, &result, "", &answers], None)?;
            self.case = None;
            return Ok(());
        }
        let digest = recorded.unwrap_or_else(|| self.digester.of(&step.state));
        self.spool_row(
            [&entry, &result, &Event::joined(&step.events), &answers],
            Some((&step.state, digest)),
        )
    }

    fn spool_row(
        &mut self,
        [entry, result, calls, answers]: [&str; 4],
        state: Option<(&State, Digest)>,
    ) -> Result<()> {
        let case = self.case.as_deref().context("a step was written outside a case")?;
        let digest = state.map_or_else(String::new, |(_, digest)| digest.to_string());
        for cell in [case, &self.step.to_string(), entry, result, calls, answers, &digest] {
            self.spool.write_field(cell).with_context(spool_failure)?;
        }
        if let Some((state, _)) = state {
            for (index, field) in self.target.layout.fields().iter().enumerate() {
                if state.bytes_of(field) != self.state.bytes_of(field) {
                    self.has_column[index] = true;
                    for cell in [index.to_string(), state.get(field).to_string()] {
                        self.spool.write_field(cell).with_context(spool_failure)?;
                    }
                }
            }
            self.state.clone_from(state);
        }
        self.spool.write_record(None::<&[u8]>).with_context(spool_failure)
    }

    /// Replaces the file at `path`, or on any failure leaves it as it was.
    pub fn save(self, path: &Path) -> Result<()> {
        whole_file::replace(path, |output| self.write_to(output))
    }

    pub fn write_to(self, output: &mut dyn Write) -> Result<()> {
        let spool = self.spool.into_inner().map_err(|error| error.into_error());
        let mut spool = spool.with_context(spool_failure)?;
        spool.rewind()?;
        let fields = self.target.layout.fields();
        let indexes: Vec<_> = (0..fields.len()).filter(|&index| self.has_column[index]).collect();
        writeln!(output, "{}", self.origin)?;
        self.comments.iter().try_for_each(|line| writeln!(output, "# {line}"))?;
        if let Some(used) = &self.used {
            Description::write(output, indexes.len(), &self.target.description(Some(used)))?;
        }
        let mut output = WriterBuilder::new().quote_style(self.quote_style).from_writer(output);
        let mut reserved = RESERVED_COLUMNS.to_vec();
        if self.has_answers {
            reserved.insert(ANSWERS_CELL, ANSWERS_COLUMN);
        }
        let (before, after) = reserved.split_at(RESERVED_BEFORE_FIELDS);
        let names = indexes.iter().map(|&index| fields[index].name.as_str());
        output.write_record(before.iter().copied().chain(names).chain(after.iter().copied()))?;
        let spool = ReaderBuilder::new().has_headers(false).flexible(true).from_reader(spool);
        for record in spool.into_records() {
            let record = record?;
            let mut cells: Vec<_> = record.iter().collect();
            if !self.has_answers {
                cells.remove(ANSWERS_CELL);
            }
            let (reserved, changes) = cells.split_at(reserved.len());
            let (before, after) = reserved.split_at(RESERVED_BEFORE_FIELDS);
            let mut values = vec![""; indexes.len()];
            for change in changes.chunks_exact(2) {
                let column = indexes.binary_search(&change[0].parse()?).ok();
                values[column.context("the temporary file is damaged")?] = change[1];
            }
            output.write_record(before.iter().chain(&values).chain(after))?;
        }
        Ok(output.flush()?)
    }
}

fn spool_failure() -> String {
    format!("cannot write a temporary file in {} (TMPDIR)", std::env::temp_dir().display())
}
