//! The emulated machine, filled from a snapshot. The program keeps the selectors that it had.

use anyhow::{Context, Result};

use super::UnicornMachine;
use crate::engine::emulator::cpu::Cpu;
use crate::engine::machine::Registers;
use crate::ne::FarPtr;
use crate::target::Target;
use crate::win16::System;
use crate::win16::snapshot::{SavedSegment, Snapshot};

impl UnicornMachine {
    /// The registers are those from which to call the program.
    pub fn resume(target: &Target, snapshot: &Snapshot) -> Result<(Self, Registers)> {
        let mut cpu = Cpu::new()?;
        cpu.set_x87(&snapshot.x87)?;
        let memory = &mut cpu.shared_mut().memory;
        for &SavedSegment { selector, is_code, alias_of, ref bytes } in &snapshot.segments {
            let mapped = match alias_of {
                Some(first) => memory.alias(selector, first, is_code),
                None => memory.map(selector, bytes.len(), is_code),
            };
            (mapped.and_then(|()| memory.write(FarPtr::new(selector, 0), bytes)))
                .with_context(|| format!("the snapshot's segment {selector:04x}"))?;
        }
        let (selectors, imports) = (snapshot.selectors.clone(), snapshot.imports.clone());
        let system = System::resume(target, selectors, imports, memory)?;
        Ok((Self::around(cpu, system, target), snapshot.registers))
    }
}
