//! A trace's calls, results, events and answers under the names and types that they have now.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::objects::Renaming;
use super::values::{Listed, ValueCarry};
use crate::spec::{Call, Entry, Event, Exit, Intercept, Outcome, Signature, Target, addresses_in};

/// What cannot be carried over is refused only once a row has it, so a refusal is kept as text.
type Carried<T> = std::result::Result<T, String>;

struct EntryCarry {
    index: usize,
    args: ValueCarry,
    /// This is `None` if the entry has a result now, and had none.
    results: Carried<Option<ValueCarry>>,
}

type EventCarries = HashMap<Arc<str>, Carried<(Arc<str>, ValueCarry)>>;

pub(super) struct CallCarry {
    /// By old entry.
    entries: Vec<Carried<EntryCarry>>,
    events: EventCarries,
    answers: EventCarries,
    pub notes: Vec<String>,
}

fn used<T>(carried: &Carried<T>) -> Result<&T> {
    carried.as_ref().map_err(|refusal| anyhow!("{refusal}"))
}

fn until(entry: &Entry) -> Vec<String> {
    let places = if let Exit::Until(places) = &entry.exit { &places[..] } else { &[] };
    let mut places: Vec<_> = places.iter().map(ToString::to_string).collect();
    places.sort();
    places
}

/// For each old entry, the one that now runs the same code. Among several it is the one of the same
/// name, or else the one with the same fixed arguments.
pub(super) fn match_entries(old: &Target, new: &Target, objects: &Renaming) -> Vec<Option<usize>> {
    let fixed = |entry: &Entry, rename: bool| -> Vec<String> {
        let values = entry.signature.parameters.iter().flat_map(|it| &it.fixed);
        let spell = |value: &crate::spec::Value| match addresses_in(value).next().filter(|_| rename)
        {
            Some(address) => {
                objects.address(address).map(|it| format!("{it:#}")).unwrap_or_default()
            }
            None => value.to_string(),
        };
        values.map(spell).collect()
    };
    let find = |entry: &Entry| {
        let same = new
            .entries
            .iter()
            .enumerate()
            .filter(|(_, it)| it.at == entry.at && until(it) == until(entry));
        let rank = |it: &Entry| {
            let is_anothers = old.entry_named(&it.name).is_ok();
            (
                !it.name.eq_ignore_ascii_case(&entry.name),
                fixed(it, false) != fixed(entry, true),
                is_anothers,
            )
        };
        same.min_by_key(|(_, it)| rank(it)).map(|(index, _)| index)
    };
    old.entries.iter().map(find).collect()
}

fn args_line(signature: &Signature) -> String {
    format!("args = {:?}", signature.parameters.iter().map(|it| it.spelled()).collect::<Vec<_>>())
}

fn signature_lines(signature: &Signature) -> String {
    let results: Vec<_> = signature.outputs.iter().map(|it| it.spelled()).collect();
    let result = if results.is_empty() {
        String::new()
    } else {
        format!("\nresult = \"{}\"", results.join(", "))
    };
    let convention = if signature.convention == crate::machine::Convention::C {
        "\nconvention = \"c\""
    } else {
        ""
    };
    format!("{}{result}{convention}", args_line(signature))
}

fn carry_values(
    what: &str,
    old: &Signature,
    new: &Signature,
    listed: Listed,
) -> Carried<ValueCarry> {
    ValueCarry::new(old, new, listed).map_err(|error| {
        format!(
            "{what} has changed: {error:#}. The trace was written with:\n{}",
            signature_lines(old)
        )
    })
}

impl CallCarry {
    pub fn new(old: &Target, new: &Target, entries: &[Option<usize>]) -> Self {
        let mut carry = Self {
            entries: Vec::new(),
            events: HashMap::new(),
            answers: HashMap::new(),
            notes: Vec::new(),
        };
        for (entry, index) in old.entries.iter().zip(entries) {
            let carried = carry.entry(entry, index.map(|it| (it, &new.entries[it])));
            carry.entries.push(carried);
        }
        for intercept in &old.intercepts {
            let spelled = intercept.callee.spelled();
            let now = new.intercepts.iter().find(|it| {
                let (kind, name) = it.callee.spelled();
                kind == spelled.0 && name.eq_ignore_ascii_case(&spelled.1)
            });
            carry.intercept(intercept, now);
        }
        carry
    }

