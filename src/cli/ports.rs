//! The ports that are built into the program.

use std::sync::Arc;

use anyhow::{Result, bail};

use crate::engine::Engine;
use crate::target::Target;

pub(crate) fn built_in(name: &str, _target: &Arc<Target>) -> Result<Box<dyn Engine>> {
    bail!("there is no built-in port `{name}`")
}
