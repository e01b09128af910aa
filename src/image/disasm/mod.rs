//! The program's code as text, and what can be read from it without running it.

mod listing;
mod x87;

use std::collections::BTreeSet;

use iced_x86::{
    Code, Decoder, DecoderOptions, FlowControl, Formatter, Instruction, IntelFormatter, Mnemonic,
    OpKind,
};

pub use listing::{Extent, Listing};
pub use x87::X87Instruction;

use crate::image::ne::{Relocation, RelocationTarget, Segment};
use crate::image::{Location, Program, catalog};

const LINES_BEFORE: usize = 3;
const LINES_AFTER: usize = 2;

/// How a function returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Return {
    pub near: bool,
    /// Whether each part of the return address has 32 bits.
    pub is_wide: bool,
    /// The bytes of arguments that it removes.
    pub pops: u16,
}

impl Return {
    /// Gives `None` if the instruction is no return.
    pub fn of(it: &Instruction) -> Option<Self> {
        (it.flow_control() == FlowControl::Return).then(|| Self {
            near: it.mnemonic() == Mnemonic::Ret,
            is_wide: matches!(
                it.code(),
                Code::Retnd | Code::Retnd_imm16 | Code::Retfd | Code::Retfd_imm16
            ),
            pops: if it.op_count() == 0 { 0 } else { it.immediate16() },
        })
    }
}

/// The instruction at `at`, as the file has it: before relocation.
pub fn instruction_at(program: &Program, at: Location) -> Option<Instruction> {
    instruction_in(program.file.segment(at.segment)?, at.offset)
}

pub(super) fn instruction_in(segment: &Segment, offset: u16) -> Option<Instruction> {
    let (bytes, bitness) = (segment.data.get(offset.into()..)?, segment.bitness());
    x87::decode_emulated(bytes, offset, bitness).or_else(|| decode(bytes, offset, bitness))
}

pub fn decode(bytes: &[u8], offset: u16, bitness: u32) -> Option<Instruction> {
    let instruction =
        Decoder::with_ip(bitness, bytes, offset.into(), DecoderOptions::NONE).decode();
    (!instruction.is_invalid()).then_some(instruction)
}

/// Decodes all of a segment from its start, with no regard to what is data.
pub fn sweep(segment: &Segment) -> impl Iterator<Item = Instruction> {
    Decoder::new(segment.bitness(), &segment.data, DecoderOptions::NONE).into_iter()
}

/// The offset that a direct near jump or call leads to, if a segment can have it.
pub fn near_target(it: &Instruction) -> Option<u16> {
    let is_near = matches!(it.op0_kind(), OpKind::NearBranch16 | OpKind::NearBranch32);
    it.near_branch_target().try_into().ok().filter(|_| is_near)
}

fn is_far(it: &Instruction) -> bool {
    matches!(it.op0_kind(), OpKind::FarBranch16 | OpKind::FarBranch32)
}

/// Whether this is an `int 0x21` behind `mov ah, 0x4c` or `mov ax, 0x4c..`.
pub fn is_exit(program: &Program, at: Location, instruction: &Instruction) -> bool {
    let data = &program.file.segments[at.segment.index()].data;
    let code = &data[..usize::from(at.offset) + instruction.len()];
    instruction.mnemonic() == Mnemonic::Int
        && matches!(code, [.., 0xb4, 0x4c, 0xcd, 0x21] | [.., 0xb8, _, 0x4c, 0xcd, 0x21])
}

/// Where a jump or call leads.
pub enum Destination {
    Code(Location),
    Import,
    Unknown,
}

/// Gives `None` if the instruction is no jump or call.
pub fn destination(program: &Program, at: Location, it: &Instruction) -> Option<Destination> {
    let relocation = || relocation_in(program, at, it).map(|found| (found, &found.target));
    Some(match (it.op0_kind(), it.flow_control()) {
        _ if let Some(offset) = near_target(it) => Destination::Code(Location { offset, ..at }),
        _ if is_far(it) => match relocation() {
            Some((relocation, RelocationTarget::Internal(place))) => {
                Destination::Code(far_target(relocation, *place, it))
            }
            Some((_, RelocationTarget::Import(_))) => Destination::Import,
            _ => Destination::Unknown,
        },
        (OpKind::NearBranch32, _)
        | (_, FlowControl::IndirectBranch | FlowControl::IndirectCall) => Destination::Unknown,
        _ => return None,
    })
}

