//! A replay with no emulator, and what the emulator has to confirm beforehand for it to be sound.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::{Engines, Options, Replay, Witness};
use crate::compare::judge::{Judge, Unstated};
use crate::compare::{RowStatus, Status, TraceVerdict};
use crate::engine::Engine;
use crate::engine::checked::CheckedEmulator;
use crate::spec::{State, Target};
use crate::trace::Row;

const ONLY_DIGEST: &str = "the row has only a digest of some fields, so without the emulator the \
                           port cannot be given its state to go on from";

/// Why a trace proves nothing by itself.
pub struct Shortcoming {
    /// It holds neither code nor values, so that it can be stored.
    pub cause: String,
    pub has_blind_spots: bool,
}

/// Replays a trace on the emulator, and says what keeps it from standing in for the emulator.
pub fn shortcoming(
    original: CheckedEmulator,
    path: &Path,
) -> (CheckedEmulator, Option<Shortcoming>) {
    let mut engines = Engines::new(original, None);
    let (target, start) = (Arc::clone(engines.original.target()), engines.start_state().clone());
    let mut gap = None;
    let verdict = match Replay::open(path, &target, &start, &engines, Options::default()) {
        Ok(mut replay) => {
            let ended = find_gap(&mut replay, &mut engines, &mut gap);
            replay.finish(&mut engines, ended)
        }
        Err(error) => TraceVerdict::failed(path, &error),
    };
    let has_blind_spots = verdict.blind_spots.is_some();
    let is_from_port = verdict.origin.as_ref().is_some_and(|it| it.is_from_port());
    let cause = match verdict.status() {
        _ if verdict.error.is_some() => Some("it cannot be read to its end".to_owned()),
        _ if has_blind_spots => Some("it has blind spots".to_owned()),
        Status::Equal => gap,
        // A mark says that the trace is right and the emulator wrong, which a port cannot vouch for.
        Status::KnownDivergence if !is_from_port => gap,
        Status::CouldNotJudge => Some("the emulator cannot judge it".to_owned()),
        Status::StaleMark => Some("a known divergence of the emulator is stale".to_owned()),
        _ => Some("the emulator does not reproduce it".to_owned()),
    };
    (engines.original, cause.map(|cause| Shortcoming { cause, has_blind_spots }))
}

/// Puts into `gap` the first thing that the emulator would have to supply.
fn find_gap(replay: &mut Replay, engines: &mut Engines, gap: &mut Option<String>) -> Result<bool> {
    let is_described = replay.reader.header.is_described;
    while let Some(mut row) = replay.next_row()? {
        let (unstated, mut is_unchanged) = (replay.judge.unstated(&row), false);
        replay.run(engines, &mut row, &mut |seen| {
            let is_same = matches!(seen.step, Some(Ok(step)) if step.state == seen.row.state);
            is_unchanged = is_same && seen.status == RowStatus::Equal;
            true
        })?;
        let lacking = match unstated {
            // A field that the target has gained, as by learning another function, is seldom touched.
            Unstated { fields: true, .. } if !(is_described && is_unchanged) => "every field",
            Unstated { result: true, .. } => "the result",
            Unstated { calls: true, .. } => "the calls",
            _ => continue,
        };
        gap.get_or_insert_with(|| format!("line {} does not state {lacking}", row.line));
    }
    Ok(true)
}

/// Holds a port against a trace in which [`shortcoming`] has found none, with this target and start.
pub fn replay_alone(
    (target, start): (&Target, &State),
    port: &mut Box<dyn Engine>,
    path: &Path,
    options: Options,
) -> TraceVerdict {
    let ports = std::slice::from_mut(port);
    let mut replay = match Replay::open_on(path, target, start, (None, ports), options) {
        Ok(replay) => replay,
        Err(error) => return TraceVerdict::failed(path, &error),
    };
    let mut run = || {
        while let Some(mut row) = replay.next_row()? {
            replay.run_row(&mut row, &mut |_| true, |replay, row, listen| {
                take_as_whole(&replay.judge, row);
                replay.step_others(ports, row, &Witness::default(), listen)?;
                let run = &mut replay.runs[1];
                let is_due = run.injection.is_some() && run.check.error.is_none();
                if is_due && !row.is_whole && row.digest.is_some() {
                    run.injection = None;
                    run.fail(&replay.verdict.trace, row, &anyhow!(ONLY_DIGEST));
                }
                Ok(())
            })?;
        }
        Ok(true)
    };
    let ended = run();
    // A column is missing only where the target has no result or no event to put in it.
    TraceVerdict {
        without_emulator: true,
        from_emulator: Vec::new(),
        ..replay.conclude(false, ended)
    }
}

/// The emulator has found that the fields which the row does not state keep their start values.
fn take_as_whole(judge: &Judge, row: &mut Row) {
    row.is_whole |= judge.unstated(row).fields;
}
