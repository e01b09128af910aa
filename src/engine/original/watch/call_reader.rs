//! A call that the program makes by itself: its arguments, and where it will end.

use anyhow::{Context, Result};

use super::Warnings;
use crate::engine::original::fragment::{frame_base, return_place};
use crate::engine::original::frame::{Frame, return_size};
use crate::engine::original::stub::hidden_below;
use crate::engine::original::{EngineMachine, Guest};
use crate::machine::{FarPtr, Registers};
use crate::spec::{Call, Entry, Exit, Parameter, Passing, Target, Value, address_in};

/// These offsets lie in the header that Windows keeps at the start of a stack's segment.
/// Both words start as the stack's bottom, and a runtime lowers one of them as the stack grows:
/// estwhi16.exe the second.
const STACK_MARKS: [u16; 2] = [0x0c, 0x0e];
const POINTER_ADVICE: &str = "to record what a pointer points to, write `const NAME: TYPE` or \
    `var NAME: TYPE`; for an argument that does not matter, write `_NAME: TYPE = VALUE`";

pub(in crate::engine::original) struct OpenCall {
    pub call: Call,
    pub frame: Frame,
    /// Why a replay may not be given the same arguments.
    pub doubt: Option<String>,
    exits: Vec<FarPtr>,
    /// Where the return address lies. A fragment has none.
    top: Option<FarPtr>,
}

impl OpenCall {
    pub fn is_exit(&self, registers: &Registers) -> bool {
        // A recursive call returns to the same place, but from deeper in the stack.
        self.exits.contains(&registers.instruction())
            && (self.top.is_none() || self.is_unwound(registers))
    }

    pub fn is_unwound(&self, registers: &Registers) -> bool {
        self.top.is_some_and(|top| has_popped(top, registers))
    }
}

pub(super) fn has_popped(top: FarPtr, registers: &Registers) -> bool {
    registers.ss == top.selector && registers.sp > top.offset
}

/// Reads a call from a program that is stopped at what may be an entry's first instruction.
pub(in crate::engine::original) struct CallReader<'a, M> {
    pub target: &'a Target,
    pub guest: &'a mut Guest<M>,
    pub registers: Registers,
    pub warnings: &'a mut Warnings,
}

