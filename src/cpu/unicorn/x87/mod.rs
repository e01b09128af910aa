//! The x87. Unicorn's own gives wrong values and raises no exception, so it is switched off: each
//! of its instructions stops Unicorn, and runs on the real one.

mod host;

use anyhow::{Context, Result};
use iced_x86::{CpuidFeature, Instruction, Mnemonic, OpKind, Register};
use unicorn_engine::RegisterX86 as Reg;

use self::host::{FLAGS, Form, IMAGE_BYTES, Image};
use super::EmulatedMemory;
use super::cpu::{Cpu, Halt, unicorn};
use crate::image::disasm::X87Instruction;
use crate::machine::{Access, FarPtr, Fault, GuestMemory, LOW_SEGMENTS, Selector, Touch, X87};

/// Task switched, and monitor coprocessor. With these in CR0, the x87 and `wait` raise exception 7.
pub(super) const SWITCHED_OFF: u64 = 0x0a;
pub(super) const NOT_AVAILABLE: u8 = 7;
/// The interrupts that stand for x87 instructions in code that can do without one.
pub(super) const FIRST_CALL: u8 = 0x34;
pub(super) const LAST_CALL: u8 = 0x3d;

/// The places and lengths of an operand's bytes. In a huge block they can lie across two selectors.
type Pieces = [Option<(FarPtr, usize)>; 2];

#[derive(Clone, Copy)]
pub(super) struct Coprocessor {
    image: Image,
    /// The last instruction that computed, and its operand. The image has the host's addresses.
    last: [FarPtr; 2],
}

impl Coprocessor {
    pub fn new(x87: &X87) -> Self {
        Self { image: Image::of(x87), last: [FarPtr::NULL; 2] }
    }

    pub fn state(&self) -> X87 {
        self.image.state()
    }

    pub fn set(&mut self, x87: &X87) {
        self.image = Image::of(x87);
    }

    pub fn pending_exceptions(&self) -> u16 {
        self.image.pending_exceptions()
    }

    /// In an environment of `size` bytes, the two pointers follow three words or three doublewords.
    fn follow_environment(&mut self, mnemonic: Mnemonic, operand: &mut [u8], size: usize) {
        use Mnemonic::{Fldenv, Fninit, Fnsave, Fnstenv, Frstor};
        let width = if [14, 94].contains(&size) { 2 } else { 4 };
        let slots = operand[3 * width..7 * width].chunks_mut(width);
        let [code, data] = &mut self.last;
        let words =
            [&mut code.offset, &mut code.selector.0, &mut data.offset, &mut data.selector.0];
        for (slot, word) in slots.zip(words) {
            match mnemonic {
                Fldenv | Frstor => *word = u16::from_le_bytes([slot[0], slot[1]]),
                Fnstenv | Fnsave => slot.copy_from_slice(&u32::from(*word).to_le_bytes()[..width]),
                _ => {}
            }
        }
        if [Fninit, Fnsave].contains(&mnemonic) {
            self.last = [FarPtr::NULL; 2];
        }
    }
}

fn waits(mnemonic: Mnemonic) -> bool {
    use Mnemonic::{Fnclex, Fndisi, Fneni, Fninit, Fnsave, Fnsetpm, Fnstcw, Fnstenv, Fnstsw};
    ![Fnclex, Fndisi, Fneni, Fninit, Fnsave, Fnsetpm, Fnstcw, Fnstenv, Fnstsw].contains(&mnemonic)
}

fn stores(mnemonic: Mnemonic) -> bool {
    use Mnemonic::{Fbstp, Fist, Fistp, Fisttp, Fst, Fstp};
    [Fbstp, Fist, Fistp, Fisttp, Fst, Fstp].contains(&mnemonic) || !waits(mnemonic)
}

impl Cpu {
    /// Runs the x87 instruction at `at`, and moves `at` past it. Unless something observes the
    /// program, those that follow it run too, which saves a return to Unicorn for each.
    pub(super) fn run_x87(&mut self, at: &mut FarPtr) -> Result<Option<Halt>> {
        let decode = |cpu: &Self, at: FarPtr| {
            let memory = &cpu.shared().memory;
            X87Instruction::decode(memory.rest(at).ok()?, memory.bitness(at.selector))
        };
        // MMX and SSE stop here as well.
        let Some(mut next) = decode(self, *at) else {
            return Ok(Some(Halt::Fault(Fault::InvalidInstruction)));
        };
        loop {
            if let Some(fault) = self.execute(*at, &next)? {
                return Ok(Some(Halt::Fault(fault)));
            }
            *at = at.plus(next.instruction.len() as u16);
            let linear = self.shared().memory.linear(*at);
            let linear = linear.filter(|it| {
                self.attachments.is_empty() && !self.traps.contains(it) && !self.listening.has(*it)
            });
            let Some((linear, following)) = linear.and_then(|it| Some((it, decode(self, *at)?)))
            else {
                return Ok(None);
            };
            // Unicorn would have counted a block for each.
            if !self.shared_mut().enter_block(linear) {
                return Ok(Some(Halt::OutOfBudget));
            }
            next = following;
        }
    }

