//! Watching the emulated processor. With no observer attached, none of these hooks exists.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
use unicorn_engine::{HookType, UcHookId, Unicorn};

use super::Memory;
use super::cpu::{Cpu, Shared, read_registers, unicorn};
use crate::engine::machine::Registers;
use crate::ne::FarPtr;

/// Sees a program run, and cannot change it.
pub trait Observer: 'static {
    /// Whether [`instruction`](Self::instruction) is called, which makes code several times slower.
    const INSTRUCTIONS: bool = false;
    /// Whether [`write`](Self::write) is called, which makes every store slower.
    const WRITES: bool = false;
    /// Whether [`block`](Self::block) is called, which makes code about twice as slow.
    const BLOCKS: bool = false;

    /// The `length` bytes of straight code at `at` are about to run. Blocks can overlap.
    ///
    /// - A block ends with its first jump, call, return or `int`, so it has one branch at most.
    ///   It can also end with no branch: near a page's end, after a load of a segment register or
    ///   the flags, or when it is very long. The next one then starts at `at + length`.
    /// - A trap does not shorten `length`, but nothing from the trap on has run when
    ///   [`trapped`](Self::trapped) is called. If the program goes on there, a new block starts at
    ///   the trap. So a block that starts with a trap is seen twice, or once without running if a
    ///   stub answers or the call ends there.
    /// - A fault leaves the rest of its block unrun, and nothing here says so.
    /// - A string instruction with `rep` ends its block, and is a block of its own for each
    ///   further round and once more when CX has reached 0.
    /// - Each import, and the address that an entry returns to, is a block of one `int3`.
    fn block(&mut self, _view: &View, _at: FarPtr, _length: u16) {}

    /// The instruction at `at` is about to run. With a trap there, it may be seen twice, or not at
    /// all if a stub answers in its place.
    fn instruction(&mut self, _view: &View, _at: FarPtr, _length: u16) {}

    /// The program has stopped at the trap at `at`.
    fn trapped(&mut self, _at: FarPtr) {}

    /// [`View::writer`] is about to write these bytes, or has if it is a call of the system.
    fn write(&mut self, _view: &View, _bytes: Range<Physical>) {}

    /// Bytes whose writes it can do without, which saves time. It is asked whenever the program
    /// starts or goes on, and may still be shown some of them.
    fn unwatched(&self) -> Range<Physical> {
        0..0
    }
}

/// A byte's place in the emulated memory, whichever selector leads there.
pub type Physical = usize;

/// The processor and its memory at one moment.
pub struct View<'a, 'core> {
    core: &'a Unicorn<'core, Shared>,
    /// The call that the system is serving.
    caller: Option<FarPtr>,
}

impl<'a, 'core> View<'a, 'core> {
    #[inline(always)]
    fn of(core: &'a Unicorn<'core, Shared>) -> Self {
        Self { core, caller: None }
    }

    /// The instruction that a write belongs to.
    pub fn writer(&self) -> FarPtr {
        self.caller.unwrap_or_else(|| self.registers().instruction())
    }

    pub fn registers(&self) -> Registers {
        read_registers(self.core).unwrap_or_default()
    }

    pub fn memory(&self) -> &Memory {
        &self.core.get_data().memory
    }
}

type WriteListener = Rc<dyn Fn(&View, Range<Physical>)>;

/// Unicorn picks a hook by a write's first byte. No single write is longer than this.
const WIDEST_WRITE: usize = 16;

struct WriteWatch {
    on_write: WriteListener,
    unwatched: Box<dyn Fn() -> Range<Physical>>,
    /// What the hooks leave out, once there are any.
    spared: Option<Range<Physical>>,
    hooks: Vec<UcHookId>,
}

