//! Logs the original's calls of the runtime.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;

use crate::analysis::explain::site::is_helper;
use crate::analysis::explain::tracer::Tracer;
use crate::analysis::runtime::{Routine, Runtime, read};
use crate::engine::emulator::EmulatedMachine;
use crate::engine::original::Guest;
use crate::engine::port::Logged;
use crate::image::Location;
use crate::machine::{FarPtr, Observer, Selector, View};
use crate::spec::Target;

/// This many callers get past small helpers, to the formula that uses them.
const SHOWN_CALLERS: usize = 3;
/// More callers are kept than shown, because wrappers are left out later.
const KEPT_CALLERS: usize = 2 * SHOWN_CALLERS;

pub(in crate::analysis::explain) struct RuntimeCalls {
    routines: HashMap<FarPtr, Routine>,
    /// The tracer supplies the call stack.
    tracer: Rc<RefCell<Tracer>>,
    calls: Vec<(Logged, Vec<FarPtr>)>,
    /// Where the running routine returns to. Until then, the routines that it calls do not count.
    back: Option<FarPtr>,
}

impl RuntimeCalls {
    pub fn attach(
        runtime: &Runtime,
        guest: &mut Guest<EmulatedMachine>,
        tracer: &Rc<RefCell<Tracer>>,
    ) -> Result<Rc<RefCell<Self>>> {
        let routines = runtime.routines.iter().map(|it| (guest.pointer_to(it.at), *it));
        let calls = Self {
            routines: routines.collect(),
            tracer: Rc::clone(tracer),
            calls: Vec::new(),
            back: None,
        };
        let calls = Rc::new(RefCell::new(calls));
        guest.machine.attach(&calls)?;
        Ok(calls)
    }

    /// Gives `None` if the program has no routine to watch.
    pub fn take_log(
        &mut self,
        target: &Target,
        guest: &Guest<EmulatedMachine>,
    ) -> Option<Vec<Logged>> {
        let log = self.calls.drain(..).map(|(logged, callers)| {
            let stack: Vec<_> =
                callers.into_iter().filter_map(|at| guest.location_of(at)).collect();
            let is_wrapper = |&&at: &&Location| {
                stack.last().is_some_and(|&outermost| is_helper(target, at, outermost))
            };
            let shown = stack.iter().skip_while(is_wrapper).take(SHOWN_CALLERS);
            Logged { places: shown.map(|&at| target.program.describe(at)).collect(), ..logged }
        });
        (!self.routines.is_empty()).then(|| log.collect())
    }
}

impl Observer for RuntimeCalls {
    const INSTRUCTIONS: bool = true;

    fn instruction(&mut self, view: &dyn View, at: FarPtr, _: u16) {
        if self.back.take_if(|back| *back == at).is_some()
            && let Some((logged, _)) = self.calls.last_mut()
        {
            let float = view.x87().pop().ok();
            logged.results = read(logged.operation.results(), &view.registers(), None, float);
        }
        let (None, Some(&Routine { operation, near, .. })) = (self.back, self.routines.get(&at))
        else {
            return;
        };
        let (top, memory) = (view.registers().stack_top(), view.memory());
        let (Ok(offset), Ok(selector)) = (memory.word(top), memory.word(top.plus(2))) else {
            return;
        };
        self.back = Some(FarPtr::new(if near { at.selector } else { Selector(selector) }, offset));
        let tracer = self.tracer.borrow();
        let callers = tracer.stack(&tracer.last).into_iter().skip_while(|&it| it == at);
        let stack_word = memory.word(top.plus(if near { 2 } else { 4 })).ok();
        let operands = read(operation.operands(), &view.registers(), stack_word, None);
        let logged = Logged { operation, operands, results: Vec::new(), places: Vec::new() };
        self.calls.push((logged, callers.take(KEPT_CALLERS).collect()));
    }
}
