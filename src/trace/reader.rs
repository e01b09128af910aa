//! A trace read with a target's types: each row has a call and a whole state.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::carry::Carry;
use super::{Description, Digest, Digester, Header, Printed, Role, Rounding, Rows};
use crate::spec::condition::Moment;
use crate::spec::{Call, Event, Layout, Outcome, Scalar, State, Step, Target, Type, ValueTexts};

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub line: u64,
    pub case: Arc<str>,
    pub step: u64,
    /// The call is `None` at step 0.
    pub call: Option<Call>,
    /// The start state, with the values of the columns on top.
    pub state: State,
    /// Whether `state` is right for the fields without a column too.
    pub is_whole: bool,
    /// These are `None` where the trace does not have them.
    pub outcome: Option<Outcome>,
    pub events: Option<Vec<Event>>,
    pub digest: Option<Digest>,
    /// This is `None` if no real may have been rounded, or the digest shows that none was.
    pub rounding: Option<Box<Rounding>>,
}

impl Row {
    /// The row as a condition sees it.
    pub fn moment<'a>(&'a self, layout: &'a Layout) -> Moment<'a> {
        let (call, events) = (self.call.as_ref(), self.events.as_deref().unwrap_or_default());
        Moment { layout, state: &self.state, call, step: self.step, events }
    }

    /// The row as it would be read from a trace that has `step` here, with every column.
    pub(crate) fn stating(self, step: &Step) -> Self {
        let Step { state, outcome, events, .. } = step.clone();
        let (outcome, events) = (Some(outcome), Some(events));
        Self { state, is_whole: true, outcome, events, digest: None, rounding: None, ..self }
    }

    pub(crate) fn place(&self, trace: &str) -> String {
        format!("{trace}:{}: case `{}`, step {}", self.line, self.case, self.step)
    }
}

pub struct TraceReader<'a> {
    pub header: Header,
    rows: Rows,
    role: Role,
    /// The target that the trace was written with, if `carry` leads from there to today's.
    target: Cow<'a, Target>,
    carry: Option<Box<Carry<'a>>>,
    digester: Digester<'a>,
    start: Cow<'a, State>,
    start_digest: Digest,
    case: Arc<str>,
    state: State,
    state_digest: Digest,
    /// For each field with a column, the decimal that its value was read from.
    printed: Vec<Option<Printed>>,
    /// The first empty cell after a step 0, in a file of unknown origin.
    first_repeat: Option<String>,
}

impl<'a> TraceReader<'a> {
    pub fn open(path: &Path, role: Role, target: &'a Target, start: &'a State) -> Result<Self> {
        let is_field = |name: &str| target.layout.find(name).is_some();
        let mut rows = Rows::open(path, role, &target.reading, &is_field)?;
        let former = Description::former_target(&rows, target)?;
        if former.as_ref().unwrap_or(target).can_have_answers() {
            rows.columns.reserve_answers();
        }
        let carry = former.as_ref().map(|old| Carry::new(&mut rows, role, old, target, start));
        let carry = carry.transpose().with_context(|| rows.name.clone())?.map(Box::new);
        let digester = former.as_ref().map_or_else(
            || Digester::new(&target.layout),
            |old| Digester::new(&old.layout).into_owned(),
        );
        let target = former.map_or(Cow::Borrowed(target), Cow::Owned);
        let start =
            carry.as_ref().map_or(Cow::Borrowed(start), |it| Cow::Owned(it.old_start().clone()));
        let mut header = Header::of(&rows, role, &target)?;
        let scalars = header.fields.iter().map(|&index| target.layout.fields()[index].scalar);
        let texts =
            header.columns.iter().zip(scalars).filter(|(_, scalar)| {
                matches!(scalar, Scalar::PascalString(_) | Scalar::CString(_))
            });
        rows.keep_quotes(texts.map(|(&column, _)| column).collect());
        if rows.columns.entry.is_none() && rows.default_entry.is_none() {
            let [only] = &target.entries[..] else {
                let names: Vec<_> = target.entries.iter().map(|it| it.name.as_str()).collect();
                bail!(
                    "{}: the header has no column `entry`: map one to it with --column, \
                     or say with --entry what each step calls ({})",
                    rows.place(),
                    names.join(", ")
                );
            };
            rows.default_entry = Some(only.name.clone());
        }
        if let Some(carry) = &carry {
            header.fields.clone_from(&carry.stated);
            header.ignored.extend(carry.ignored.iter().map(|it| (it.clone(), String::new())));
        }
        let (start_digest, state) = (digester.of(&start), State::clone(&start));
        Ok(Self {
            printed: vec![None; header.columns.len()],
            header,
            rows,
            role,
            target,
            carry,
            digester,
            first_repeat: None,
            start,
            start_digest,
            case: Arc::default(),
            state,
            state_digest: start_digest,
        })
    }