impl<M: EngineMachine> CallReader<'_, M> {
    /// The call that starts at this instruction, if it is one that an entry describes.
    pub(super) fn find_call(&mut self) -> Result<Option<OpenCall>> {
        let (target, mut unexpected) = (self.target, None);
        for (index, entry) in target.entries.iter().enumerate() {
            if self.guest.pointer_to(entry.at) != self.registers.instruction() {
                continue;
            }
            if let Some(object) = self.find_objects(entry) {
                let cause = format!("no call had shown where `{object}` is");
                self.warnings.add(format!("`{}` was left out: {cause}", entry.name), None);
                continue;
            }
            match self.unexpected_argument(entry) {
                Some(name) => unexpected = Some((&entry.name, name)),
                None => {
                    let open_call = self.read_call(index, entry);
                    return open_call
                        .map(Some)
                        .with_context(|| format!("a call of `{}`", entry.name));
                }
            }
        }
        if let Some((entry, name)) = unexpected {
            let what = format!("`{entry}` was left out: `{name}` was not what the target fixes");
            self.warnings.add(what, Some(format!("name it `_{name}` if it does not matter")));
        }
        Ok(None)
    }

    /// The name of a fixed parameter that has another value in this call.
    pub fn unexpected_argument<'a>(&mut self, entry: &'a Entry) -> Option<&'a str> {
        let (signature, lowest) = (&entry.signature, self.lowest_argument(entry));
        let mut checked = signature.parameters.iter().filter(|it| it.is_compared());
        let unexpected = checked.find(|&parameter| {
            let Some(fixed) = &parameter.fixed else { return false };
            let this = |other: &Parameter| std::ptr::eq(other, parameter);
            let real = self.guest.arguments(signature, this, lowest, &self.registers);
            // One place can have two names, so the bytes decide.
            let mut bytes = |value| self.guest.encode(&parameter.kind, value).ok();
            let real = real.as_ref().ok().and_then(|values| bytes(&values[0]));
            real.is_none() || real != bytes(fixed)
        });
        unexpected.map(|parameter| parameter.name.as_str())
    }

    pub(super) fn lowest_argument(&self, entry: &Entry) -> FarPtr {
        let hidden = hidden_below(&entry.signature);
        let link = if entry.nested { 2 } else { 0 };
        return_place(entry, &self.registers).plus(return_size(entry) + link + hidden)
    }

    pub fn read_call(&mut self, index: usize, entry: &Entry) -> Result<OpenCall> {
        entry.check_return()?;
        let (registers, signature) = (self.registers, &entry.signature);
        let (top, lowest) = (registers.stack_top(), self.lowest_argument(entry));
        let args = self.guest.arguments(signature, |it| it.fixed.is_none(), lowest, &registers);
        let args = args.map_err(|error| anyhow::anyhow!("{error:#}\n  {POINTER_ADVICE}"))?;
        let is_lent = |it: &Parameter| matches!(it.passing, Passing::Reference { .. });
        let lent = signature.parameters.iter().find(|it| is_lent(it)).map(|it| &it.name);
        let doubt = self.warn_of_stack_pointers(entry, &args)?.or(lent.map(|name| {
            format!("a replay passes a copy of `{name}`, which may have been a field")
        }));
        let exits = match &entry.exit {
            Exit::FarReturn => vec![self.guest.caller(&registers, false, entry.is_wide)?],
            Exit::NearReturn => vec![self.guest.caller(&registers, true, entry.is_wide)?],
            Exit::Until(places) => places.iter().map(|&at| self.guest.pointer_to(at)).collect(),
        };
        let is_function = !matches!(entry.exit, Exit::Until(_));
        if is_function {
            (self.guest.machine.add_trap(exits[0]))
                .context("the stack holds no return address: check `at` and `near`")?;
        }
        let base = match entry.fragment_arguments {
            Some(arguments) => frame_base(arguments, &registers).offset,
            None if entry.nested => self.word_at(top.plus(return_size(entry)))?,
            None => registers.bp,
        };
        let frame = Frame {
            entry_sp: registers.sp,
            base: FarPtr::new(registers.ss, base),
            buffers: self.guest.buffers(signature, lowest, &registers)?,
            ..Frame::default()
        };
        let call = Call { entry: index, args, answers: Vec::new() };
        Ok(OpenCall { call, frame, doubt, exits, top: is_function.then_some(top) })
    }

    /// The stack is often in DGROUP, so such a pointer has a name. But its contents are not kept.
    fn warn_of_stack_pointers(&mut self, entry: &Entry, args: &[Value]) -> Result<Option<String>> {
        let mut doubt = None;
        let Registers { ss, sp, .. } = self.registers;
        for (parameter, value) in entry.signature.open_parameters().zip(args) {
            let Some(address) = address_in(value) else { continue };
            let at = self.guest.resolve(address)?;
            let [first, second] = STACK_MARKS.map(|mark| self.word_at(FarPtr::new(ss, mark)));
            if at.selector == ss && (sp..first?.max(second?)).contains(&at.offset) {
                let (entry, name) = (&entry.name, &parameter.name);
                let what = format!(
                    "`{name}` of `{entry}` points into the stack, which a replay does not have"
                );
                self.warnings.add(what.clone(), Some(POINTER_ADVICE.to_owned()));
                doubt = Some(what);
            }
        }
        Ok(doubt)
    }

    fn word_at(&mut self, at: FarPtr) -> Result<u16> {
        let mut bytes = [0; 2];
        self.guest.machine.read(at, &mut bytes).map(|()| u16::from_le_bytes(bytes))
    }
}
