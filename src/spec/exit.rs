//! How an entry ends, and what its code says about the arguments that the target gives it.

use anyhow::{Context, Result, ensure};
use iced_x86::{FlowControl, Instruction, Mnemonic, Register};

use super::{Entry, Exit, FragmentArguments, Signature, Target};
use crate::image::Location;
use crate::image::disasm::{self, Return};
use crate::image::functions::{Cuts, Transfers, Walker, has_prolog};
use crate::machine::Convention;

impl Target {
    /// An entry with no fields of its own. It ends at one of `until`, or else by its return.
    pub fn new_entry(
        &self,
        (name, at): (&str, Location),
        until: Vec<Location>,
        (near, nested): (Option<bool>, bool),
        signature: Signature,
    ) -> Result<Entry> {
        let (mut fragment_arguments, mut contradiction) = (None, None);
        let exit = if until.is_empty() {
            let near = self.is_near(at, near)?;
            contradiction = self.contradiction(name, (at, near), &signature, nested);
            if near { Exit::NearReturn } else { Exit::FarReturn }
        } else {
            if signature.stack_size() > 0 {
                ensure!(!nested, "a nested fragment has no `args`: name them as its fields");
                let (near, makes_frame) = (self.is_near(at, near)?, self.makes_frame(at));
                fragment_arguments = Some(FragmentArguments { near, makes_frame });
                contradiction = self.contradiction(name, (at, near), &signature, nested);
            }
            Exit::Until(until)
        };
        Ok(Entry {
            name: name.to_owned(),
            at,
            exit,
            is_wide: self.is_wide(at),
            nested,
            signature,
            fragment_arguments,
            contradiction,
            locals: 0..0,
            scratch: Default::default(),
            substeps: None,
            legal: Vec::new(),
        })
    }

    /// Whether the code at `at` takes a 32-bit return address. With no return, its segment decides.
    pub fn is_wide(&self, at: Location) -> bool {
        let by_default = self.program.file.segment(at.segment).is_some_and(|it| it.bitness() == 32);
        disasm::first_return(&self.program, at).map_or(by_default, |it| it.is_wide)
    }

    pub(super) fn is_near(&self, at: Location, stated: Option<bool>) -> Result<bool> {
        let found = || disasm::first_return(&self.program, at).map(|it| it.near);
        // Without the program nothing is called, so either will do.
        stated.or(self.program.is_absent().then_some(false)).or_else(found).with_context(|| {
            format!("no return instruction was found from {at}: say whether it is `near`")
        })
    }

    /// Whether the code at `at` has yet to find its arguments, which it does by way of SP.
    fn makes_frame(&self, at: Location) -> bool {
        let copies_sp =
            |it: Instruction| it.mnemonic() == Mnemonic::Mov && it.op1_register() == Register::SP;
        has_prolog(&self.program, at)
            || disasm::instruction_at(&self.program, at).is_some_and(copies_sp)
    }

    /// Says how the function's returns contradict the way that it is called, if all of them do.
    pub(super) fn contradiction(
        &self,
        name: &str,
        (at, near): (Location, bool),
        signature: &Signature,
        nested: bool,
    ) -> Option<String> {
        let given = signature.stack_size() + if nested { 2 } else { 0 };
        let is_c = signature.convention == Convention::C;
        let fits =
            |it: &Return| it.near == near && usize::from(it.pops) == if is_c { 0 } else { given };
        disasm::first_return(&self.program, at).filter(|it| !fits(it))?;
        let returns = self.plain_returns(at).filter(|all| !all.iter().any(|it| fits(&it.1)))?;
        let &(place, Return { near: is_near, pops, .. }) =
            returns.iter().max_by_key(|it| it.1.pops)?;
        let problem = match (pops, is_c) {
            _ if is_near != near => {
                format!("is a {} one: check `near`", if is_near { "near" } else { "far" })
            }
            (_, true) => format!(
                "removes {pops} bytes of arguments, as only Pascal's convention does: \
                 its convention is not `c`"
            ),
            (0, _) => format!(
                "removes no arguments, but it is given {given} bytes by Pascal's convention: \
                 its convention is `c`, or it has no arguments on the stack"
            ),
            _ => format!(
                "removes {pops} bytes of arguments, but it is given {given} by Pascal's \
                 convention: check its arguments"
            ),
        };
        Some(format!("`{name}` is not called as its code expects. Its `ret` at {place} {problem}"))
    }

    /// Gives `None` if the function may get back in another way, or move its return address.
    fn plain_returns(&self, start: Location) -> Option<Vec<(Location, Return)>> {
        let seen = Transfers::default();
        let mut walker = Walker::new(&self.program, Cuts::default(), &seen);
        walker.follows_calls = false;
        walker.walk(start, &[]);
        let (mut returns, is_compiled) = (Vec::new(), has_prolog(&self.program, start));
        for (&at, node) in &walker.graph.nodes {
            let it = node.instruction.as_ref()?;
            let jumps_away = it.is_jmp_far()
                || (it.flow_control() == FlowControl::IndirectBranch && node.flow.is_open);
            let moves_stack = it.mnemonic() == Mnemonic::Pop || it.op0_register() == Register::SP;
            if jumps_away || (moves_stack && !is_compiled) {
                return None;
            }
            returns.extend(Return::of(it).map(|way| (at, way)));
        }
        Some(returns)
    }
}
