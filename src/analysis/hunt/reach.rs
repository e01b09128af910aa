//! How far a case is from real play. That is judged from the case alone, however it was made.

use serde::Serialize;

use super::HuntSetup;
use super::case::Case;
use super::habits::Oddity;
use super::play::{Played, Source};
use super::space::{number_of, scalars};
use super::starts::Start;
use crate::spec::{Bounds, Call, Value, path_pattern};

/// The lower it is, the likelier it is that the program comes to the case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    /// It varies only what the world does, and this many assumptions say so.
    Reachable(usize),
    /// It varies more, and breaks this many habits of real play.
    Changed(usize),
    /// Real play never calls its first entry.
    Unknown,
}

/// Something that real play suggests, and cannot prove.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Assumption {
    Argument { entry: usize, index: usize },
    Order { first: usize, second: usize },
    UnstatedFields,
}

/// What a finding says of its case.
#[derive(Clone, Debug, Serialize)]
pub struct Reach {
    pub reachable: bool,
    /// The real step that it comes from, or else the start that is nearest to it.
    pub nearest: Source,
    /// What the world varies, and the case has otherwise than that step.
    pub varied: Vec<&'static str>,
    pub assumed: Vec<String>,
    /// The fields, and the arguments of the first call, that were changed beyond that.
    pub changed: Vec<Change>,
    pub unlike_real_play: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub name: String,
    pub from: String,
    pub to: String,
    /// This is `None` for a value that is no number.
    pub by: Option<f64>,
}

impl Change {
    fn new(name: &str, from: &Value, to: &Value) -> Self {
        let by = number_of(from).zip(number_of(to));
        let by = by.map(|(from, to)| to - from).filter(|it| it.is_finite());
        Self { name: name.to_owned(), from: from.to_string(), to: to.to_string(), by }
    }
}

