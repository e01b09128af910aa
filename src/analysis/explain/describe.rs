//! Compares a rerun with its row, and finds the original's code behind each difference.

use std::sync::Arc;

use anyhow::Result;

use super::arithmetic::Arithmetic;
use super::explanation::VERSION;
use super::rerun::Rerun;
use super::tracer::{Executed, Tracer};
use super::{Cause, Change, Events, Explanation, Group, Inspector, Site, StepId};
use crate::compare::{Basis, Difference, Judge, MissingInputs, NO_PORT_NOTE, Status, Unstated};
use crate::engine::Engine;
use crate::machine::GuestMemory;
use crate::spec::{Event, Field, Place, Step, Target};
use crate::trace::{Header, Row};

/// A runaway recursion has a stack that nobody could read, so stacks are cut at this depth.
const MAX_DEPTH: usize = 64;

impl Inspector {
    pub(super) fn describe_start(&self, reading: &Header, row: &Row) -> Explanation {
        let mut explanation = self.blank(row, self.engines.original.name());
        let judge = Judge::new(&self.target, &reading.fields);
        if judge.start_agrees(row) {
            explanation
                .notes
                .push("step 0 is only injected, so there is nothing to compare".into());
            return explanation;
        }
        let differences = judge.explain_start(row).differences.into_iter();
        let fields = differences.map(|difference| Change { before: None, difference }).collect();
        let groups = vec![Group { fields, cause: Cause::Unknown }];
        Explanation { status: Status::Diverged, differs: true, groups, ..explanation }
    }

    pub(super) fn describe(&mut self, reading: &Header, row: &Row, rerun: &Rerun) -> Explanation {
        let target = Arc::clone(&self.target);
        let judge = Judge::new(&target, &reading.fields);
        let original = rerun.original.as_ref().ok();
        let reproduced = original.filter(|step| judge.agrees(row, step));
        let (name, answer) = match (self.engines.others.first(), &rerun.port) {
            (Some(port), Some(answer)) if reproduced.is_some() => (port.name(), answer),
            _ => (self.engines.original.name(), &rerun.original),
        };
        let mut explanation = Explanation { inputs: rerun.inputs.clone(), ..self.blank(row, name) };
        if judge.is_tolerant() {
            let found = answer.as_ref().ok().map(|step| judge.compare(row, step, &[]));
            let inexactness = found.and_then(|it| it.inexactness).unwrap_or_default();
            explanation.notes.push(format!("this step is {inexactness}"));
        }
        let (unstated, mut row) = (judge.unstated(row), row.clone());
        if let Some(step) = reproduced.filter(|_| rerun.port.is_some()) {
            judge.complete(&mut row, step);
        }
        let (row, mut has_values) = (&row, true);
        let excuse = judge.unknown_to(&explanation.engine, row).filter(|_| answer.is_ok()).map(Err);
        let answer = excuse.as_ref().unwrap_or(answer);
        let has_unported_entry =
            answer.as_ref().is_err_and(|it| it.is::<crate::engine::NotPorted>());
        let basis =
            answer.as_ref().map_or(Basis { has_unported_entry, ..Basis::default() }, |step| {
                Basis::of_agreement(judge.agrees(row, step), rerun.doubt)
            });
        let mut differences = Vec::new();
        match answer {
            Err(error) => explanation.failure = Some(format!("{error:#}")),
            Ok(step) if basis.has_diverged => {
                explanation.differs = true;
                differences = judge.explain(row, step).differences;
                judge.credit_emulator(
                    &mut differences,
                    reproduced.map_or(Unstated::default(), |_| unstated),
                );
                explanation.arithmetic = reproduced.map(|original| {
                    let [ours, theirs] = rerun.logs.each_ref().map(Option::as_deref);
                    Arithmetic::new(&target.layout, &rerun.before, (original, ours), (step, theirs))
                });
                let mut take = |name| differences.extract_if(.., |it| it.field == name).next();
                explanation.result = take("result");
                if let Some(expected) = take("calls").and(row.events.as_ref()) {
                    explanation.events = Some(self.events(expected, &step.events, rerun));
                }
            }
            Ok(step) => {
                let port = self.engines.others.first().filter(|_| reproduced.is_some());
                let fields = 0..target.layout.fields().len();
                let missing: Vec<_> =
                    fields.filter(|&it| port.is_some_and(|port| !port.has_field(it))).collect();
                has_values = judge.compare(row, step, &missing).values > 0;
            }
        }
        explanation.notes.extend((!has_values).then(|| "the row has no value to compare".into()));
        explanation.status =
            Basis { has_compared: basis.has_compared && has_values, ..basis }.status();
        let returned = original.filter(|step| !step.outcome.ends_case());
        if let Some(step) = returned.filter(|_| !explanation.differs) {
            differences = changes(&target, rerun, step);
        }
        explanation.groups = self.groups(differences, rerun);
        if returned.is_none() || explanation.result.is_some() {
            explanation.end = self.site(&rerun.tracer, &rerun.tracer.last);
        }
        if let Some(step) = reproduced.filter(|step| step.outcome.ends_case()) {
            explanation.notes.push(format!("the original ends with {}", step.outcome));
        }
        match (reproduced, &rerun.port) {
            (None, Some(_)) => explanation.notes.push(
                "the emulator itself does not reproduce this row, so the port is not judged".into(),
            ),
            (_, None) => explanation.notes.push(NO_PORT_NOTE.into()),
            _ => {}
        }
        explanation
    }

