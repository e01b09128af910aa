//! The emulator as the judge of a port: it also finds out whether a step did or used anything that
//! the fields do not show.
//!
//! Every step runs on garbage that varies, and the pages that it wrote are compared afterwards.
//! That is cheap. A step is also run again under hooks, and on other garbage, if it changed what no
//! field covers, took an edge for the first time, used a heap or the clock, or is asked about.
//! So is every step of an entry that has read garbage before, since other values may let that show.

mod accesses;
mod advice;
mod cleared;
mod cover;
mod drawing;
mod first_reads;
mod missing;
mod probe;
mod region;
mod roles;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;

use self::accesses::{Accesses, ByteAccess, NewReads};
use self::advice::Adviser;
pub use self::advice::Unaccounted;
pub use self::cleared::Cleared;
use self::cover::Cover;
pub use self::drawing::DependsOnDrawing;
use self::drawing::DrawingCheck;
pub use self::first_reads::FirstReads;
pub use self::missing::{Evidence, MissingField};
use self::probe::{Examined, MarkedStep, Probe, unnamed_locals};
use self::region::{Namer, Placed, Region};
use self::roles::{COVERED, REPORTED, RUNTIME};
use super::emulator::Emulator;
use super::original::{Failure, FailureKind, Frame};
use super::{Before, Engine, Request};
use crate::cpu::unicorn::{Edges, Garbage, Pattern};
use crate::image::{Program, SegmentNumber};
use crate::machine::FarPtr;
use crate::machine::GuestMemory;
use crate::spec::{Call, Step, Target};

/// In a stack's segment, the limit that Borland's stack check reads and the marks that it lowers.
const STACK_MARKS: Range<u16> = 0x0a..0x10;

/// How closely steps are looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scrutiny {
    /// Steps are not examined at all, because the user has said so.
    None,
    Usual,
    /// Each read is watched too, so that no unnamed input is missed.
    EveryRead,
}

/// Why a step proves nothing about a port, in rising order of weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// It changed memory that is not compared. A difference in the rest is still a difference.
    UnseenChange,
    /// Its outcome depends on garbage, so not even a difference means anything.
    Garbage,
}

/// What is known of the program's runtime, whose own memory needs no declaration.
#[derive(Clone)]
pub struct RuntimeMemory {
    pub has_stack_check: bool,
    /// The segments of its code.
    pub segments: BTreeSet<SegmentNumber>,
}

pub struct CheckedEmulator {
    pub emulator: Emulator,
    target: Arc<Target>,
    scrutiny: Scrutiny,
    accesses: Rc<RefCell<Accesses>>,
    new_reads: Rc<RefCell<NewReads>>,
    cover: Cover,
    probe: Option<Probe>,
    drawing: Option<DrawingCheck>,
    /// Finding the runtime takes time, so it is put off until it matters.
    find_runtime: fn(&Program) -> Result<RuntimeMemory>,
    runtime: OnceCell<RuntimeMemory>,
    /// The edges that this emulator has examined, or found to be cleared.
    known_edges: Vec<bool>,
    steps: u16,
    marked: MarkedStep,
    /// What `marked.unwritten` is for the next step.
    unwritten: Vec<(FarPtr, usize)>,
    can_examine: bool,
    /// Whether the last step got as far as the entry, with `marked` as it was in front of it.
    can_repeat: bool,
    doubt: Option<Doubt>,
    cleared: Arc<Cleared>,
    reported: Vec<(FarPtr, usize)>,
    pub found: Unreported,
}

/// The accesses that are yet to be reported. Several emulators of one target can pool them.
#[derive(Default)]
pub struct Unreported {
    changes: BTreeSet<Placed>,
    /// The reads of garbage, by the instruction that made them.
    garbage_reads: BTreeMap<Option<FarPtr>, Option<(FarPtr, Placed)>>,
    inputs: BTreeSet<Placed>,
}

impl Unreported {
    pub fn forget_garbage(&mut self) {
        self.garbage_reads.clear();
    }

