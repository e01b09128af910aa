//! Finds the memory that the original writes and no field covers, where a port could differ unseen.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;

use super::{Emulator, Observer, Physical, View};
use crate::disasm;
use crate::engine::{Engine, Request, Step};
use crate::ne::{Address, FarPtr};
use crate::report::counted;
use crate::target::{Place, Target};

const MAX_WARNINGS: usize = 12;
/// Pushes come before SP moves, and `enter` or an interrupt makes several.
const BELOW_SP: usize = 64;

/// The emulator, with a warning for each instruction that wrote outside the fields and the stack.
pub struct BlindSpotCheck {
    emulator: Emulator,
    target: Arc<Target>,
    watcher: Rc<RefCell<Watcher>>,
    /// The pointers that lead to fields, and where each led when the cover was made.
    anchors: Vec<(Address, Option<Physical>)>,
    /// By the instruction and the segment written to.
    found: BTreeMap<(FarPtr, u16), Spot>,
    last: Step,
}

struct Spot {
    offsets: Range<u16>,
    place: String,
}

#[derive(Default)]
struct Watcher {
    /// One flag for each byte of the emulated memory, as far as the last covered one.
    covered: Vec<bool>,
    /// From the lowest SP so far to the one that calls start from.
    stack: Range<Physical>,
    stack_selector: u16,
    /// The writes of this step that were not covered when it began, with their instructions.
    strays: BTreeMap<(Physical, Physical), FarPtr>,
}

impl Watcher {
    fn first_uncovered(&self, mut bytes: Range<Physical>) -> Option<Physical> {
        bytes.find(|at| !self.stack.contains(at) && self.covered.get(*at) != Some(&true))
    }
}

impl Observer for Watcher {
    const WRITES: bool = true;

    fn unwatched(&self) -> Range<Physical> {
        self.stack.clone()
    }

    fn write(&mut self, view: &View, bytes: Range<Physical>) {
        let key = (bytes.start, bytes.end);
        if self.first_uncovered(bytes.clone()).is_none() || self.strays.contains_key(&key) {
            return;
        }
        let registers = view.registers();
        let top = view.memory().physical(registers.stack_top());
        if let Some(top) = top.filter(|_| registers.ss == self.stack_selector) {
            self.stack.start = self.stack.start.min(top.saturating_sub(BELOW_SP));
        }
        if self.first_uncovered(bytes).is_some() {
            self.strays.insert(key, view.writer());
        }
    }
}

impl BlindSpotCheck {
    pub fn new(target: &Arc<Target>, mut emulator: Emulator) -> Result<Self> {
        let top = emulator.rest_registers().stack_top();
        let guest = emulator.guest();
        let end = guest.host.memory().physical(top).unwrap_or_default();
        let watcher =
            Watcher { stack: end..end, stack_selector: top.selector, ..Watcher::default() };
        let watcher = Rc::new(RefCell::new(watcher));
        guest.host.attach(&watcher)?;
        let anchors = guest.anchors().iter().map(|anchor| (anchor.clone(), None)).collect();
        let (target, found, last) = (Arc::clone(target), BTreeMap::new(), Step::default());
        let mut check = Self { emulator, target, watcher, anchors, found, last };
        check.follow_pointers();
        check.cover();
        Ok(check)
    }

    fn physical(emulator: &mut Emulator, address: &Address) -> Option<Physical> {
        let guest = emulator.guest();
        let at = guest.resolve(address).ok()?;
        guest.host.memory().physical(at)
    }

    /// Whether any of them leads elsewhere now.
    fn follow_pointers(&mut self) -> bool {
        let mut moved = false;
        for (anchor, known) in &mut self.anchors {
            let now = Self::physical(&mut self.emulator, anchor);
            moved |= std::mem::replace(known, now) != now;
        }
        moved
    }

    fn cover(&mut self) {
        let fields = self.target.layout.fields().iter().filter_map(|field| match &field.place {
            Place::Memory(address) => Some((address, field.scalar.size())),
            _ => None,
        });
        let scratch = self.target.scratch.iter().map(|(address, size)| (address, *size));
        let covered = &mut self.watcher.borrow_mut().covered;
        covered.clear();
        for (address, size) in fields.chain(scratch) {
            if let Some(start) = Self::physical(&mut self.emulator, address) {
                covered.resize(covered.len().max(start + size), false);
                covered[start..start + size].fill(true);
            }
        }
    }

    fn collect(&mut self) {
        if self.follow_pointers() {
            self.cover();
        }
        let strays = std::mem::take(&mut self.watcher.borrow_mut().strays);
        for ((start, end), by) in strays {
            let guest = self.emulator.guest();
            let first = self.watcher.borrow().first_uncovered(start..end);
            // A block that was freed again within the step holds no state.
            let Some((first, at)) =
                first.and_then(|it| Some((it, guest.host.memory().pointer(it)?)))
            else {
                continue;
            };
            let past = at.offset.saturating_add((end - first) as u16);
            let new = || Spot { offsets: at.offset..past, place: String::new() };
            let spot = self.found.entry((by, at.selector)).or_insert_with(new);
            if at.offset <= spot.offsets.start {
                spot.place = guest.describe(at);
            }
            spot.offsets = spot.offsets.start.min(at.offset)..spot.offsets.end.max(past);
        }
    }

    fn warning(&mut self, by: FarPtr, spot: &Spot) -> String {
        let (guest, program) = (self.emulator.guest(), &self.target.program);
        let code = guest.location_of(by).and_then(|at| {
            Some(format!(": {}", disasm::text(program, at, &disasm::instruction_at(program, at)?)))
        });
        format!(
            "blind spot: no field covers the writes to {} from {} on\nat {}{}",
            counted(spot.offsets.len() as u64, "byte"),
            spot.place,
            guest.describe(by),
            code.unwrap_or_default()
        )
    }
}

impl Engine for BlindSpotCheck {
    fn name(&self) -> &str {
        self.emulator.name()
    }

    fn step(&mut self, request: Request) -> Result<&Step> {
        self.emulator.prepare(request.before)?;
        if self.follow_pointers() {
            self.cover();
        }
        self.watcher.borrow_mut().strays.clear();
        self.last.clone_from(self.emulator.run_prepared(request.call)?);
        if !self.last.outcome.ends_case() {
            self.collect();
        }
        Ok(&self.last)
    }

    fn take_warnings(&mut self) -> Vec<String> {
        let found = std::mem::take(&mut self.found);
        let mut warnings = self.emulator.take_warnings();
        for (&(by, _), spot) in found.iter().take(MAX_WARNINGS) {
            warnings.push(self.warning(by, spot));
        }
        if let hidden @ 1.. = found.len().saturating_sub(MAX_WARNINGS) {
            warnings.push(format!("blind spot: and {hidden} more instructions"));
        }
        warnings
    }
}
