//! The ports that are built into the program.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::PinballPort;
use crate::engine::Engine;
use crate::engine::port::InProcess;
use crate::target::Target;

pub(crate) fn built_in(name: &str, target: &Arc<Target>) -> Result<Box<dyn Engine>> {
    match name {
        "pinball" => Ok(Box::new(InProcess::new(target, PinballPort::default())?)),
        _ => bail!("there is no built-in port `{name}`"),
    }
}