    pub fn add(&mut self, other: Self) {
        self.changes.extend(other.changes);
        self.garbage_reads.extend(other.garbage_reads);
        self.inputs.extend(other.inputs);
    }
}

impl CheckedEmulator {
    pub fn new(
        target: &Arc<Target>,
        scrutiny: Scrutiny,
        find_runtime: fn(&Program) -> Result<RuntimeMemory>,
    ) -> Result<Self> {
        let mut emulator = Emulator::new(target)?;
        emulator.guest().machine.count_edges(scrutiny != Scrutiny::None);
        let mut accesses = Accesses::new(Cover::stack(target, &mut emulator));
        let cover = Cover::new(target, &mut emulator, &mut accesses.roles);
        let accesses = Rc::new(RefCell::new(accesses));
        let new_reads = NewReads { accesses: Rc::clone(&accesses), has_any: false };
        let new_reads = Rc::new(RefCell::new(new_reads));
        if scrutiny == Scrutiny::EveryRead {
            emulator.guest().machine.attach(&new_reads)?;
        }
        Ok(Self {
            cover,
            new_reads,
            emulator,
            target: Arc::clone(target),
            scrutiny,
            accesses,
            probe: None,
            drawing: DrawingCheck::new(target)?,
            find_runtime,
            runtime: OnceCell::new(),
            known_edges: vec![false; Edges::SIZE],
            steps: 0,
            marked: MarkedStep::default(),
            unwritten: Vec::new(),
            can_examine: false,
            can_repeat: false,
            doubt: None,
            cleared: Arc::new(Cleared::new(target)),
            reported: Vec::new(),
            found: Unreported::default(),
        })
    }

    /// Shares the closer looks with the other emulators that have `cleared`. Their `found` must be
    /// pooled.
    pub fn share(&mut self, cleared: &Arc<Cleared>) {
        self.cleared = Arc::clone(cleared);
    }

    pub fn target(&self) -> &Arc<Target> {
        &self.target
    }

    pub fn scrutiny(&self) -> Scrutiny {
        self.scrutiny
    }

    /// The garbage of the next steps depends only on `number`, and not on the steps before them.
    pub fn choose_garbage(&mut self, number: u64) {
        self.steps = number as u16;
    }

    /// The first half of a step.
    pub fn prepare(&mut self, before: Before) -> Result<()> {
        if let Before::Reset(_) = before {
            self.unwritten.clear();
        }
        (self.can_examine, self.can_repeat, self.doubt) = (false, false, None);
        self.emulator.prepare(before)
    }

    /// The second half of a step. It leaves the edges of this step alone in the machine.
    pub fn run_prepared(&mut self, call: &Call) -> Result<&Step> {
        self.emulator.guest().machine.edges().clear();
        if self.scrutiny != Scrutiny::None || self.drawing.is_some() {
            self.mark(call)?;
        }
        if self.scrutiny == Scrutiny::None {
            self.emulator.run_prepared(call)?;
        } else {
            self.run_and_examine(call)?;
        }
        if let Some(drawing) = &mut self.drawing {
            drawing.check(&self.target, &self.emulator, &self.marked)?;
        }
        Ok(self.emulator.last_step())
    }

