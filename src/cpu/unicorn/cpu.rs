//! Unicorn as a 16-bit protected-mode processor in ring 3, with traps and a budget.

mod hooks;

use std::collections::HashSet;

use anyhow::{Context, Result, anyhow, ensure};
use unicorn_engine::{Arch, Mode, Prot, RegisterX86 as Reg, TlbType, Unicorn, uc_error};

use self::hooks::{add_hooks, halt_at};
use super::feedback::{ComparisonLog, Edges};
use super::listener::Listening;
use super::memory::{
    ARENA_BYTES, EmulatedMemory, GDT_BYTES, GDT_LINEAR, LDT_BYTES, LDT_LINEAR, Stale,
};
use super::observer::Attachment;
use super::untranslatable;
use super::x87::{self, Coprocessor};
use crate::machine::{Access, FarPtr, Fault, GuestMemory, Registers, STATUS_FLAGS, Selector, X87};

/// Interrupts are on, and I/O privilege 3 lets `cli` and `sti` pass, as Windows does.
const SYSTEM_FLAGS: u64 = 0x3202;
const BOOT_CODE: Selector = Selector(0x000c);
const BOOT_STACK: Selector = Selector(0x0014);
const USER_CODE: Selector = Selector(0x001f);
const USER_STACK: Selector = Selector(0x0027);

/// Why the processor stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Halt {
    Trap,
    OutOfBudget,
    /// An `int` instruction of this length, which has not been passed.
    Interrupt {
        vector: u8,
        length: u16,
    },
    Exception(u8),
    BadAccess(Access, u64),
    Fault(Fault),
}

/// The state that Unicorn's hooks work on.
pub(super) struct Shared {
    pub memory: EmulatedMemory,
    pub x87: Coprocessor,
    pub blocks_left: u64,
    /// The budget counts as used up in front of the block at this linear address.
    pub stop_at: u64,
    pub edges: Edges,
    pub counts_edges: bool,
    pub comparisons: ComparisonLog,
    /// How often the time-stamp counter was read in this call, and where first.
    pub clock_reads: Option<(u64, FarPtr)>,
    halt: Option<Halt>,
    /// Where a hook stopped the processor. EIP is not to be trusted there.
    halted_at: Option<u64>,
    /// The trap under the first instruction, which is passed once.
    passing: Option<u64>,
}

impl Shared {
    /// Counts the basic block at `linear`, unless the budget is used up.
    #[inline(always)]
    pub fn enter_block(&mut self, linear: u64) -> bool {
        if self.blocks_left == 0 || linear == self.stop_at {
            return false;
        }
        self.blocks_left -= 1;
        if self.counts_edges {
            self.edges.enter(linear);
        }
        true
    }
}

type Core = Unicorn<'static, Shared>;

pub(super) struct Cpu {
    pub core: Core,
    pub attachments: Vec<Attachment>,
    pub listening: Listening,
    pub traps: HashSet<u64>,
    clean: (unicorn_engine::Context, Coprocessor),
    marked: (unicorn_engine::Context, Coprocessor),
    /// The addresses at which Unicorn has to stop, because it cannot translate the code there.
    untranslatable: Vec<u64>,
}

pub(super) fn unicorn<T>(result: Result<T, uc_error>) -> Result<T> {
    result.map_err(|error| anyhow!("Unicorn: {error:?}"))
}