    /// Gives `None` if the emulator reproduces the row.
    pub(super) fn missing_inputs(
        &mut self,
        reading: &Header,
        row: &Row,
        rerun: &Rerun,
    ) -> Result<Option<MissingInputs>> {
        let judge = Judge::new(&self.target, &reading.fields);
        if rerun.original.as_ref().is_ok_and(|step| judge.agrees(row, step)) {
            return Ok(None);
        }
        let trace = self.trace.display().to_string();
        MissingInputs::find(&mut self.engines.original, &judge, (&trace, reading), row)
    }

    /// A note that names what the row does not record.
    pub(super) fn limits(&self, reading: &Header, row: &Row) -> Option<String> {
        let Unstated { fields, result, calls } =
            Judge::new(&self.target, &reading.fields).unstated(row);
        let all = [(fields, "the fields without a column"), (result, "result"), (calls, "calls")];
        let missing: Vec<_> = all.iter().filter(|(is, _)| *is).map(|&(_, what)| what).collect();
        let title = match self.engines.others[..] {
            [] => "not compared",
            _ => "not in the trace, so taken from the emulator",
        };
        (!missing.is_empty()).then(|| format!("{title}: {}", missing.join(", ")))
    }

    fn blank(&self, row: &Row, engine: &str) -> Explanation {
        let entry = row.call.as_ref().map(|call| self.target.call_text(call));
        Explanation {
            version: VERSION,
            trace: self.trace.display().to_string(),
            line: row.line,
            id: StepId::of(row),
            entry: entry.unwrap_or_default(),
            answers: row.call.iter().flat_map(|it| &it.answers).map(Event::to_string).collect(),
            engine: engine.to_owned(),
            ..Explanation::default()
        }
    }

    fn groups(&mut self, differences: Vec<Difference>, rerun: &Rerun) -> Vec<Group> {
        let target = Arc::clone(&self.target);
        let mut groups: Vec<(u64, Group)> = Vec::new();
        for difference in differences {
            let field = target.layout.find(&difference.field).map(|it| &target.layout.fields()[it]);
            let (time, cause) = self.cause(field, &rerun.tracer);
            let change =
                Change { before: field.map(|it| rerun.before.get(it).to_string()), difference };
            match groups.iter_mut().find(|(_, group)| is_same_code(&group.cause, &cause)) {
                Some((earliest, group)) => {
                    *earliest = time.min(*earliest);
                    group.fields.push(change);
                }
                None => groups.push((time, Group { fields: vec![change], cause })),
            }
        }
        groups.sort_by_key(|&(time, _)| time);
        groups.into_iter().map(|(_, group)| group).collect()
    }

    /// Also gives the time of the write, by which a field that has none sorts last.
    fn cause(&mut self, field: Option<&Field>, tracer: &Tracer) -> (u64, Cause) {
        let Some(field) = field else { return (u64::MAX, Cause::Unknown) };
        let Place::Memory(address) = &field.place else { return (u64::MAX, Cause::Local) };
        let guest = self.engines.original.emulator.guest();
        let start = guest.resolve(address).ok().map(|at| guest.machine.memory().canonical(at));
        match start.map(|start| tracer.last_write(start, field.scalar.size())) {
            Some(Some(write)) => {
                (write.time, self.site(tracer, write).map_or(Cause::Unknown, Cause::Written))
            }
            Some(None) => (u64::MAX, Cause::NotWritten),
            None => (u64::MAX, Cause::Unknown),
        }
    }

    /// Code outside the program is represented by the call that leads there.
    fn site(&mut self, tracer: &Tracer, executed: &Executed) -> Option<Site> {
        let (guest, stack) =
            (self.engines.original.emulator.guest(), tracer.stack(executed).into_iter());
        let stack: Vec<_> = stack.filter_map(|at| guest.location_of(at)).take(MAX_DEPTH).collect();
        Site::new(&self.target, &stack)
    }

    fn events(&mut self, expected: &[Event], got: &[Event], rerun: &Rerun) -> Events {
        let original = rerun.original.as_ref().map_or(&[][..], |step| &step.events);
        let other = if original == expected { got } else { expected };
        let front = original.iter().zip(other).take_while(|(a, b)| a == b).count();
        let backwards = original[front..].iter().rev().zip(other[front..].iter().rev());
        let end = original.len() - backwards.take_while(|(a, b)| a == b).count();
        // It is better to show no site than the site of another event.
        let places = &rerun.tracer.events;
        let places = if places.len() == original.len() { &places[front..end] } else { &[] };
        let sites = original[front..].iter().zip(places).filter_map(|(event, executed)| {
            Some((event.to_string(), self.site(&rerun.tracer, executed)?))
        });
        let texts = |events: &[Event]| events.iter().map(ToString::to_string).collect();
        Events { expected: texts(expected), got: texts(got), sites: sites.collect() }
    }
}

/// A helper may store each part of what it copies with another instruction.
fn is_same_code(a: &Cause, b: &Cause) -> bool {
    match (a, b) {
        (Cause::Written(a), Cause::Written(b)) => a.stack[a.focus..] == b.stack[b.focus..],
        _ => a == b,
    }
}

fn changes(target: &Target, rerun: &Rerun, step: &Step) -> Vec<Difference> {
    let fields = target.layout.fields().iter();
    let changed = fields.filter(|it| rerun.before.bytes_of(it) != step.state.bytes_of(it));
    changed.map(|it| Difference::new(&it.name, step.state.get(it), step.state.get(it))).collect()
}
