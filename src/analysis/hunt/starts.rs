//! The cases that a hunt runs before it makes any of its own.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::answers::KnownAnswers;
use super::case::Case;
use super::legal::RealSteps;
use super::rng::CaseRng;
use super::space::Space;
use crate::engine::emulator::Emulator;
use crate::engine::{Before, Engine, Request};
use crate::spec::{Call, State, Target};
use crate::support::interrupt;
use crate::trace::{Role, TraceReader};

/// Longer traces are sampled.
const MAX_TRACE_STEPS: usize = 20_000;

/// Gives a call of each hunted entry from the state after `calls`, then the traces' steps.
/// With them come the traces' answers.
pub fn gather(
    target: &Target,
    space: &Space,
    emulator: &mut Emulator,
    calls: &[Call],
    traces: &[PathBuf],
    warnings: &mut Vec<String>,
) -> Result<(Vec<Case>, KnownAnswers, RealSteps)> {
    let (mut answers, mut real) = (KnownAnswers::default(), RealSteps::new(target));
    let start = emulator.start_state().clone();
    let mut state = start.clone();
    for (index, call) in calls.iter().enumerate() {
        let before = if index == 0 { Before::Reset(&start) } else { Before::Nothing };
        let text = || format!("--start `{}`", target.call_text(call));
        let step = emulator.step(Request { before, call }).with_context(text)?;
        ensure!(!step.outcome.ends_case(), "{} ended with {}", text(), step.outcome);
        state.clone_from(&step.state);
    }
    let firsts = space.calls.iter().map(|call| Case::new(&state, std::slice::from_ref(call)));
    let mut starts: Vec<_> = firsts
        .chain(trace_steps(target, space, &start, traces, &mut answers, &mut real, warnings)?)
        .collect();
    starts.iter_mut().for_each(|case| space.pin(&mut case.state));
    warnings.extend(real.warnings());
    Ok((starts, answers, real))
}

fn trace_steps(
    target: &Target,
    space: &Space,
    start: &State,
    traces: &[PathBuf],
    answers: &mut KnownAnswers,
    real: &mut RealSteps,
    warnings: &mut Vec<String>,
) -> Result<Vec<Case>> {
    let (mut cases, mut seen, mut rng) = (Vec::new(), 0, CaseRng::of_case(0, 0));
    for path in traces {
        let mut reader = TraceReader::open(path, Role::Recording, target, start)?;
        warnings.extend(reader.header.warnings(path));
        let mut before = start.clone();
        while let Some(row) = reader.next_row()? {
            interrupt::check()?;
            if let Some(mut call) = row.call {
                // A port knows only what the target has its other stubs return.
                call.answers.retain(|it| target.is_recorded(it));
                answers.add(&call);
                real.add(target, &before, &call, || format!("{}:{}", path.display(), row.line));
                let call =
                    if space.is_hunted(&call) { call } else { rng.pick(&space.calls).clone() };
                let case = Case::new(&before, &[call]);
                seen += 1;
                if cases.len() < MAX_TRACE_STEPS {
                    cases.push(case);
                } else if let Some(replaced) = cases.get_mut(rng.below(seen)) {
                    *replaced = case;
                }
            }
            before = row.state;
        }
    }
    Ok(cases)
}

/// What findings are shrunk towards: the target's start state, which costs a trace no column,
/// or else `first`, where the former is out of range.
pub fn plainest(space: &Space, start: &State, first: &State) -> State {
    let mut state = start.clone();
    for (index, field) in space.fields.iter().enumerate() {
        if space
            .number(start, index)
            .zip(field.slot.bounds)
            .is_some_and(|(it, to)| !to.contains(it))
        {
            space.bytes_mut(&mut state, index).copy_from_slice(space.bytes(first, index));
        }
    }
    state
}