    fn execute(&mut self, at: FarPtr, decoded: &X87Instruction) -> Result<Option<Fault>> {
        let X87Instruction { instruction, waits_first, opcode, is_16_bit } = *decoded;
        let mnemonic = instruction.mnemonic();
        if (waits_first || waits(mnemonic)) && self.shared().x87.pending_exceptions() != 0 {
            return Ok(Some(Fault::X87));
        }
        let Some([escape, modrm]) = opcode else { return Ok(None) };
        let (size, mut operand) = (instruction.memory_size().size(), [0; IMAGE_BYTES]);
        let pieces = match self.operand_pieces(&instruction)? {
            Ok(pieces) => pieces,
            Err(fault) => return Ok(Some(fault)),
        };
        // A store that raises an exception leaves the old bytes, which the program does not read.
        self.move_operand(at, pieces, &mut operand, |memory, place, part| {
            let bytes =
                if stores(mnemonic) { memory.rest(place) } else { memory.bytes(place, part.len()) };
            bytes.map(|bytes| part.copy_from_slice(&bytes[..part.len()]))
        })?;
        let has_flags = instruction.cpuid_features().contains(&CpuidFeature::CMOV);
        let flags = if has_flags { unicorn(self.core.reg_read(Reg::EFLAGS))? as u32 } else { 0 };
        let form = Form { escape, modrm, is_16_bit };
        // SAFETY: the form was decoded as an instruction, and a waiting one has been refused above.
        let (ax, new_flags) =
            unsafe { self.shared_mut().x87.image.run(form, &mut operand, (0, flags)) };
        if has_flags {
            unicorn(self.core.reg_write(Reg::EFLAGS, (flags & !FLAGS | new_flags).into()))?;
        }
        if instruction.op0_register() == Register::AX {
            unicorn(self.core.reg_write(Reg::AX, ax.into()))?;
        }
        if waits(mnemonic)
            && ![Mnemonic::Fldcw, Mnemonic::Fldenv, Mnemonic::Frstor].contains(&mnemonic)
        {
            let last = &mut self.shared_mut().x87.last;
            *last = [at, pieces[0].map_or(last[1], |it| it.0)];
        } else {
            self.shared_mut().x87.follow_environment(mnemonic, &mut operand, size);
        }
        if stores(mnemonic) {
            // Observers hear of a write while memory still has the old bytes.
            let mut rest = &operand[..];
            for (place, length) in pieces.into_iter().flatten() {
                let part;
                (part, rest) = rest.split_at(length);
                self.announce(
                    at,
                    &Touch::Written(self.shared().memory.canonical(place), part.into()),
                );
                self.shared_mut().memory.write(place, part)?;
            }
        }
        Ok(None)
    }

    /// Does `copy` for each piece of the operand, as the work of the instruction at `at`.
    fn move_operand(
        &mut self,
        at: FarPtr,
        pieces: Pieces,
        mut operand: &mut [u8],
        copy: impl Fn(&mut EmulatedMemory, FarPtr, &mut [u8]) -> Result<()>,
    ) -> Result<()> {
        for (place, length) in pieces.into_iter().flatten() {
            let (part, rest) = operand.split_at_mut(length);
            self.serving(at, |memory| copy(memory, place, part))?;
            operand = rest;
        }
        Ok(())
    }

    /// Where the memory operand is, if there is one and the program may use it.
    fn operand_pieces(&self, it: &Instruction) -> Result<Result<Pieces, Fault>> {
        let Some(index) = it.op_kinds().position(|kind| kind == OpKind::Memory) else {
            return Ok(Ok([None; 2]));
        };
        let read = |register| self.core.reg_read(unicorn_register(register)?).ok();
        let offset = it.virtual_address(index as u32, 0, |register, _, _| {
            if register.is_segment_register() { Some(0) } else { read(register) }
        });
        let (offset, selector) = (offset.zip(read(it.memory_segment())))
            .context("Unicorn does not give the registers of an x87 instruction's operand")?;
        let (memory, selector) = (&self.shared().memory, Selector(selector as u16));
        let access = if stores(it.mnemonic()) { Access::Write } else { Access::Read };
        let low = LOW_SEGMENTS.iter().find(|it| it.0.in_ring_3() == selector.in_ring_3());
        Ok(match memory.pieces(selector, offset as u32, it.memory_size().size()) {
            Ok(_) if access == Access::Write && memory.is_code(selector) => Err(Fault::WriteToCode),
            Ok(mut pieces) => Ok([pieces.next(), pieces.next()]),
            Err(_) if let Some(&(_, segment)) = low => Err(Fault::LowMemory(segment)),
            Err(_) if memory.size(selector).is_none() => Err(Fault::NullPointer),
            Err(_) => Err(Fault::PastSegment(access)),
        })
    }
}

/// For the general registers of 16 or 32 bits, and the segment registers.
pub(super) fn unicorn_register(register: Register) -> Option<Reg> {
    const GENERAL: [Reg; 8] =
        [Reg::EAX, Reg::ECX, Reg::EDX, Reg::EBX, Reg::ESP, Reg::EBP, Reg::ESI, Reg::EDI];
    const SEGMENTS: [Reg; 6] = [Reg::ES, Reg::CS, Reg::SS, Reg::DS, Reg::FS, Reg::GS];
    let all = if register.is_segment_register() { &SEGMENTS[..] } else { &GENERAL };
    all.get(register.number()).copied()
}
