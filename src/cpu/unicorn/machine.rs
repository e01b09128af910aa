//! The emulated processor, which hands imports and interrupts to its environment.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;

use anyhow::Result;

use super::cpu::{Cpu, Halt};
use super::x87::Coprocessor;
use super::{Comparison, Edges, EmulatedMemory, Listener};
use crate::machine::snapshot::Snapshot;
use crate::machine::{
    Access, Environment, FarPtr, Fault, GuestMemory, Interrupt, Machine, Observer, Registers,
    Selector, Stop,
};

pub struct UnicornMachine<E> {
    cpu: Cpu,
    environment: E,
    /// The environment at the checkpoint. It is copied only when it is about to change.
    at_checkpoint: Option<E>,
    /// The environment at the last mark, which is copied in the same way.
    at_mark: Option<E>,
    traps: HashSet<FarPtr>,
    interrupts: Vec<Interrupt>,
    budget: u64,
}

impl<E: Environment> UnicornMachine<E> {
    /// `set_up` gets the memory, which holds the segments of `snapshot` if there is one. A call may
    /// run `budget` basic blocks.
    pub fn new(
        snapshot: Option<&Snapshot>,
        budget: u64,
        set_up: impl FnOnce(&mut dyn GuestMemory) -> Result<E>,
    ) -> Result<Self> {
        let mut cpu = Cpu::new()?;
        let memory = &mut cpu.shared_mut().memory;
        snapshot.iter().try_for_each(|it| it.map_into(memory))?;
        let environment = set_up(memory)?;
        cpu.shared_mut().x87 =
            Coprocessor::new(&snapshot.map_or_else(|| environment.x87_at_start(), |it| it.x87));
        Ok(Self {
            cpu,
            environment,
            at_checkpoint: None,
            at_mark: None,
            traps: HashSet::new(),
            interrupts: Vec::new(),
            budget,
        })
    }

    pub fn environment(&self) -> &E {
        &self.environment
    }

    /// The environment and its memory, for setting up the start state. No reset undoes a change.
    pub fn before_checkpoint(&mut self) -> (&mut E, &mut dyn GuestMemory) {
        (&mut self.environment, &mut self.cpu.shared_mut().memory)
    }

    /// Keeps the machine as it is now, for [`restore`](Self::restore).
    pub fn checkpoint(&mut self) -> Result<()> {
        self.at_checkpoint = None;
        self.cpu.checkpoint()
    }

    pub fn restore(&mut self) -> Result<()> {
        if let Some(saved) = self.at_checkpoint.take() {
            self.environment = saved;
        }
        self.cpu.restore()
    }

    pub fn pop_float(&mut self) -> Result<[u8; 10]> {
        let mut x87 = self.cpu.shared().x87.state();
        let value = x87.pop()?;
        self.cpu.shared_mut().x87.set(&x87);
        Ok(value)
    }

    pub fn push_float(&mut self, value: [u8; 10]) -> Result<()> {
        let mut x87 = self.cpu.shared().x87.state();
        x87.push(value).map(|()| self.cpu.shared_mut().x87.set(&x87))
    }

    /// Makes such an `int` a trap, wherever it is.
    pub fn trap_interrupt(&mut self, interrupt: Interrupt) {
        self.interrupts.push(interrupt);
    }

    fn is_at_trapped_interrupt(&self, registers: &Registers) -> bool {
        let code = || self.memory().rest(registers.instruction()).ok()?.first_chunk().copied();
        self.interrupts.iter().any(|it| code().is_some_and(|code| it.is(code, registers)))
    }

    /// Writes as the instruction at `caller` would, so that observers see it.
    pub fn write_for(&mut self, caller: FarPtr, at: FarPtr, bytes: &[u8]) -> Result<()> {
        self.cpu.serving(caller, |memory| memory.write(at, bytes))
    }

    /// The x87's exceptions that the next waiting instruction would raise.
    pub fn pending_exceptions(&self) -> u16 {
        self.cpu.shared().x87.pending_exceptions()
    }

    pub fn budget(&self) -> u64 {
        self.budget
    }

    /// Sets the basic blocks that later calls may run.
    pub fn set_budget(&mut self, blocks: u64) {
        self.budget = blocks;
    }

    /// Switches the filling of [`edges`](Self::edges). Switching is cheap, and gives how it was.
    pub fn count_edges(&mut self, on: bool) -> bool {
        std::mem::replace(&mut self.cpu.shared_mut().counts_edges, on)
    }

    /// Edges add up over calls and cases until they are cleared.
    pub fn edges(&mut self) -> &mut Edges {
        &mut self.cpu.shared_mut().edges
    }

    /// Switches the filling of [`comparisons`](Self::comparisons). Switching is cheap, but once it
    /// has been on, each `cmp` and `sub` calls a hook for good: keep a machine for the purpose.
    pub fn log_comparisons(&mut self, on: bool) -> Result<()> {
        self.cpu.log_comparisons(on)
    }

    /// Comparisons add up in the order in which they ran, to 262,144 at most, until cleared.
    pub fn comparisons(&mut self) -> &mut Vec<Comparison> {
        &mut self.cpu.shared_mut().comparisons.entries
    }

    /// Calls `listener` in front of the instructions at `places`, and no longer at earlier ones.
    /// Each call costs time in proportion to the number of places.
    pub fn listen<L: Listener>(
        &mut self,
        places: &[FarPtr],
        listener: &Rc<RefCell<L>>,
    ) -> Result<()> {
        self.cpu.listen(places, listener)
    }

