//! The comparisons in the code that a target's entries reach.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use iced_x86::{FlowControl, Instruction, Mnemonic, Register};

use super::forms::{Form, Part, Signedness};
use super::jumps::Jumps;
use super::patterns::{Pattern, Patterns, after, plain_part};
use super::{Seen, Side};
use crate::analysis::coverage::reachable;
use crate::analysis::runtime;
use crate::engine::operation::Operation;
use crate::image::Location;
use crate::image::disasm::instructions_from;
use crate::image::functions::{Functions, Graph, Transfers};
use crate::spec::Target;

/// A function with more instructions does more than compare.
const LARGEST_HELPER: usize = 32;
/// A caller removes a helper's arguments with at most this many instructions.
const MAX_CLEANUP: usize = 4;

pub struct Site {
    pub at: Location,
    pub(super) form: Form,
    /// The instruction of a helper at which the operands are read, if `at` calls one.
    pub(super) in_helper: Option<Location>,
    /// The last of these decide when the operands are equal.
    pub(super) jumps: Vec<Jumps>,
    borrows: bool,
}

impl Site {
    pub fn is_real(&self) -> bool {
        self.form.is_real()
    }

    /// Whether its operands have more than 16 bits.
    pub fn is_wide(&self) -> bool {
        !matches!(self.form, Form::Whole { low, high: None, .. } if low.bits() <= 16)
    }

    /// Whether the jump that it decides is known.
    pub fn has_jump(&self) -> bool {
        !self.jumps.is_empty()
    }

    /// Whether the program goes another way on this side than for equal operands.
    pub fn turns(&self, side: Side) -> bool {
        let ends = |it: &Jumps| [side, Side::Equal].map(|side| it.end(self.flags(side)));
        self.jumps.last().map(ends).map_or(side != Side::Equal, |[a, b]| a != b)
    }

    /// Whether it was seen one beside equal, on a side where the program goes another way.
    pub fn is_beside_in(&self, seen: &Seen) -> bool {
        [Side::Below, Side::Above].into_iter().any(|it| self.turns(it) && seen.meets(it))
    }

    pub fn is_covered_by(&self, seen: &Seen) -> bool {
        seen.meets(Side::Equal) && self.is_beside_in(seen)
    }

    /// What the flags say when the operands are one apart on this side, or equal.
    pub(super) fn flags(&self, side: Side) -> Ordering {
        side.sign().cmp(&self.borrows.into())
    }
}

/// The comparisons in the order of their addresses, without those that the target leaves out and
/// those of Pascal's runtime.
#[derive(Default)]
pub struct Sites(pub Vec<Site>);

impl Sites {
    pub fn of(target: &Target) -> Result<Self> {
        let (program, nothing) = (&target.program, Transfers::default());
        let mut graph = reachable(target, &nothing);
        // A computed jump may lead to any function.
        if graph.nodes.values().any(|it| it.flow.is_open) {
            let entries = target.entries.iter().map(|it| it.at);
            graph = Functions::with_seen(program, entries, &nothing).graph;
        }
        let runtime = runtime::find(program)?;
        let compares = runtime.routines.iter().filter(|it| it.operation == Operation::Compare);
        let real_compare: Vec<_> = compares.map(|it| it.at).collect();
        let mut of_runtime = runtime.segments();
        target.entries.iter().for_each(|it| _ = of_runtime.remove(&it.at.segment));
        let functions = graph.functions();
        let patterns = Patterns { program, real_compare: &real_compare };
        let mut finder =
            Finder { patterns, graph: &graph, functions: &functions, taken: BTreeSet::new() };
        let mut sites = Vec::new();
        for (&start, body) in &functions {
            if !of_runtime.contains(&start.segment) && !real_compare.contains(&start) {
                let found = body.iter().filter_map(|&at| finder.site(at));
                let is_left_out =
                    |at| target.left_out.iter().any(|it| it.contains(program, start, at));
                sites.extend(found.filter(|it| !is_left_out(it.at)));
            }
        }
        sites.retain(|it| !finder.taken.contains(&it.at));
        sites.sort_by_key(|it| it.at);
        Ok(Self(sites))
    }
}

