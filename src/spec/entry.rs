//! The code that a target names: what is called, and what is stubbed or observed on the way.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::{Exempt, LegalCondition, Signature, Value};
use crate::image::Location;
use crate::machine::{Import, Interrupt};

const MAX_EVENTS: usize = 1_000_000;
const MAX_EVENT_BYTES: usize = 128 << 20;

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub at: Location,
    pub exit: Exit,
    /// Whether each part of its return address has 32 bits.
    pub is_wide: bool,
    /// Whether it is a nested Pascal procedure, which gets its parent's BP after the arguments.
    pub nested: bool,
    pub signature: Signature,
    pub fragment_arguments: Option<FragmentArguments>,
    /// Why it may not be called: its `ret` does not fit its signature.
    pub contradiction: Option<String>,
    /// The entry's own fields, which are in registers or the frame, as indexes into the layout.
    pub locals: Range<usize>,
    /// The locals that the entry may change although they are no fields.
    pub scratch: Exempt,
    /// The entry whose calls make up a step of this one, as an index into the target's.
    pub substeps: Option<usize>,
    /// The conditions for all entries, and then its own.
    pub legal: Vec<Arc<LegalCondition>>,
}

impl Entry {
    pub fn check_return(&self) -> Result<()> {
        self.contradiction.as_ref().map_or(Ok(()), |it| bail!("{it}"))
    }
}

/// A fragment's arguments on the stack are those of the function that it is a part of.
#[derive(Clone, Copy, Debug)]
pub struct FragmentArguments {
    /// Whether that function's return address is near.
    pub near: bool,
    /// Whether the fragment begins where the function does. Otherwise BP is the frame already.
    pub makes_frame: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exit {
    FarReturn,
    NearReturn,
    /// A fragment ends in front of any of these instructions.
    Until(Vec<Location>),
}

/// An entry, as an index into the target's, with a value for each open parameter.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Call {
    pub entry: usize,
    pub args: Vec<Value>,
    /// What comes in from outside during the call.
    pub answers: Vec<Event>,
}

/// An import, an interrupt or a function of the program, that is stubbed, compared as an event, or both.
#[derive(Clone, Debug)]
pub struct Intercept {
    /// The callee's name as the target spells it.
    pub name: String,
    pub callee: Callee,
    pub signature: Signature,
    /// What the stub returns. With `None`, the real code runs.
    pub stub: Option<Answers>,
    pub event: Option<Arc<str>>,
    /// What a step's answers call it: its `recorded` name, or else its own.
    pub answer_name: Arc<str>,
    /// Why its stub may not answer: the function's `ret` would leave another stack.
    pub contradiction: Option<String>,
}

impl Intercept {
    pub fn is_recorded(&self) -> bool {
        self.stub == Some(Answers::Recorded)
    }

    /// Whether what the target has it return depends on the earlier calls of a case.
    pub fn varies(&self) -> bool {
        matches!(self.stub, Some(Answers::Sequence(_) | Answers::Counter { .. }))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Callee {
    Import(Import),
    Function { at: Location, near: bool, is_wide: bool },
    Interrupt(Interrupt),
}

/// What a stub returns. Sequences start again with each case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answers {
    Nothing,
    /// Each step brings its own.
    Recorded,
    /// It is drawing that is left out. Its answer is made up, so nothing may depend on it.
    MadeUp,
    Constant(Value),
    /// Each call gets the next value, and running out is an error.
    Sequence(Vec<Value>),
    /// An integer that grows by `step` with each call and wraps, as a clock does.
    Counter {
        from: i64,
        step: i64,
    },
}

/// A compared call or an answer: its name in the target, and its values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub name: Arc<str>,
    pub args: Vec<Value>,
}

impl Event {
    /// Spells events as a trace's `calls` column does.
    pub fn joined(events: &[Self]) -> String {
        events.iter().map(Self::to_string).collect::<Vec<_>>().join("|")
    }

    /// Estimates the bytes of memory that the event takes.
    pub(crate) fn memory(&self) -> usize {
        size_of::<Self>() + self.args.iter().map(Value::memory).sum::<usize>()
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.args.iter().try_for_each(|arg| write!(f, " {arg}"))
    }
}

/// Bounds the events of one step, in number and in memory.
#[derive(Default)]
pub(crate) struct EventMeter {
    bytes: usize,
}

impl EventMeter {
    /// An empty list begins another step.
    pub fn push(&mut self, events: &mut Vec<Event>, mut event: Event) -> Result<()> {
        self.bytes = event.memory() + if events.is_empty() { 0 } else { self.bytes };
        ensure!(events.len() < MAX_EVENTS, "over the limit of {MAX_EVENTS} events in one step");
        let megabytes = MAX_EVENT_BYTES >> 20;
        ensure!(
            self.bytes <= MAX_EVENT_BYTES,
            "one step's events pass the limit of {megabytes} MB"
        );
        event.args.shrink_to_fit();
        events.push(event);
        Ok(())
    }
}