impl HuntSetup<'_> {
    pub fn distance(&self, case: &Case) -> Distance {
        let first = &case.calls()[0];
        let Some(played) = self.play.of(first.entry) else { return Distance::Unknown };
        match self.way_to(case) {
            Some((_, assumed)) => Distance::Reachable(assumed.len()),
            None => {
                Distance::Changed(played.habits.oddities(&self.space, &case.state, first).len())
            }
        }
    }

    /// Whether real play speaks against the case, and does not merely lack it.
    pub fn is_unlike_real_play(&self, case: &Case) -> bool {
        matches!(self.distance(case), Distance::Changed(1..))
    }

    /// The real step from which the world alone leads to the case, with the fewest assumptions.
    fn way_to(&self, case: &Case) -> Option<(&Start, Vec<Assumption>)> {
        let steps = self.play.steps_from(&self.space, &self.starts, &case.state);
        let ways = steps.filter_map(|step| Some((step, self.assumptions(step, case)?)));
        ways.min_by_key(|(step, assumed)| (assumed.len(), step.case.state != case.state))
    }

    fn assumptions(&self, step: &Start, case: &Case) -> Option<Vec<Assumption>> {
        let (mut assumed, mut previous) = (Vec::new(), None::<&Played>);
        assumed.extend(step.source.is_partial.then_some(Assumption::UnstatedFields));
        for call in case.calls() {
            let played = self.play.of(call.entry)?;
            let (is_free, real) = match previous {
                None => {
                    (played.freedom.has_free_seed || step.case.state == case.state, step.call())
                }
                Some(previous) => {
                    assumed.push(Assumption::Order { first: previous.entry, second: call.entry });
                    (
                        previous.freedom.next.contains(&call.entry),
                        self.starts[played.steps[0]].call(),
                    )
                }
            };
            let has_real_answers = || call.answers.iter().all(|it| self.play.has_answer(it));
            if !is_free || real.entry != call.entry || !has_real_answers() {
                return None;
            }
            for (index, (value, real)) in scalars(call).zip(scalars(real)).enumerate() {
                let is_free = played.freedom.arguments.contains(&index);
                if value != real || (is_free && previous.is_some()) {
                    let (span, number) = (played.habits.arguments[index]?, number_of(value)?);
                    (is_free && span.contains(number)).then_some(())?;
                    assumed.push(Assumption::Argument { entry: call.entry, index });
                }
            }
            previous = Some(played);
        }
        let is_first = |&(at, it): &(usize, &Assumption)| !assumed[..at].contains(it);
        Some(assumed.iter().enumerate().filter(is_first).map(|it| *it.1).collect())
    }

    /// The start that differs from the case in the fewest values. It is real play if there is any.
    pub fn nearest(&self, case: &Case) -> &Start {
        if let Some((step, _)) = self.way_to(case) {
            return step;
        }
        let (first, mut fields) = (&case.calls()[0], Vec::new());
        let nearest = self.starts.iter().min_by_key(|start| {
            self.space.differing(start.own_state(), &case.state, &mut fields);
            fields.retain(|&it| Some(it) != self.space.seed);
            let is_other = start.call().entry != first.entry;
            let is_real = start.source.is_real_play && !is_other;
            (!is_real, fields.len(), is_other, start.call().args != first.args)
        });
        nearest.expect("each hunted entry has a start")
    }

    pub fn reach(&self, case: &Case) -> Reach {
        let (way, nearest, first) = (self.way_to(case), self.nearest(case), &case.calls()[0]);
        let (mut fields, reachable) = (Vec::new(), way.is_some());
        self.space.differing(nearest.own_state(), &case.state, &mut fields);
        let varied = [
            ("the random seed", !fields.is_empty()),
            ("the answers", first.answers != nearest.call().answers),
            ("the arguments", first.args != nearest.call().args),
            ("the calls that follow", case.calls().len() > 1),
        ];
        let mut changed = Vec::new();
        for field in fields.iter().map(|&it| &self.target.layout.fields()[it]) {
            let [from, to] = [nearest.own_state(), &case.state].map(|it| it.get(field));
            changed.push(Change::new(&field.name, &from, &to));
        }
        if nearest.source.trace.is_some() && nearest.call().entry == first.entry {
            let paths = self.target.argument_paths(first.entry);
            let values = paths.iter().zip(scalars(nearest.call()).zip(scalars(first)));
            let values = values.filter(|(_, (from, to))| from != to);
            changed.extend(values.map(|((path, _), (from, to))| Change::new(path, from, to)));
        }
        changed.retain(|_| !reachable);
        let habits = self.play.of(first.entry).map(|it| &it.habits).filter(|_| !reachable);
        let oddities =
            habits.into_iter().flat_map(|it| it.oddities(&self.space, &case.state, first));
        Reach {
            reachable,
            nearest: nearest.source.clone(),
            varied: varied.into_iter().filter(|it| reachable && it.1).map(|it| it.0).collect(),
            assumed: way.into_iter().flat_map(|it| it.1).map(|it| self.assumed_text(it)).collect(),
            changed,
            unlike_real_play: oddities.map(|it| self.oddity_text(&it, case, first)).collect(),
        }
    }

    fn assumed_text(&self, assumption: Assumption) -> String {
        match assumption {
            Assumption::Argument { entry, index } => format!(
                "`{}` comes from outside, since it varies in real play and nothing foretells it",
                self.target.argument_paths(entry)[index].0
            ),
            Assumption::UnstatedFields => {
                "the fields that the trace lacks do not matter".to_owned()
            }
            Assumption::Order { first, second } => {
                let [first, second] = [first, second].map(|it| &self.target.entries[it].name);
                format!("`{second}` can always follow `{first}`, as it freely does in real play")
            }
        }
    }

    fn oddity_text(&self, oddity: &Oddity, case: &Case, call: &Call) -> String {
        let outside = |name: &str, Bounds { low, high }| {
            if low == high {
                format!("{name} is always {low} there")
            } else {
                format!("{name} is from {low} to {high} there")
            }
        };
        let fields = self.target.layout.fields();
        match *oddity {
            Oddity::Field(at, span) => outside(&fields[at].name, span),
            Oddity::Argument(at, span) => {
                outside(&self.target.argument_paths(call.entry)[at].0, span)
            }
            Oddity::Twice(at) => {
                let (array, value) = (path_pattern(&fields[at].name), case.state.get(&fields[at]));
                format!("{array} holds {value} twice")
            }
        }
    }
}
