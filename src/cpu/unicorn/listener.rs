//! Hooks on chosen instructions, which cost all others nothing. Changing them has only the blocks
//! of those instructions translated again.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::rc::Rc;

use anyhow::Result;
use iced_x86::{Instruction, OpKind, Register};
use unicorn_engine::{RegisterX86 as Reg, UcHookId, Unicorn};

use super::cpu::{Cpu, Shared, unicorn};
use super::x87::unicorn_register;
use crate::machine::{FarPtr, GuestMemory, Selector, X87};

const CARRY: u64 = 0x001;
const ZERO: u64 = 0x040;
const SIGN: u64 = 0x080;
const OVERFLOW: u64 = 0x800;

pub trait Listener: 'static {
    /// The instruction at the place with this index is about to run. With an ordering, it gets the
    /// flags of a comparison that came out so, whether signed or not.
    fn reached(&mut self, place: usize, operands: &Operands) -> Option<Ordering>;

    /// The places that it no longer needs. It is asked in front of each call.
    fn give_up_places(&mut self) -> Vec<usize>;
}

/// The values that an instruction is about to work on.
pub struct Operands<'a, 'core>(&'a Unicorn<'core, Shared>);

impl Operands<'_, '_> {
    /// The value may have more bits than the register.
    pub fn register(&self, register: Register) -> Option<u32> {
        let is_high = (Register::AH..=Register::BH).contains(&register);
        let whole = if register.is_gpr() { register.full_register32() } else { register };
        let value = self.0.reg_read(unicorn_register(whole)?).ok()? as u32;
        Some(if is_high { value >> 8 } else { value })
    }

    /// The bytes of a memory operand. Observers are not told of this read.
    pub fn memory(&self, it: &Instruction, index: u32) -> Option<&[u8]> {
        let offset = it.virtual_address(index, 0, |register, _, _| {
            if register.is_segment_register() {
                Some(0)
            } else {
                self.register(register).map(u64::from)
            }
        })?;
        let selector = Selector(self.register(it.memory_segment())? as u16);
        let rest = self.0.get_data().memory.rest(FarPtr::new(selector, offset.try_into().ok()?));
        rest.ok()?.get(..it.memory_size().size())
    }

    /// The value may have more bits than the operand.
    pub fn integer(&self, it: &Instruction, index: u32) -> Option<u32> {
        match it.op_kind(index) {
            OpKind::Register => self.register(it.op_register(index)),
            OpKind::Memory => {
                Some(self.memory(it, index)?.iter().rfold(0, |sum, &it| sum << 8 | u32::from(it)))
            }
            _ => it.try_immediate(index).ok().map(|it| it as u32),
        }
    }

    pub fn x87(&self) -> X87 {
        self.0.get_data().x87.state()
    }
}

#[derive(Default)]
pub(super) struct Listening {
    listener: Option<Rc<RefCell<dyn Listener>>>,
    /// Each has its linear address, by which they are sorted, and the index of its place.
    hooks: Vec<(u64, usize, UcHookId)>,
}

impl Listening {
    pub fn has(&self, linear: u64) -> bool {
        self.hooks.binary_search_by_key(&linear, |it| it.0).is_ok()
    }
}

impl Cpu {
    pub fn listen<L: Listener>(
        &mut self,
        places: &[FarPtr],
        listener: &Rc<RefCell<L>>,
    ) -> Result<()> {
        self.remove_hooks(|_| true)?;
        self.listening.listener = Some(listener.clone());
        for (index, &at) in places.iter().enumerate() {
            let Some(linear) = self.shared().memory.linear(at) else { continue };
            let (listener, mut is_repeat) = (Rc::clone(listener), false);
            let hook = self.core.add_code_hook(linear, linear, move |core, _, _| {
                if !std::mem::take(&mut is_repeat) {
                    let ordering = listener.borrow_mut().reached(index, &Operands(core));
                    is_repeat = ordering.is_some_and(|it| restart_with(core, at, it).is_ok());
                }
            });
            self.listening.hooks.push((linear, index, unicorn(hook)?));
            unicorn(self.core.ctl_remove_cache(linear, linear + 1))?;
        }
        self.listening.hooks.sort_by_key(|it| it.0);
        Ok(())
    }

    pub fn drop_needless_hooks(&mut self) -> Result<()> {
        let Some(listener) = &self.listening.listener else { return Ok(()) };
        let places = listener.borrow_mut().give_up_places();
        if places.is_empty() { Ok(()) } else { self.remove_hooks(|it| places.contains(&it)) }
    }

    fn remove_hooks(&mut self, is_chosen: impl Fn(usize) -> bool) -> Result<()> {
        for (linear, _, hook) in self.listening.hooks.extract_if(.., |it| is_chosen(it.1)) {
            unicorn(self.core.remove_hook(hook))?;
            unicorn(self.core.ctl_remove_cache(linear, linear + 1))?;
        }
        Ok(())
    }
}

/// Translated code keeps the flags to itself, so only a new block sees that they have changed.
fn restart_with(core: &mut Unicorn<Shared>, at: FarPtr, ordering: Ordering) -> Result<()> {
    let others = unicorn(core.reg_read(Reg::EFLAGS))? & !(CARRY | ZERO | SIGN | OVERFLOW);
    let flags = match ordering {
        Ordering::Less => CARRY | SIGN,
        Ordering::Equal => ZERO,
        Ordering::Greater => 0,
    };
    unicorn(core.reg_write(Reg::EFLAGS, others | flags))?;
    unicorn(core.reg_write(Reg::EIP, at.offset.into()))
}
