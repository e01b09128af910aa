//! Holds one recorded row against one step of an engine.

use std::convert::Infallible;

use super::comparison::StepPair;
use super::{Comparison, Difference, Divergence};
use crate::spec::{Event, Field, Outcome, State, Step, Target};
use crate::trace::{Digest, Digester, Row};

/// What a row leaves unsaid about its step.
#[derive(Clone, Copy, Default)]
pub struct Unstated {
    pub fields: bool,
    pub result: bool,
    pub calls: bool,
}

impl Unstated {
    pub fn any(self) -> bool {
        self.fields || self.result || self.calls
    }
}

pub struct Judge<'a> {
    pub target: &'a Target,
    digester: Digester<'a>,
    /// The fields that have a column.
    pub columns: Vec<usize>,
    pub(super) has_events: bool,
    /// The fields that have no column.
    others: Vec<usize>,
}

impl<'a> Judge<'a> {
    pub fn new(target: &'a Target, columns: &[usize]) -> Self {
        let has_events = target.intercepts.iter().any(|it| it.event.is_some());
        let mut has_column = vec![false; target.layout.fields().len()];
        columns.iter().for_each(|&index| has_column[index] = true);
        let others = (0..has_column.len()).filter(|&index| !has_column[index]).collect();
        Self {
            target,
            digester: Digester::new(&target.layout),
            columns: columns.to_vec(),
            has_events,
            others,
        }
    }

    /// Whether step 0, as it is injected, has the digest that was recorded.
    pub fn start_agrees(&self, row: &Row) -> bool {
        row.digest.is_none_or(|digest| digest == self.digester.of(&row.state))
    }

    /// The engine does not have the `missing` fields, so they count as no values.
    pub fn compare(&self, row: &Row, step: &Step, missing: &[usize]) -> Comparison {
        let mut found = Comparison::new(self.is_tolerant(), false);
        let Ok(()) = found.add_step(&mut RowAndStep { judge: self, row, step, missing });
        found
    }

    pub fn agrees(&self, row: &Row, step: &Step) -> bool {
        self.compare(row, step, &[]).agrees()
    }

    pub fn explain(&self, row: &Row, step: &Step) -> Divergence {
        let mut found = Comparison::new(self.is_tolerant(), true);
        let Ok(()) = found.add_step(&mut RowAndStep { judge: self, row, step, missing: &[] });
        self.divergence(row, found.differences.unwrap_or_default())
    }

    /// Says why `engine` cannot be judged on the row, if that is so. A port that differs may be
    /// right for the target's answer, and one that agrees can only have the row's built in.
    pub fn unknown_to(&self, engine: &str, row: &Row) -> Option<anyhow::Error> {
        let mut answers = row.call.iter().flat_map(|it| &it.answers).filter(|_| engine == "port");
        let answer = answers.find(|it| !self.target.is_known_to_port(it))?;
        Some(anyhow::anyhow!(
            "the port cannot know that the original got `{answer}` in place of what the target \
             says: mend the stub's `returns`, or have it `recorded` and ask for it"
        ))
    }

    pub fn unstated(&self, row: &Row) -> Unstated {
        let Some(call) = &row.call else { return Unstated::default() };
        if row.outcome.as_ref().is_some_and(Outcome::ends_case) {
            return Unstated::default();
        }
        let has_result = self.target.entries[call.entry].signature.result_types().next().is_some();
        Unstated {
            fields: !row.is_whole && row.digest.is_none(),
            result: row.outcome.is_none() && has_result,
            calls: row.events.is_none() && self.has_events,
        }
    }

    /// Fills in what `row` does not state from `original`, a step that agrees with it.
    pub fn complete(&self, row: &mut Row, original: &Step) {
        if original.outcome.ends_case() {
            return;
        }
        if row.digest.take().is_some() {
            // A digest is exact, however the cells were printed.
            row.state.clone_from(&original.state);
            row.rounding.iter_mut().for_each(|it| it.fields.clear());
        } else if !row.is_whole {
            self.fill_fields(row, &original.state);
        }
        row.is_whole = true;
        row.outcome.get_or_insert_with(|| original.outcome.clone());
        row.events.get_or_insert_with(|| original.events.clone());
    }

