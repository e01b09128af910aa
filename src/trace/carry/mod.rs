//! Carries the rows of a trace that describes itself over to a target that has since been edited.
//!
//! A row is first read with the names and types that it was written with, and held against its
//! digest. Its values then go to whatever now has their bytes. No stated byte is dropped unless the
//! target says that it does not matter.

mod calls;
mod fields;
mod objects;
mod recast;
mod start;
mod values;

use anyhow::{Context, Result, bail};

use self::calls::CallCarry;
use self::fields::{Column, Edit, FieldCarry};
use self::objects::Renaming;
use super::{Digest, Digester, Role, Row, Rows};
use crate::spec::{State, Target, ValueTexts};

pub(super) struct Carry<'a> {
    target: &'a Target,
    start: &'a State,
    digester: Digester<'a>,
    objects: Renaming,
    fields: FieldCarry,
    calls: CallCarry,
    /// The target's fields that the rows state, in order.
    pub stated: Vec<usize>,
    /// The columns that the user ignores. They are read all the same, since the digests cover them.
    pub ignored: Vec<String>,
    state: State,
}

impl<'a> Carry<'a> {
    /// Also gives each column of `rows` the name that it has in `old`.
    pub fn new(
        rows: &mut Rows,
        role: Role,
        old: &Target,
        target: &'a Target,
        start: &'a State,
    ) -> Result<Self> {
        let objects = Renaming::find(old, target);
        let entries = calls::match_entries(old, target, &objects);
        let edit = Edit { old, new: target, objects: &objects, entries: &entries };
        let mut fields = FieldCarry::new(&edit, start)?;
        let columns = name_columns(rows, &edit, &fields)?;
        fields.account(&edit, &columns)?;
        let has_digests = role == Role::Recording && rows.columns.digest.is_some();
        let found = columns.iter().filter(|&&it| it != Column::None).count();
        let written = rows.description.as_ref().map_or(0, |it| it.columns);
        if has_digests && found < written {
            let mut names = rows.columns.fields.iter().map(|&it| &rows.columns.names[it]);
            let unknown = names.find(|it| old.layout.find(it).is_none());
            bail!(
                "it was written with columns for {written} fields and has {found}{}. Its digests \
                 could stand in for the rest only with the target as it was",
                unknown.map(|it| format!(", and `{it}`, which is no field")).unwrap_or_default()
            );
        }
        let ignored = old.layout.names().zip(&columns).filter(|it| *it.1 == Column::Ignored);
        Ok(Self {
            stated: fields.stated(|it| has_digests || columns[it] == Column::Read),
            ignored: ignored.map(|(name, _)| name.to_owned()).collect(),
            calls: CallCarry::new(old, target, &entries),
            digester: Digester::new(&target.layout),
            state: start.clone(),
            target,
            start,
            objects,
            fields,
        })
    }

    pub fn old_start(&self) -> &State {
        &self.fields.old_start.state
    }

    pub fn own_start_values(&self) -> &ValueTexts {
        &self.fields.old_start.own_values
    }

    pub fn notes(&self) -> impl Iterator<Item = &str> {
        let general =
            "the target has been edited since, so its values are carried over by their bytes";
        std::iter::once(general)
            .chain(self.fields.notes.iter().chain(&self.calls.notes).map(|it| &**it))
    }

    /// `own_digest` is that of the row's state, in the trace's terms.
    pub fn row(&mut self, mut row: Row, own_digest: Digest) -> Result<Row> {
        if row.step == 0 {
            self.state.clone_from(self.start);
        }
        self.fields.apply(&row.state, &mut self.state, &self.objects)?;
        row.state.clone_from(&self.state);
        row.is_whole = row.is_whole && self.stated.len() == self.target.layout.fields().len();
        self.carry_rounding(&mut row);
        // A row that does not fit its digest must not fit the new one either, unless it was rounded.
        let is_rounded = self.target.reading.printed_precision && row.rounding.is_some();
        let misfit = row
            .digest
            .map(|it| it.0.wrapping_sub(own_digest.0))
            .filter(|&it| it != 0 && !is_rounded);
        row.digest = misfit.map(|it| Digest(self.digester.of(&row.state).0.wrapping_add(it)));
        let Some(call) = row.call.take() else { return Ok(row) };
        row.call = Some(self.calls.call(&call, &self.objects)?);
        if let Some(outcome) = row.outcome.take() {
            row.outcome = self.calls.outcome(call.entry, outcome, &self.objects)?;
        }
        row.events = row.events.map(|it| self.calls.events(&it, &self.objects)).transpose()?;
        Ok(row)
    }

    /// A real that has become something else is compared exactly.
    fn carry_rounding(&self, row: &mut Row) {
        let Some(rounding) = &mut row.rounding else { return };
        let printed: std::collections::HashMap<_, _> = rounding.fields.drain(..).collect();
        let same = self
            .stated
            .iter()
            .filter_map(|&new| Some((new, *printed.get(&self.fields.same_as(new)?)?)));
        rounding.fields.extend(same);
    }
}

/// A user who renames a field may well rename its column too, or map it under `[columns]`.
fn name_columns(rows: &mut Rows, edit: &Edit, fields: &FieldCarry) -> Result<Vec<Column>> {
    let (old, new) = (&edit.old.layout, &edit.new.layout);
    let mut columns = vec![Column::None; old.fields().len()];
    let mut all = [&rows.columns.fields[..], &rows.columns.dropped].concat();
    all.sort_unstable();
    for column in all {
        let name = &rows.columns.names[column];
        let field = match (
            old.find(&rows.header[column]).or_else(|| old.find(name)),
            new.find(name),
        ) {
            (Some(field), _) => field,
            (None, Some(field)) => fields.same_as(field).with_context(|| {
                format!(
                    "its description has nothing that `{name}` can be. Leave the columns as they \
                     were written, and edit only the target"
                )
            })?,
            (None, None) => continue,
        };
        let kind = if name.is_empty() { Column::Ignored } else { Column::Read };
        if std::mem::replace(&mut columns[field], kind) != Column::None {
            bail!("two of its columns stand for `{}`", old.fields()[field].name);
        }
        rows.columns.read_as_field(column, &old.fields()[field].name);
    }
    Ok(columns)
}
