//! The parts of the program `pinball`. They serve that program and its tests, and may change.

#![doc(hidden)]

#[cfg(not(target_arch = "wasm32"))]
pub mod cli;
#[cfg(not(target_arch = "wasm32"))]
pub mod desktop;
pub mod frame;
pub mod ini;
pub mod language;
#[cfg(all(feature = "lockstep", not(target_arch = "wasm32")))]
pub mod lockstep;
pub mod online;
pub mod picture;
pub mod recording;
pub mod saves;
pub mod shell;
#[cfg(not(target_arch = "wasm32"))]
pub mod simulate;
pub mod sound;
pub mod watcher;
#[cfg(target_arch = "wasm32")]
pub mod web;
pub mod window;

use std::time::Duration;

/// T6: the simulation's fixed step.
pub const TIMER_PERIOD: Duration = Duration::from_millis(30);
