//! The emulator and the engines that are compared beside it.

use std::path::Path;
use std::sync::Arc;

use super::{Listener, Mode, Options, Replay};
use crate::compare::TraceVerdict;
use crate::engine::Engine;
use crate::engine::checked::CheckedEmulator;
use crate::spec::State;

pub struct Engines {
    pub original: CheckedEmulator,
    /// Whether the verdict has a check of the emulator itself.
    pub judges_original: bool,
    pub others: Vec<Box<dyn Engine>>,
}

impl Engines {
    /// The emulator, and the port if there is one.
    pub fn new(original: CheckedEmulator, port: Option<Box<dyn Engine>>) -> Self {
        Self { original, judges_original: true, others: Vec::from_iter(port) }
    }

    pub fn start_state(&self) -> &State {
        self.original.emulator.start_state()
    }

    pub fn replay(&mut self, path: &Path, mode: Mode) -> TraceVerdict {
        self.replay_with(path, Options { mode, ..Options::default() }, &mut |_| true)
    }

    /// `listen` is shown each row on each engine, the emulator first, and says whether to go on.
    pub fn replay_with(&mut self, path: &Path, options: Options, listen: Listener) -> TraceVerdict {
        let (target, start) = (Arc::clone(self.original.target()), self.start_state().clone());
        let mut replay = match Replay::open(path, &target, &start, self, options) {
            Ok(replay) => replay,
            Err(error) => return TraceVerdict::failed(path, &error),
        };
        let mut run = || {
            while let Some(mut row) = replay.next_row()? {
                if !replay.run(self, &mut row, listen)? {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        let ended = run();
        replay.finish(self, ended)
    }
}
