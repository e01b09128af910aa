//! The global heap. A block's handle is its selector.

use anyhow::{Context, Result};

use crate::engine::emulator::Memory;
use crate::ne::FarPtr;

pub(super) fn allocate(memory: &mut Memory, size: u32) -> Result<u16> {
    let selector = memory.free_selectors(1).context("all selectors are in use")?;
    memory.map(selector, size as usize, false).context("GlobalAlloc")?;
    Ok(selector)
}

pub(super) fn lock(memory: &Memory, handle: u16) -> FarPtr {
    memory.size(handle).map_or(FarPtr::NULL, |_| FarPtr::new(handle | 7, 0))
}
