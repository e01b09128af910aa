//! Arguments, locals and results: into the stack and the registers, and out again.

use std::ops::Range;

use anyhow::{Context, Result};
use rustc_apfloat::ieee::Single;
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::{EngineMachine, Guest};
use crate::machine::{Convention, FarPtr, Registers, Selector};
use crate::spec::{
    Entry, Exit, Extended, Field, Layout, OutputPlace, Parameter, Passing, Place, Scalar,
    Signature, State, Type, Value, x87_float,
};

/// The least room on each side of BP for a frame, beyond the fields named there.
const FRAME_MARGIN: usize = 256;
/// Below BP a frame gets more if the stack can spare it, since one Pascal string fills the margin.
const MOST_LOCALS: usize = 4096;
/// Where Windows keeps the lowest offset of a stack, in its segment.
const STACK_LIMIT: u16 = 0x0a;

/// Where a call's caller left things.
#[derive(Clone, Default)]
pub struct Frame {
    /// SP at the first instruction.
    pub entry_sp: u16,
    /// BP of a fragment, or of a nested procedure's parent.
    pub base: FarPtr,
    /// The offsets of that frame, if there is one.
    pub locals: Range<u16>,
    /// The room for each result that is not in registers, then each `var` parameter.
    pub buffers: Vec<FarPtr>,
    pub lent: Vec<Lent>,
}

/// Bytes of the caller's that a call can reach and that are not read back: a `const` parameter, or
/// what lies between the fields of a struct that is a `var` parameter or a result.
#[derive(Clone)]
pub struct Lent {
    /// `None` is a result.
    pub parameter: Option<usize>,
    /// Where the value starts, or the element of an array.
    pub start: u16,
    pub offsets: Range<u16>,
}

impl Lent {
    fn gaps(parameter: Option<usize>, kind: &Type, start: u16) -> Vec<Self> {
        match kind {
            Type::Scalar(_) => Vec::new(),
            Type::Array(element, count) => (0..*count)
                .flat_map(|it| Self::gaps(parameter, element, start + (it * element.size()) as u16))
                .collect(),
            Type::Struct(_) => {
                let mut is_field = vec![false; kind.size()];
                kind.scalars("")
                    .iter()
                    .for_each(|(_, it, at)| is_field[*at..][..it.size()].fill(true));
                let mut end = start;
                let gaps = is_field.chunk_by(|a, b| a == b).filter_map(|run| {
                    let offsets = end..end + run.len() as u16;
                    end = offsets.end;
                    (!run[0]).then_some(Self { parameter, start, offsets })
                });
                gaps.collect()
            }
        }
    }
}

/// The bytes in each part of a return address.
pub(super) fn part_size(is_wide: bool) -> u16 {
    if is_wide { 4 } else { 2 }
}

pub(super) fn return_size(entry: &Entry) -> u16 {
    match entry.exit {
        Exit::FarReturn => 2 * part_size(entry.is_wide),
        Exit::NearReturn => part_size(entry.is_wide),
        Exit::Until(_) => entry
            .fragment_arguments
            .map_or(0, |it| part_size(entry.is_wide) * if it.near { 1 } else { 2 }),
    }
}

pub(super) fn reserve(registers: &mut Registers, bytes: usize) -> Result<FarPtr> {
    let below = usize::from(registers.sp).checked_sub(bytes.next_multiple_of(2));
    registers.sp = below.context("the arguments do not fit on the program's stack")? as u16;
    Ok(registers.stack_top())
}

fn pointer_bytes(pointer: FarPtr) -> [u8; 4] {
    pointer.to_bits().to_le_bytes()
}

impl<M: EngineMachine> Guest<M> {
    pub(super) fn push(&mut self, registers: &mut Registers, bytes: &[u8]) -> Result<FarPtr> {
        let at = reserve(registers, bytes.len())?;
        self.machine.write(at, bytes).map(|()| at)
    }

    /// Where the function that `registers` are at the start of will return to.
    pub(super) fn caller(
        &mut self,
        registers: &Registers,
        near: bool,
        is_wide: bool,
    ) -> Result<FarPtr> {
        let mut word = |distance| {
            let mut bytes = [0; 2];
            let read = self.machine.read(registers.stack_top().plus(distance), &mut bytes);
            read.map(|()| u16::from_le_bytes(bytes))
        };
        let selector = if near { registers.cs } else { Selector(word(part_size(is_wide))?) };
        Ok(FarPtr::new(selector, word(0)?))
    }