    pub fn next_row(&mut self) -> Result<Option<Row>> {
        match (self.read_row()?, &mut self.carry) {
            (Some(row), Some(carry)) => {
                carry.row(row, self.state_digest).map(Some).with_context(|| self.rows.place())
            }
            (row, _) => Ok(row),
        }
    }

    fn read_row(&mut self) -> Result<Option<Row>> {
        if !self.rows.advance()? {
            return Ok(None);
        }
        let (is_first, is_recording) = (self.rows.step == 0, self.role == Role::Recording);
        if is_first {
            self.rows.require_no_call()?;
            self.case = self.rows.case.as_str().into();
            self.state.clone_from(&self.start);
            self.state_digest = self.start_digest;
            self.printed.fill(None);
        }
        if is_first || is_recording {
            self.apply_cells()?;
            self.require_all_read()?;
        }
        let (rows, target) = (&self.rows, &*self.target);
        let mut row = Row {
            line: rows.line(),
            case: Arc::clone(&self.case),
            step: rows.step,
            call: None,
            state: self.state.clone(),
            is_whole: self.header.columns.len() == target.layout.fields().len(),
            outcome: None,
            events: None,
            digest: None,
            rounding: None,
        };
        if is_recording && !self.header.has_foreign_digest {
            row.digest = rows.digest()?;
            row.is_whole |= row.digest == Some(self.state_digest);
        }
        if row.digest != Some(self.state_digest) && self.printed.iter().any(Option::is_some) {
            row.rounding = Some(self.rounding());
        }
        if is_first {
            return Ok(Some(row));
        }
        let mut call = match rows.columns.entry {
            Some(column) => rows.parse(column, |_| target.parse_call(&rows.entry))?,
            None => target.parse_call(&rows.entry).with_context(|| {
                format!(
                    "{}: with no `entry` column, give the whole call with --entry",
                    rows.place()
                )
            })?,
        };
        if let Some(column) = rows.columns.answers {
            call.answers = rows.parse(column, |text| target.parse_answers(text))?;
        }
        if let Some(column) = rows.columns.result.filter(|_| is_recording) {
            let (outcome, printed) =
                rows.parse(column, |text| self.outcome(column, &call, text))?;
            row.outcome = Some(outcome);
            // No digest covers a result, but `record` writes it exactly.
            if printed.is_some() && (row.digest.is_none() || row.rounding.is_some()) {
                row.rounding.get_or_insert_with(|| self.rounding()).result = printed;
            }
        }
        if let Some(column) = rows.columns.calls.filter(|_| is_recording) {
            row.events = Some(rows.parse(column, |text| target.parse_events(text))?);
        }
        Ok(Some(Row { call: Some(call), ..row }))
    }

    /// Fails if the row states something that nothing will look at.
    fn require_all_read(&self) -> Result<()> {
        let (rows, fields) = (&self.rows, self.target.layout.fields());
        if rows.ends_case {
            let mut others = [rows.columns.calls, rows.columns.digest].into_iter().flatten();
            return others
                .find(|&it| rows.is_filled(it))
                .map_or(Ok(()), |it| Err(after_error(rows, it)));
        }
        let is_usable = self.role == Role::Recording && !self.header.has_foreign_digest;
        if is_usable && rows.columns.digest.is_some_and(|it| rows.is_filled(it)) {
            return Ok(());
        }
        for &column in &rows.quoted_empty {
            let at = self.header.columns.partition_point(|&it| it < column);
            let is_empty =
                self.state.bytes_of(&fields[self.header.own_fields[at]]).first() == Some(&0);
            ensure!(is_empty, rows.quoted_empty_error(column));
        }
        let stated = self.header.unknown.iter().filter(|&&it| rows.is_stated(it));
        self.header.refuse_unknown(rows, &stated.copied().collect::<Vec<_>>(), &self.target)
    }