impl WriteWatch {
    /// With any write hook, translated code looks the hooks up at each store, so it stays valid.
    fn update(&mut self, core: &mut Unicorn<'static, Shared>) -> Result<()> {
        let spared = (self.unwatched)();
        if self.spared.replace(spared.clone()).as_ref() == Some(&spared) {
            return Ok(());
        }
        self.hooks.drain(..).try_for_each(|hook| unicorn(core.remove_hook(hook)))?;
        let end = spared.end.saturating_sub(WIDEST_WRITE).max(spared.start);
        for part in [0..spared.start, end..usize::MAX].into_iter().filter(|it| !it.is_empty()) {
            let (first, last) = (part.start as u64, part.end as u64 - 1);
            let on_write = Rc::clone(&self.on_write);
            // With a virtual TLB, Unicorn gives this hook the translated address.
            let hook =
                core.add_mem_hook(HookType::MEM_WRITE, first, last, move |core, _, at, size, _| {
                    on_write(&View::of(core), at as usize..at as usize + size);
                    true
                });
            self.hooks.push(unicorn(hook)?);
        }
        Ok(())
    }
}

/// The hooks of one observer.
pub(super) struct Attachment {
    hooks: Vec<UcHookId>,
    writes: Option<WriteWatch>,
    on_trap: Box<dyn Fn(FarPtr)>,
}

impl Cpu {
    pub fn attach<O: Observer>(&mut self, observer: &Rc<RefCell<O>>) -> Result<()> {
        let stopped = Rc::clone(observer);
        let on_trap = Box::new(move |at| stopped.borrow_mut().trapped(at));
        let mut attachment = Attachment { hooks: Vec::new(), writes: None, on_trap };
        if O::INSTRUCTIONS {
            let observer = Rc::clone(observer);
            let hook = self.core.add_code_hook(1, 0, move |core, linear, length| {
                if let Some(at) = core.get_data().memory.segmented(linear) {
                    observer.borrow_mut().instruction(&View::of(core), at, length as u16);
                }
            });
            attachment.hooks.push(unicorn(hook)?);
        }
        if O::BLOCKS {
            let observer = Rc::clone(observer);
            let hook = self.core.add_block_hook(1, 0, move |core, linear, length| {
                if let Some(at) = core.get_data().memory.segmented(linear) {
                    observer.borrow_mut().block(&View::of(core), at, length as u16);
                }
            });
            attachment.hooks.push(unicorn(hook)?);
        }
        if O::WRITES {
            let (told, asked) = (Rc::clone(observer), Rc::clone(observer));
            attachment.writes = Some(WriteWatch {
                on_write: Rc::new(move |view, bytes| told.borrow_mut().write(view, bytes)),
                unwatched: Box::new(move || asked.borrow().unwatched()),
                spared: None,
                hooks: Vec::new(),
            });
        }
        self.attachments.push(attachment);
        self.forget_translations();
        Ok(())
    }

    pub fn detach_all(&mut self) -> Result<()> {
        for Attachment { hooks, writes, .. } in std::mem::take(&mut self.attachments) {
            let mut hooks = hooks.into_iter().chain(writes.into_iter().flat_map(|it| it.hooks));
            hooks.try_for_each(|hook| unicorn(self.core.remove_hook(hook)))?;
        }
        self.forget_translations();
        Ok(())
    }

    pub fn update_write_hooks(&mut self) -> Result<()> {
        let mut watches = self.attachments.iter_mut().filter_map(|it| it.writes.as_mut());
        watches.try_for_each(|watch| watch.update(&mut self.core))
    }

    pub fn report_trap(&self, at: FarPtr) {
        self.attachments.iter().for_each(|it| (it.on_trap)(at));
    }

    /// Lets `serve` do the system's work for the instruction at `caller`, and shows what it wrote.
    pub fn serving(
        &mut self,
        caller: FarPtr,
        serve: impl FnOnce(&mut Memory) -> Result<()>,
    ) -> Result<()> {
        let is_watched = self.attachments.iter().any(|it| it.writes.is_some());
        let memory = &mut self.shared_mut().memory;
        memory.journal = is_watched.then(Vec::new);
        let served = serve(memory);
        let written = memory.journal.take().unwrap_or_default();
        let view = View { core: &self.core, caller: Some(caller) };
        for watch in self.attachments.iter().filter_map(|it| it.writes.as_ref()) {
            written.iter().for_each(|bytes| (watch.on_write)(&view, bytes.clone()));
        }
        served
    }
}
