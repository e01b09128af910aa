//! The sequences of instructions with which compilers compare two numbers.

use std::cmp::Ordering;

use iced_x86::{FlowControl, Instruction, Mnemonic, OpKind, Register};

use super::forms::{Form, Part, Signedness};
use super::jumps::Jumps;
use crate::image::disasm::{Destination, destination, instruction_at, instructions_from};
use crate::image::{Location, Program};

/// The status word reaches the flags within this many instructions.
const X87_TO_FLAGS: usize = 8;

/// A comparison whose operands can all be read in front of its first instruction.
pub(super) struct Pattern {
    pub form: Form,
    /// The last of these decide when the operands are equal. A helper leaves that to its caller.
    pub jumps: Vec<Jumps>,
    /// Whether the flags are those of the difference less one.
    pub borrows: bool,
    /// A later instruction that is part of it, and would pass for a comparison of its own.
    pub second: Option<Location>,
}

impl Pattern {
    fn new(form: Form, jumps: impl IntoIterator<Item = Jumps>) -> Self {
        Self { form, jumps: jumps.into_iter().collect(), borrows: false, second: None }
    }

    fn of_halves(low: Part, high: Part, jumps: Vec<Jumps>, second: Option<Location>) -> Self {
        let mut kinds = jumps.iter().map(|it| it.signedness);
        let signedness = kinds.find(|&it| it != Signedness::Wrapping);
        let signedness = signedness.unwrap_or(Signedness::Wrapping);
        let form = Form::Whole { low, high: Some(high), signedness, unit: 1 };
        Self { second, ..Self::new(form, jumps) }
    }
}

pub(super) struct Patterns<'a> {
    pub program: &'a Program,
    /// The entries of the runtime's comparison of Reals.
    pub real_compare: &'a [Location],
}

pub(super) fn after(at: Location, it: &Instruction) -> Location {
    Location { offset: it.next_ip16(), ..at }
}

/// `cmp`, or one of the ways to compare a register with zero.
pub(super) fn plain_part(it: Instruction) -> Option<Part> {
    match it.mnemonic() {
        Mnemonic::Cmp => Some(Part::Both(it)),
        Mnemonic::Test | Mnemonic::Or | Mnemonic::And if has_one_register(&it) => {
            Some(Part::WithZero(it, 0))
        }
        _ => None,
    }
}

fn has_one_register(it: &Instruction) -> bool {
    it.op0_register() != Register::None && it.op0_register() == it.op1_register()
}

