//! Replays traces, each from its own start, with or without the program. `replay` and
//! `test_traces` share it.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use crate::analysis::start_values::WithoutProgram;
use crate::analysis::starts::Starts;
use crate::compare::{Engines, Options, TraceVerdict};
use crate::engine::Engine;
use crate::engine::checked::Scrutiny;
use crate::spec::Target;

type NewEngines<'a> = &'a dyn Fn(&Arc<Target>) -> Result<Engines>;

pub(super) enum Replayer<'a> {
    WithProgram {
        target: &'a Arc<Target>,
        starts: Starts,
        new_engines: NewEngines<'a>,
        /// Those of the last trace's start.
        engines: Option<Box<Engines>>,
    },
    WithoutProgram {
        basis: &'a WithoutProgram,
        port: Box<dyn Engine>,
        scrutiny: Scrutiny,
    },
}

impl<'a> Replayer<'a> {
    pub fn with_program(target: &'a Arc<Target>, new_engines: NewEngines<'a>) -> Self {
        Self::WithProgram { target, starts: Starts::new(target), new_engines, engines: None }
    }

    /// It fails if the engines cannot begin from the target's own start.
    pub fn replay(&mut self, path: &Path, options: Options) -> Result<TraceVerdict> {
        let (target, starts, new_engines, engines) = match self {
            Self::WithProgram { target, starts, new_engines, engines } => {
                (*target, starts, new_engines, engines)
            }
            Self::WithoutProgram { basis, port, scrutiny } => {
                return Ok(basis.replay(port, path, options, *scrutiny));
            }
        };
        let own = match starts.target_of(path) {
            Ok(own) => own,
            Err(error) => return Ok(TraceVerdict::failed(path, &error)),
        };
        let last = engines.take().filter(|it| Arc::ptr_eq(it.original.target(), &own));
        match last.map_or_else(|| new_engines(&own).map(Box::new), Ok) {
            Ok(started) => Ok(engines.insert(started).replay_with(path, options, &mut |_| true)),
            Err(error) if Arc::ptr_eq(&own, target) => Err(error),
            Err(error) => Ok(TraceVerdict::failed(path, &error)),
        }
    }
}
