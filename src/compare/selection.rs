//! The entries, cases and fields to which the user has limited a verdict.

use std::cell::RefCell;

use anyhow::{Result, bail, ensure};
use indexmap::IndexSet;
use serde::Serialize;

use super::judge::{Judge, ends_case};
use super::{Difference, TraceVerdict};
use crate::spec::{ANSWERS_COLUMN, Outcome, State, Step, Target, path_pattern};
use crate::support::text::suggestion;
use crate::trace::Row;

const COLUMNS: [&str; 3] = ["result", "calls", ANSWERS_COLUMN];
/// The names of this many cases are kept for a did-you-mean.
const KEPT_CASES: usize = 10_000;

/// Names of one kind add to each other, and each kind narrows the others.
pub struct Selection<'a> {
    target: &'a Target,
    entries: Vec<usize>,
    /// The indexes of the chosen fields, in order.
    fields: Vec<usize>,
    columns: Vec<&'static str>,
    /// The names that were taken for an entry or a field without a word that says so.
    bare_names: Vec<(String, &'static str)>,
    met: RefCell<Met>,
}

/// What a verdict was limited to, and what that left out.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Limits {
    pub entries: Vec<String>,
    pub cases: Vec<String>,
    pub fields: Vec<String>,
    pub left_out: LeftOut,
    #[serde(skip)]
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct LeftOut {
    /// The traces that have no chosen step.
    pub traces: u64,
    pub steps: u64,
    pub fields: u64,
    /// The steps that were seen to differ outside the selection. Other cases are not run.
    pub differing_steps: u64,
    pub not_ported: Vec<String>,
}

/// What the traces have shown so far.
#[derive(Default)]
struct Met {
    limits: Limits,
    cases: IndexSet<String>,
    /// The entries and the named cases that have a chosen step.
    chosen_entries: IndexSet<usize>,
    chosen_cases: IndexSet<String>,
    trace_has_chosen_step: bool,
    /// Whether the current row is counted already, since it may differ on several engines.
    row_differs: bool,
}

impl<'a> Selection<'a> {
    /// A name is an entry if the target has one, else a field, else a case. `entry:`, `field:` or
    /// `case:` in front of it says which is meant.
    pub fn new(target: &'a Target, names: &[String]) -> Result<Self> {
        let (entries, fields, columns, bare_names, met) = Default::default();
        let mut selection = Self { target, entries, fields, columns, bare_names, met };
        for name in names {
            match name.split_once(':') {
                Some(("entry", name)) => selection.add_entry(target.entry_named(name)?),
                Some(("field", name)) => {
                    let hint = || suggestion(name, field_names(target));
                    ensure!(selection.add_field(name), "there is no field `{name}`{}", hint());
                }
                Some(("case", name)) => selection.met.get_mut().limits.cases.push(name.into()),
                _ => selection.add_bare(name),
            }
        }
        selection.fields.sort_unstable();
        selection.fields.dedup();
        Ok(selection)
    }

    fn add_bare(&mut self, name: &str) {
        if let Ok(entry) = self.target.entry_named(name) {
            self.add_entry(entry);
            self.bare_names.push((name.into(), "entry"));
        } else if self.add_field(name) {
            self.bare_names.push((name.into(), "field"));
        } else {
            self.met.get_mut().limits.cases.push(name.into());
        }
    }

    fn add_entry(&mut self, entry: usize) {
        self.entries.push(entry);
        self.met.get_mut().limits.entries.push(self.target.entries[entry].name.clone());
    }

    /// Gives whether the name is that of anything.
    fn add_field(&mut self, name: &str) -> bool {
        let mut found: Vec<_> = fields_named(self.target, name).collect();
        let column = COLUMNS.into_iter().find(|it| it.eq_ignore_ascii_case(name));
        let is_known = !found.is_empty() || column.is_some();
        self.fields.append(&mut found);
        self.columns.extend(column);
        self.met.get_mut().limits.fields.extend(is_known.then(|| name.to_owned()));
        is_known
    }

    /// Counts a row that was read, and gives whether its case is to be run.
    pub(super) fn admit(&self, row: &Row) -> bool {
        let met = &mut *self.met.borrow_mut();
        let is_named = met.limits.cases.iter().any(|it| **it == *row.case);
        let is_run = is_named || met.limits.cases.is_empty();
        met.row_differs = false;
        match &row.call {
            None if is_named || met.cases.len() < KEPT_CASES => {
                met.cases.insert(row.case.to_string());
            }
            None => {}
            Some(call) if is_run && self.has_entry(row) => {
                met.trace_has_chosen_step = true;
                met.chosen_entries.insert(call.entry);
                met.chosen_cases.extend(is_named.then(|| row.case.to_string()));
            }
            Some(_) => met.limits.left_out.steps += 1,
        }
        is_run
    }

    pub(super) fn has_entry(&self, row: &Row) -> bool {
        self.entries.is_empty()
            || row.call.as_ref().is_some_and(|call| self.entries.contains(&call.entry))
    }

    pub(super) fn limits_fields(&self) -> bool {
        !self.fields.is_empty() || !self.columns.is_empty()
    }

