//! Compares one trace with another, without a target and in constant memory.

mod carried;
mod cells;
mod columns;
mod likeness;
mod row;

use std::path::Path;

use anyhow::{Context, Result, bail};

pub use self::carried::{are_described_differently, diff_with_target};
use self::columns::{SharedFields, Unpaired};
use super::{Check, Comparison, Difference, Divergence, Inexactness, TraceVerdict};
use crate::spec::ReadOptions;
use crate::support::interrupt;
use crate::trace::{Columns, Role, Rows};

const ROWS_PART: &str = "the rows part here, and the rest is not compared";

/// `options` hold for both files.
pub fn diff_files(first: &Path, second: &Path, options: &ReadOptions) -> TraceVerdict {
    let mut verdict = TraceVerdict::new(first);
    let outcome = Diff::open([first, second], options, &mut verdict).and_then(|mut diff| {
        let outcome = diff.run();
        diff.finish(&mut verdict, outcome.is_ok());
        outcome
    });
    verdict.error = outcome.err().map(|error| format!("{error:#}"));
    verdict
}

struct Diff {
    sides: [Rows; 2],
    shared: SharedFields,
    unpaired: Unpaired,
    compares_entries: bool,
    compares_digests: bool,
    /// The current row's fields that only a type could decide, and that are left to its digests.
    left_to_digests: Vec<usize>,
    trusts_digests: bool,
    assumes_real48: bool,
    /// The message for the first cell that cannot be decided.
    undecided: Option<String>,
    check: Check,
}

impl Diff {
    fn open(paths: [&Path; 2], options: &ReadOptions, verdict: &mut TraceVerdict) -> Result<Self> {
        let [first, second] =
            paths.map(|path| Rows::open(path, Role::Recording, options, &|_| false));
        let mut sides = [first?, second?];
        carried::require_same_meaning(&sides)?;
        columns::check_options(&sides, options)?;
        let has_answers = sides.iter().any(|it| it.columns.has_answers_in_place());
        for side in &mut sides {
            if has_answers {
                side.columns.reserve_answers();
            }
            let Columns { fields, result, .. } = &side.columns;
            if result.is_some_and(|it| side.is_hex(it)) {
                bail!("--hex: diff does not know a result's type; write `0x` before its digits");
            }
            side.keep_quotes(fields.iter().chain(result).copied().collect());
        }
        let [a, b] = &sides;
        verdict.origin.clone_from(&a.origin);
        let [ours, theirs] = [a, b].map(|side| side.origin.clone().unwrap_or_default());
        theirs.check_against(&ours, &a.name).with_context(|| format!("{}:1", b.name))?;
        if b.origin.is_none() {
            verdict.notes.push(format!("the origin of {} is unknown", b.name));
        }
        let compares_digests = !ours.has_other_fields_than(&theirs);
        if !compares_digests {
            verdict.notes.push("the digests cover different fields, so only columns count".into());
        }
        let compares_entries =
            options.entry.is_some() || sides.iter().all(|side| side.columns.entry.is_some());
        let (shared, unpaired) = columns::pair(&sides, compares_entries);
        let printed_precision = options.printed_precision.then(Inexactness::default);
        Ok(Self {
            check: Check { printed_precision, ..Check::new(&b.name) },
            sides,
            shared,
            unpaired,
            compares_entries,
            compares_digests,
            left_to_digests: Vec::new(),
            trusts_digests: false,
            assumes_real48: false,
            undecided: None,
        })
    }

    fn run(&mut self) -> Result<()> {
        let compares_cases = !self.columns(|it| it.case).contains(&None);
        loop {
            interrupt::check()?;
            let present = [self.sides[0].advance()?, self.sides[1].advance()?];
            let [a, b] = &self.sides;
            if present == [false, false] {
                return Ok(());
            }
            if present != [true, true] || a.step != b.step || (compares_cases && a.case != b.case) {
                return self.part(present);
            }
            for (side, columns) in self.sides.iter_mut().zip(&self.shared.respelt) {
                side.respell(columns)?;
            }
            let mut found = Comparison::new(self.check.printed_precision.is_some(), true);
            self.compare_entries(&mut found)?;
            found.add_step(self)?;
            self.check.count(self.sides[0].step, &found);
            if !found.agrees() {
                self.diverge(0, found.differences.unwrap_or_default());
            }
        }
    }

    /// The two no longer have the same rows, so nothing further can be paired.
    fn part(&mut self, present: [bool; 2]) -> Result<()> {
        let is_unmarked = |side: &&Rows| side.columns.case.or(side.columns.step).is_none();
        if let Some(unmarked) = self.sides.iter().find(is_unmarked)
            && let Some(marked) = self.sides.iter().find(|side| side.step == 0)
            && present == [true, true]
        {
            let (here, there) = (marked.place(), unmarked.place());
            bail!("{here}: a case begins, but {there} has no `case` or `step` column to say so");
        }
        let [expected, got] = [0, 1].map(|side| match &self.sides[side] {
            rows if present[side] => format!("case `{}`, step {}", rows.case, rows.step),
            _ => "the end of the file".to_owned(),
        });
        let difference = Difference::new("step", expected, got).with_note(ROWS_PART);
        self.diverge(usize::from(!present[0]), vec![difference]);
        Ok(())
    }

    /// `side` is the one that names the case and the step.
    fn diverge(&mut self, side: usize, differences: Vec<Difference>) {
        let rows = &self.sides[side];
        self.check.diverge(Divergence {
            line: self.sides[0].line(),
            other_line: Some(self.sides[1].line()),
            case: rows.case.clone(),
            step: rows.step,
            entry: rows.entry.clone(),
            differences,
            more_differences: 0,
        });
    }

    fn columns(&self, pick: fn(&Columns) -> Option<usize>) -> [Option<usize>; 2] {
        self.sides.each_ref().map(|side| pick(&side.columns))
    }

    fn finish(mut self, verdict: &mut TraceVerdict, is_read_to_end: bool) {
        let needs_entry = !self.compares_entries && self.columns(|it| it.entry) != [None; 2];
        let undecided = self.undecided.take().into_iter().chain(self.unpaired.error(needs_entry));
        self.unpaired.report(&self.sides, verdict);
        for side in &self.sides {
            for name in side.columns.dropped.iter().map(|&column| &side.header[column]) {
                if !verdict.ignored_columns.contains(name) {
                    verdict.ignored_columns.push(name.clone());
                }
            }
            verdict.notes.extend(side.assumptions());
        }
        verdict.not_compared.extend((!self.compares_entries).then(|| "entry".to_owned()));
        let [a, b] = self.sides.each_ref().map(|side| &side.columns);
        for (name, both) in [("result", a.result.and(b.result)), ("calls", a.calls.and(b.calls))] {
            verdict.not_compared.extend(both.is_none().then(|| name.to_owned()));
        }
        if self.trusts_digests {
            let note = "some cells were judged only by their rows' digests; `replay` checks each";
            verdict.notes.push(note.into());
        }
        if self.assumes_real48 {
            verdict.notes.push("some decimals differ in their digits, and name one Real48".into());
        }
        if self.check.diverging_steps == 0 {
            self.check.error = undecided.reduce(|first, second| format!("{first}. Also, {second}"));
        } else {
            self.check.warnings.extend(undecided);
        }
        if is_read_to_end {
            self.check.require_evidence(&verdict.trace);
        }
        verdict.checks.push(self.check);
    }
}
