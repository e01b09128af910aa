//! Compares two traces whose names or types mean different things, by reading both with a target.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};

use crate::compare::judge::Judge;
use crate::compare::{Check, Difference, Divergence, TraceVerdict};
use crate::engine::emulator::Emulator;
use crate::spec::{Event, ReadOptions, Step, Target};
use crate::support::interrupt;
use crate::trace::{Description, Role, Row, Rows, TraceReader};

/// Whether one of the files describes itself, and the other does not say the same.
pub fn are_described_differently(paths: [&Path; 2], options: &ReadOptions) -> bool {
    let description = |path: &Path| {
        let rows = Rows::open(path, Role::Recording, options, &|_| false).ok()?;
        rows.description.as_ref().map(lines)
    };
    // A pipe can be read only once.
    paths.iter().all(|it| it.is_file()) && description(paths[0]) != description(paths[1])
}

fn lines(description: &Description) -> Vec<String> {
    let mut lines: Vec<_> = description.lines().map(str::to_owned).collect();
    lines.sort_unstable();
    lines
}

/// Cells of the same name cannot be compared as text where a description shows that it means two things.
pub(super) fn require_same_meaning([a, b]: &[Rows; 2]) -> Result<()> {
    let differs = match (&a.description, &b.description) {
        (None, None) => false,
        (Some(first), Some(second)) => lines(first) != lines(second),
        _ => a
            .origin
            .as_ref()
            .zip(b.origin.as_ref())
            .is_some_and(|(a, b)| a.has_other_fields_than(b)),
    };
    if differs {
        bail!(
            "{} and {} were written with other names or types: give --target, and both are read with it",
            a.name,
            b.name
        );
    }
    Ok(())
}

pub fn diff_with_target(first: &Path, second: &Path, target: &Arc<Target>) -> TraceVerdict {
    let mut verdict = TraceVerdict::new(first);
    let outcome = compare([first, second], target, &mut verdict);
    verdict.error = outcome.err().map(|error| format!("{error:#}"));
    verdict
}

fn compare(paths: [&Path; 2], target: &Arc<Target>, verdict: &mut TraceVerdict) -> Result<()> {
    let emulator = Emulator::new(target)?;
    let [a, b] =
        paths.map(|it| TraceReader::open(it, Role::Recording, target, emulator.start_state()));
    let (mut a, mut b) = (a?, b?);
    verdict.origin.clone_from(&a.header.origin);
    verdict.notes.push(format!("both are read with {}", target.path.display()));
    let mut stated = vec![0; target.layout.fields().len()];
    a.header.fields.iter().chain(&b.header.fields).for_each(|&it| stated[it] += 1);
    let shared: Vec<_> = (0..stated.len()).filter(|&it| stated[it] == 2).collect();
    let judge = Judge::new(target, &shared);
    let printed_precision = judge.is_tolerant().then(Default::default);
    let mut check = Check { printed_precision, ..Check::new(&paths[1].display().to_string()) };
    let (mut undecided, mut is_partial) = (None, false);
    loop {
        interrupt::check()?;
        let (first, second) = match (a.next_row()?, b.next_row()?) {
            (None, None) => break,
            (Some(a), Some(b)) if (&a.case, a.step) == (&b.case, b.step) => (a, b),
            (a, b) => {
                check.diverge(parting(a.as_ref(), b.as_ref()));
                break;
            }
        };
        if let Some(what) = one_sided(&first, &second, stated.contains(&1)) {
            undecided.get_or_insert_with(|| format!("{}: {what}", first.place(&verdict.trace)));
        }
        is_partial |= !(first.is_whole && second.is_whole || ends_case(&first));
        compare_rows(&judge, first, second, &mut check);
    }
    let unshared = target.layout.names().zip(&stated).filter(|it| is_partial && *it.1 < 2);
    verdict.not_compared.extend(unshared.map(|(name, _)| name.to_owned()));
    let headers = [&a.header, &b.header];
    verdict.not_compared.extend(headers.iter().any(|it| !it.has_result).then(|| "result".into()));
    verdict.not_compared.extend(headers.iter().any(|it| !it.has_calls).then(|| "calls".into()));
    verdict
        .ignored_columns
        .extend(headers.iter().flat_map(|it| &it.ignored).map(|it| it.0.clone()));
    verdict.notes.extend([a.assumptions(), b.assumptions()].concat());
    check.error = undecided.filter(|_| check.diverging_steps == 0);
    check.require_evidence(&verdict.trace);
    verdict.checks.push(check);
    Ok(())
}

fn ends_case(row: &Row) -> bool {
    row.outcome.as_ref().is_some_and(|it| it.ends_case())
}

/// What one row states, and the other cannot be held against.
fn one_sided(a: &Row, b: &Row, has_unshared_column: bool) -> Option<&'static str> {
    let has_values = |row: &Row| row.outcome.as_ref().is_some_and(|it| !it.values().is_empty());
    let has_events = |row: &Row| row.events.as_ref().is_some_and(|it| !it.is_empty());
    if [a, b].iter().any(|it| it.digest.is_some() && !it.is_whole) {
        Some("a row does not fit its digest, which only `replay` can judge")
    } else if !(a.is_whole && b.is_whole || ends_case(a))
        && (has_unshared_column || a.is_whole || b.is_whole)
    {
        Some("one file states fields that the other does not")
    } else if a.outcome.is_some() != b.outcome.is_some() && (has_values(a) || has_values(b)) {
        Some("only one file states the result")
    } else if a.events.is_some() != b.events.is_some() && (has_events(a) || has_events(b)) {
        Some("only one file states the calls")
    } else {
        None
    }
}

fn compare_rows(judge: &Judge, mut first: Row, second: Row, check: &mut Check) {
    let target = judge.target;
    first.is_whole &= second.is_whole;
    first.digest = None;
    first.events = first.events.filter(|_| second.events.is_some());
    if second.outcome.is_none() && !ends_case(&first) {
        first.outcome = None;
    }
    let calls = [&first, &second].map(|row| row.call.clone().unwrap_or_default());
    let step = Step {
        state: second.state,
        outcome: second.outcome.unwrap_or_default(),
        events: second.events.unwrap_or_default(),
        asked: target.all_answers(&calls[0]),
    };
    let found = judge.compare(&first, &step, &[]);
    check.count(first.step, &found);
    if found.agrees() && calls[0] == calls[1] {
        return;
    }
    let mut divergence = judge.explain(&first, &step);
    let entries = calls.each_ref().map(|it| target.call_text(it));
    let answers = calls.each_ref().map(|it| Event::joined(&it.answers));
    for (name, [expected, got]) in [("answers", answers), ("entry", entries)] {
        if expected != got {
            divergence.differences.insert(0, Difference::new(name, expected, got));
        }
    }
    check.diverge(Divergence { other_line: Some(second.line), ..divergence });
}

fn parting(a: Option<&Row>, b: Option<&Row>) -> Divergence {
    let [expected, got] = [a, b].map(|row| match row {
        Some(row) => format!("case `{}`, step {}", row.case, row.step),
        None => "the end of the file".to_owned(),
    });
    let difference = Difference::new("step", expected, got).with_note(super::ROWS_PART);
    let row = a.or(b).cloned().unwrap_or_default();
    Divergence {
        line: row.line,
        other_line: b.map(|it| it.line),
        case: row.case.to_string(),
        step: row.step,
        differences: vec![difference],
        ..Divergence::default()
    }
}
