//! The hunt's threads. Engines cannot move between threads, so each makes its own.

use std::panic::resume_unwind;
use std::thread::Builder;

use anyhow::{Context, Result};

use super::rounds::Rounds;
use super::worker::Worker;
use super::{HuntSetup, NewPort};
use crate::analysis::checked_emulator;
use crate::engine::checked::Scrutiny;

/// Runs `own` on this thread, and the rounds' cases on all others.
pub fn run<T>(
    setup: &HuntSetup,
    rounds: &Rounds,
    new_port: NewPort,
    own: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let work = || {
        let original = checked_emulator(setup.target, Scrutiny::Usual)?;
        let mut worker = Worker::new(setup, original, new_port)?;
        while worker.run_batch(rounds, false) {}
        Ok(())
    };
    std::thread::scope(|scope| {
        let spawn = |_| Builder::new().spawn_scoped(scope, || or_abandon(rounds, work));
        let (others, own) = or_abandon(rounds, || {
            let others = (1..setup.options.threads.get()).map(spawn);
            let others: Vec<_> =
                others.collect::<Result<_, _>>().context("cannot start a thread")?;
            Ok((others, own()?))
        })?;
        for other in others {
            other.join().unwrap_or_else(|panic| resume_unwind(panic))?;
        }
        Ok(own)
    })
}

/// A thread that fails or panics must not leave the others waiting for its cases.
fn or_abandon<T>(rounds: &Rounds, work: impl FnOnce() -> Result<T>) -> Result<T> {
    struct Guard<'a>(Option<&'a Rounds<'a>>);
    impl Drop for Guard<'_> {
        fn drop(&mut self) {
            self.0.inspect(|it| it.abandon());
        }
    }
    let mut guard = Guard(Some(rounds));
    let done = work()?;
    guard.0 = None;
    Ok(done)
}
