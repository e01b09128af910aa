//! What a Win16 program expects around it: a loader, imports and heaps.
//!
//! Nothing here invents an answer. A call that is not really carried out is refused.

pub mod catalog;
mod global_heap;
mod loader;
pub mod runtime;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use crate::engine::emulator::Memory;
use crate::engine::machine::Registers;
use crate::ne::{FarPtr, Import, ImportId, SegmentNumber};
use crate::target::Target;

/// A code segment of `int3`s: the return address, then one for each import.
const GATEWAY: u16 = 0x002f;

#[derive(Clone)]
pub struct System {
    selectors: Arc<[u16]>,
    addresses: Arc<BTreeMap<Import, FarPtr>>,
    /// The imports whose address holds an `int3`.
    planted: Arc<BTreeMap<FarPtr, Import>>,
}

impl System {
    /// Puts the program in `memory`, and gives the registers from which to call it.
    pub fn load(target: &Target, memory: &mut Memory) -> Result<(Self, Registers)> {
        let file = &target.program.file;
        let numbers = (1..=file.segments.len() as u16).map(SegmentNumber);
        let selectors = numbers.map(|number| number.to_ghidra() | 7).collect();
        let slots = (1..).map(|offset| FarPtr::new(GATEWAY, offset));
        let imports = file.imports().into_iter().zip(slots).collect();
        let system = Self::resume(target, selectors, imports, memory)?;
        let registers = loader::load(file, &system, memory)?;
        Ok((system, registers))
    }

    /// Takes over memory that already holds the program, with its segments under `selectors` and
    /// its calls linked to the addresses in `imports`.
    pub fn resume(
        _target: &Target,
        selectors: Vec<u16>,
        mut imports: Vec<(Import, FarPtr)>,
        memory: &mut Memory,
    ) -> Result<Self> {
        ensure!(memory.size(GATEWAY).is_none(), "selector {GATEWAY:04x} is parity16's own");
        memory.map(GATEWAY, 1 + imports.len(), true)?;
        memory.write(FarPtr::new(GATEWAY, 0), &[0xcc])?;
        imports.retain(|(import, _)| loader::constant(import).is_none());
        for (import, at) in &imports {
            memory.write(*at, &[0xcc]).with_context(|| format!("the import {import}"))?;
        }
        Ok(Self {
            selectors: selectors.into(),
            planted: Arc::new(imports.iter().map(|(import, at)| (*at, import.clone())).collect()),
            addresses: Arc::new(imports.into_iter().collect()),
        })
    }

    pub fn selector(&self, segment: SegmentNumber) -> u16 {
        self.selectors.get(segment.index()).copied().unwrap_or_default()
    }

    pub fn return_address(&self) -> FarPtr {
        FarPtr::new(GATEWAY, 0)
    }

    pub fn import_address(&self, import: &Import) -> Option<FarPtr> {
        self.addresses.get(import).copied()
    }

    pub fn import_at(&self, at: FarPtr) -> Option<&Import> {
        self.planted.get(&at)
    }

    /// Carries out the import that `registers` point at, and returns from it.
    pub fn call_import(&mut self, memory: &mut Memory, registers: &mut Registers) -> Result<()> {
        let Some(import) = self.import_at(registers.instruction()) else {
            bail!("{} is no import", registers.instruction());
        };
        let top = registers.stack_top();
        let word = |index: u16| memory.word(top.plus(2 * index));
        let (ip, cs) = (word(0)?, word(1)?);
        let (result, popped) = match (import.module.as_str(), &import.id) {
            ("KERNEL", ImportId::Ordinal(15)) => {
                let size = u32::from(word(3)?) << 16 | u32::from(word(2)?);
                (global_heap::allocate(memory, size)?.into(), 6)
            }
            ("KERNEL", ImportId::Ordinal(18)) => (global_heap::lock(memory, word(2)?).to_bits(), 2),
            _ => bail!(
                "the import {import} has no stub; say what it returns under [imports.\"{import}\"]"
            ),
        };
        (registers.ax, registers.dx) = (result as u16, (result >> 16) as u16);
        (registers.ip, registers.cs) = (ip, cs);
        registers.sp = registers.sp.wrapping_add(4 + popped);
        Ok(())
    }

    /// Carries out the `int` instruction that `registers` point at.
    pub fn interrupt(
        &mut self,
        vector: u8,
        _: &mut Memory,
        registers: &mut Registers,
    ) -> Result<()> {
        match (vector, registers.ax.to_be_bytes()) {
            (0x21, [0x4c, code]) => bail!("the program's exit, with code {code}"),
            (_, [function, _]) => {
                bail!("int {vector:#04x} with AH={function:#04x}, which is not emulated")
            }
        }
    }
}
