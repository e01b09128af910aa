//! What comes into a step from outside: the answers that it is given, and how many it asks for.
//!
//! An answer has the results of a stub and then the value of each `var` parameter. A `recorded`
//! stub has no other source. For any other stub, a step's answers take the place of the target's.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::signature::parse_values;
use super::{Answers, Call, Event, EventMeter, Intercept, Target, split_unquoted};
use crate::support::text::{counted, suggestion};

/// The column of a trace that holds the answers, unless the target has a field of this name.
pub const ANSWERS_COLUMN: &str = "answers";

/// How often a step asked for each `recorded` answer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Asked(BTreeMap<Arc<str>, usize>);

impl Asked {
    pub fn add(&mut self, name: &Arc<str>, times: usize) {
        if times > 0 {
            let count = self.0.entry(Arc::clone(name)).or_default();
            *count = count.saturating_add(times);
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn count(&self, name: &str) -> usize {
        self.0.get(name).copied().unwrap_or_default()
    }

    /// Finds an answer that was asked for more often than `given` has it.
    pub fn shortage(&self, given: &[Event]) -> Option<OutOfAnswers> {
        let mut shortages = self.0.iter().map(|(name, &it)| (it, OutOfAnswers::of(name, given)));
        shortages.find(|(asked, it)| *asked > it.given).map(|(_, it)| it)
    }
}

impl fmt::Display for Asked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts: Vec<_> = self.0.iter().map(|(name, it)| format!("{it} of {name}")).collect();
        f.write_str(&if counts.is_empty() { "none".to_owned() } else { counts.join(", ") })
    }
}

#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "it asks for `{name}` more often than the step has answers: its `answers` hold {} of that name",
    counted(*given as u64, "answer")
)]
pub struct OutOfAnswers {
    pub name: Arc<str>,
    pub given: usize,
}

impl OutOfAnswers {
    pub fn of(name: &Arc<str>, given: &[Event]) -> Self {
        Self { name: Arc::clone(name), given: given.iter().filter(|it| it.name == *name).count() }
    }
}

/// Hands out the answers of one step, in order for each name.
#[derive(Default)]
pub struct AnswerCursor(BTreeMap<Arc<str>, usize>);

impl AnswerCursor {
    /// The index in `given` of the next answer with this name.
    pub fn take(&mut self, given: &[Event], name: &Arc<str>) -> Option<usize> {
        if given.is_empty() {
            return None;
        }
        let next = self.0.entry(Arc::clone(name)).or_default();
        let found = (*next..given.len()).find(|&it| given[it].name == *name);
        *next = found.map_or(given.len(), |it| it + 1);
        found
    }
}

impl Target {
    pub fn recorded(&self) -> impl Iterator<Item = &Intercept> + Clone {
        self.intercepts.iter().filter(|it| it.is_recorded())
    }

    /// Whether its traces can have answers. A field of that name keeps the column.
    pub fn can_have_answers(&self) -> bool {
        self.layout.find(ANSWERS_COLUMN).is_none()
    }

    /// The stub that answers with this name stand for.
    pub fn answer_named(&self, name: &str) -> Result<&Intercept> {
        let mut stubs = self.intercepts.iter().filter(|it| it.stub.is_some());
        stubs.find(|it| it.answer_name.eq_ignore_ascii_case(name)).with_context(|| {
            let hint = suggestion(name, self.recorded().map(|it| &*it.answer_name));
            format!("the target has no `recorded` answer `{name}`{hint}")
        })
    }

    /// Whether a port is given this answer. It is not if it takes the place of the target's.
    pub fn is_recorded(&self, answer: &Event) -> bool {
        self.recorded().any(|it| it.answer_name == answer.name)
    }

    /// Whether a port is given this answer, or the target always has its stub give the same.
    pub fn is_known_to_port(&self, answer: &Event) -> bool {
        self.answer_named(&answer.name).is_ok_and(|it| match &it.stub {
            Some(Answers::Constant(value)) => answer.args == std::slice::from_ref(value),
            _ => it.is_recorded(),
        })
    }

    /// The name of an answer as a port spells it.
    pub fn recorded_named(&self, name: &str) -> Result<&Arc<str>> {
        let stub = self.answer_named(name)?;
        ensure!(stub.is_recorded(), "`{name}` is not `recorded` in the target");
        Ok(&stub.answer_name)
    }

    /// Reads answers joined by `|`.
    pub fn parse_answers(&self, text: &str) -> Result<Vec<Event>> {
        let (mut answers, mut meter) = (Vec::new(), EventMeter::default());
        for answer in split_unquoted(text, |character| character == '|') {
            let words = split_unquoted(answer, char::is_whitespace);
            let (name, words) = words.split_first().context("no answer is named")?;
            let stub = self.answer_named(name)?;
            let args = parse_values(words, stub.signature.result_types(), &self.program);
            let args = args.with_context(|| format!("answer `{name}`"))?;
            meter.push(&mut answers, Event { name: Arc::clone(&stub.answer_name), args })?;
        }
        Ok(answers)
    }

    /// Reads a call that no trace holds, with its answers behind it: `tick 2|ticks 1234`.
    pub fn parse_answered_call(&self, text: &str) -> Result<Call> {
        let parts = split_unquoted(text, |character| character == '|');
        let (call, answers) = parts.split_first().context("no entry is named")?;
        Ok(Call { answers: self.parse_answers(&answers.join("|"))?, ..self.parse_call(call)? })
    }

    /// Spells a call as [`parse_answered_call`](Self::parse_answered_call) reads it.
    pub fn answered_call_text(&self, call: &Call) -> String {
        call.answers.iter().fold(self.call_text(call), |text, it| format!("{text} | {it}"))
    }

    /// What a step asks for if it takes all of the call's answers, and no more.
    pub fn all_answers(&self, call: &Call) -> Asked {
        let mut asked = Asked::default();
        let recorded = call.answers.iter().filter(|it| self.is_recorded(it));
        recorded.for_each(|it| asked.add(&it.name, 1));
        asked
    }

    /// Drops the `recorded` answers that the step did not take. It fails if the step lacked any.
    pub fn keep_taken(&self, call: &mut Call, asked: &Asked) -> Result<()> {
        if let Some(shortage) = asked.shortage(&call.answers) {
            return Err(shortage.into());
        }
        let mut kept = Asked::default();
        call.answers.retain(|it| {
            kept.add(&it.name, 1);
            !self.is_recorded(it) || kept.count(&it.name) <= asked.count(&it.name)
        });
        Ok(())
    }

    /// Fails unless the stub that was loaded last has a name of its own for its answers.
    pub(super) fn check_answer_name(&self) -> Result<()> {
        let Some((last, earlier)) = self.intercepts.split_last() else { return Ok(()) };
        let name = &last.answer_name;
        let clashes = |it: &Intercept| {
            (it.is_recorded() || last.is_recorded()) && it.answer_name.eq_ignore_ascii_case(name)
        };
        ensure!(!earlier.iter().any(clashes), "there are two answers named `{name}`");
        ensure!(
            !last.is_recorded() || self.can_have_answers(),
            "traces keep recorded answers in the column `{ANSWERS_COLUMN}`, so rename that field"
        );
        Ok(())
    }
}
