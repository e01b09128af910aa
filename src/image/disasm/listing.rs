//! A function or a run of instructions, with all that the symbols say about it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use iced_x86::{FlowControl, Instruction, Mnemonic, OpKind, Register};
use serde::Serialize;

use super::{Destination, destination, instruction_at, instructions_from, text};
use crate::image::functions::{Cuts, Node, Transfers, Walker};
use crate::image::{Address, Location, Program};

const VERSION: u32 = 1;

pub enum Extent {
    /// All that jumps and branches lead to.
    Function,
    Count(usize),
    /// The instructions that start in front of this address.
    Until(Address),
}

#[derive(Clone, Debug, Serialize)]
pub struct Listing {
    pub version: u32,
    /// The functions that call the first instruction.
    pub callers: Vec<String>,
    pub instructions: Vec<Line>,
    /// Why the listing may be incomplete.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Line {
    pub address: String,
    /// The bytes in hex, as the file has them before relocation.
    pub bytes: String,
    pub text: String,
    pub label: Option<String>,
    /// The name of the memory operand, if DS holds DGROUP.
    pub variable: Option<String>,
    /// What the runtime routine that it calls does.
    pub routine: Option<String>,
    /// The source line, as `FILE:LINE`.
    pub source: Option<String>,
    /// Whether bytes were skipped since the line before.
    pub after_gap: bool,
    #[serde(skip)]
    places: Places,
}

#[derive(Clone, Debug)]
struct Places {
    at: Location,
    leads_to: Option<Location>,
    is_call: bool,
    /// The memory operand, if it is a plain address and DS holds DGROUP.
    operand: Option<Location>,
}

type Found = BTreeMap<Location, Instruction>;

impl Listing {
    pub fn new(program: &Program, start: Location, extent: &Extent) -> Result<Self> {
        ensure!(
            start.segment.0 == 1 || !program.file.header.is_self_loading(),
            "the program is self-loading: only its own code can unpack the segment of {start}"
        );
        instruction_at(program, start).with_context(|| format!("no instruction is at {start}"))?;
        let mut notes = Vec::new();
        let found = match extent {
            Extent::Function => follow(program, start, &mut notes),
            Extent::Count(count) => run(program, start, |index, _| index < *count, &mut notes),
            Extent::Until(end) => {
                let later = end.direct().filter(|it| it.segment == start.segment && *it > start);
                let end = later
                    .with_context(|| format!("{end} does not follow {start} in its segment"))?;
                run(program, start, |_, at| at < end, &mut notes)
            }
        };
        let mut expected = None;
        let lines = found.iter().map(|(&at, instruction)| {
            let previous_end = expected.replace(instruction.next_ip16());
            Line::new(program, at, instruction, previous_end.is_some_and(|end| end < at.offset))
        });
        Ok(Self { version: VERSION, callers: Vec::new(), instructions: lines.collect(), notes })
    }

    /// Labels the runtime's routines, and says at each call of one what it does.
    pub fn name_routines(&mut self, routines: &BTreeMap<Location, &str>) {
        let name = |at| routines.get(&at).map(|it| (*it).to_owned());
        for line in &mut self.instructions {
            let Places { at, leads_to, .. } = line.places;
            line.label = line.label.take().or_else(|| name(at));
            line.routine = leads_to.and_then(name);
        }
    }

    /// Gives variables and called functions the names that a target has for them.
    pub fn name_places(
        &mut self,
        variable: impl Fn(Location) -> Option<String>,
        callee: impl Fn(Location) -> Option<String>,
    ) {
        for line in &mut self.instructions {
            let Places { leads_to, is_call, operand, .. } = line.places;
            line.variable = operand.and_then(&variable).or(line.variable.take());
            line.routine = leads_to.filter(|_| is_call).and_then(&callee).or(line.routine.take());
        }
    }

    /// The program's functions that it calls directly.
    pub fn callees(&self) -> impl Iterator<Item = Location> {
        let calls = self.instructions.iter().filter(|it| it.places.is_call);
        calls.filter_map(|it| it.places.leads_to)
    }
}

fn run(
    program: &Program,
    start: Location,
    wanted: impl Fn(usize, Location) -> bool,
    notes: &mut Vec<String>,
) -> Found {
    let all = instructions_from(program, start).enumerate();
    let found: Found =
        all.take_while(|&(index, (at, _))| wanted(index, at)).map(|(_, pair)| pair).collect();
    if let Some((_, last)) = found.last_key_value() {
        let next = Location { offset: last.next_ip16(), ..start };
        if next > start && wanted(found.len(), next) {
            notes.push(format!("no instruction is at {next}"));
        }
    }
    found
}

fn follow(program: &Program, start: Location, notes: &mut Vec<String>) -> Found {
    let nothing_seen = Transfers::default();
    let mut walker = Walker::new(program, Cuts::default(), &nothing_seen);
    walker.follows_calls = false;
    walker.walk(start, &[]);
    let mut found = Found::new();
    for (at, Node { instruction, flow }) in walker.graph.nodes {
        let Some(it) = instruction else {
            notes.push(format!("no instruction is at {at}"));
            continue;
        };
        found.insert(at, it);
        match it.flow_control() {
            FlowControl::IndirectBranch if flow.is_open => {
                notes.push(format!("the computed jump at {at} is not followed"));
            }
            // Data often follows a call of Pascal's `Halt`, which has an exit and no return.
            FlowControl::Call if flow.next.is_empty() => {
                notes.push(format!("the call at {at} is taken to end the program"));
            }
            _ => {}
        }
    }
    found
}

impl Line {
    fn new(program: &Program, at: Location, instruction: &Instruction, after_gap: bool) -> Self {
        let data = &program.file.segments[at.segment.index()].data;
        let leads_to = match destination(program, at, instruction) {
            Some(Destination::Code(to)) => Some(to),
            _ => None,
        };
        let operand = operand(program, instruction);
        Self {
            address: at.to_string(),
            bytes: hex::encode(&data[at.offset.into()..][..instruction.len()]),
            text: text(program, at, instruction),
            label: program.symbols.name_at(at).map(str::to_owned),
            variable: operand.and_then(|(at, is_plain)| variable(program, at, is_plain)),
            source: program.symbols.line(at).map(|(file, line)| format!("{file}:{line}")),
            after_gap,
            routine: None,
            places: Places {
                at,
                leads_to,
                is_call: instruction.flow_control() == FlowControl::Call,
                operand: operand.filter(|it| it.1).map(|it| it.0),
            },
        }
    }
}

/// The address in a memory operand, and whether no register is added to it.
fn operand(program: &Program, instruction: &Instruction) -> Option<(Location, bool)> {
    let has_memory = instruction.op_kinds().any(|kind| kind == OpKind::Memory);
    // A short displacement is a member's offset, and `lea` is often plain arithmetic.
    let is_address = instruction.memory_displ_size() >= 2;
    let is_plain = instruction.memory_base() == Register::None;
    let is_access = is_plain || instruction.mnemonic() != Mnemonic::Lea;
    if !(has_memory && is_address && is_access && instruction.memory_segment() == Register::DS) {
        return None;
    }
    let offset = instruction.memory_displacement32().try_into().ok()?;
    Some((Location { segment: program.file.header.dgroup?, offset }, is_plain))
}

fn variable(program: &Program, at: Location, is_plain: bool) -> Option<String> {
    match program.symbols.nearest(at)? {
        (name, 0) => Some(name.to_owned()),
        (name, distance) => is_plain.then(|| format!("{name}+{distance:#x}")),
    }
}
