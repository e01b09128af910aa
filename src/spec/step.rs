//! What one call of an entry gave.

use std::fmt;

use crate::spec::{Asked, Event, State, Value};

const DIVIDE_FAULT: &str = "EDIVIDE";
const X87_EXCEPTION: &str = "EX87";
/// The flag and Borland's number of an invalid operation, a division by zero, an overflow and an
/// underflow, in the x87's order of priority.
const X87_ERRORS: [(u16, u16); 4] = [(0x01, 207), (0x04, 200), (0x08, 205), (0x10, 206)];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    pub state: State,
    pub outcome: Outcome,
    pub events: Vec<Event>,
    pub asked: Asked,
}

impl Step {
    /// After an error the program would be gone, so only the outcome counts.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.outcome == other.outcome
            && (self.outcome.ends_case()
                || (self.state == other.state
                    && self.events == other.events
                    && self.asked == other.asked))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The function's results, then the value of each `var` parameter.
    Returned(Vec<Value>),
    /// Borland's runtime would end the program with this number.
    RuntimeError(u16),
    /// The processor refused a `div` or `idiv`.
    DivideFault,
    /// The x87 raised an exception for a denormal operand or an inexact result.
    X87Exception,
    /// A port says that the program never has the state or the arguments, and maybe why. No
    /// original and no trace has this outcome, so it agrees with none.
    NotLegal(String),
}

impl Default for Outcome {
    fn default() -> Self {
        Self::Returned(Vec::new())
    }
}

impl Outcome {
    pub fn ends_case(&self) -> bool {
        !matches!(self, Self::Returned(_))
    }

    pub fn is_not_legal(&self) -> bool {
        matches!(self, Self::NotLegal(_))
    }

    /// An error has no values.
    pub fn values(&self) -> &[Value] {
        if let Self::Returned(values) = self { values } else { &[] }
    }

    /// What becomes of a call in which the x87 raises these exceptions, if there are any.
    pub fn of_x87_exceptions(flags: u16) -> Option<Self> {
        let known = X87_ERRORS.iter().find(|(flag, _)| flags & flag != 0);
        (flags != 0).then(|| known.map_or(Self::X87Exception, |it| Self::RuntimeError(it.1)))
    }

    /// Reads `E205`, `EDIVIDE` or `EX87`, in any letter case.
    pub fn parse_error(text: &str) -> Option<Self> {
        let text = text.trim();
        if text.eq_ignore_ascii_case(DIVIDE_FAULT) {
            return Some(Self::DivideFault);
        }
        if text.eq_ignore_ascii_case(X87_EXCEPTION) {
            return Some(Self::X87Exception);
        }
        text.strip_prefix(['E', 'e'])?.parse().ok().map(Self::RuntimeError)
    }
}

/// The `result` cell of a trace.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Returned(values) => values.iter().enumerate().try_for_each(|(index, value)| {
                write!(f, "{}{value}", if index == 0 { "" } else { " " })
            }),
            Self::RuntimeError(code) => write!(f, "E{code}"),
            Self::DivideFault => f.write_str(DIVIDE_FAULT),
            Self::X87Exception => f.write_str(X87_EXCEPTION),
            Self::NotLegal(reason) if reason.is_empty() => f.write_str("not legal"),
            Self::NotLegal(reason) => write!(f, "not legal ({reason})"),
        }
    }
}
