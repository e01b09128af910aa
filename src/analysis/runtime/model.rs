//! The inputs that a routine is tried on, and what the `borland` crate makes of them.

use borland::{Bp7, Calc, Real, Real48, RuntimeError, Tpw, long, real};

use super::RealDialect;
use crate::engine::operation::{LEFT_LONG, LEFT_REAL, Operation, RIGHT_LONG, RIGHT_REAL, Slot};
use crate::engine::port::Number;
use crate::machine::Registers;
use crate::spec::Extended;

/// Every operation has a result for the first pair, and each a different one.
const REALS: [(Real48, Real48); 18] = [
    (real!(5.7182818285), real!(1.3247179572)),
    (real!(-2.5), real!(7.0710678119)),
    (real!(0.0072973525693), real!(-1836.15267343)),
    (real!(-31415.926536), real!(-0.57721566490)),
    (real!(-0.3183098862), real!(-12.75)),
    (real!(1234567.5), real!(1234567.5)),
    (real!(0.6931471806), real!(0.6931471807)),
    (real!(0.6931471807), real!(0.6931471806)),
    (real!(19.0), real!(19.0001)),
    (Real48::ZERO, real!(3.3)),
    // These raise the errors 200, 205 and 207.
    (real!(3.3), Real48::ZERO),
    (real!(1.6e38), real!(1.5e38)),
    (real!(-1.6e38), real!(1.5e38)),
    (real!(1.0e30), real!(1.0e-30)),
    // The dialects differ: an exponent gap of 40, a short factor, and the least LongInt.
    (Real48::ONE, Real48::from_bytes([0x59, 0, 0, 0, 0, 0x40])),
    (Real48::ONE, Real48::from_bytes([0x59, 0, 0, 0, 0, 0xc0])),
    (Real48::from_bytes([0x81, 0xff, 0x35, 0x71, 0x9c, 0x22]), real!(65535.0)),
    (real!(-2147483648.0), real!(2.0)),
];

const LONGS: [(i32, i32); 7] = [
    (1_000_003, 97),
    (-1_000_003, 97),
    (2_000_000_011, -70_001),
    (-77, -1_000_000),
    (46_341, 46_349),
    (0, 5),
    (123_456, 0),
];

/// Seeds and ranges. Only a large range tells the formulas apart.
pub(super) const DRAWS: [(u32, u16); 8] = [
    (0x9e37_79b9, 52),
    (0x7f4a_7c15, 65_521),
    (0xf39c_c060, 60_013),
    (0x5ced_c834, 65_535),
    (0x1082_276b, 50_021),
    (0xf3a2_7251, 1),
    (0xffff_ffff, 0),
    (0, 64_007),
];

/// An input on which no operation raises an error.
pub(super) fn first_input() -> Input {
    Input { registers: with_reals(REALS[0]), stack_word: 1, near: false }
}

/// Every operation is tried on every probe, whatever it makes of the registers.
pub(super) fn probes() -> impl Iterator<Item = Registers> {
    let longs = LONGS.into_iter().map(|(left, right)| {
        let mut registers = Registers::default();
        registers.put_bytes(&LEFT_LONG, &left.to_le_bytes());
        registers.put_bytes(&RIGHT_LONG, &right.to_le_bytes());
        registers
    });
    REALS.into_iter().map(with_reals).chain(longs)
}

fn with_reals((left, right): (Real48, Real48)) -> Registers {
    let mut registers = Registers::default();
    registers.put_bytes(&LEFT_REAL, &left.to_bytes());
    registers.put_bytes(&RIGHT_REAL, &right.to_bytes());
    registers
}

/// The numbers in these slots. One on a stack is left out if it is not known.
pub fn read(
    slots: &[Slot],
    registers: &Registers,
    stack_word: Option<u16>,
    float: Option<[u8; 10]>,
) -> Vec<Number> {
    let read_one = |slot: &Slot| {
        let bytes = registers.bytes_in(slot.registers());
        Some(match slot {
            Slot::Real(_) => Number::Real(Real48::from_bytes(bytes.try_into().ok()?)),
            Slot::Long(_) => Number::Whole(i32::from_le_bytes(bytes.try_into().ok()?)),
            Slot::Word(register) => Number::Whole(register.get(*registers).into()),
            Slot::StackWord => Number::Whole(stack_word?.into()),
            Slot::Order => Number::Whole(registers.ordering() as i32),
            Slot::Float => Number::Real(exact_real(Extended::from_bytes(float?))?),
        })
    };
    slots.iter().filter_map(read_one).collect()
}

fn exact_real(float: Extended) -> Option<Real48> {
    let real: Real48 = float.to_f64().to_string().parse().ok()?;
    (Extended::from(real.to_f64()) == float).then_some(real)
}

pub(super) fn observed(operation: Operation, registers: &Registers) -> Vec<Number> {
    read(operation.results(), registers, None, None)
}

/// All that a routine may depend on.
#[derive(Clone, Copy, Default)]
pub(super) struct Input {
    pub registers: Registers,
    pub stack_word: u16,
    /// Whether the call is a near one.
    pub near: bool,
}

pub(super) fn expected(
    operation: Operation,
    dialect: RealDialect,
    input: &Input,
) -> Result<Vec<Number>, RuntimeError> {
    let operands = read(operation.operands(), &input.registers, None, None);
    dialect.compute(operation, &operands)
}

impl RealDialect {
    pub const ALL: [Self; 2] = [Self::Bp7, Self::Tpw];

    /// Gives an operation's results for its operands. One that needs a seed has none.
    pub fn compute(
        self,
        operation: Operation,
        operands: &[Number],
    ) -> Result<Vec<Number>, RuntimeError> {
        match self {
            Self::Bp7 => compute::<Bp7>(operation, operands),
            Self::Tpw => compute::<Tpw>(operation, operands),
        }
    }
}

fn compute<D: borland::Dialect>(
    operation: Operation,
    operands: &[Number],
) -> Result<Vec<Number>, RuntimeError> {
    let [(x, m), (y, n)] = [0, 1].map(|index| match operands.get(index) {
        Some(Number::Real(real)) => (real.to_dialect(), 0),
        Some(&Number::Whole(whole)) => (Real::<D>::from(whole), whole),
        None => (Real::ZERO, 0),
    });
    let real = |result: Calc<D>| Ok(vec![Number::Real(result.value()?.to_dialect())]);
    let whole = |result| Ok(vec![Number::Whole(result)]);
    match operation {
        Operation::Add => real(x + y),
        Operation::Sub => real(x - y),
        Operation::Mul => real(x * y),
        Operation::Div => real(x / y),
        Operation::Compare => whole(x.compare(y) as i32),
        Operation::Sqr => real(x.sqr()),
        Operation::Sqrt => real(x.sqrt()),
        Operation::Int => real(x.int()),
        Operation::Frac => real(x.frac()),
        Operation::Sin => real(x.sin()),
        Operation::Cos => real(x.cos()),
        Operation::Ln => real(x.ln()),
        Operation::Exp => real(x.exp()),
        Operation::ArcTan => real(x.arctan()),
        Operation::Trunc => whole(x.trunc()?),
        Operation::Round => whole(x.round()?),
        Operation::LongToReal => Ok(vec![Number::Real(x.to_dialect())]),
        Operation::LongMul => whole(long::mul(m, n)),
        Operation::LongDiv => long::div_rem(m, n)
            .map(|(quotient, remainder)| [quotient, remainder].map(Number::Whole).into()),
        Operation::RandomBelow
        | Operation::RandomReal
        | Operation::RandomX87
        | Operation::Rand
        | Operation::Srand => Ok(Vec::new()),
    }
}