    /// Gives the fields without a column the values that they have in `state`.
    pub(super) fn fill_fields(&self, row: &mut Row, state: &State) {
        for field in self.others.iter().map(|&index| &self.target.layout.fields()[index]) {
            row.state.bytes_of_mut(field).copy_from_slice(state.bytes_of(field));
        }
    }

    /// Marks the differences whose expected value is not the trace's.
    pub fn credit_emulator(&self, differences: &mut [Difference], unstated: Unstated) {
        let lacks_column =
            |name| self.target.layout.find(name).is_some_and(|it| self.others.contains(&it));
        for Difference { field, note, .. } in differences {
            let is_unstated = match field.as_str() {
                "result" => unstated.result,
                "calls" => unstated.calls,
                name => unstated.fields && lacks_column(name),
            };
            if is_unstated {
                *note = Some("the trace does not state this, so the emulator's is expected".into());
            }
        }
    }

    pub fn explain_start(&self, row: &Row) -> Divergence {
        let difference = row.digest.map(|digest| match self.solve(&row.state, digest) {
            Some((difference, index, fitting))
                if self.field_gap(row, index, &fitting).is_some() =>
            {
                difference.with_note(
                    "the row's digest fits this value, and the cell is it rounded; \
                     step 0 is injected, so it needs every digit",
                )
            }
            Some((difference, ..)) => {
                difference.with_note("the row's digest fits this value, not the one injected")
            }
            None => Difference::new("digest", digest, self.digester.of(&row.state))
                .with_note("the row, or the target's start state, is not what was recorded"),
        });
        self.divergence(row, difference.into_iter().collect())
    }

    pub fn is_tolerant(&self) -> bool {
        self.target.reading.printed_precision
    }

    fn field_gap(&self, row: &Row, index: usize, state: &State) -> Option<f64> {
        row.rounding.as_ref()?.field_gap(index, &state.get(&self.target.layout.fields()[index]))
    }

    /// Finds the one field that would give `state` this digest, and the state with it mended.
    fn solve(&self, state: &State, digest: Digest) -> Option<(Difference, usize, State)> {
        let (index, bytes) = self.digester.solve(state, digest)?;
        let (field, mut mended) = (&self.target.layout.fields()[index], state.clone());
        mended.bytes_of_mut(field).copy_from_slice(&bytes);
        Some((Difference::of_field(field, &bytes, state.bytes_of(field)), index, mended))
    }

    fn divergence(&self, row: &Row, differences: Vec<Difference>) -> Divergence {
        Divergence {
            line: row.line,
            case: row.case.to_string(),
            step: row.step,
            entry: row.call.as_ref().map_or_else(String::new, |call| self.target.call_text(call)),
            differences,
            ..Divergence::default()
        }
    }
}

pub(super) fn ends_case(row: &Row, step: &Step) -> bool {
    step.outcome.ends_case() || row.outcome.as_ref().is_some_and(Outcome::ends_case)
}

struct RowAndStep<'a> {
    judge: &'a Judge<'a>,
    row: &'a Row,
    step: &'a Step,
    missing: &'a [usize],
}

impl RowAndStep<'_> {
    /// Gives each field that the row states otherwise than the step, with the gap if it is rounded.
    fn unequal_fields(&self) -> impl Iterator<Item = (&Field, Option<f64>)> {
        let Self { judge, row, step, .. } = *self;
        let fields = judge.target.layout.fields();
        let (all, some) =
            if row.is_whole { (fields.len(), &[][..]) } else { (0, &judge.columns[..]) };
        (0..all)
            .chain(some.iter().copied())
            .filter(|&it| row.state.bytes_of(&fields[it]) != step.state.bytes_of(&fields[it]))
            .map(|index| (&fields[index], judge.field_gap(row, index, &step.state)))
    }

    /// Gives the step's state, with the row's value in each field that differs.
    fn corrected_state(&self) -> State {
        let mut state = self.step.state.clone();
        let differing =
            self.unequal_fields().filter(|it| it.1.is_none() || !self.judge.is_tolerant());
        for (field, _) in differing {
            state.bytes_of_mut(field).copy_from_slice(self.row.state.bytes_of(field));
        }
        state
    }
}

