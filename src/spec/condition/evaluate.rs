//! Works a condition out, and keeps each value on the way, so that a hunt can see what to change.

use std::collections::HashMap;
use std::ops::Range;

use super::paths::Inputs;
use super::{Binary, Condition, Fold, Index, Input, Node, Unary, is_true};
use crate::spec::{Call, Event, Layout, State, Value};

/// A state can ask for any number of rounds of a `for`. One that needs more values has none.
const MAX_TERMS: usize = 1 << 20;

/// What a condition looks at.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub layout: &'a Layout,
    pub state: &'a State,
    pub call: Option<&'a Call>,
    /// A row's number in its case. Step 0 starts afresh.
    pub step: u64,
    pub events: &'a [Event],
}

impl<'a> Moment<'a> {
    pub fn before_call(layout: &'a Layout, state: &'a State, call: &'a Call) -> Self {
        Self { layout, state, call: Some(call), step: 0, events: &[] }
    }

    /// An argument has no value in a call of another entry.
    pub fn number(&self, input: Input) -> Option<f64> {
        let number = |value: &Value| match *value {
            Value::Int(number) => number as f64,
            _ => value.real().unwrap_or(f64::NAN),
        };
        match input {
            Input::Field(index) => Some(number(&self.state.get(&self.layout.fields()[index]))),
            Input::Argument { entry, index } => {
                let call = self.call.filter(|it| it.entry == entry)?;
                call.args.iter().flat_map(Value::parts).nth(index).map(number)
            }
        }
    }
}

/// What one condition remembers of the rows so far.
#[derive(Debug, Default)]
pub struct Past {
    values: HashMap<usize, Vec<Option<f64>>>,
    bytes: HashMap<usize, Vec<u8>>,
    held: HashMap<usize, u64>,
}

pub type TermId = usize;

#[derive(Clone, Debug)]
pub struct Term {
    /// An element outside its array has no value, and nor has what depends on it.
    pub value: Option<f64>,
    pub origin: Origin,
}

impl Term {
    pub fn holds(&self) -> bool {
        self.value.is_some_and(is_true)
    }
}

#[derive(Clone, Debug)]
pub enum Origin {
    /// No input has a say in it.
    Given,
    Input(Input),
    /// The term is an index that would have to be from the first number to the second.
    Outside(TermId, f64, f64),
    Unary(Unary, TermId),
    Binary(Binary, TermId, TermId),
    /// The range is for [`Terms::members`].
    Fold(Fold, Range<usize>),
}

/// The values of a condition's parts. A part comes before what is made of it.
#[derive(Debug, Default)]
pub struct Terms {
    all: Vec<Term>,
    members: Vec<TermId>,
    /// Each node leaves its number or its list here.
    stack: Vec<TermId>,
}

impl Terms {
    pub fn iter(&self) -> impl Iterator<Item = &Term> {
        self.all.iter()
    }

    pub fn members(&self, range: &Range<usize>) -> &[TermId] {
        &self.members[range.clone()]
    }
}

impl std::ops::Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.all[id]
    }
}

impl Condition {
    /// For the rows of a trace, the caller has to pass every one in order, with the same `past`.
    pub fn holds(&self, moment: Moment, past: &mut Past) -> bool {
        let mut terms = Terms::default();
        let whole = self.work_out(moment, past, &mut terms);
        terms[whole].holds()
    }

    /// Overwrites `terms`, and gives the one for the whole condition.
    pub fn work_out(&self, moment: Moment, past: &mut Past, terms: &mut Terms) -> TermId {
        terms.all.clear();
        terms.members.clear();
        Evaluation { moment, past, terms, variables: Vec::new() }.one(&self.root)
    }
}

struct Evaluation<'a> {
    moment: Moment<'a>,
    past: &'a mut Past,
    terms: &'a mut Terms,
    variables: Vec<f64>,
}

/// An index that has been worked out.
enum Choice {
    One(TermId),
    Slice([Option<TermId>; 2]),
}

