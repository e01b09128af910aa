//! Aligns the original's Real, LongInt and Random calls with the port's, and names the likely mistake.

mod align;
mod blame;
mod draws;
mod flow;
mod kinds;
mod observer;
mod surplus;
#[cfg(test)]
mod tests;
mod text;
mod values;

use serde::Serialize;

pub use kinds::{Hint, Kind};
pub(super) use observer::RuntimeCalls;

use self::align::Split;
use crate::engine::port::Logged;
use crate::spec::{Layout, State, Step};

#[derive(Clone, Debug, Serialize)]
pub struct Arithmetic {
    #[serde(flatten)]
    pub finding: Aligned,
    pub hints: Vec<Hint>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "finding", rename_all = "snake_case")]
pub enum Aligned {
    NoRuntime,
    NoPortLog,
    /// No logged operation explains the difference. The numbers are the logs' lengths.
    Agrees {
        original: usize,
        port: usize,
    },
    /// The logs differ here. `is_traced` says whether a differing value descends from that.
    Parts {
        original: Option<Side>,
        port: Option<Side>,
        is_traced: bool,
        /// Whether the port goes wrong on that line. If not, it may only use a wrong value there.
        is_located: bool,
    },
}

/// The operation that one side does where the logs differ.
#[derive(Clone, Debug, Serialize)]
pub struct Side {
    /// The operation's position in its log, counted from 1.
    pub number: usize,
    pub of: usize,
    pub formula: String,
    /// The call site, then its callers.
    pub places: Vec<String>,
}

/// One side's step, and its log if it has one.
pub type Run<'a> = (&'a Step, Option<&'a [Logged]>);

impl Arithmetic {
    pub fn new(layout: &Layout, before: &State, original: Run, port: Run) -> Self {
        let (expected, got) = (original.0, port.0);
        let changed = values::changed(layout, before, expected, got);
        let seed = |state| values::seed(layout, state);
        let (finding, mut hint) = match (original.1, port.1) {
            (None, _) => (Aligned::NoRuntime, None),
            (_, None) => (Aligned::NoPortLog, None),
            (Some(original), Some(port)) => {
                // An operation that nothing descends from explains no number that is the same.
                let same_numbers = changed.is_empty() && expected.outcome == got.outcome;
                let split = align::align(original, port, &changed, seed(before));
                match split.filter(|it| it.is_traced || !same_numbers) {
                    None => (Aligned::Agrees { original: original.len(), port: port.len() }, None),
                    Some(split) => {
                        let original = split.original.map(|index| Side::new(original, index));
                        let port = split.port.map(|index| Side::new(port, index));
                        let Split { is_traced, is_located, hint, .. } = split;
                        // Each side does much that the other has no need of.
                        let hint = hint.filter(|it| is_traced || it.kind != Kind::LeftOut);
                        (Aligned::Parts { original, port, is_traced, is_located }, hint)
                    }
                }
            }
        };
        let mut order = None;
        if !expected.outcome.ends_case() && !got.outcome.ends_case() {
            let seeds = seed(&expected.state).zip(seed(&got.state));
            let generator = layout.fields().iter().find_map(|it| it.generator);
            let drawn =
                || seeds.and_then(|(expected, got)| values::of_seeds(expected, got, generator));
            hint = hint.or_else(drawn).or_else(|| values::of_values(&changed));
            order = values::of_events(&expected.events, &got.events);
        }
        Self { finding, hints: hint.into_iter().chain(order).collect() }
    }
}

impl Side {
    fn new(log: &[Logged], index: usize) -> Self {
        let (formula, places) = (text::formula(&log[index]), log[index].places.clone());
        Self { number: index + 1, of: log.len(), formula, places }
    }
}
