//! One operation of the runtime, as either side logs it.

use anyhow::{Context, Result, ensure};
pub use borland::log::Number;
use parity16_port::harness::source_line;

use crate::engine::operation::{Operation, Slot};
use crate::support::text::suggestion;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Logged {
    pub operation: Operation,
    pub operands: Vec<Number>,
    /// An operation that ended in an error has no results.
    pub results: Vec<Number>,
    /// Where it was called, then that place's callers, as far as they are known.
    pub places: Vec<String>,
}

impl Logged {
    pub(super) fn of_entry(entry: borland::log::Entry) -> Result<Self> {
        let borland::log::Entry { name, operands, results, place } = entry;
        let places = vec![source_line(place)];
        Ok(Self { operation: operation_named(name)?, operands, results, places })
    }

    /// Reads `NAME OPERAND... -> RESULT... @ PLACE`.
    pub fn parse(text: &str) -> Result<Self> {
        let (text, place) = text.split_once('@').unwrap_or((text, ""));
        let (asked, results) = text.split_once("->").context("expected `->` before the results")?;
        let (name, operands) = asked.trim().split_once(' ').unwrap_or((asked.trim(), ""));
        let operation = operation_named(name)?;
        let result_slots = if results.trim().is_empty() { &[] } else { operation.results() };
        let place = place.trim().replace(char::is_control, " ");
        Ok(Self {
            operation,
            operands: parse_numbers(operands, operation.operands()).context("its operands")?,
            results: parse_numbers(results, result_slots).context("its results")?,
            places: if place.is_empty() { Vec::new() } else { vec![place] },
        })
    }
}

fn operation_named(name: &str) -> Result<Operation> {
    Operation::all().find(|it| it.name() == name).with_context(|| {
        let hint = suggestion(name, Operation::all().map(|it| -> &str { it.name() }));
        format!("there is no operation `{name}`{hint}")
    })
}

fn parse_numbers(text: &str, slots: &[Slot]) -> Result<Vec<Number>> {
    let words: Vec<_> = text.split_ascii_whitespace().collect();
    ensure!(words.len() == slots.len(), "expected {}, not {}", slots.len(), words.len());
    let parse = |word: &str, slot: &Slot| -> Result<_> {
        Ok(match slot {
            Slot::Real(_) | Slot::Float => Number::Real(word.parse()?),
            Slot::Long(_) => Number::Whole(word.parse()?),
            Slot::Word(_) | Slot::StackWord => Number::Whole(word.parse::<u16>()?.into()),
            Slot::Order => Number::Whole(word.parse::<i32>()?.signum()),
        })
    };
    let read = |(word, slot)| parse(word, slot).with_context(|| format!("`{word}`"));
    words.into_iter().zip(slots).map(read).collect()
}