    /// How many of the chosen values are compared when `row` is held against `step`.
    pub(super) fn values(&self, judge: &Judge, row: &Row, step: &Step, missing: &[usize]) -> u64 {
        let has = |column| self.columns.contains(&column);
        if ends_case(row, step) {
            return has("result").into();
        }
        let is_stated = |it| row.is_whole || row.digest.is_some() || judge.columns.contains(it);
        let fields = self.fields.iter().filter(|&it| is_stated(it));
        let fields = fields.filter(|it| missing.binary_search(it).is_err()).count();
        let results = row.outcome.as_ref().filter(|_| has("result")).map(|it| it.values().len());
        let calls = has("calls") && row.events.is_some() && judge.has_events;
        let answers = has(ANSWERS_COLUMN) && row.call.iter().any(|it| !it.answers.is_empty());
        (fields + results.unwrap_or(0) + usize::from(calls) + usize::from(answers)) as u64
    }

    /// Whether a difference counts, in a step that both sides have ended without an error.
    pub(super) fn has_difference(&self, difference: &Difference) -> bool {
        let name = difference.field.as_str();
        // A digest may hide a chosen field, and a lack of answers cuts the comparison short.
        !self.limits_fields()
            || ["digest", ANSWERS_COLUMN].contains(&name)
            || self.columns.contains(&name)
            || self
                .target
                .layout
                .find(name)
                .is_some_and(|it| self.fields.binary_search(&it).is_ok())
    }

    /// Whether what the row changes, returns or calls is within the selection.
    pub(super) fn has_effect(&self, row: &Row, before: &State) -> bool {
        let mut fields = self.fields.iter().map(|&index| &self.target.layout.fields()[index]);
        let has = |column| self.columns.contains(&column);
        self.has_entry(row)
            && (!self.limits_fields()
                || fields.any(|it| row.state.bytes_of(it) != before.bytes_of(it))
                || (has("result") && row.outcome.iter().any(|it| *it != Outcome::default()))
                || (has("calls") && row.events.iter().any(|it| !it.is_empty()))
                || has(ANSWERS_COLUMN))
    }

    pub(super) fn leave_out_difference(&self) {
        let met = &mut *self.met.borrow_mut();
        let is_counted = std::mem::replace(&mut met.row_differs, true);
        met.limits.left_out.differing_steps += u64::from(!is_counted);
    }

    pub(super) fn leave_out_unported(&self, entry: &str) {
        let names = &mut self.met.borrow_mut().limits.left_out.not_ported;
        if names.iter().all(|it| it != entry) {
            names.push(entry.to_owned());
        }
    }

    /// Takes the trace that was just replayed, and gives whether it belongs in the verdict.
    pub fn keeps(&self, trace: &TraceVerdict) -> bool {
        let met = &mut *self.met.borrow_mut();
        let is_kept = std::mem::take(&mut met.trace_has_chosen_step) || trace.error.is_some();
        met.limits.left_out.traces += u64::from(!is_kept);
        is_kept
    }

    /// Fails if a name has matched no step, since nothing is then proved of it.
    pub fn require_matches(&self) -> Result<()> {
        let met = self.met.borrow();
        if let Some(name) = met.limits.cases.iter().find(|&it| !met.cases.contains(it)) {
            let entries = self.target.entries.iter().map(|it| it.name.as_str());
            let cases = met.cases.iter().map(String::as_str);
            let hint = suggestion(name, entries.chain(field_names(self.target)).chain(cases));
            bail!("`{name}` is no entry, no field, and no case of these traces{hint}");
        }
        let within = if met.limits.cases.is_empty() { "these traces" } else { "the chosen cases" };
        if let Some(&entry) = self.entries.iter().find(|&it| !met.chosen_entries.contains(it)) {
            bail!("no step of {within} calls `{}`", self.target.entries[entry].name);
        }
        if let Some(name) = met.limits.cases.iter().find(|&it| !met.chosen_cases.contains(it)) {
            bail!("case `{name}` has no step that matches");
        }
        ensure!(!met.chosen_entries.is_empty(), "these traces have no step");
        Ok(())
    }

    pub fn into_limits(self) -> Limits {
        let left_out = self.target.layout.fields().len() - self.fields.len();
        let left_out = if self.limits_fields() { left_out as u64 } else { 0 };
        let Met { mut limits, cases, .. } = self.met.into_inner();
        limits.left_out.fields = left_out;
        for (name, kind) in &self.bare_names {
            let is_field = *kind == "entry" && fields_named(self.target, name).next().is_some();
            let others = [("field", is_field), ("case", cases.contains(name))];
            limits.notes.extend(others.iter().filter(|it| it.1).map(|(other, _)| {
                format!("`{name}` is taken as the {kind}; `--only {other}:{name}` is the {other}")
            }));
        }
        limits
    }
}

/// The fields that have this path or lie in it. It may have `*` for all of its indexes.
fn fields_named<'a>(target: &'a Target, name: &'a str) -> impl Iterator<Item = usize> {
    let is_in = move |path: &str| {
        path.split_at_checked(name.len()).is_some_and(|(start, rest)| {
            start.eq_ignore_ascii_case(name) && (rest.is_empty() || rest.starts_with(['[', '.']))
        })
    };
    let is_named = move |path| is_in(path) || (name.contains('*') && is_in(&path_pattern(path)));
    target.layout.names().enumerate().filter(move |it| is_named(it.1)).map(|it| it.0)
}

fn field_names(target: &Target) -> impl Iterator<Item = &str> {
    let variables = target.layout.variables().iter().map(|it| it.name.as_str());
    target.layout.names().chain(variables).chain(COLUMNS)
}