impl Cpu {
    pub fn new() -> Result<Self> {
        let mut memory = EmulatedMemory::new()?;
        let arena = memory.arena_start();
        let x87 = Coprocessor::new(&X87::AT_START);
        let shared = Shared {
            memory,
            x87,
            blocks_left: 9,
            stop_at: u64::MAX,
            edges: Edges::new(),
            counts_edges: false,
            comparisons: ComparisonLog::default(),
            clock_reads: None,
            halt: None,
            halted_at: None,
            passing: None,
        };
        let mut core = unicorn(Unicorn::new_with_data(Arch::X86, Mode::MODE_32, shared))?;
        limit_code_cache(&core)?;
        unicorn(core.ctl_set_tlb_type(TlbType::VIRTUAL))?;
        // With no stop address at all, a run does not have to invalidate one.
        unicorn(core.ctl_exits_enable())?;
        // SAFETY: the arena is this long, never moves, and lives in the data that `core` owns.
        unicorn(unsafe { core.mem_map_ptr(0, ARENA_BYTES as u64, Prot::ALL, arena.cast()) })?;
        unicorn(add_hooks(&mut core))?;
        let (clean, marked) = (unicorn(core.context_init())?, unicorn(core.context_init())?);
        let mut cpu = Self {
            core,
            attachments: Vec::new(),
            listening: Listening::default(),
            traps: HashSet::new(),
            clean: (clean, x87),
            marked: (marked, x87),
            untranslatable: Vec::new(),
        };
        cpu.enter_ring_3().context("cannot start the emulated processor")?;
        Ok(cpu)
    }

    /// Only a far return gets from ring 0 to ring 3.
    fn enter_ring_3(&mut self) -> Result<()> {
        let memory = &mut self.shared_mut().memory;
        for (selector, is_code) in
            [(BOOT_CODE, true), (BOOT_STACK, false), (USER_CODE, true), (USER_STACK, false)]
        {
            memory.map(selector, 32, is_code)?;
        }
        memory.make_privileged(BOOT_CODE);
        memory.make_privileged(BOOT_STACK);
        memory.write(FarPtr::new(BOOT_CODE, 0), &[0xcb])?;
        memory.write(FarPtr::new(USER_CODE, 0), &[0xcc])?;
        let frame = [0, USER_CODE.0, 0, USER_STACK.0].map(u16::to_le_bytes);
        memory.write(FarPtr::new(BOOT_STACK, 0), frame.as_flattened())?;

        // Unicorn's `uc_x86_mmr`: selector, base, limit and flags.
        for (id, base, size) in
            [(Reg::LDTR, LDT_LINEAR, LDT_BYTES), (Reg::GDTR, GDT_LINEAR, GDT_BYTES)]
        {
            let table = [0, base as u64, size as u64 - 1].map(u64::to_le_bytes);
            unicorn(self.core.reg_write_long(id, table.as_flattened()))?;
        }
        let control = unicorn(self.core.reg_read(Reg::CR0))?;
        unicorn(self.core.reg_write(Reg::CR0, control | x87::SWITCHED_OFF))?;
        let mut registers = Registers { cs: BOOT_CODE, ss: BOOT_STACK, ..Registers::default() };
        let halt = self.run(&mut registers)?;
        ensure!(registers.cs == USER_CODE, "it stopped in ring 0: {halt:?}");
        self.checkpoint()
    }

    pub fn shared(&self) -> &Shared {
        self.core.get_data()
    }

    pub fn shared_mut(&mut self) -> &mut Shared {
        self.core.get_data_mut()
    }

    pub fn add_trap(&mut self, at: FarPtr) -> Result<()> {
        let linear = self.shared().memory.linear(at).with_context(|| format!("{at} is no code"))?;
        self.traps.insert(linear);
        unicorn(self.core.add_code_hook(linear, linear, |core, address, _| {
            if core.get_data_mut().passing.take() != Some(address) {
                halt_at(core, Halt::Trap, address);
            }
        }))?;
        self.forget_translations();
        Ok(())
    }

    /// Code and addresses that were translated before a hook was added do not call it.
    pub fn forget_translations(&mut self) {
        self.shared_mut().memory.stale = Stale { mapping: true, code: true };
    }

    /// Keeps memory and the processor as they are now, for [`restore`](Self::restore).
    pub fn checkpoint(&mut self) -> Result<()> {
        self.shared_mut().memory.checkpoint();
        self.clean.1 = self.shared().x87;
        unicorn(self.core.context_save(&mut self.clean.0))
    }