struct Finder<'a> {
    patterns: Patterns<'a>,
    graph: &'a Graph,
    functions: &'a BTreeMap<Location, Vec<Location>>,
    /// The instructions that are part of a comparison which begins elsewhere.
    taken: BTreeSet<Location>,
}

impl Finder<'_> {
    fn site(&mut self, at: Location) -> Option<Site> {
        let it = self.instruction(at).filter(|_| !self.taken.contains(&at))?;
        let Some(Pattern { form, jumps, borrows, second }) = self.pattern(at) else {
            return self.call_of_helper(at, &it);
        };
        // With no jump, a subtraction is only arithmetic.
        if jumps.is_empty() && !form.is_real() {
            return None;
        }
        self.taken.extend(second);
        Some(Site { at, form, in_helper: None, jumps, borrows })
    }

    fn instruction(&self, at: Location) -> Option<Instruction> {
        self.graph.nodes.get(&at)?.instruction
    }

    fn pattern(&self, at: Location) -> Option<Pattern> {
        let before = self.graph.nodes.range(..at).next_back();
        let before =
            before.and_then(|(&from, it)| it.instruction.filter(|it| after(from, it) == at));
        self.patterns.at(at, self.instruction(at)?, before)
    }

    /// A helper compares two wide numbers before it does anything else. Its caller jumps on the
    /// flags, or on the sign of AX.
    fn call_of_helper(&mut self, at: Location, call: &Instruction) -> Option<Site> {
        let (program, start) = (self.patterns.program, self.patterns.callee(at, call)?);
        let body = self.functions.get(&start).filter(|it| it.len() <= LARGEST_HELPER)?;
        let is_plain = |&at: &Location| {
            let it = self.instruction(at);
            it.is_some_and(|it| it.flow_control() == FlowControl::Next)
                && self.pattern(at).is_none()
        };
        let inner = body.iter().copied().filter(|&it| it >= start).find(|it| !is_plain(it))?;
        let Pattern { mut form, borrows, .. } = self.pattern(inner)?;
        let is_call = |at| self.instruction(at).is_some_and(|it| it.mnemonic() == Mnemonic::Call);
        if body.iter().any(|&it| it != inner && is_call(it)) {
            return None;
        }
        let on_flags = Jumps::from(program, after(at, call));
        let jumps = match &mut form {
            Form::Whole { high: None, .. } => return None,
            Form::Whole { signedness, .. } => on_flags.inspect(|it| {
                if *signedness == Signedness::Wrapping {
                    *signedness = it.signedness;
                }
            })?,
            _ => on_flags.or_else(|| self.jumps_on_sign(after(at, call)))?,
        };
        self.taken.extend(body);
        Some(Site { at, form, in_helper: Some(inner), jumps: vec![jumps], borrows })
    }

    /// A result that is asked for its sign has three values. Any other may be a Boolean, whose
    /// comparison is the function's own.
    fn jumps_on_sign(&mut self, start: Location) -> Option<Jumps> {
        let program = self.patterns.program;
        let is_cleanup =
            |it: &Instruction| it.op0_register() == Register::SP || it.mnemonic() == Mnemonic::Pop;
        let mut code = instructions_from(program, start).take(1 + MAX_CLEANUP);
        let (at, it) = code.find(|it| !is_cleanup(&it.1))?;
        let is_with_zero = matches!(plain_part(it)?, Part::WithZero(..))
            || it.try_immediate(1).is_ok_and(|it| it == 0);
        let jumps = Jumps::from(program, after(at, &it)).filter(|jumps| {
            is_with_zero && it.op0_register() == Register::AX && !jumps.asks_only_if_equal()
        })?;
        self.taken.insert(at);
        Some(jumps)
    }
}
