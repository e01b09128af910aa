//! A call that came to no result, with the place and the code there.

use super::{Host, Original};
use crate::disasm;
use crate::engine::machine::Registers;
use crate::ne::{FarPtr, Location};

const FAR_CALL: u8 = 0x9a;
const FAR_CALL_BYTES: u16 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FailureKind {
    /// The processor, or the system around it, refused an instruction or a call.
    Fault,
    Runaway,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    /// `None` outside the program's own code.
    pub at: Option<Location>,
    message: String,
}

impl<H: Host> Original<H> {
    pub(super) fn failure(
        &mut self,
        kind: FailureKind,
        words: &str,
        registers: &Registers,
    ) -> Failure {
        let mut pointer = registers.instruction();
        if self.guest.host.is_import(pointer) {
            pointer = self.call_site(registers).unwrap_or(pointer);
        }
        let program = &self.target.program;
        let at = self.guest.location_of(pointer);
        let message = match at {
            Some(at) => {
                let line = program.symbols.line(at);
                let line =
                    line.map_or_else(String::new, |(file, line)| format!(" ({file}:{line})"));
                let (place, code) = (program.symbols.describe(at), disasm::excerpt(program, at));
                format!("{words}\n  at {place}{line}\n{code}")
            }
            None => {
                format!("{words}\n  outside the program, at {pointer}{}", self.code_at(pointer))
            }
        };
        Failure { kind, at, message }
    }

    /// The call that the return address on the stack comes from, or else what follows it.
    fn call_site(&mut self, registers: &Registers) -> Option<FarPtr> {
        let back = self.guest.far_at(registers.stack_top()).ok()?;
        let call = back.plus(FAR_CALL_BYTES.wrapping_neg());
        let mut opcode = [0];
        let is_direct = self.guest.host.read(call, &mut opcode).is_ok() && opcode == [FAR_CALL];
        Some(if is_direct { call } else { back })
    }

    fn code_at(&mut self, at: FarPtr) -> String {
        let left = self.guest.host.segment_size(at.selector).unwrap_or_default();
        let mut bytes = vec![0; left.saturating_sub(at.offset.into()).min(15) as usize];
        let read = self.guest.host.read(at, &mut bytes).ok();
        let instruction = read.and_then(|()| disasm::decode(&bytes, at.offset));
        instruction.map_or_else(String::new, |it| format!(": {}", disasm::plain_text(&it)))
    }
}