    /// Restoring also clears an exception, without which the next one would be a double fault.
    pub fn restore(&mut self) -> Result<()> {
        self.shared_mut().memory.restore();
        self.shared_mut().x87 = self.clean.1;
        unicorn(self.core.context_restore(&self.clean.0))
    }

    pub fn mark(&mut self) -> Result<()> {
        self.shared_mut().memory.mark();
        self.marked.1 = self.shared().x87;
        unicorn(self.core.context_save(&mut self.marked.0))
    }

    pub fn take_mark_of(&mut self, other: &Self) -> Result<()> {
        self.shared_mut().memory.take_mark_of(&other.shared().memory);
        self.shared_mut().x87 = other.marked.1;
        unicorn(self.core.context_restore(&other.marked.0))
    }

    /// Runs until a hook stops it. `registers` then point at the instruction concerned.
    pub fn run(&mut self, registers: &mut Registers) -> Result<Halt> {
        self.load(registers)?;
        let mut at = registers.instruction();
        let shared = self.shared_mut();
        shared.passing = shared.memory.linear(at);
        let halt = self.go_on(&mut at)?;
        *registers = Registers { ip: at.offset, ..unicorn(read_registers(&self.core))? };
        Ok(halt)
    }

    /// Runs from `at` with the registers as they are, and leaves there where it stopped.
    pub fn go_on(&mut self, at: &mut FarPtr) -> Result<Halt> {
        loop {
            match self.run_unicorn(at)? {
                Halt::Exception(x87::NOT_AVAILABLE)
                | Halt::Interrupt { vector: x87::FIRST_CALL..=x87::LAST_CALL, .. } => {}
                halt => return Ok(halt),
            }
            self.shared_mut().passing = None;
            if let Some(halt) = self.run_x87(at)? {
                return Ok(halt);
            }
        }
    }

    /// Without this the next exception would be a double fault. The registers are lost.
    pub fn clear_exception(&mut self) -> Result<()> {
        unicorn(self.core.context_restore(&self.clean.0))
    }

    fn run_unicorn(&mut self, at: &mut FarPtr) -> Result<Halt> {
        self.flush_stale()?;
        let ended = self.core.emu_start(at.offset.into(), 0, 0, 0);
        let [cs, ip] = [Reg::CS, Reg::EIP].map(|id| unicorn(self.core.reg_read(id)));
        *at = FarPtr::new(Selector(cs? as u16), ip? as u16);
        let shared = self.shared_mut();
        let (halt, halted_at) = (shared.halt.take(), shared.halted_at.take());
        if let Some(place) = halted_at.and_then(|linear| shared.memory.segmented(linear)) {
            at.offset = place.offset;
        }
        let stopped_at = shared.memory.linear(*at);
        match (halt, ended) {
            (Some(Halt::Exception(vector)), _) => Ok(self.interrupt_or_exception(vector, at)),
            (Some(halt), _) => Ok(halt),
            (None, Err(uc_error::INSN_INVALID)) => Ok(Halt::Fault(Fault::InvalidInstruction)),
            (None, Ok(())) if stopped_at.is_some_and(|it| self.untranslatable.contains(&it)) => {
                Ok(Halt::Fault(Fault::InvalidInstruction))
            }
            (None, ended) => Err(anyhow!("Unicorn stopped for no known reason: {ended:?}")),
        }
    }

    /// Unicorn reports an `int` and an exception alike, but has already moved past an `int`.
    fn interrupt_or_exception(&self, vector: u8, at: &mut FarPtr) -> Halt {
        let memory = &self.shared().memory;
        let ends_here = |code: &&[u8]| {
            let start = at.plus((code.len() as u16).wrapping_neg());
            memory.bytes(start, code.len()).is_ok_and(|bytes| bytes == *code)
        };
        let (short, long) = ([0xcc], [0xcd, vector]);
        let spellings: &[&[u8]] = match vector {
            3 => &[&short, &long],
            0..0x10 => &[],
            _ => &[&long],
        };
        spellings.iter().copied().find(ends_here).map_or(Halt::Exception(vector), |code| {
            at.offset -= code.len() as u16;
            Halt::Interrupt { vector, length: code.len() as u16 }
        })
    }