    /// Sets `registers` and the stack as the entry's caller would have.
    pub(super) fn enter(
        &mut self,
        entry: &Entry,
        args: &[Value],
        (layout, state): (&Layout, &State),
        registers: &mut Registers,
    ) -> Result<Frame> {
        let locals = &layout.fields()[entry.locals.clone()];
        if let Some(arguments) = entry.fragment_arguments {
            return self.enter_fragment((entry, arguments), args, (locals, state), registers);
        }
        let top = registers.sp;
        if entry.nested || matches!(entry.exit, Exit::Until(_)) || !locals.is_empty() {
            open_frame(locals, self.room_for_locals(registers)?, registers)?;
        }
        let base = FarPtr::new(registers.ss, registers.bp);
        let mut frame = Frame { base, locals: registers.sp..top, ..Frame::default() };
        self.write_locals((locals, state), base, registers)?;
        self.pass_arguments(&entry.signature, args, registers, &mut frame)?;
        if entry.nested {
            self.push(registers, &base.offset.to_le_bytes())?;
        }
        let start = self.pointer_to(entry.at);
        let back = self.machine.return_address();
        let parts: &[u16] = match entry.exit {
            Exit::FarReturn => &[back.selector.0, back.offset],
            // The entry is the one address in its segment that is sure to be an instruction.
            Exit::NearReturn => &[start.offset],
            Exit::Until(_) => &[],
        };
        for &part in parts {
            self.push(
                registers,
                &u32::from(part).to_le_bytes()[..part_size(entry.is_wide).into()],
            )?;
        }
        (registers.cs, registers.ip) = (start.selector, start.offset);
        Ok(Frame { entry_sp: registers.sp, ..frame })
    }

    pub(super) fn room_for_locals(&mut self, registers: &Registers) -> Result<usize> {
        let limit = self.far_at(FarPtr::new(registers.ss, STACK_LIMIT))?.offset;
        let spare = if limit == 0 { 0 } else { registers.sp.saturating_sub(limit) / 4 };
        Ok(usize::from(spare).clamp(FRAME_MARGIN, MOST_LOCALS))
    }

    pub(super) fn write_locals(
        &mut self,
        (locals, state): (&[Field], &State),
        base: FarPtr,
        registers: &mut Registers,
    ) -> Result<()> {
        for field in locals {
            let bytes = self.encode(&Type::Scalar(field.scalar), &state.get(field))?;
            match &field.place {
                Place::Registers(group) => registers.put_bytes(group, &bytes),
                Place::Frame(distance) => {
                    self.machine.write(base.plus(*distance as u16), &bytes)?
                }
                Place::Memory(_) => {}
            }
        }
        Ok(())
    }

    pub(super) fn pass_arguments(
        &mut self,
        signature: &Signature,
        args: &[Value],
        registers: &mut Registers,
        Frame { buffers, lent, .. }: &mut Frame,
    ) -> Result<()> {
        for output in signature.outputs.iter().filter(|it| it.place == OutputPlace::Buffer) {
            let at = self.push(registers, &vec![0; output.kind.size()])?;
            buffers.push(at);
            lent.extend(Lent::gaps(None, &output.kind, at.offset));
        }
        let mut pushed: Vec<_> = buffers.iter().map(|&at| pointer_bytes(at).to_vec()).collect();
        let mut open = args.iter();
        for (index, parameter) in signature.parameters.iter().enumerate() {
            let value = parameter.fixed.as_ref().or_else(|| open.next());
            let mut bytes = (value.context("it has no value"))
                .and_then(|value| self.encode(&parameter.kind, value))
                .with_context(|| format!("the argument `{}`", parameter.name))?;
            if let Passing::Reference { near, is_var } = parameter.passing {
                let at = self.push(registers, &bytes)?;
                if is_var {
                    buffers.push(at);
                    lent.extend(Lent::gaps(Some(index), &parameter.kind, at.offset));
                } else {
                    let offsets = at.offset..at.offset + bytes.len() as u16;
                    lent.push(Lent { parameter: Some(index), start: at.offset, offsets });
                }
                bytes = pointer_bytes(at)[..if near { 2 } else { 4 }].to_vec();
            }
            if parameter.registers.is_empty() {
                // C passes a signed byte as a signed word.
                let negative = parameter.kind == Type::Scalar(Scalar::I8) && bytes[0] >= 0x80;
                bytes.resize(bytes.len().next_multiple_of(2), if negative { 0xff } else { 0 });
                pushed.push(bytes);
            } else {
                registers.put_bytes(&parameter.registers, &bytes);
            }
        }
        if signature.convention == Convention::Pascal {
            pushed.reverse();
        }
        self.push(registers, &pushed.concat()).map(drop)
    }

