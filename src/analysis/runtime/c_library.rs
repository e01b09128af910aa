//! Finds C's `rand` and `srand`. They can be near or far, and lie among the program's own code.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use iced_x86::FlowControl;

use super::model::{Input, first_input};
use super::random;
use super::recognise::Match;
use super::sandbox::{End, Sandbox};
use crate::image::disasm::{Destination, Return, destination, instruction_at};
use crate::image::{Location, Program};

/// This leaves room for a multiplication that is written out.
const MAX_INSTRUCTIONS: usize = 100;

/// A short function that leaves its arguments to its caller, and calls only the program's code.
pub(super) struct Candidate {
    at: Location,
    called: bool,
    near: bool,
    callees: Vec<Location>,
}

impl Candidate {
    pub fn at(program: &Program, start: Location, called: bool) -> Option<Self> {
        let (mut seen, mut waiting) = (BTreeSet::new(), vec![start]);
        let (mut way_back, mut callees) = (None, Vec::new());
        while let Some(at) = waiting.pop() {
            if !seen.insert(at) {
                continue;
            }
            let it = instruction_at(program, at).filter(|_| seen.len() <= MAX_INSTRUCTIONS)?;
            let next = Location { offset: it.next_ip16(), ..at };
            match (it.flow_control(), destination(program, at, &it)) {
                (FlowControl::Return, _) => way_back = Return::of(&it),
                (FlowControl::Next, _) => waiting.push(next),
                (FlowControl::Call, Some(Destination::Code(callee))) => {
                    callees.push(callee);
                    waiting.push(next);
                }
                (FlowControl::UnconditionalBranch, Some(Destination::Code(to))) => waiting.push(to),
                (FlowControl::ConditionalBranch, Some(Destination::Code(to))) => {
                    waiting.extend([to, next]);
                }
                _ => return None,
            }
        }
        let near = way_back.filter(|it| it.pops == 0 && !it.is_wide)?.near;
        Some(Self { at: start, called, near, callees })
    }
}

/// Each routine, and whether the program calls it. A function that only hands on to one is left out.
pub(super) fn find(
    sandbox: &mut Sandbox,
    candidates: &[Candidate],
) -> Result<BTreeMap<Location, (Match, bool)>> {
    let (mut found, mut returning) = (BTreeMap::new(), Vec::new());
    for it in candidates {
        let mut registers = sandbox.prepare(it.at, &Input { near: it.near, ..first_input() })?;
        if sandbox.run(&mut registers, random::BUDGET) != End::Returned(0) {
            continue;
        }
        returning.push(it);
        for seed in random::advanced_seeds(sandbox)?.into_iter().filter(|it| !it.is_pascals()) {
            let rand = random::draw_at(sandbox, (it.at, it.near), seed)?;
            found.extend(rand.map(|rand| (it.at, (rand, it.called))));
        }
    }
    let seeds: BTreeSet<_> = found.values().filter_map(|it| it.0.seed).collect();
    for seed in seeds {
        for it in &returning {
            let srand = random::srand_at(sandbox, (it.at, it.near), seed)?;
            found.extend(srand.map(|srand| (it.at, (srand, it.called))));
        }
    }
    let wrappers = returning.iter().filter(|it| it.callees.iter().any(|at| found.contains_key(at)));
    let wrappers: BTreeSet<_> = wrappers.map(|it| it.at).collect();
    found.retain(|at, _| !wrappers.contains(at));
    Ok(found)
}