impl Evaluation<'_> {
    fn push(&mut self, value: Option<f64>, origin: Origin) {
        self.terms.stack.push(self.terms.all.len());
        self.terms.all.push(Term { value, origin });
    }

    fn give(&mut self, value: impl Into<f64>) {
        self.push(Some(value.into()), Origin::Given);
    }

    fn one(&mut self, node: &Node) -> TermId {
        self.add(node);
        self.terms.stack.pop().expect("the parser allows no list here")
    }

    fn list(&mut self, node: &Node) -> Vec<TermId> {
        let first = self.terms.stack.len();
        self.add(node);
        self.terms.stack.split_off(first)
    }

    /// Nothing is skipped, because each part keeps its own history.
    fn add(&mut self, node: &Node) {
        let (moment, is_first) = (self.moment, self.moment.step == 0);
        match node {
            Node::Number(number) => self.give(*number),
            Node::Variable(depth) => self.give(self.variables[*depth]),
            Node::Path(inputs, indexes) => {
                let choices: Vec<_> = indexes.iter().map(|it| self.choice(it)).collect();
                self.select(inputs, &choices);
            }
            Node::Unary(operator, inner) => {
                for id in self.list(inner) {
                    let value = self.terms[id].value.map(|it| operator.apply(it));
                    self.push(value, Origin::Unary(*operator, id));
                }
            }
            Node::Binary(operator, left, right) => self.pair(*operator, left, right),
            Node::Fold(fold, lists, except) => self.fold(*fold, lists, except.as_deref()),
            Node::Each(parts) => self.each(parts),
            Node::Step => self.give(moment.step as f64),
            Node::Previous(inner, place) => {
                let now: Vec<_> = self.list(inner).iter().map(|&it| self.terms[it].value).collect();
                let before = self.past.values.insert(*place, now.clone()).filter(|_| !is_first);
                before.unwrap_or(now).into_iter().for_each(|it| self.push(it, Origin::Given));
            }
            Node::Changed(field, place) => {
                let now = moment.state.bytes_of(&moment.layout.fields()[*field]);
                let before = self.past.bytes.insert(*place, now.to_vec());
                self.give(before.is_some_and(|before| !is_first && before != now));
            }
            Node::Called(wanted) => {
                let matches =
                    |it: &Event| it.name == wanted.name && it.args.starts_with(&wanted.args);
                self.give(moment.events.iter().any(matches));
            }
            Node::Entry(entry) => self.give(moment.call.is_some_and(|it| it.entry == *entry)),
            Node::For(inner, wanted, place) => {
                let inner = self.one(inner);
                let held = self.past.held.entry(*place).or_default();
                *held = if self.terms[inner].holds() && !is_first { *held + 1 } else { 0 };
                let is_enough = *held >= *wanted;
                self.give(is_enough);
            }
        }
    }

    /// A number goes with each element of a list, and two lists go together element by element.
    fn pair(&mut self, operator: Binary, left: &Node, right: &Node) {
        let (lefts, rights) = (self.list(left), self.list(right));
        let count = match (left.is_list(), right.is_list()) {
            (true, true) if lefts.len() != rights.len() => return self.push(None, Origin::Given),
            (true, _) => lefts.len(),
            _ => rights.len(),
        };
        for (&a, &b) in lefts.iter().cycle().zip(rights.iter().cycle()).take(count) {
            let value = operator.apply(self.terms[a].value, self.terms[b].value);
            self.push(value, Origin::Binary(operator, a, b));
        }
    }

    fn fold(&mut self, fold: Fold, lists: &[Node], except: Option<&Node>) {
        let except = except.map(|it| self.one(it)).and_then(|it| self.terms[it].value);
        let start = self.terms.stack.len();
        lists.iter().for_each(|it| self.add(it));
        let Terms { all, members, stack } = &mut *self.terms;
        let first = members.len();
        members
            .extend(stack.drain(start..).filter(|&it| except.is_none() || all[it].value != except));
        let value = fold.apply(members[first..].iter().map(|&it| all[it].value));
        let range = first..members.len();
        self.push(value, Origin::Fold(fold, range));
    }

    fn each(&mut self, [body, from, to]: &[Node; 3]) {
        let ends = [from, to].map(|it| self.one(it));
        let [Some(from), Some(to)] = ends.map(|it| self.whole(it)) else {
            return self.push(None, Origin::Given);
        };
        for number in from..to {
            // The term counts the round, even if the body is an empty list.
            self.terms.all.push(Term { value: None, origin: Origin::Given });
            if self.terms.all.len() > MAX_TERMS {
                return self.push(None, Origin::Given);
            }
            let first = self.terms.stack.len();
            self.variables.push(number as f64);
            self.add(body);
            self.variables.pop();
            // The list ends with its first missing element, which the range's end may be to blame for.
            if self.terms.stack[first..].iter().any(|&it| self.terms[it].value.is_none()) {
                return self.push(None, Origin::Outside(ends[1], from as f64, number as f64));
            }
        }
    }

    fn whole(&self, id: TermId) -> Option<i64> {
        self.terms[id].value.filter(|it| it.fract() == 0.0).map(|it| it as i64)
    }

    fn choice(&mut self, index: &Index) -> Choice {
        match index {
            Index::One(node) => Choice::One(self.one(node)),
            Index::Slice(from, to) => {
                Choice::Slice([from, to].map(|end| end.as_ref().map(|it| self.one(it))))
            }
        }
    }

    fn select(&mut self, inputs: &Inputs, choices: &[Choice]) {
        let elements = match inputs {
            Inputs::One(input, _) => {
                return self.push(self.moment.number(*input), Origin::Input(*input));
            }
            Inputs::Array(elements) => elements,
        };
        let (low, high) = inputs.extent(0);
        let position = |index: i64| elements.partition_point(|it| it.0 < index);
        let chosen = match choices[0] {
            Choice::One(id) => {
                let found = self
                    .whole(id)
                    .and_then(|index| elements.get(position(index)).filter(|it| it.0 == index));
                found.map(std::slice::from_ref).ok_or((id, high))
            }
            Choice::Slice([from, to]) => {
                let past = high.saturating_add(1);
                let end = |id: Option<TermId>, open| {
                    let Some(id) = id else { return Ok(open) };
                    let index = self.whole(id).filter(|it| (low..=past).contains(it));
                    index.map(position).ok_or((id, past))
                };
                end(from, 0)
                    .and_then(|from| Ok(&elements[from..end(to, elements.len())?.max(from)]))
            }
        };
        match chosen {
            Ok(chosen) => chosen.iter().for_each(|it| self.select(&it.1, &choices[1..])),
            Err((id, high)) => self.push(None, Origin::Outside(id, low as f64, high as f64)),
        }
    }
}
