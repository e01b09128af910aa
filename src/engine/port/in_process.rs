//! A [`Port`] as an [`Engine`].

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use parity16_port::harness::{Events, panic_message};

use super::answers::Given;
use super::binding::Binding;
use super::{Logged, Port, PortCall, PortError, not_ported};
use crate::engine::{Before, Engine, Request};
use crate::spec::{Call, Event, Outcome, State, Step, Target, Type, Value};

thread_local! {
    static IS_IN_PORT: Cell<bool> = const { Cell::new(false) };
}

/// Keeps a port's panics off stderr from now on. They are still errors of their steps.
pub fn silence_panics() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !IS_IN_PORT.get() {
            usual(panic);
        }
    }));
}

pub struct InProcess<P> {
    target: Arc<Target>,
    fresh: P,
    port: P,
    binding: Binding,
    last: Step,
    events: Events,
}

impl<P: Port> InProcess<P> {
    pub fn new(target: &Arc<Target>, fresh: P) -> Result<Self> {
        let mut port = fresh.clone();
        let binding = Binding::new(&target.layout, &mut port)?;
        let last = Step { state: target.layout.zeroed(), ..Step::default() };
        Ok(Self { target: Arc::clone(target), fresh, port, binding, last, events: Vec::new() })
    }

    /// Copies the fields of a port that runs elsewhere into `state`.
    pub fn read(&self, port: &mut P, state: &mut State) -> Result<()> {
        self.binding.store(&self.target.layout, port, state)
    }

    /// A step of a port that runs elsewhere, with `run` in place of [`Port::call`]. Nothing is
    /// injected into it: `request.before` gives only the fields that it does not show.
    pub fn follow(
        &mut self,
        request: Request,
        port: &mut P,
        run: impl FnOnce(&mut P, &mut PortCall<'_>) -> Result<(), PortError>,
    ) -> Result<&Step> {
        self.prepare(request.before)?;
        self.call(request.call, Some(port), run)?;
        Ok(&self.last)
    }

    fn prepare(&mut self, before: Before) -> Result<()> {
        let (layout, state) = (&self.target.layout, &mut self.last.state);
        match before {
            Before::Nothing => return Ok(()),
            Before::Inject(wanted) if wanted == state => return Ok(()),
            Before::Reset(_) => self.port.clone_from(&self.fresh),
            _ => {}
        }
        before.apply(layout, state);
        self.binding.load(layout, state, &mut self.port)
    }

    fn call(
        &mut self,
        call: &Call,
        other: Option<&mut P>,
        run: impl FnOnce(&mut P, &mut PortCall<'_>) -> Result<(), PortError>,
    ) -> Result<()> {
        let (target, port) = (&*self.target, other.unwrap_or(&mut self.port));
        let entry = &target.entries[call.entry];
        self.events.clear();
        self.last.events.clear();
        let mut given = Given::new(target, &call.answers);
        let mut asked = PortCall::new(&entry.name, &call.args, &mut self.events, &mut given);
        let ended = run(port, &mut asked).map(|()| asked.into_results());
        self.last.asked = given.asked;
        self.last.outcome = match ended {
            // Whatever the port made of the lack, it has diverged already.
            _ if self.last.asked.shortage(&call.answers).is_some() => Outcome::default(),
            Ok(results) => {
                check_values(&results, entry.signature.result_types())
                    .with_context(|| format!("the port's result of `{}`", entry.name))?;
                Outcome::Returned(results)
            }
            Err(PortError::Runtime(code)) => Outcome::RuntimeError(code),
            Err(PortError::DivideFault) => Outcome::DivideFault,
            Err(PortError::X87Exception) => Outcome::X87Exception,
            Err(PortError::NotLegal(reason)) => {
                Outcome::NotLegal(reason.replace(['\r', '\n'], " "))
            }
            Err(PortError::UnknownEntry) => {
                // Its fields count as unchanged, whatever it did before it gave up.
                self.binding.load(&target.layout, &self.last.state, &mut self.port)?;
                return Err(not_ported(&entry.name));
            }
            Err(error) => bail!("`{}`: {error}", entry.name),
        };
        if self.last.outcome.ends_case() {
            return Ok(());
        }
        for (name, args) in self.events.drain(..) {
            let (name, intercept) = target.event_named(name).context("an event of the port")?;
            check_values(&args, intercept.signature.compared_parameters().map(|it| &it.kind))
                .with_context(|| format!("the port's event `{name}`"))?;
            self.last.events.push(Event { name: Arc::clone(name), args });
        }
        self.binding.store(&target.layout, port, &mut self.last.state)
    }
}

/// A value of the wrong type would be recorded into a trace that cannot be read back.
fn check_values<'a>(values: &[Value], types: impl Iterator<Item = &'a Type> + Clone) -> Result<()> {
    let count = types.clone().count();
    ensure!(values.len() == count, "the target expects {count} values, not {}", values.len());
    types.zip(values).try_for_each(|(kind, value)| kind.check(value))
}

impl<P: Port> Engine for InProcess<P> {
    fn name(&self) -> &str {
        "port"
    }

    fn step(&mut self, request: Request) -> Result<&Step> {
        // A port that panics is replaced by a fresh clone before it runs again.
        let run = AssertUnwindSafe(|| {
            self.prepare(request.before)?;
            self.call(request.call, None, P::call)
        });
        IS_IN_PORT.set(true);
        let ended = catch_unwind(run);
        IS_IN_PORT.set(false);
        ended.map_err(|panic| anyhow!("the port panicked: {}", panic_message(&*panic)))??;
        Ok(&self.last)
    }

    fn has_field(&self, index: usize) -> bool {
        self.binding.is_shown[index]
    }

    fn step_logged(&mut self, request: Request) -> Result<(&Step, Option<Vec<Logged>>)> {
        borland::log::start();
        let step = self.step(request);
        let log: Result<_> = borland::log::finish().into_iter().map(Logged::of_entry).collect();
        Ok((step?, Some(log?)))
    }
}