    fn run_and_examine(&mut self, call: &Call) -> Result<()> {
        let (frame, registers) = self.emulator.enter(call)?;
        self.can_repeat = true;
        let callers = self.callers_bytes(&frame);
        let ended =
            self.emulator.run_entered(call, &frame, registers).map(|it| it.outcome.ends_case());
        let kind =
            ended.as_ref().err().and_then(|it| it.downcast_ref()).map(|it: &Failure| it.kind);
        self.can_examine = kind != Some(FailureKind::Runaway);
        let has_changed = matches!(ended, Ok(false))
            && (self.has_new_change() | (self.callers_bytes(&frame) != callers));
        let machine = &mut self.emulator.guest().machine;
        let is_due = std::mem::take(&mut self.new_reads.borrow_mut().has_any)
            || has_changed
            || self.cleared.has_read_garbage(call.entry)
            || machine.clock_read().is_some()
            || machine.memory().has_other_blocks_than_at_mark()
            || !self.marked.unwritten.is_empty();
        let edges = machine.edges().hits().filter(|_| self.can_examine).map(|(edge, _)| edge);
        let is_new = |&edge: &u16| {
            !std::mem::replace(&mut self.known_edges[usize::from(edge)], true)
                && !self.cleared.has(edge)
        };
        let new_edges: Vec<_> = edges.filter(is_new).collect();
        if is_due || !new_edges.is_empty() {
            self.examine()?;
            if self.doubt.is_none() && !self.cleared.has_read_garbage(call.entry) {
                self.cleared.add(&new_edges);
            }
        }
        match ended {
            // The step may well have run on other garbage.
            Err(error) if self.doubt == Some(Doubt::Garbage) => {
                Err(error.context("the original fails on the garbage that it reads"))
            }
            ended => ended.map(drop),
        }
    }

    fn mark(&mut self, call: &Call) -> Result<()> {
        self.steps = self.steps.wrapping_add(1);
        let marked = &mut self.marked;
        // Never zeros, which is what a recording has most likely found there.
        marked.pattern = match self.steps % 2 {
            0 => Pattern::Repeated(0xff),
            _ => Pattern::Mixed(self.steps % 0x7000),
        };
        marked.call.entry = call.entry;
        marked.call.args.clone_from(&call.args);
        marked.call.answers.clone_from(&call.answers);
        marked.unwritten = std::mem::take(&mut self.unwritten);
        self.emulator.keep_progress(&mut marked.progress);
        if self.scrutiny != Scrutiny::None {
            let mut accesses = self.accesses.borrow_mut();
            accesses.lower_stack_to(self.cleared.stack_start());
            marked.put_garbage(&mut self.emulator, &accesses.stack, Garbage::of(marked.pattern))?;
        }
        self.emulator.guest().machine.mark()
    }

    /// What the stack holds for the caller, and nobody compares.
    fn callers_bytes(&self, frame: &Frame) -> Vec<u8> {
        if frame.locals.is_empty() && frame.lent.is_empty() {
            return Vec::new();
        }
        let locals =
            unnamed_locals(&self.target, &self.target.entries[self.marked.call.entry], frame);
        let parts = locals.iter().chain(frame.lent.iter().map(|it| &it.offsets));
        let memory = self.emulator.machine().memory();
        let bytes =
            |it: &Range<u16>| memory.bytes(FarPtr { offset: it.start, ..frame.base }, it.len());
        parts.flat_map(|it| bytes(it).unwrap_or_default()).copied().collect()
    }

    /// A change that was reported before is a doubt, and needs no explaining.
    fn has_new_change(&mut self) -> bool {
        let Accesses { roles, stack, .. } = &mut *self.accesses.borrow_mut();
        self.cover.update(&self.target, &mut self.emulator, roles);
        self.emulator.machine().memory().has_change(|at| {
            let role = if stack.contains(at) { COVERED } else { roles.of(at) };
            if role & (COVERED | RUNTIME | REPORTED) == REPORTED {
                self.doubt = Some(Doubt::UnseenChange);
            }
            role & (COVERED | RUNTIME | REPORTED) == 0
        })
    }

