//! A processor with a Win16 program in its memory: what Unicorn and Wine have in common.

use anyhow::Result;

use crate::ne::{FarPtr, SegmentNumber};

/// The registers that 16-bit code passes values in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Registers {
    pub ax: u16,
    pub bx: u16,
    pub cx: u16,
    pub dx: u16,
    pub si: u16,
    pub di: u16,
    pub bp: u16,
    pub sp: u16,
    pub ds: u16,
    pub es: u16,
    pub ss: u16,
    pub cs: u16,
    pub ip: u16,
    pub flags: u16,
}

impl Registers {
    pub fn instruction(&self) -> FarPtr {
        FarPtr::new(self.cs, self.ip)
    }

    pub fn stack_top(&self) -> FarPtr {
        FarPtr::new(self.ss, self.sp)
    }
}

/// Why a machine stopped. Its registers then point at the instruction concerned, which has not run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// It reached a trap or the return address.
    Trap,
    /// The processor refused an instruction.
    Fault(Fault),
    /// It ran for longer than its budget.
    Runaway,
    /// The program ended by itself. There are no registers any more.
    Exited,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    Divide,
    /// Anything else, in words: "general protection fault".
    Other(String),
}

pub trait Machine {
    /// The selector at which a segment of the program is loaded.
    fn selector(&self, segment: SegmentNumber) -> u16;

    /// The bytes in a segment (1 to 65,536), or `None` if the selector is not in use.
    fn segment_size(&mut self, selector: u16) -> Option<u32>;

    /// Reads memory as the program wrote it (traps do not show). Fails outside the segment.
    fn read(&mut self, at: FarPtr, bytes: &mut [u8]) -> Result<()>;

    fn write(&mut self, at: FarPtr, bytes: &[u8]) -> Result<()>;

    /// Makes [`run`](Self::run) stop in front of the instruction at `at`, from now on.
    fn add_trap(&mut self, at: FarPtr) -> Result<()>;

    /// A trapped address that the program never reaches by itself, for far calls to return to.
    fn return_address(&self) -> FarPtr;

    /// Gives the next call a whole budget, which all its `run`s share.
    fn begin_call(&mut self);

    /// Runs from `registers` and leaves the new values there. A trap on the very first
    /// instruction is passed, so calling this again after a trap goes on.
    fn run(&mut self, registers: &mut Registers) -> Result<Stop>;
}
