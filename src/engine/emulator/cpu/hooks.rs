//! What Unicorn calls back while it runs: the budget, page faults, interrupts and ports.

use std::ffi::c_void;

use unicorn_engine::{
    HookType, MemType, Prot, TlbEntry, Unicorn, X86Insn, uc_emu_stop, uc_engine, uc_error,
    uc_hook_add,
};

use super::{Core, Halt, Shared};
use crate::engine::emulator::memory::Access;

fn halt(core: &mut Unicorn<Shared>, why: Halt) {
    core.get_data_mut().halt.get_or_insert(why);
    // It fails only when nothing runs.
    let _ = core.emu_stop();
}

pub(super) fn halt_at(core: &mut Unicorn<Shared>, why: Halt, linear: u64) {
    core.get_data_mut().halted_at = Some(linear);
    halt(core, why);
}

pub(super) fn add_hooks(core: &mut Core) -> Result<(), uc_error> {
    // A range whose start is above its end means everywhere.
    core.add_tlb_hook(1, 0, fill_tlb)?;
    add_block_hook(core)?;
    core.add_intr_hook(|core, vector| halt(core, Halt::Exception(vector as u8)))?;
    core.add_insn_in_hook(|core, port, _| {
        halt(core, Halt::PortAccess(port));
        0
    })?;
    core.add_insn_out_hook(|core, port, _, _| halt(core, Halt::PortAccess(port)))?;
    // Unicorn would pass over these in silence.
    for instruction in [X86Insn::SYSCALL, X86Insn::SYSENTER] {
        core.add_insn_sys_hook(instruction, 1, 0, |core| halt(core, Halt::SystemCall))?;
    }
    Ok(())
}

/// The bindings' own hook would count references to the core in every block.
fn add_block_hook(core: &mut Core) -> Result<(), uc_error> {
    let (callback, shared) = (enter_block as *mut c_void, std::ptr::from_mut(core.get_data_mut()));
    let (handle, kind, mut id) = (core.get_handle(), HookType::BLOCK.0 as i32, 0);
    // SAFETY: `enter_block` has a block hook's signature. `shared` stays where it is, on the
    // heap, for as long as the handle lives.
    unsafe { uc_hook_add(handle, &raw mut id, kind, callback, shared.cast(), 1, 0) }.into()
}

/// Hooks run one at a time, and only while nothing else refers to `shared`.
extern "C" fn enter_block(handle: *mut uc_engine, linear: u64, _: u32, shared: &mut Shared) {
    let Some(left) = shared.blocks_left.checked_sub(1) else {
        shared.halt.get_or_insert(Halt::OutOfBudget);
        shared.halted_at = Some(linear);
        // SAFETY: Unicorn has just passed this handle.
        unsafe { uc_emu_stop(handle) };
        return;
    };
    shared.blocks_left = left;
    if shared.counts_edges {
        shared.edges.enter(linear);
    }
}

/// Data pages get no execute right, which spares every store the check for self-modifying code.
fn fill_tlb(core: &mut Unicorn<Shared>, linear: u64, kind: MemType) -> Option<TlbEntry> {
    let access = match kind {
        MemType::WRITE => Access::Write,
        MemType::FETCH => Access::Execute,
        _ => Access::Read,
    };
    let shared = core.get_data_mut();
    let Some((page, is_code)) = shared.memory.translate(linear, access) else {
        shared.halt.get_or_insert(Halt::BadAccess(access, linear));
        return None;
    };
    let perms = match (is_code, access) {
        (true, Access::Write) => Prot::ALL,
        (true, _) => Prot::READ | Prot::EXEC,
        (false, Access::Write) => Prot::READ | Prot::WRITE,
        (false, _) => Prot::READ,
    };
    Some(TlbEntry { paddr: page as u64, perms })
}
