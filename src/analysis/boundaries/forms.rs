//! Reading the operands of a comparison that is about to be made.

use borland::Real48;
use iced_x86::{Instruction, MemorySize, Mnemonic, OpKind, Register};

use super::Side;
use crate::cpu::unicorn::Operands;
use crate::spec::Extended;

/// A real is beside another within this share of the larger one, or of 1. The very next value is
/// seldom one that a computation can give.
const REAL_UNIT: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// The left operand less the right one.
    pub difference: f64,
    /// The greatest difference that counts as one beside.
    pub unit: f64,
}

impl Reading {
    pub fn side(self) -> Side {
        Side::of(self.difference)
    }

    /// It is at most 1 at the boundary and beside it.
    pub fn distance(self) -> f64 {
        self.difference.abs() / self.unit
    }

    pub fn meets(self, side: Side) -> bool {
        self.side() == side && self.distance() <= 1.0
    }

    fn of_reals(left: f64, right: f64) -> Option<Self> {
        let unit = REAL_UNIT * left.abs().max(right.abs()).max(1.0);
        Some(Self { difference: left - right, unit }).filter(|it| it.difference.is_finite())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Signedness {
    Signed,
    Unsigned,
    /// Only equality or the result's sign is asked for, so the shorter way round counts.
    Wrapping,
}

/// The operands of one instruction, or one of its operands and zero.
#[derive(Clone, Copy, Debug)]
pub(super) enum Part {
    Both(Instruction),
    WithZero(Instruction, u32),
}

impl Part {
    pub fn instruction(&self) -> &Instruction {
        let (Self::Both(it) | Self::WithZero(it, _)) = self;
        it
    }

    pub fn bits(&self) -> u32 {
        let it = self.instruction();
        let is_register = it.op0_kind() == OpKind::Register;
        8 * if is_register { it.op0_register().size() } else { it.memory_size().size() } as u32
    }

    fn read(&self, operands: &Operands) -> Option<[u64; 2]> {
        let pair = match self {
            Self::Both(it) => [operands.integer(it, 0)?, operands.integer(it, 1)?],
            Self::WithZero(it, index) => [operands.integer(it, *index)?, 0],
        };
        Some(pair.map(|it| u64::from(it) & ((1 << self.bits()) - 1)))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    /// The `unit` is 1, or the stride of a loop.
    Whole {
        low: Part,
        high: Option<Part>,
        signedness: Signedness,
        unit: u16,
    },
    /// A call of the runtime's routine, with the operands in registers.
    Real48,
    X87(Instruction),
}

impl Form {
    pub fn is_real(&self) -> bool {
        !matches!(self, Self::Whole { .. })
    }

    /// Gives `None` for an operand that cannot be read or is no finite number.
    pub fn read(&self, operands: &Operands) -> Option<Reading> {
        match self {
            Self::Whole { low, high, signedness, unit } => {
                let ([mut left, mut right], mut bits) = (low.read(operands)?, low.bits());
                if let Some(high) = high {
                    let [high_left, high_right] = high.read(operands)?;
                    (left, right) = (left | high_left << bits, right | high_right << bits);
                    bits += high.bits();
                }
                let signed = |it: u64| (it as i64) << (64 - bits) >> (64 - bits);
                let difference = match signedness {
                    Signedness::Signed => signed(left) - signed(right),
                    Signedness::Unsigned => left as i64 - right as i64,
                    Signedness::Wrapping => signed(left.wrapping_sub(right)),
                };
                Some(Reading { difference: difference as f64, unit: (*unit).into() })
            }
            Self::Real48 => {
                use Register::{AX, BX, CX, DI, DX, SI};
                Reading::of_reals(real48(operands, [AX, BX, DX])?, real48(operands, [CX, SI, DI])?)
            }
            Self::X87(it) => {
                let left = Extended::from_bytes(operands.x87().stack[0]);
                let right = x87_operand(it, operands)?;
                let mut reading = Reading::of_reals(left.to_f64(), right.to_f64())?;
                // An `f64` has fewer bits, and must not make unequal numbers equal.
                if reading.difference == 0.0 {
                    let places = left.last_places_from(right)? as f64;
                    reading.difference = places * reading.unit / REAL_UNIT / 2_f64.powi(63);
                }
                Some(reading)
            }
        }
    }
}

fn real48(operands: &Operands, registers: [Register; 3]) -> Option<f64> {
    let mut bytes = [0; 6];
    for (word, register) in bytes.chunks_mut(2).zip(registers) {
        word.copy_from_slice(&operands.register(register)?.to_le_bytes()[..2]);
    }
    Some(Real48::from_bytes(bytes).to_f64())
}

fn x87_operand(it: &Instruction, operands: &Operands) -> Option<Extended> {
    let on_stack = |index: usize| Some(Extended::from_bytes(*operands.x87().stack.get(index)?));
    let Some(last) = it.op_count().checked_sub(1) else {
        return if it.mnemonic() == Mnemonic::Ftst { Some(0.0.into()) } else { on_stack(1) };
    };
    if it.op_kind(last) == OpKind::Register {
        return on_stack(it.op_register(last).number());
    }
    let bytes = operands.memory(it, last)?;
    let number: f64 = match it.memory_size() {
        MemorySize::Float32 => f32::from_le_bytes(bytes.try_into().ok()?).into(),
        MemorySize::Float64 => f64::from_le_bytes(bytes.try_into().ok()?),
        MemorySize::Int16 => i16::from_le_bytes(bytes.try_into().ok()?).into(),
        _ => i32::from_le_bytes(bytes.try_into().ok()?).into(),
    };
    Some(number.into())
}