    /// The start values of the fields that the trace describes, and the target no longer has.
    pub fn former_start_values(&self) -> ValueTexts {
        self.carry.as_ref().map(|it| it.own_start_values().clone()).unwrap_or_default()
    }

    /// What was assumed so far in reading the file.
    pub fn assumptions(&self) -> Vec<String> {
        let mut notes = self.rows.assumptions();
        notes.extend(self.first_repeat.iter().map(|place| {
            format!("{place}: an empty cell is read as unchanged, not as not captured")
        }));
        let carried = self.carry.iter().flat_map(|it| it.notes());
        notes.extend(carried.map(|note| format!("{}: {note}", self.rows.name)));
        notes
    }

    /// A single number may be spelled like a field. Among several, commas and spaces separate.
    fn outcome(
        &self,
        column: usize,
        call: &Call,
        text: &str,
    ) -> Result<(Outcome, Option<Printed>)> {
        let mut types = self.target.entries[call.entry].signature.result_types();
        match (types.next(), types.next()) {
            (Some(&Type::Scalar(scalar)), None)
                if !text.is_empty() && Outcome::parse_error(text).is_none() =>
            {
                let text = self.rows.plain(column, text, Some(scalar))?;
                Ok((self.target.parse_outcome(call.entry, &text)?, printed(scalar, &text)))
            }
            (_, Some(_)) if self.rows.is_hex(column) && Outcome::parse_error(text).is_none() => {
                bail!("--hex reads a result of one number; write `0x` before each of several")
            }
            _ => Ok((self.target.parse_outcome(call.entry, text)?, None)),
        }
    }

    fn rounding(&self) -> Box<Rounding> {
        let fields = self.header.own_fields.iter().zip(&self.printed);
        let fields = fields.filter_map(|(&index, printed)| Some((index, (*printed)?)));
        Box::new(Rounding { fields: fields.collect(), result: None })
    }

    fn apply_cells(&mut self) -> Result<()> {
        let rows = &self.rows;
        let mut seeks_repeat = rows.origin.is_none()
            && rows.step > 0
            && !rows.ends_case
            && self.first_repeat.is_none();
        let Header { columns, own_fields: fields, .. } = &self.header;
        for (at, (&column, &index)) in columns.iter().zip(fields).enumerate() {
            if rows.cell(column).is_empty() {
                if std::mem::take(&mut seeks_repeat) {
                    self.first_repeat = Some(rows.place_of(column));
                }
                continue;
            }
            let field = &self.target.layout.fields()[index];
            let old_term = self.digester.term(index, self.state.bytes_of(field));
            rows.parse(column, |text| {
                let text = rows.plain(column, text, Some(field.scalar))?;
                self.printed[at] = printed(field.scalar, &text);
                self.state.set(field, &field.scalar.parse(&text, &self.target.program)?)
            })?;
            let new_term = self.digester.term(index, self.state.bytes_of(field));
            if rows.ends_case && new_term != old_term {
                return Err(after_error(rows, column));
            }
            self.state_digest.0 = self.state_digest.0.wrapping_sub(old_term).wrapping_add(new_term);
        }
        Ok(())
    }
}

fn after_error(rows: &Rows, column: usize) -> anyhow::Error {
    let place = rows.place_of(column);
    anyhow::anyhow!("{place}: after an error only `result` can be compared, so leave this empty")
}

fn printed(scalar: Scalar, text: &str) -> Option<Printed> {
    match scalar {
        Scalar::Real48 | Scalar::F32 | Scalar::F64 => Printed::of(text),
        Scalar::F80 => Printed::of_extended(text),
        _ => None,
    }
}
