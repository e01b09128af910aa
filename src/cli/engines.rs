//! The options that choose a target and its engines, shared by the commands that run code.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::ports;
use crate::engine::Engine;
use crate::engine::emulator::{BlindSpotCheck, Emulator};
use crate::engine::wine::{LaunchOptions, WineEngine};
use crate::target::{State, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Kind {
    /// The program's machine code, in Unicorn
    Emulator,
    /// The rewrite
    Port,
    /// The program itself, run by Wine with your rights
    Wine,
}

#[derive(clap::Args)]
pub(super) struct Options {
    /// The file that describes the program
    #[arg(long, value_name = "FILE", default_value = "parity.toml")]
    target: PathBuf,
}

pub(super) struct Engines {
    pub start: State,
    pub engines: Vec<Box<dyn Engine>>,
}

impl Options {
    pub fn open_target(&self) -> Result<Arc<Target>> {
        Target::open(&self.target).map(Arc::new)
    }

    pub fn has_port(&self, target: &Target) -> bool {
        target.port.is_some()
    }

    fn port(&self, target: &Arc<Target>) -> Result<Box<dyn Engine>> {
        let name = target.port.as_deref().context("it names no port");
        name.and_then(|name| ports::built_in(name, target))
            .with_context(|| target.path.display().to_string())
    }

    /// One engine of each kind that is asked for. The start state is always the emulator's.
    pub fn start(
        &self,
        target: &Arc<Target>,
        kinds: &[Kind],
        blind_spots: bool,
    ) -> Result<Engines> {
        let emulator = Emulator::new(target).with_context(|| target.path.display().to_string())?;
        let start = emulator.start_state().clone();
        let mut engines: Vec<Box<dyn Engine>> = Vec::new();
        if kinds.contains(&Kind::Emulator) {
            engines.push(if blind_spots {
                Box::new(BlindSpotCheck::new(target, emulator)?)
            } else {
                Box::new(emulator)
            });
        }
        // A port comes first, so that it inherits nothing from the tracing of Wine.
        if kinds.contains(&Kind::Port) {
            engines.push(self.port(target)?);
        }
        if kinds.contains(&Kind::Wine) {
            engines.push(Box::new(WineEngine::new(target, &LaunchOptions::default())?));
        }
        Ok(Engines { start, engines })
    }
}