impl StepPair for RowAndStep<'_> {
    type Error = Infallible;

    fn ends_case(&self) -> bool {
        ends_case(self.row, self.step)
    }

    fn compare_answers(&mut self, found: &mut Comparison) -> Result<bool, Infallible> {
        let (Some(call), got) = (&self.row.call, &self.step.asked) else { return Ok(true) };
        let expected = self.judge.target.all_answers(call);
        let is_whole = got.shortage(&call.answers).is_none();
        if expected != *got && !(is_whole && self.ends_case()) {
            found.mismatch(None, || Difference::of_answers(&expected, got));
        }
        Ok(is_whole)
    }

    fn compare_results(&mut self, found: &mut Comparison) -> Result<u64, Infallible> {
        let (expected, got) = (self.row.outcome.as_ref(), &self.step.outcome);
        // Even with no `result` column, a row says that its call returned.
        if expected.map_or(got.ends_case(), |expected| expected != got) {
            let gap = self.row.rounding.as_ref().and_then(|it| it.result_gap(got.values()));
            let nothing = Outcome::default();
            let expected = expected.unwrap_or(&nothing);
            found.mismatch(gap, || match (expected.values(), got.values()) {
                ([expected], [got]) => Difference::of_values("result", expected, got),
                _ => Difference::of_outcomes(expected, got),
            });
        }
        Ok(expected.map_or(0, |it| it.values().len() as u64))
    }

    fn digests(&self) -> Result<Option<[Digest; 2]>, Infallible> {
        let Self { judge, row, step, .. } = *self;
        // A row with fewer columns than fields is whole only because its digest fits its state.
        let fits = || row.is_whole && !judge.others.is_empty() && row.state == step.state;
        Ok(row.digest.map(|it| [it, if fits() { it } else { judge.digester.of(&step.state) }]))
    }

    fn compare_fields(
        &mut self,
        digests: Option<[Digest; 2]>,
        found: &mut Comparison,
    ) -> Result<u64, Infallible> {
        let Self { judge, row, step, missing } = *self;
        if row.state != step.state {
            for (field, gap) in self.unequal_fields() {
                let (expected, got) = (row.state.bytes_of(field), step.state.bytes_of(field));
                found.mismatch(gap, || Difference::of_field(field, expected, got));
            }
        }
        Ok(if row.is_whole || digests.is_some() {
            judge.target.layout.fields().len() - missing.len()
        } else {
            judge.columns.iter().filter(|it| missing.binary_search(it).is_err()).count()
        } as u64)
    }

    fn compare_calls(&mut self, found: &mut Comparison) -> Result<u64, Infallible> {
        let (Some(expected), got) = (&self.row.events, &self.step.events) else { return Ok(0) };
        if expected != got {
            let describe = || Difference::new("calls", Event::joined(expected), Event::joined(got));
            found.mismatch(None, describe);
        }
        // Calls that cannot exist are no value.
        Ok(self.judge.has_events.into())
    }

    fn digest_shows_more(&self, expected: Digest) -> bool {
        expected != self.judge.digester.of(&self.corrected_state())
    }

    fn describe_digests(&self, [expected, got]: [Digest; 2]) -> Difference {
        match self.judge.solve(&self.corrected_state(), expected) {
            Some((it, ..)) => it.with_note("the expected value is solved from the digest"),
            None => Difference::new("digest", expected, got)
                .with_note("the cell is damaged, or fields without a column differ"),
        }
    }
}