    /// Lets the environment answer the import or interrupt that `registers` point at.
    fn serve(&mut self, vector: u8, length: u16, registers: &mut Registers) -> Result<()> {
        self.at_checkpoint.get_or_insert_with(|| self.environment.clone());
        self.at_mark.get_or_insert_with(|| self.environment.clone());
        let (at, before) = (registers.instruction(), self.cpu.shared().x87.state());
        let is_import = self.environment.import_at(at).is_some();
        let caller = if is_import { self.call_site(registers).unwrap_or(at) } else { at };
        let (environment, mut x87) = (&mut self.environment, before);
        self.cpu.serving(caller, |memory| {
            if is_import {
                return environment.call_import(memory, registers, &mut x87);
            }
            environment.interrupt(vector, memory, registers, &mut x87)?;
            registers.ip = registers.ip.wrapping_add(length);
            Ok(())
        })?;
        if x87 != before {
            self.cpu.shared_mut().x87.set(&x87);
        }
        Ok(())
    }

    fn trap(&self, registers: &Registers) -> Stop {
        self.cpu.report_trap(registers.instruction());
        Stop::Trap
    }

    pub fn memory(&self) -> &EmulatedMemory {
        &self.cpu.shared().memory
    }

    pub fn memory_mut(&mut self) -> &mut EmulatedMemory {
        &mut self.cpu.shared_mut().memory
    }

    /// Keeps the machine as it is now, so that another one can run the next call again.
    pub fn mark(&mut self) -> Result<()> {
        self.at_mark = None;
        self.cpu.mark()
    }

    /// Becomes what `other`, which was started in the same way, was at its mark.
    pub fn take_mark_of(&mut self, other: &Self) -> Result<()> {
        self.environment = other.at_mark.as_ref().unwrap_or(&other.environment).clone();
        self.cpu.take_mark_of(&other.cpu)
    }

    /// The basic blocks that the last call ran.
    pub fn blocks_run(&self) -> u64 {
        self.budget.saturating_sub(self.cpu.shared().blocks_left)
    }

    /// The last call's first `rdtsc`.
    pub fn clock_read(&self) -> Option<FarPtr> {
        self.cpu.shared().clock_reads.map(|(_, at)| at)
    }

    pub fn attach<O: Observer>(&mut self, observer: &Rc<RefCell<O>>) -> Result<()> {
        self.cpu.attach(observer)
    }

    pub fn is_observed(&self) -> bool {
        !self.cpu.attachments.is_empty()
    }

    pub fn detach_all(&mut self) -> Result<()> {
        self.cpu.detach_all()
    }

    fn access_fault(&mut self, access: Access, linear: u64) -> Fault {
        let is_inside = self.cpu.shared_mut().memory.translate(linear, Access::Read).is_some();
        match access {
            _ if linear <= u16::MAX.into() => Fault::NullPointer,
            _ if let Some(segment) = EmulatedMemory::low_segment(linear) => {
                Fault::LowMemory(segment)
            }
            Access::Write if is_inside => Fault::WriteToCode,
            _ => Fault::PastSegment(access),
        }
    }
}

impl<E: Environment> Machine for UnicornMachine<E> {
    fn segment_size(&mut self, selector: Selector) -> Option<u32> {
        self.cpu.shared().memory.size(selector)
    }

    fn bitness(&self, selector: Selector) -> u32 {
        self.memory().bitness(selector)
    }

    fn read(&mut self, at: FarPtr, bytes: &mut [u8]) -> Result<()> {
        self.cpu.shared().memory.bytes(at, bytes.len()).map(|held| bytes.copy_from_slice(held))
    }

    fn write(&mut self, at: FarPtr, bytes: &[u8]) -> Result<()> {
        self.cpu.shared_mut().memory.write(at, bytes)
    }

    fn add_trap(&mut self, at: FarPtr) -> Result<()> {
        // An import's address already holds an `int3`.
        if self.traps.insert(at) && self.environment.import_at(at).is_none() {
            self.cpu.add_trap(at)?;
        }
        Ok(())
    }

    fn return_address(&self) -> FarPtr {
        self.environment.return_address()
    }

    fn begin_call(&mut self) {
        self.cpu.shared_mut().blocks_left = self.budget;
        self.cpu.shared_mut().clock_reads = None;
        self.edges().begin_call();
        // A hook that stays only costs time.
        let _ = self.cpu.drop_needless_hooks();
    }

    fn run(&mut self, registers: &mut Registers) -> Result<Stop> {
        let mut passing = self.environment.import_at(registers.instruction()).is_some()
            || self.is_at_trapped_interrupt(registers);
        loop {
            let fault = match self.cpu.run(registers)? {
                Halt::Trap => return Ok(self.trap(registers)),
                Halt::OutOfBudget => return Ok(Stop::Runaway),
                Halt::Interrupt { vector, length } => {
                    let at = registers.instruction();
                    let trapped = || {
                        (self.environment.import_at(at).is_some() && self.traps.contains(&at))
                            || self.is_at_trapped_interrupt(registers)
                    };
                    if at == self.return_address() || (!std::mem::take(&mut passing) && trapped()) {
                        return Ok(self.trap(registers));
                    }
                    match self.serve(vector, length, registers) {
                        Ok(()) => continue,
                        Err(refusal) => Fault::Refused(format!("{refusal:#}")),
                    }
                }
                Halt::Exception(vector) => Fault::of_vector(vector),
                Halt::BadAccess(access, linear) => self.access_fault(access, linear),
                Halt::Fault(fault) => fault,
            };
            return Ok(Stop::Fault(fault));
        }
    }
}