    pub fn flush_stale(&mut self) -> Result<()> {
        let Stale { mapping, code } = self.shared().memory.stale;
        if code {
            self.untranslatable = untranslatable::places(&self.shared().memory)?;
            unicorn(self.core.ctl_set_exits(&self.untranslatable))?;
            unicorn(self.core.ctl_flush_tb())?;
        }
        if mapping {
            unicorn(self.core.ctl_flush_tlb())?;
            // Their segments may have moved or gone. `load` sees to the other registers.
            for id in [Reg::FS, Reg::GS] {
                let reloaded = self.core.reg_read(id).and_then(|it| self.core.reg_write(id, it));
                unicorn(reloaded.or_else(|_| self.core.reg_write(id, 0)))?;
            }
        }
        self.shared_mut().memory.stale = Stale::default();
        Ok(())
    }

    fn load(&mut self, it: &Registers) -> Result<()> {
        for (id, selector) in
            [(Reg::SS, it.ss), (Reg::CS, it.cs), (Reg::DS, it.ds), (Reg::ES, it.es)]
        {
            let loaded = self.core.reg_write(id, selector.0.into());
            ensure!(loaded.is_ok(), "{id:?} cannot hold the selector {selector}");
        }
        for (id, value) in
            GENERAL.into_iter().zip([it.ax, it.bx, it.cx, it.dx, it.si, it.di, it.bp, it.sp])
        {
            unicorn(self.core.reg_write(id, value.into()))?;
        }
        unicorn(self.core.reg_write(Reg::EFLAGS, SYSTEM_FLAGS | u64::from(it.flags & STATUS_FLAGS)))
    }
}

const GENERAL: [Reg; 8] = [Reg::AX, Reg::BX, Reg::CX, Reg::DX, Reg::SI, Reg::DI, Reg::BP, Reg::SP];

pub(super) fn read_registers(core: &Unicorn<Shared>) -> Result<Registers, uc_error> {
    let read = |id| core.reg_read(id).map(|value| value as u16);
    let [ax, bx, cx, dx, si, di, bp, sp] = GENERAL.map(read);
    let [ds, es, ss, cs, ip, flags] =
        [Reg::DS, Reg::ES, Reg::SS, Reg::CS, Reg::EIP, Reg::EFLAGS].map(read);
    let (ax, bx, cx, dx, si, di, bp, sp) = (ax?, bx?, cx?, dx?, si?, di?, bp?, sp?);
    let (ds, es, ss, cs, ip, flags) = (ds?, es?, ss?, cs?, ip?, flags?);
    let [ds, es, ss, cs] = [ds, es, ss, cs].map(Selector);
    Ok(Registers { ax, bx, cx, dx, si, di, bp, sp, ds, es, ss, cs, ip, flags })
}

/// Unicorn would reserve a gigabyte, and its bindings have no way to ask for less.
fn limit_code_cache(core: &Core) -> Result<()> {
    const WRITE_ONE_VALUE: u32 = 1 << 30 | 1 << 26;
    const CACHE_BYTES: u32 = 32 << 20;
    let control = unicorn_engine::ControlType::TCG_BUFFER_SIZE;
    // SAFETY: the handle is live, and this control takes one `uint32_t`.
    let status = unsafe {
        unicorn_engine::uc_ctl(
            core.get_handle(),
            control | unicorn_engine::ControlType(WRITE_ONE_VALUE),
            CACHE_BYTES,
        )
    };
    unicorn(status.into())
}
