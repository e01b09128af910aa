//! One call of an entry, and the ways in which it can end.

use std::any::{Any, type_name};
use std::fmt;

use crate::convert::take_all;
use crate::{AnswerValue, Value};

/// The events of one call, by the names that the port gave them.
pub type Events = Vec<(&'static str, Vec<Value>)>;

/// The recorded answers of one step.
pub trait Answers: Send + Sync {
    /// Notes that the port has asked, and gives the values of the next answer with this name.
    fn next(&mut self, name: &str) -> Result<&[Value], PortError>;
}

/// One call of an entry: what is asked, and room for the answer.
pub struct PortCall<'a> {
    entry: &'a str,
    args: &'a [Value],
    results: Vec<Value>,
    events: &'a mut Events,
    answers: &'a mut dyn Answers,
}

impl<'a> PortCall<'a> {
    #[doc(hidden)]
    #[inline]
    pub fn new(
        entry: &'a str,
        args: &'a [Value],
        events: &'a mut Events,
        answers: &'a mut dyn Answers,
    ) -> Self {
        Self { entry, args, results: Vec::new(), events, answers }
    }

    #[doc(hidden)]
    #[inline]
    pub fn into_results(self) -> Vec<Value> {
        self.results
    }

    /// The entry's name in the target.
    #[inline]
    pub fn entry(&self) -> &'a str {
        self.entry
    }

    /// The arguments, without those whose value the target fixes.
    pub fn args(&self) -> &'a [Value] {
        self.args
    }

    /// The argument at `index`, counted from 0, in a type of the port's choice. Take an array or a
    /// struct as an array, a `Vec` or a tuple: `[[u8; 13]; 4]`, `(i16, Real48)`.
    pub fn arg<T: AnswerValue>(&self, index: usize) -> Result<T, PortError> {
        self.args.get(index).and_then(T::from_argument).ok_or_else(|| {
            let kind = type_name::<T>();
            PortError::Failed(format!("`{}` has no argument {index} that fits {kind}", self.entry))
        })
    }

    /// Adds the result, and after it the new value of each `var` parameter. Give an array or a
    /// struct as an array, a `Vec` or a tuple.
    pub fn result(&mut self, value: impl Into<Value>) {
        self.results.push(value.into());
    }

    /// Adds a compared call, such as a sound.
    pub fn event(&mut self, name: &'static str, args: impl IntoIterator<Item = Value>) {
        self.events.push((name, args.into_iter().collect()));
    }

    /// The next answer with this `recorded` name: what the original got from the clock, a key or a
    /// message box. It has the results, and then the value of each `var` parameter.
    ///
    /// Ask wherever the original does. A step that asks more or less often has diverged.
    pub fn answer<T: AnswerValue>(&mut self, name: &str) -> Result<T, PortError> {
        let values = self.answers.next(name)?;
        take_all(values).ok_or_else(|| {
            let values: String = values.iter().map(|it| format!(" {it}")).collect();
            let kind = type_name::<T>();
            PortError::Failed(format!("the answer `{name}{values}` does not fit {kind}"))
        })
    }
}

/// Why a port's call did not return.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PortError {
    /// The original would end with this runtime error. It is compared like any result.
    Runtime(u16),
    /// The original's `div` or `idiv` would fault. It is compared like any result.
    DivideFault,
    /// The original's x87 would raise an exception that has no error number. It is compared too.
    X87Exception,
    /// The step has no further answer of the name that was asked for, so the port has diverged.
    NoAnswer,
    /// The port does not have this entry yet. It is reported as not ported, and never as equal.
    UnknownEntry,
    /// The program never has this state or these arguments, for this reason. `hunt` counts such a
    /// case and does not compare it. On a step of a trace it is a divergence.
    NotLegal(String),
    /// Anything else that keeps the port from answering, so that nothing can be judged.
    Failed(String),
}

impl fmt::Display for PortError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Runtime(code) => write!(f, "runtime error {code}"),
            Self::DivideFault => f.write_str("divide fault"),
            Self::X87Exception => f.write_str("x87 exception"),
            Self::NoAnswer => f.write_str("the step has no answer left"),
            Self::UnknownEntry => f.write_str("the port does not have this entry"),
            Self::NotLegal(reason) => write!(f, "the state is not legal: {reason}"),
            Self::Failed(text) => f.write_str(text),
        }
    }
}

impl std::error::Error for PortError {}

impl From<borland::RuntimeError> for PortError {
    fn from(error: borland::RuntimeError) -> Self {
        Self::Runtime(error.code())
    }
}

/// The text of a caught panic.
pub fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or(panic.downcast_ref().copied()).unwrap_or("?")
}
