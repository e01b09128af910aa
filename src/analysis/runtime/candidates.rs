//! The places in a program that are worth running to see whether a routine starts there.

use std::collections::{BTreeMap, HashSet};

use iced_x86::{FlowControl, Instruction, Mnemonic, OpKind};

use crate::image::disasm::{instruction_at, near_target, sweep};
use crate::image::functions::far_targets;
use crate::image::ne::EntryTarget;
use crate::image::{Location, Program, SegmentNumber};

/// The routines are short, and do their work in near subroutines.
const MAX_INSTRUCTIONS: usize = 400;
/// The instructions that a routine may run before it falls into another.
const MAX_SET_UP: usize = 12;
const MAX_TABLE_REALS: u16 = 16;
const REAL_BYTES: u16 = 6;

/// Each place, and whether the program calls it or exports it.
pub(super) fn places(program: &Program) -> BTreeMap<Location, bool> {
    let mut places = BTreeMap::new();
    let mut add = |at, called| *places.entry(at).or_default() |= called;
    program.symbols.iter().for_each(|(_, at)| add(at, false));
    for entry in &program.file.entries {
        if let EntryTarget::Code(at) = entry.target {
            add(at, entry.exported);
        }
    }
    for (segment, number) in program.file.segments.iter().zip(1..) {
        far_targets(segment).for_each(|at| add(at, true));
        if segment.is_data() {
            continue;
        }
        add(Location::new(number, 0), false);
        for instruction in sweep(segment) {
            match instruction.flow_control() {
                FlowControl::Call if let Some(offset) = near_target(&instruction) => {
                    add(Location::new(number, offset), true);
                }
                _ if ends_flow(&instruction) => {
                    add(Location::new(number, instruction.next_ip16()), false);
                }
                _ => {}
            }
        }
    }
    places.retain(|at, _| program.file.segment(at.segment).is_some_and(|it| !it.is_data()));
    places
}

fn ends_flow(instruction: &Instruction) -> bool {
    use FlowControl::{IndirectBranch, Return, UnconditionalBranch};
    matches!(instruction.flow_control(), Return | UnconditionalBranch | IndirectBranch)
}

/// Whether some way leads to a far return without leaving the segment. This also rules out a
/// program's own wrapper around a routine.
pub(super) fn can_return_alone(program: &Program, start: Location) -> bool {
    let mut seen = HashSet::new();
    let mut waiting = vec![start.offset];
    while let Some(offset) = waiting.pop().filter(|_| seen.len() < MAX_INSTRUCTIONS) {
        let at = Location { offset, ..start };
        let Some(it) = instruction_at(program, at).filter(|_| seen.insert(offset)) else {
            continue;
        };
        let near = near_target(&it);
        match it.flow_control() {
            FlowControl::Return if it.mnemonic() == Mnemonic::Retf => {
                return it.op_count() == 0 || it.immediate16() <= 2;
            }
            FlowControl::Next => waiting.push(it.next_ip16()),
            FlowControl::Call => waiting.extend(near.map(|_| it.next_ip16())),
            FlowControl::UnconditionalBranch => waiting.extend(near),
            FlowControl::ConditionalBranch => {
                waiting.extend(near.into_iter().chain([it.next_ip16()]));
            }
            _ => {}
        }
    }
    false
}

/// The instructions that `start` runs into. One routine often begins by setting up the operands
/// of the next, as `Cos` does for `Sin`. Unless `start` is known to be a routine, the set-up may
/// only copy registers, as squaring does.
pub(super) fn fallen_into(
    program: &Program,
    start: Location,
    is_routine: bool,
) -> impl Iterator<Item = Location> {
    let next = move |&at: &Location| {
        let it = instruction_at(program, at)?;
        let copies =
            it.mnemonic() == Mnemonic::Mov && it.op_kinds().all(|kind| kind == OpKind::Register);
        let goes_on = copies || (is_routine && !ends_flow(&it));
        let offset = at.offset.checked_add(it.len() as u16).filter(|_| goes_on)?;
        Some(Location { offset, ..at })
    };
    std::iter::successors(Some(start), next).skip(1).take(MAX_SET_UP)
}

/// The places that a table of Reals would separate from the code in front of it.
pub(super) fn behind_tables(program: &Program, segment: SegmentNumber) -> Vec<Location> {
    let code = sweep(&program.file.segments[segment.index()]);
    (code.filter(ends_flow))
        .flat_map(|it| {
            (1..=MAX_TABLE_REALS).map(move |n| it.next_ip16().checked_add(n * REAL_BYTES))
        })
        .filter_map(|offset| Some(Location { segment, offset: offset? }))
        .filter(|&at| can_return_alone(program, at))
        .collect()
}
