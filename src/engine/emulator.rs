//! The original's machine code as an engine: Unicorn, with our own Windows around it.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::original::{EngineMachine, Original};
use crate::cpu::unicorn::UnicornMachine;
use crate::image::SegmentMap;
use crate::machine::{Environment, FarPtr, Import, Interrupt, Registers, Room, Selector};
use crate::os::win16::Windows;
use crate::spec::Target;

pub type EmulatedMachine = UnicornMachine<Windows>;
pub type Emulator = Original<EmulatedMachine>;

impl EmulatedMachine {
    /// Loads the target's program or its snapshot. The registers are those from which to call it.
    pub fn load(target: &Target) -> Result<(Self, Registers)> {
        target.program.require_file()?;
        let (snapshot, mut base) = (target.start_snapshot()?, Registers::default());
        let machine = Self::new(snapshot, target.budget, |memory| {
            let windows;
            (windows, base) = match snapshot {
                Some(snapshot) => (Windows::resume(target, snapshot, memory)?, snapshot.registers),
                None => Windows::load(target, memory)?,
            };
            Ok(windows)
        })?;
        Ok((machine, base))
    }
}

impl Emulator {
    /// Loads the program and brings it to the target's start state.
    pub fn new(target: &Arc<Target>) -> Result<Self> {
        // A snapshot that cannot be read says all that there is to say.
        target.start_snapshot()?;
        EmulatedMachine::load(target)
            .and_then(|(machine, base)| Self::start(target, machine, base, &target.start_calls))
            .with_context(|| format!("cannot start {}", target.program.path.display()))
    }
}

impl EngineMachine for EmulatedMachine {
    fn name(&self) -> &str {
        "emulator"
    }

    fn segments(&self) -> &SegmentMap {
        self.environment().segments()
    }

    fn import_address(&mut self, import: &Import) -> Option<FarPtr> {
        self.environment().import_address(import)
    }

    fn library_starts(&self) -> Vec<(String, Registers)> {
        self.environment().library_starts()
    }

    fn place_in_library(&self, registers: &Registers) -> Option<String> {
        self.environment().place_in_library(self.memory(), registers)
    }

    fn lacks(&self, import: &Import) -> bool {
        let at = self.environment().import_address(import);
        at.is_some_and(|at| self.is_import(at)) && !Windows::serves(import)
    }

    fn unobserved<T>(emulator: &mut Emulator, run: impl FnOnce(&mut Emulator) -> T) -> Option<T> {
        if emulator.machine().is_observed() {
            return None;
        }
        let counted = emulator.guest().machine.count_edges(false);
        let result = run(emulator);
        emulator.guest().machine.count_edges(counted);
        Some(result)
    }

    fn is_import(&self, at: FarPtr) -> bool {
        self.environment().import_at(at).is_some()
    }

    fn make_room(&mut self, room: Room, base: &Registers) -> Result<FarPtr> {
        let (windows, memory) = self.before_checkpoint();
        windows.make_room(room, base, memory)
    }

    fn checkpoint(&mut self, _: &[Selector]) -> Result<()> {
        self.checkpoint()
    }

    fn restore(&mut self) -> Result<()> {
        self.restore()
    }

    fn pop_float(&mut self) -> Result<[u8; 10]> {
        self.pop_float()
    }

    fn push_float(&mut self, value: [u8; 10]) -> Result<()> {
        self.push_float(value)
    }

    fn trap_interrupt(&mut self, interrupt: Interrupt) {
        self.trap_interrupt(interrupt);
    }

    fn write_for(&mut self, caller: FarPtr, at: FarPtr, bytes: &[u8]) -> Result<()> {
        self.write_for(caller, at, bytes)
    }

    fn pending_exceptions(&self) -> Result<u16> {
        Ok(self.pending_exceptions())
    }
}
