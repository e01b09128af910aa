//! One injected state, the calls that follow it, and what they must bring about.

use std::cmp::Ordering;
use std::iter;

use anyhow::{Context, Result, bail, ensure};
use parity16::Value;
use parity16::spec::{Event, Field, State, Step, Target};

#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    /// Fields of parity.toml, each once, with their values.
    pub settings: Vec<(String, String)>,
    pub actions: Vec<Action>,
}

#[derive(Clone, Debug)]
pub struct Action {
    pub call: String,
    pub repeats: usize,
    /// About the last repeat; `calls` gathers those of all repeats.
    pub expectations: Vec<Term>,
}

/// A field, `result` or `calls`, and how it relates to a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    pub subject: String,
    pub relation: &'static str,
    pub value: String,
}

impl Case {
    pub fn calls(&self) -> impl Iterator<Item = &str> {
        self.actions.iter().flat_map(|action| iter::repeat_n(action.call.as_str(), action.repeats))
    }

    pub fn first_state(&self, target: &Target, start: &State) -> Result<State> {
        let mut state = start.clone();
        for (name, text) in &self.settings {
            let field = field(target, name)?;
            state.set(field, &field.scalar.parse(text, &target.program)?)?;
        }
        Ok(state)
    }

    /// Fails with every expectation that the steps, one for each call, do not meet.
    pub fn check(&self, target: &Target, steps: &[Step]) -> Result<()> {
        let calls = self.calls().count();
        ensure!(steps.len() == calls, "{}: {} steps for {calls} calls", self.name, steps.len());
        let (mut done, mut faults) = (0, Vec::new());
        for action in &self.actions {
            let repeats = &steps[done..done + action.repeats];
            done += action.repeats;
            for term @ Term { subject, relation, value } in &action.expectations {
                let (got, order) = term.compare(target, repeats).context(self.name.clone())?;
                if !term.allows(order) {
                    faults.push(format!("step {done}: {subject} is {got}, not {relation}{value}"));
                }
            }
        }
        ensure!(faults.is_empty(), "{}: {}", self.name, faults.join("; "));
        Ok(())
    }
}

impl Term {
    fn allows(&self, order: Ordering) -> bool {
        match order {
            Ordering::Equal => self.relation == "=",
            Ordering::Less => matches!(self.relation, "<" | "!="),
            Ordering::Greater => matches!(self.relation, ">" | "!="),
        }
    }

    /// The subject's value, and how it compares with the term's.
    fn compare(&self, target: &Target, steps: &[Step]) -> Result<(String, Ordering)> {
        let last = steps.last().context("no step to look at")?;
        let got = match self.subject.as_str() {
            "result" => last.outcome.to_string(),
            "calls" => calls_text(steps.iter().flat_map(|step| &step.events)),
            name => {
                let field = field(target, name)?;
                let got = last.state.get(field);
                let wanted = field.scalar.parse(&self.value, &target.program)?;
                return Ok((got.to_string(), number(&got)?.total_cmp(&number(&wanted)?)));
            }
        };
        let order = got.cmp(&self.value);
        Ok((got, order))
    }
}

/// As the notation writes them.
pub fn calls_text<'a>(events: impl Iterator<Item = &'a Event>) -> String {
    events.map(ToString::to_string).collect::<Vec<_>>().join(",").replace("sound ", "")
}

pub fn field<'a>(target: &'a Target, name: &str) -> Result<&'a Field> {
    let index = target.layout.find(name).with_context(|| format!("no field is named {name}"))?;
    Ok(&target.layout.fields()[index])
}

/// Exact, since no field is wider than an `f64`'s mantissa.
pub fn number(value: &Value) -> Result<f64> {
    match value {
        Value::Int(whole) => Ok(*whole as f64),
        Value::Real48(real) => Ok(real.to_f64()),
        other => bail!("{other} is no number"),
    }
}