    /// Takes a closer look at the last step, unless that has been done.
    pub fn examine(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.can_examine) {
            return Ok(());
        }
        let probe = match &mut self.probe {
            Some(probe) => probe,
            empty => empty.insert(Probe::new(&self.target, &self.accesses)?),
        };
        let examined = probe.examine(&self.emulator, &self.marked)?;
        self.keep(examined)
    }

    fn keep(&mut self, mut examined: Examined) -> Result<()> {
        let stack = self.accesses.borrow().stack.clone();
        let is_mark = |it: &ByteAccess| {
            it.at.selector == stack.selector && STACK_MARKS.contains(&it.at.offset)
        };
        if examined.changes.iter().chain(&examined.inputs).any(is_mark)
            && self.runtime()?.has_stack_check
        {
            let marks = stack.pointer(STACK_MARKS.start);
            self.accesses.borrow_mut().roles.add(marks, STACK_MARKS.len(), RUNTIME);
            examined.changes.retain(|it| !is_mark(it));
            examined.inputs.retain(|it| !is_mark(it));
        }
        let (target, emulator) = (&*self.target, &mut self.emulator);
        let (entry, frame) = (self.marked.call.entry, &examined.frame);
        let mut namer =
            Namer { target, emulator, stack: &stack, entry, frame, pointers: HashMap::new() };
        let is_unnamed = |it: &Placed| matches!(it.region, Region::Unnamed(_));
        for change in examined.changes {
            let placed = namer.place(change);
            if is_unnamed(&placed) && target.scratch.has_unnamed {
                continue;
            }
            if !stack.contains(change.at) {
                self.accesses.borrow_mut().roles.add(change.at, change.length, REPORTED);
                self.reported.push((change.at, change.length));
            }
            self.found.changes.insert(placed);
            self.doubt = Some(Doubt::UnseenChange);
        }
        let inputs = examined.inputs.into_iter().map(|it| namer.place(it));
        self.found
            .inputs
            .extend(inputs.filter(|it| !(is_unnamed(it) && target.constants.has_unnamed)));
        if let Some(read) = examined.dependence {
            let placed = read.map(|it| (it.at, namer.place(it)));
            self.found.garbage_reads.entry(read.map(|it| it.by)).or_insert(placed);
            self.doubt = Some(Doubt::Garbage);
        }
        self.cleared.lower_stack_to(stack.used.start);
        if examined.has_read_garbage {
            self.cleared.note_garbage(entry);
        }
        self.unwritten = examined.unwritten;
        Ok(())
    }

    fn runtime(&self) -> Result<&RuntimeMemory> {
        if let Some(runtime) = self.runtime.get() {
            return Ok(runtime);
        }
        let found = (self.find_runtime)(&self.target.program)?;
        Ok(self.runtime.get_or_init(|| found))
    }

    /// Why the last step proves nothing, if that is so.
    pub fn doubt(&self) -> Option<Doubt> {
        self.doubt
    }

    /// The causes of the doubts since this was last asked.
    pub fn take_blind_spots(&mut self) -> Vec<Unaccounted> {
        let Accesses { roles, stack, .. } = &mut *self.accesses.borrow_mut();
        self.reported.drain(..).for_each(|(at, length)| roles.remove(at, length, REPORTED));
        if !self.found.garbage_reads.is_empty() {
            // The next trace gets the same close look.
            self.known_edges.fill(false);
            self.cleared.forget_edges();
        }
        let mut adviser = Adviser { target: &self.target, emulator: &mut self.emulator };
        let reads = std::mem::take(&mut self.found.garbage_reads).into_values();
        let mut spots: Vec<_> = reads.map(|it| adviser.of_garbage(it, stack.selector)).collect();
        spots.extend(
            adviser.of_changes(std::mem::take(&mut self.found.changes).into_iter().collect()),
        );
        spots
    }

    /// What the steps that were examined have read, and is neither a field nor a constant.
    pub fn unnamed_inputs(&mut self) -> Result<Vec<Unaccounted>> {
        if self.found.inputs.is_empty() {
            return Ok(Vec::new());
        }
        let runtime = self.runtime()?.clone();
        let mut adviser = Adviser { target: &self.target, emulator: &mut self.emulator };
        let inputs = self.found.inputs.iter().filter(|it| !adviser.is_runtimes(it.by, &runtime));
        let inputs = inputs.cloned().collect();
        Ok(adviser.of_inputs(inputs))
    }
}

impl Engine for CheckedEmulator {
    fn name(&self) -> &str {
        self.emulator.name()
    }

    fn step(&mut self, request: Request) -> Result<&Step> {
        self.prepare(request.before)?;
        self.run_prepared(request.call)
    }
}
