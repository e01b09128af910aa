//! What is learned from running a program or comparing it.

pub mod boundaries;
pub mod calls;
pub mod coverage;
pub mod explain;
pub mod functions;
pub mod hunt;
pub mod info;
pub mod learn;
pub mod names;
pub mod play;
pub mod runtime;
pub mod start_values;
pub mod starts;
mod template;

use std::sync::Arc;

use anyhow::{Context, Result};

pub use self::template::Template;
use crate::engine::checked::{CheckedEmulator, RuntimeMemory, Scrutiny};
use crate::image::Program;
use crate::spec::Target;

/// The emulator that judges ports. It leaves the memory of Borland's runtime out of its doubts.
pub fn checked_emulator(target: &Arc<Target>, scrutiny: Scrutiny) -> Result<CheckedEmulator> {
    CheckedEmulator::new(target, scrutiny, runtime_memory)
        .with_context(|| target.path.display().to_string())
}

fn runtime_memory(program: &Program) -> Result<RuntimeMemory> {
    let runtime = runtime::find(program)?;
    let segments = runtime.segments();
    Ok(RuntimeMemory { has_stack_check: runtime.stack_check.is_some(), segments })
}