/// The first return that jumps and branches lead to from `start`.
pub fn first_return(program: &Program, start: Location) -> Option<Return> {
    let mut seen = BTreeSet::new();
    let mut waiting = vec![start.offset];
    while let Some(offset) = waiting.pop() {
        let at = Location { offset, ..start };
        let Some(it) = instruction_at(program, at).filter(|_| seen.insert(offset)) else {
            continue;
        };
        let jump = near_target(&it);
        match it.flow_control() {
            FlowControl::Return => return Return::of(&it),
            FlowControl::UnconditionalBranch => waiting.extend(jump),
            FlowControl::ConditionalBranch => {
                waiting.extend(jump.into_iter().chain([it.next_ip16()]))
            }
            FlowControl::IndirectBranch | FlowControl::Exception => {}
            _ => waiting.push(it.next_ip16()),
        }
    }
    None
}

/// An instruction with no regard to relocations.
pub fn plain_text(instruction: &Instruction) -> String {
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_show_branch_size(false);
    options.set_space_after_operand_separator(true);
    let mut text = String::new();
    formatter.format(instruction, &mut text);
    text
}

/// The instruction at `at`, with the real target of a call, jump or relocation.
pub fn text(program: &Program, at: Location, instruction: &Instruction) -> String {
    let plain = plain_text(instruction);
    let mnemonic = plain.split(' ').next().unwrap_or_default();
    let relocated = relocation_in(program, at, instruction);
    let target = relocated.and_then(|relocation| match &relocation.target {
        RelocationTarget::Internal(place) if is_far(instruction) => {
            Some(program.symbols.describe(far_target(relocation, *place, instruction)))
        }
        RelocationTarget::Internal(place) => Some(program.symbols.describe(*place)),
        RelocationTarget::Import(import) => Some(catalog::display(import)),
        RelocationTarget::OsFixup(_) => None,
    });
    match (near_target(instruction), target) {
        (_, Some(target)) if is_far(instruction) => format!("{mnemonic} far {target}"),
        (Some(offset), _) => {
            format!("{mnemonic} {}", program.symbols.describe(Location { offset, ..at }))
        }
        (_, Some(target)) => format!("{plain}  ; {target}"),
        (_, None) => plain,
    }
}

pub fn relocation_in<'a>(
    program: &'a Program,
    at: Location,
    instruction: &Instruction,
) -> Option<&'a Relocation> {
    let bytes = at.offset..at.offset.saturating_add(instruction.len() as u16);
    let relocations = &program.file.segments[at.segment.index()].relocations;
    relocations.iter().find(|it| it.sites.iter().any(|site| bytes.contains(site)))
}

/// Where a far call or jump leads, when `relocation` points it at `place`.
fn far_target(relocation: &Relocation, place: Location, instruction: &Instruction) -> Location {
    let whole = relocation.kind.width() >= 4 && !relocation.additive;
    let offset = if whole { 0 } else { instruction.far_branch16() };
    Location { offset: offset.wrapping_add(place.offset), ..place }
}

pub fn instructions_from(
    program: &Program,
    start: Location,
) -> impl Iterator<Item = (Location, Instruction)> {
    let at = move |offset| {
        let place = Location { offset, ..start };
        Some((place, instruction_at(program, place)?))
    };
    std::iter::successors(at(start.offset), move |(place, instruction)| {
        at(place.offset.checked_add(instruction.len() as u16)?)
    })
}

/// A few lines around `at`, which is marked. Lines before it are shown only if decoding from the
/// nearest symbol arrives exactly there.
pub fn excerpt(program: &Program, at: Location) -> String {
    let distance = program.symbols.nearest(at).map_or(0, |(_, distance)| distance);
    let before: Vec<_> =
        instructions_from(program, Location { offset: at.offset - distance, ..at })
            .take_while(|(place, _)| *place < at)
            .collect();
    let arrives = before.last().is_some_and(|(_, last)| last.next_ip16() == at.offset);
    let first = if arrives { before.len().saturating_sub(LINES_BEFORE) } else { before.len() };
    let after = instructions_from(program, at).take(1 + LINES_AFTER);
    let lines: Vec<_> = (before[first..].iter().copied().chain(after))
        .map(|(place, instruction)| {
            let mark = if place == at { '>' } else { ' ' };
            format!("  {mark} {place}  {}", text(program, place, &instruction))
        })
        .collect();
    if lines.is_empty() { format!("  > {at}  (not an instruction)") } else { lines.join("\n") }
}