    pub(super) fn read_locals(
        &mut self,
        entry: &Entry,
        frame: &Frame,
        (layout, state): (&Layout, &mut State),
        registers: &Registers,
    ) -> Result<()> {
        for field in &layout.fields()[entry.locals.clone()] {
            let kind = Type::Scalar(field.scalar);
            let value = match &field.place {
                Place::Registers(group) => self.decode(&kind, &registers.bytes_in(group)),
                Place::Frame(distance) => self.read(&kind, frame.base.plus(*distance as u16)),
                Place::Memory(_) => continue,
            };
            state.set(field, &value.with_context(|| format!("the field `{}`", field.name))?)?;
        }
        Ok(())
    }

    /// Reads the entry's own fields into the state, and gives its results.
    pub(super) fn leave(
        &mut self,
        entry: &Entry,
        frame: &Frame,
        locals: (&Layout, &mut State),
        registers: &Registers,
    ) -> Result<Vec<Value>> {
        self.read_locals(entry, frame, locals, registers)?;
        let mut buffers = frame.buffers.iter().copied();
        let mut results = Vec::new();
        for output in &entry.signature.outputs {
            results.push(match &output.place {
                OutputPlace::Registers(group) => {
                    self.decode(&output.kind, &registers.bytes_in(group))
                }
                OutputPlace::Buffer => self.read(&output.kind, buffers.next().unwrap_or_default()),
                OutputPlace::Float => self.machine.pop_float().map(|it| rounded(it, &output.kind)),
            }?);
        }
        let variables = entry.signature.parameters.iter().filter(|it| it.is_var());
        for (parameter, at) in variables.zip(buffers) {
            results.push(self.read(&parameter.kind, at)?);
        }
        Ok(results)
    }

    /// The values of the `wanted` parameters of a function whose arguments start at `lowest`.
    pub fn arguments(
        &mut self,
        signature: &Signature,
        wanted: impl Fn(&Parameter) -> bool,
        lowest: FarPtr,
        registers: &Registers,
    ) -> Result<Vec<Value>> {
        let (mut values, mut before, total) = (Vec::new(), 0, signature.stack_size());
        for parameter in &signature.parameters {
            let offset = match signature.convention {
                Convention::C => before,
                Convention::Pascal => total - before - parameter.stack_size(),
            };
            before += parameter.stack_size();
            if wanted(parameter) {
                let value = self.argument(parameter, lowest.plus(offset as u16), registers);
                values.push(value.with_context(|| format!("the argument `{}`", parameter.name))?);
            }
        }
        Ok(values)
    }

    fn argument(
        &mut self,
        parameter: &Parameter,
        at: FarPtr,
        registers: &Registers,
    ) -> Result<Value> {
        let mut bytes = registers.bytes_in(&parameter.registers);
        if bytes.is_empty() {
            bytes.resize(parameter.stack_size(), 0);
            self.machine.read(at, &mut bytes)?;
        }
        let word = |index: usize| u16::from_le_bytes([bytes[2 * index], bytes[2 * index + 1]]);
        match parameter.passing {
            Passing::Value => self.decode(&parameter.kind, &bytes),
            Passing::Reference { near, .. } => {
                let selector = if near { registers.ds } else { Selector(word(1)) };
                self.read(&parameter.kind, FarPtr::new(selector, word(0)))
            }
        }
    }
}

/// Makes BP the base of a frame that has room for `locals`, and `below` bytes under them.
fn open_frame(locals: &[Field], below: usize, registers: &mut Registers) -> Result<()> {
    let (mut lowest, mut highest) = (0, 0);
    for field in locals {
        if let Place::Frame(distance) = field.place {
            lowest = lowest.min(i32::from(distance));
            highest = highest.max(i32::from(distance) + field.scalar.size() as i32);
        }
    }
    registers.bp = reserve(registers, highest as usize + FRAME_MARGIN)?.offset;
    reserve(registers, lowest.unsigned_abs() as usize + below).map(drop)
}

/// What the caller's `fstp` or `fistp` would store.
pub(super) fn rounded(extended: [u8; 10], kind: &Type) -> Value {
    let value = Extended::from_bytes(extended);
    match kind {
        Type::Scalar(Scalar::F32) => {
            let single: Single = x87_float(value).convert(&mut false).value;
            Value::F32(f32::from_bits(single.to_bits() as u32))
        }
        Type::Scalar(Scalar::F64) => Value::F64(value.to_f64()),
        Type::Scalar(Scalar::Comp) => {
            let whole = x87_float(value).to_i128_r(64, Round::NearestTiesToEven, &mut false);
            // The lowest value also stands for all that does not fit.
            let fits = !whole.status.contains(Status::INVALID_OP);
            Value::Int(if fits { whole.value as i64 } else { i64::MIN })
        }
        _ => value.into(),
    }
}
