//! The program under Wine as an engine.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::{LaunchOptions, Wine, WineMachine};
use crate::engine::machine::{Machine, Registers, Stop};
use crate::engine::original::{Host, Original};
use crate::ne::{FarPtr, Import, SegmentNumber};
use crate::target::Target;

pub type WineEngine = Original<WineHost>;

impl WineEngine {
    /// Starts the program, and lets it run until it reaches the target's `stop_at` or an entry.
    pub fn new(target: &Arc<Target>, options: &LaunchOptions) -> Result<Self> {
        let wine = Wine::find()?;
        let program = &target.program;
        let mut machine = WineMachine::launch(&wine, &program.path, &program.file, options)?;
        let entries: Vec<_> = target.entries.iter().map(|entry| entry.at).collect();
        let places = if target.stop_at.is_empty() { &entries } else { &target.stop_at };
        let rest = machine.wait_at(places).context("cannot stop the program under Wine")?;
        let host = WineHost { machine, name: wine.version().to_owned(), saved: Vec::new() };
        Self::start(target, host, rest, &[])
    }
}

/// Resets the segments that it is told of. What Wine keeps for the program cannot be put back.
pub struct WineHost {
    machine: WineMachine,
    name: String,
    saved: Vec<(u16, Vec<u8>)>,
}

impl Host for WineHost {
    fn name(&self) -> &str {
        &self.name
    }

    fn import_address(&mut self, import: &Import) -> Option<FarPtr> {
        self.machine.import_address(import)
    }

    fn is_import(&self, _: FarPtr) -> bool {
        false
    }

    fn checkpoint(&mut self, selectors: &[u16]) -> Result<()> {
        self.saved.clear();
        for &selector in selectors {
            let mut bytes = vec![0; self.segment_size(selector).unwrap_or_default() as usize];
            self.read(FarPtr::new(selector, 0), &mut bytes)?;
            self.saved.push((selector, bytes));
        }
        Ok(())
    }

    fn pop_float(&mut self) -> Result<[u8; 10]> {
        self.machine.pop_float()
    }

    fn restore(&mut self) -> Result<()> {
        let mut segments = self.saved.iter();
        segments
            .try_for_each(|(selector, bytes)| self.machine.write(FarPtr::new(*selector, 0), bytes))
    }
}

impl Machine for WineHost {
    fn selector(&self, segment: SegmentNumber) -> u16 {
        self.machine.selector(segment)
    }

    fn segment_size(&mut self, selector: u16) -> Option<u32> {
        self.machine.segment_size(selector)
    }

    fn read(&mut self, at: FarPtr, bytes: &mut [u8]) -> Result<()> {
        self.machine.read(at, bytes)
    }

    fn write(&mut self, at: FarPtr, bytes: &[u8]) -> Result<()> {
        self.machine.write(at, bytes)
    }

    fn add_trap(&mut self, at: FarPtr) -> Result<()> {
        self.machine.add_trap(at)
    }

    fn return_address(&self) -> FarPtr {
        self.machine.return_address()
    }

    fn begin_call(&mut self) {
        self.machine.begin_call();
    }

    fn run(&mut self, registers: &mut Registers) -> Result<Stop> {
        self.machine.run(registers)
    }
}
