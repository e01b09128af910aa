//! What each case is meant to show, checked against the committed Wine traces.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;
use parity16::engine::emulator::Emulator;
use parity16::spec::Step;
use parity16::trace::{Role, TraceReader};
use scenarios::{Bench, Case};

use crate::trial;

pub fn trials() -> Vec<Trial> {
    vec![
        trial("rules::the_traces_show_what_their_cases_expect", traces_meet_expectations),
        trial("rules::a_wrong_expectation_is_noticed", wrong_expectations_fail),
    ]
}

/// The case's steps, which must have been recorded from its present state and calls.
fn recorded_steps(reader: &mut TraceReader, bench: &Bench, case: &Case) -> Result<Vec<Step>> {
    let stale =
        || format!("the trace does not hold {} as it is; run ./dev capture --force", case.name);
    let state = case.first_state(&bench.target, &bench.start)?;
    let first = reader.next_row()?.with_context(stale)?;
    ensure!(*first.case == case.name && first.state == state, stale());
    let step = |call| {
        let row = reader.next_row()?.with_context(stale)?;
        let outcome = row.outcome.with_context(stale)?;
        // A run-time error leaves neither a state nor calls.
        let is_stated = outcome.ends_case() || (row.is_whole && row.events.is_some());
        ensure!(is_stated && row.call == Some(bench.target.parse_call(call)?), stale());
        let events = row.events.unwrap_or_default();
        Ok(Step { state: row.state, outcome, events, ..Step::default() })
    };
    case.calls().map(step).collect()
}

fn traces_meet_expectations() -> Result<()> {
    let bench = Bench::new(Emulator::new)?;
    let mut faults = Vec::new();
    for script in scenarios::scripts()? {
        let path = format!("traces/{}.csv", script.name);
        let mut reader =
            TraceReader::open(Path::new(&path), Role::Recording, &bench.target, &bench.start)?;
        let is_wine = reader.header.origin.as_ref().is_some_and(|origin| origin.is_wine());
        if !is_wine {
            faults.push(format!("{path} is no Wine trace"));
        }
        for case in &script.cases {
            let expects = case.actions.iter().any(|action| !action.expectations.is_empty());
            ensure!(expects, "{} expects nothing", case.name);
            let steps = recorded_steps(&mut reader, &bench, case).context(path.clone())?;
            if let Err(fault) = case.check(&bench.target, &steps) {
                faults.push(format!("{path}: {fault:#}"));
            }
        }
    }
    ensure!(faults.is_empty(), faults.join("\n"));
    Ok(())
}

fn wrong_expectations_fail() -> Result<()> {
    let mut bench = Bench::new(Emulator::new)?;
    for case in scenarios::written("rules-holes")?.cases {
        assert!(bench.passes(&case)?, "{}", case.name);
        for index in 0..case.actions[0].expectations.len() {
            let mut wrong = case.clone();
            let relation = &mut wrong.actions[0].expectations[index].relation;
            *relation = if *relation == "=" { "!=" } else { "=" };
            assert!(!bench.passes(&wrong)?, "{}", case.name);
        }
    }
    Ok(())
}