    fn entry(&mut self, old: &Entry, new: Option<(usize, &Entry)>) -> Carried<EntryCarry> {
        let Some((index, new)) = new else {
            let until =
                Some(until(old)).filter(|it| !it.is_empty()).map(|it| format!("until = {it:?}\n"));
            let (name, at, until) = (&old.name, old.at, until.unwrap_or_default());
            return Err(format!(
                "the target no longer has the code that the trace calls `{name}`. Add:\n\
                 [entries.{name}]\nat = \"{at}\"\n{until}{}",
                signature_lines(&old.signature)
            ));
        };
        let (what, before, after) =
            (format!("the entry `{}`", new.name), &old.signature, &new.signature);
        let results = match [before, after].map(|it| it.result_types().count()) {
            [0, count] if count > 0 => {
                self.notes.push(format!("{what} has a result now, which the trace does not state"));
                Ok(None)
            }
            _ => carry_values(&what, before, after, Listed::Results).map(Some),
        };
        Ok(EntryCarry {
            index,
            args: carry_values(&what, before, after, Listed::Arguments)?,
            results,
        })
    }

    fn intercept(&mut self, old: &Intercept, new: Option<&Intercept>) {
        let (name, (table, key)) = (&old.answer_name, old.callee.spelled());
        let (kind, key_to_add, listed, now) = match old.event {
            Some(_) => {
                ("event", "event", Listed::ComparedArguments, new.and_then(|it| it.event.as_ref()))
            }
            None => (
                "answer",
                "recorded",
                Listed::Results,
                new.filter(|it| it.stub.is_some()).map(|it| &it.answer_name),
            ),
        };
        let carried = match new.zip(now) {
            Some((new, now)) => {
                carry_values(&format!("the {kind} `{now}`"), &old.signature, &new.signature, listed)
                    .map(|it| (Arc::clone(now), it))
            }
            None => Err(format!(
                "the target no longer has the {kind} `{name}`. Add:\n[{table}s.\"{key}\"]\n{key_to_add} = \"{name}\"\n{}",
                signature_lines(&old.signature)
            )),
        };
        if let Ok((now, values)) = &carried
            && !values.ignored.is_empty()
        {
            self.notes.push(format!(
                "the event `{now}` no longer compares `{}`",
                values.ignored.join("`, `")
            ));
        }
        let carries = if old.event.is_some() { &mut self.events } else { &mut self.answers };
        carries.insert(Arc::clone(name), carried);
    }

    pub fn call(&self, call: &Call, objects: &Renaming) -> Result<Call> {
        let entry = used(&self.entries[call.entry])?;
        let args = entry.args.apply(&call.args, objects).context("the arguments")?;
        Ok(Call {
            entry: entry.index,
            args,
            answers: carry_events(&self.answers, &call.answers, objects)?,
        })
    }

    /// `entry` is an old one. Gives `None` if the trace does not state the result.
    pub fn outcome(
        &self,
        entry: usize,
        outcome: Outcome,
        objects: &Renaming,
    ) -> Result<Option<Outcome>> {
        let Outcome::Returned(values) = &outcome else { return Ok(Some(outcome)) };
        let Some(results) = used(&used(&self.entries[entry])?.results)? else { return Ok(None) };
        Ok(Some(Outcome::Returned(results.apply(values, objects).context("the result")?)))
    }

    pub fn events(&self, events: &[Event], objects: &Renaming) -> Result<Vec<Event>> {
        carry_events(&self.events, events, objects)
    }
}

fn carry_events(
    carries: &EventCarries,
    events: &[Event],
    objects: &Renaming,
) -> Result<Vec<Event>> {
    let carry = |event: &Event| {
        let (name, values) = used(carries.get(&event.name).context("it is not described")?)?;
        let args = values.apply(&event.args, objects).with_context(|| format!("`{name}`"))?;
        Ok(Event { name: Arc::clone(name), args })
    };
    events.iter().map(carry).collect()
}
