//! A trace read with a target's types: each row has a call and a whole state.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::{Digest, Digester, Origin, Role, Rows};
use crate::engine::Outcome;
use crate::target::{Call, Event, RESERVED_COLUMNS, State, Target, suggestion};

/// Each suggestion looks at every field.
const MAX_SUGGESTIONS: usize = 20;

#[derive(Clone, Debug)]
pub struct Row {
    pub line: u64,
    pub case: Arc<str>,
    pub step: u64,
    /// `None` at step 0.
    pub call: Option<Call>,
    /// The start state, with the values of the columns on top.
    pub state: State,
    /// Whether `state` is right for the fields without a column too.
    pub is_whole: bool,
    /// These are `None` where the trace does not have them.
    pub outcome: Option<Outcome>,
    pub events: Option<Vec<Event>>,
    pub digest: Option<Digest>,
}

/// What the first line and the header say, given the target.
#[derive(Clone, Debug)]
pub struct Reading {
    pub origin: Option<Origin>,
    /// The indexes of the fields that have a column.
    pub fields: Vec<usize>,
    /// Each column that is no field, and "; did you mean ...?" or nothing.
    pub ignored: Vec<(String, String)>,
    pub has_result: bool,
    pub has_calls: bool,
    /// Whether it has digests of other fields than the target's, which rows then leave out.
    pub has_foreign_digest: bool,
}

pub struct TraceReader<'a> {
    pub reading: Reading,
    rows: Rows,
    role: Role,
    target: &'a Target,
    digester: Digester<'a>,
    /// The column of each of `reading.fields`.
    columns: Vec<usize>,
    start: &'a State,
    start_digest: Digest,
    case: Arc<str>,
    state: State,
    state_digest: Digest,
}

impl<'a> TraceReader<'a> {
    pub fn open(path: &Path, role: Role, target: &'a Target, start: &'a State) -> Result<Self> {
        let rows = Rows::open(path, role)?;
        let (stated, ours) = (rows.origin().cloned().unwrap_or_default(), Origin::of(target));
        stated.check_against(&ours, "the target").with_context(|| format!("{}:1", rows.name()))?;
        let (mut columns, mut fields, mut ignored) = (Vec::new(), Vec::new(), Vec::new());
        for &column in &rows.columns.fields {
            let name = &rows.header()[column];
            if let Some(field) = target.layout.find(name) {
                columns.push(column);
                fields.push(field);
            } else if ignored.len() < MAX_SUGGESTIONS {
                let known = target.layout.names().chain(RESERVED_COLUMNS);
                ignored.push((name.clone(), suggestion(name, known)));
            } else {
                ignored.push((name.clone(), String::new()));
            }
        }
        let reading = Reading {
            origin: rows.origin().cloned(),
            fields,
            ignored,
            has_result: rows.columns.result.is_some(),
            has_calls: rows.columns.calls.is_some(),
            has_foreign_digest: rows.columns.digest.is_some()
                && stated.has_other_fields_than(&ours),
        };
        let digester = Digester::new(&target.layout);
        let start_digest = digester.of(start);
        Ok(Self {
            reading,
            rows,
            role,
            target,
            digester,
            columns,
            start,
            start_digest,
            case: Arc::default(),
            state: start.clone(),
            state_digest: start_digest,
        })
    }

    pub fn next_row(&mut self) -> Result<Option<Row>> {
        if !self.rows.advance()? {
            return Ok(None);
        }
        let (is_first, is_recording) = (self.rows.step == 0, self.role == Role::Recording);
        if is_first {
            self.case = self.rows.case.as_str().into();
            self.state.clone_from(self.start);
            self.state_digest = self.start_digest;
        }
        if is_first || is_recording {
            self.apply_cells()?;
        }
        let (rows, target) = (&self.rows, self.target);
        let mut row = Row {
            line: rows.line(),
            case: Arc::clone(&self.case),
            step: rows.step,
            call: None,
            state: self.state.clone(),
            is_whole: self.columns.len() == target.layout.fields().len(),
            outcome: None,
            events: None,
            digest: None,
        };
        if is_recording && !self.reading.has_foreign_digest {
            row.digest = rows.digest()?;
            row.is_whole |= row.digest == Some(self.state_digest);
        }
        if is_first {
            return Ok(Some(row));
        }
        let call = rows.parse(rows.columns.entry, |_| target.parse_call(&rows.entry))?;
        if let Some(column) = rows.columns.result.filter(|_| is_recording) {
            row.outcome = Some(rows.parse(column, |text| target.parse_outcome(call.entry, text))?);
        }
        if let Some(column) = rows.columns.calls.filter(|_| is_recording) {
            row.events = Some(rows.parse(column, |text| target.parse_events(text))?);
        }
        Ok(Some(Row { call: Some(call), ..row }))
    }

    fn apply_cells(&mut self) -> Result<()> {
        for (&column, &index) in self.columns.iter().zip(&self.reading.fields) {
            if self.rows.cell(column).is_empty() {
                continue;
            }
            let field = &self.target.layout.fields()[index];
            let old_term = self.digester.term(index, self.state.bytes_of(field));
            self.rows.parse(column, |text| {
                self.state.set(field, &field.scalar.parse(text, &self.target.program)?)
            })?;
            let new_term = self.digester.term(index, self.state.bytes_of(field));
            self.state_digest.0 = self.state_digest.0.wrapping_sub(old_term).wrapping_add(new_term);
        }
        Ok(())
    }
}