impl Patterns<'_> {
    /// The comparison that begins with `it`. `before` is the instruction in front of it.
    pub fn at(
        &self,
        at: Location,
        it: Instruction,
        before: Option<Instruction>,
    ) -> Option<Pattern> {
        use Mnemonic::{Fcom, Fcomp, Fcompp, Ficom, Ficomp, Ftst, Fucom, Fucomp, Fucompp};
        let jumps = |from| Jumps::from(self.program, from);
        match it.mnemonic() {
            Mnemonic::Call => {
                self.callee(at, &it).filter(|it| self.real_compare.contains(it))?;
                Some(Pattern::new(Form::Real48, jumps(after(at, &it))))
            }
            Fcom | Fcomp | Fcompp | Ficom | Ficomp | Ftst | Fucom | Fucomp | Fucompp => {
                let code = instructions_from(self.program, at).take(X87_TO_FLAGS);
                let mut code = code.take_while(|it| it.1.flow_control() == FlowControl::Next);
                let to_flags = code.find(|it| it.1.mnemonic() == Mnemonic::Sahf);
                Some(Pattern::new(Form::X87(it), to_flags.and_then(|it| jumps(after(it.0, &it.1)))))
            }
            Mnemonic::Or if !has_one_register(&it) => self.long_zero(at, it, before),
            _ => (self.subtraction(at, it, before))
                .or_else(|| self.halves(at, it))
                .or_else(|| self.plain(at, it, before)),
        }
    }

    pub fn callee(&self, at: Location, it: &Instruction) -> Option<Location> {
        match destination(self.program, at, it).filter(|_| it.mnemonic() == Mnemonic::Call)? {
            Destination::Code(to) => Some(to),
            _ => None,
        }
    }

    fn plain(&self, at: Location, it: Instruction, before: Option<Instruction>) -> Option<Pattern> {
        let is_subtraction = it.mnemonic() == Mnemonic::Sub && !has_one_register(&it);
        let low = plain_part(it).or(is_subtraction.then_some(Part::Both(it)))?;
        let jumps = Jumps::from(self.program, after(at, &it))?;
        let feeds = |mnemonic| {
            before.filter(|before| {
                let register = before.op0_register();
                before.mnemonic() == mnemonic && register.is_gpr() && register == it.op0_register()
            })
        };
        // A test of some bits has no boundary.
        if matches!(low, Part::WithZero(..)) && feeds(Mnemonic::And).is_some() {
            return None;
        }
        let is_loop = jumps.end(Ordering::Less) < at && it.try_immediate(1).is_ok();
        let stride = feeds(Mnemonic::Add).and_then(|it| it.try_immediate(1).ok());
        let unit = stride.filter(|_| is_loop).map_or(1, |it| (it as i16).unsigned_abs().max(1));
        let form = Form::Whole { low, high: None, signedness: jumps.signedness, unit };
        Some(Pattern::new(form, [jumps]))
    }

    /// `sub` and `sbb`, or `stc` and two of `sbb`. An `or` may join the halves of the result.
    fn subtraction(
        &self,
        at: Location,
        low: Instruction,
        before: Option<Instruction>,
    ) -> Option<Pattern> {
        let borrows = low.mnemonic() == Mnemonic::Sbb && before?.mnemonic() == Mnemonic::Stc;
        let mut code = instructions_from(self.program, at).skip(1);
        let (high_at, high) = code.next().filter(|it| it.1.mnemonic() == Mnemonic::Sbb)?;
        let [low_part, high_part] = [low, high].map(Part::Both);
        let subtracts = borrows || matches!(low.mnemonic(), Mnemonic::Sub | Mnemonic::Cmp);
        // `sbb ax, ax` only turns the carry into a number.
        if !subtracts || has_one_register(&high) || [low_part.bits(), high_part.bits()] != [16; 2] {
            return None;
        }
        let joined = code.next().filter(|it| it.1.mnemonic() == Mnemonic::Or);
        let (last_at, last) = joined.unwrap_or((high_at, high));
        let jumps = Jumps::from(self.program, after(last_at, &last)).into_iter().collect();
        let pattern = Pattern::of_halves(low_part, high_part, jumps, joined.map(|it| it.0));
        Some(Pattern { borrows, ..pattern })
    }

    /// One half is compared, and the other if that was equal.
    fn halves(&self, at: Location, it: Instruction) -> Option<Pattern> {
        let word = |it| plain_part(it).filter(|it| it.bits() == 16);
        let (first, first_jumps) = (word(it)?, Jumps::from(self.program, after(at, &it))?);
        let second_at = first_jumps.end(Ordering::Equal);
        let is_direct = first_jumps.at == after(at, &it) && second_at > at;
        let is_only_if_equal =
            [Ordering::Less, Ordering::Greater].iter().all(|&it| first_jumps.end(it) != second_at);
        let second = word(instruction_at(self.program, second_at)?)
            .filter(|_| is_direct && is_only_if_equal)?;
        let second_jumps = Jumps::from(self.program, after(second_at, second.instruction()));
        // The low half has no sign.
        let may_be_low = second_jumps.is_none_or(|it| it.signedness != Signedness::Signed);
        let is_ordered = first_jumps.goes_three_ways()
            && second_jumps.is_some_and(|it| it.signedness == Signedness::Unsigned)
            && !is_same_operand(first.instruction(), second.instruction());
        let is_equality = first_jumps.asks_only_if_equal()
            && second_jumps.is_some_and(|it| it.asks_only_if_equal());
        let (low, high) = match () {
            () if may_be_low && (is_ordered || are_halves(&second, &first)) => (second, first),
            () if is_equality && are_halves(&first, &second) => (first, second),
            () => return None,
        };
        let jumps = [first_jumps].into_iter().chain(second_jumps).collect();
        Some(Pattern::of_halves(low, high, jumps, Some(second_at)))
    }

    /// `or` of the two halves of a number.
    fn long_zero(
        &self,
        at: Location,
        it: Instruction,
        before: Option<Instruction>,
    ) -> Option<Pattern> {
        let jumps = Jumps::from(self.program, after(at, &it)).filter(Jumps::asks_only_if_equal)?;
        let [first, second] = [0, 1].map(|index| Part::WithZero(it, index));
        if first.bits() != 16 || it.try_immediate(1).is_ok() {
            return None;
        }
        let is_high_first = it.op0_register() == Register::DX
            || before.is_some_and(|before| is_next_word((&it, 1), (&before, 1)));
        let (low, high) = if is_high_first { (second, first) } else { (first, second) };
        Some(Pattern::of_halves(low, high, vec![jumps], None))
    }
}

fn is_same_operand(a: &Instruction, b: &Instruction) -> bool {
    let place = |it: &Instruction| {
        let is_memory = it.op0_kind() == OpKind::Memory;
        (it.op0_register(), is_memory.then(|| (it.memory_base(), it.memory_displacement32())))
    };
    place(a) == place(b)
}

/// Whether one operand of each has the two halves of a number, in memory or in DX and AX.
fn are_halves(low: &Part, high: &Part) -> bool {
    let (low, high) = (low.instruction(), high.instruction());
    (0..2).any(|index| {
        (low.op_register(index), high.op_register(index)) == (Register::AX, Register::DX)
            || is_next_word((low, index), (high, index))
    })
}

fn is_next_word(low: (&Instruction, u32), high: (&Instruction, u32)) -> bool {
    let address = |(it, index): (&Instruction, u32), distance: u16| {
        let offset = (it.memory_displacement32() as u16).wrapping_add(distance);
        let registers = (it.memory_segment(), it.memory_base(), it.memory_index());
        (it.op_kind(index) == OpKind::Memory).then_some((registers, offset))
    };
    address(low, 2).is_some_and(|next| Some(next) == address(high, 0))
}
