//! The first step at which a condition holds, and the changes that led there.

use std::collections::VecDeque;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::{Inspector, StepId};
use crate::spec::condition::{Condition, Past, Subject};
use crate::spec::{State, Target, Value};
use crate::support::interrupt;
use crate::trace::{Role, Row, TraceReader};

const KEPT_FOR_EACH_FIELD: usize = 3;
const KEPT_EVENTS: usize = 6;
const SHOWN_CHANGES: usize = 16;
/// A field that changes in more than one step of this many would crowd out the others.
const BUSY_ONE_IN: u64 = 20;

#[derive(Clone, Debug, Serialize)]
pub struct History {
    pub condition: String,
    #[serde(flatten)]
    pub id: StepId,
    pub line: u64,
    /// The changes are in the order in which they happened.
    pub changes: Vec<PastChange>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PastChange {
    pub step: u64,
    pub entry: String,
    /// A field's name, or `calls`.
    pub field: String,
    /// Calls have no earlier value.
    pub from: Option<String>,
    pub to: String,
    pub is_in_condition: bool,
}

/// A step, its entry, and a value before and after.
type Transition = (u64, usize, Value, Value);

/// What has happened so far in one case.
#[derive(Default)]
struct CaseChanges {
    state: State,
    /// How often each field has changed, and its last changes.
    fields: Vec<(u64, VecDeque<Transition>)>,
    events: VecDeque<PastChange>,
}

impl Inspector {
    /// Searches `case`, or all cases. Gives `None` if the condition never holds.
    pub fn first_step_where(&self, text: &str, case: Option<&str>) -> Result<Option<History>> {
        let target = &*self.target;
        let mut reader = TraceReader::open(&self.trace, Role::Recording, target, &self.start)?;
        let (condition, mut past) =
            (Condition::parse(text, target, Subject::Rows)?, Past::default());
        let unrecorded =
            condition.fields.iter().find(|it| !reader.header.fields.contains(it)).copied();
        let mut so_far = CaseChanges::default();
        while let Some(row) = reader.next_row()? {
            interrupt::check()?;
            let has_no_state = row.outcome.as_ref().is_some_and(|it| it.ends_case());
            if has_no_state || case.is_some_and(|case| *case != *row.case) {
                continue;
            }
            if let Some(index) = unrecorded {
                let (name, line) = (&target.layout.fields()[index].name, row.line);
                ensure!(row.is_whole, "the trace does not say what `{name}` is at line {line}");
            }
            so_far.note(&row, target);
            if condition.holds(row.moment(&target.layout), &mut past) {
                let changes = so_far.changes(row.step, &condition, target);
                let (condition, id) = (text.to_owned(), StepId::of(&row));
                return Ok(Some(History { condition, id, line: row.line, changes }));
            }
        }
        Ok(None)
    }
}

fn push_last<T>(kept: &mut VecDeque<T>, item: T, limit: usize) {
    kept.push_back(item);
    kept.drain(..kept.len().saturating_sub(limit));
}

impl CaseChanges {
    fn note(&mut self, row: &Row, target: &Target) {
        let fields = target.layout.fields();
        let Some(call) = &row.call else {
            let fields = vec![Default::default(); fields.len()];
            *self = Self { state: row.state.clone(), fields, events: VecDeque::new() };
            return;
        };
        for (field, (count, last)) in fields.iter().zip(&mut self.fields) {
            if self.state.bytes_of(field) != row.state.bytes_of(field) {
                *count += 1;
                let change = (row.step, call.entry, self.state.get(field), row.state.get(field));
                push_last(last, change, KEPT_FOR_EACH_FIELD);
            }
        }
        self.state.clone_from(&row.state);
        let events: Vec<_> = row.events.iter().flatten().map(ToString::to_string).collect();
        if !events.is_empty() {
            let (step, entry, field) =
                (row.step, target.entries[call.entry].name.clone(), "calls".into());
            let to = events.join(" | ");
            let change = PastChange { step, entry, field, from: None, to, is_in_condition: false };
            push_last(&mut self.events, change, KEPT_EVENTS);
        }
    }

    /// The changes of the condition's fields, and the latest of each field that seldom changes.
    fn changes(self, steps: u64, condition: &Condition, target: &Target) -> Vec<PastChange> {
        let (mut own, mut others) = (Vec::new(), Vec::new());
        for (index, (count, last)) in self.fields.into_iter().enumerate() {
            let is_in_condition = condition.fields.contains(&index);
            let changes = last.into_iter().map(|(step, entry, from, to)| PastChange {
                step,
                entry: target.entries[entry].name.clone(),
                field: target.layout.fields()[index].name.clone(),
                from: Some(from.to_string()),
                to: to.to_string(),
                is_in_condition,
            });
            if is_in_condition {
                own.extend(changes);
            } else if count <= (steps / BUSY_ONE_IN).max(KEPT_FOR_EACH_FIELD as u64) {
                others.extend(changes.last());
            }
        }
        others.sort_by_key(|change| change.step);
        own.extend(others.drain(others.len().saturating_sub(SHOWN_CHANGES)..).chain(self.events));
        own.sort_by_key(|change| change.step);
        own
    }
}
