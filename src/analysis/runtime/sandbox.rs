//! A loaded program in which any place can be called, from the same state each time.

use anyhow::Result;

use super::model::Input;
use crate::engine::emulator::EmulatedMachine;
use crate::engine::original::EngineMachine;
use crate::image::{Location, Program};
use crate::machine::{FarPtr, Machine, Registers, Selector, Stop};
use crate::spec::Target;

/// The budget is several times what the slowest routine needs.
pub(super) const BUDGET: u64 = 20_000;

pub(super) struct Sandbox {
    machine: EmulatedMachine,
    base: Registers,
    /// Where the call that was prepared returns to, and the bytes of that address.
    back: (FarPtr, u16),
    /// The start of DGROUP, and its variables as they were loaded.
    variables: Option<(Location, Vec<u8>)>,
}

/// How a run ended. The program is left as it was then.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    /// It returned, and removed this many bytes from the stack.
    Returned(u16),
    /// It stopped in front of a basic block for which the budget had no room.
    Paused,
    Failed,
}

impl Sandbox {
    pub fn load(program: &Program) -> Result<Self> {
        let (mut machine, base) = EmulatedMachine::load(&Target::bare(program.clone()))?;
        machine.checkpoint()?;
        let ds =
            program.file.header.dgroup.map_or(Selector::NULL, |it| machine.segments().selector(it));
        // This leaves room for one word of arguments and the return address.
        let sp = base.sp.wrapping_sub(6);
        let base = Registers { ds, es: ds, sp, ..base };
        let back = (machine.return_address(), 4);
        let mut sandbox = Self { machine, base, back, variables: None };
        if let Some(segment) = program.file.header.dgroup {
            let start = Location { segment, offset: 0 };
            let mut bytes = vec![0; program.file.segments[segment.index()].size as usize];
            sandbox.read(start, &mut bytes)?;
            sandbox.variables = Some((start, bytes));
        }
        Ok(sandbox)
    }

    /// Undoes all earlier runs, and gives the registers for a call of `at`.
    pub fn prepare(&mut self, at: Location, input: &Input) -> Result<Registers> {
        self.machine.restore()?;
        let frame = if input.near {
            // Traps stay, so one place serves all near calls in a segment.
            let back = self.pointer(Location { offset: 0, ..at });
            self.machine.add_trap(back)?;
            self.back = (back, 2);
            [back.offset, input.stack_word, 0]
        } else {
            let back = self.machine.return_address();
            self.back = (back, 4);
            [back.offset, back.selector.0, input.stack_word]
        };
        self.machine.write(self.base.stack_top(), frame.map(u16::to_le_bytes).as_flattened())?;
        let Registers { ax, bx, cx, dx, si, di, .. } = input.registers;
        let (cs, ip) = (self.machine.segments().selector(at.segment), at.offset);
        Ok(Registers { ax, bx, cx, dx, si, di, cs, ip, ..self.base })
    }

    pub fn run(&mut self, registers: &mut Registers, blocks: u64) -> End {
        self.machine.set_budget(blocks);
        self.machine.begin_call();
        let (back, bytes) = self.back;
        let is_back = |it: &Registers| {
            it.instruction() == back && it.sp.wrapping_sub(self.base.sp).cast_signed() > 0
        };
        let mut stop = self.machine.run(registers);
        // Code that starts a segment meets the trap for near calls on its way.
        while matches!(stop, Ok(Stop::Trap))
            && !is_back(registers)
            && self.place(registers).is_some_and(|it| it.offset == 0)
        {
            stop = self.machine.run(registers);
        }
        match stop {
            Ok(Stop::Trap | Stop::Runaway) if is_back(registers) => {
                End::Returned(registers.sp.wrapping_sub(self.base.sp).wrapping_sub(bytes))
            }
            Ok(Stop::Runaway) => End::Paused,
            // Most candidates are no routine, and may leave the processor in any state.
            _ => End::Failed,
        }
    }

    pub fn call(&mut self, at: Location, input: &Input) -> Result<(End, Registers)> {
        let mut registers = self.prepare(at, input)?;
        Ok((self.run(&mut registers, BUDGET), registers))
    }

    /// Each byte of the variables that is not as it was loaded, with the long that starts there,
    /// then and now.
    pub fn changed_longs(&mut self) -> Result<Vec<(Location, u32, u32)>> {
        let Some((start, before)) = &self.variables else { return Ok(Vec::new()) };
        let mut after = vec![0; before.len()];
        self.machine.read(self.pointer(*start), &mut after)?;
        if after == *before {
            return Ok(Vec::new());
        }
        let long = |bytes: &[u8], at: usize| {
            u32::from_le_bytes(std::array::from_fn(|it| bytes.get(at + it).copied().unwrap_or(0)))
        };
        let changed = (0..after.len()).filter(|&at| before[at] != after[at]);
        let place = |at: usize| Location { offset: at as u16, ..*start };
        Ok(changed.map(|at| (place(at), long(before, at), long(&after, at))).collect())
    }

    /// Whether a long at this place lies among the variables.
    pub fn has_long(&self, at: Location) -> bool {
        self.variables.as_ref().is_some_and(|it| usize::from(at.offset) + 4 <= it.1.len())
    }

    pub fn pop_float(&mut self) -> Option<[u8; 10]> {
        self.machine.pop_float().ok()
    }

    pub fn stack_pointer(&self) -> u16 {
        self.base.sp
    }

    /// The first bytes of the segment that calls seem to come from.
    pub fn callers_code(&mut self, bytes: &mut [u8]) -> Result<()> {
        self.machine.read(FarPtr::new(self.machine.return_address().selector, 0), bytes)
    }

    /// Where in the program `registers` point.
    pub fn place(&self, registers: &Registers) -> Option<Location> {
        self.machine.segments().location_of(registers.instruction())
    }

    pub fn read(&mut self, at: Location, bytes: &mut [u8]) -> Result<()> {
        self.machine.read(self.pointer(at), bytes)
    }

    pub fn write(&mut self, at: Location, bytes: &[u8]) -> Result<()> {
        self.machine.write(self.pointer(at), bytes)
    }

    fn pointer(&self, at: Location) -> FarPtr {
        self.machine.segments().pointer_to(at)
    }
}
