//! Engines take a state, call an entry point, and give back a state, a result and the calls made.

pub mod checked;
pub mod emulator;
pub mod operation;
pub mod original;
pub mod port;
pub mod run;
pub mod wine;

use std::ops::ControlFlow;

use anyhow::Result;

use crate::spec::{Call, Layout, State, Step};

/// One step to run.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub before: Before<'a>,
    pub call: &'a Call,
}

/// What is done to an engine in front of a step.
#[derive(Clone, Copy, Debug)]
pub enum Before<'a> {
    /// Start a case: forget all that earlier ones did, then take every field from this state.
    Reset(&'a State),
    /// Take every field from this state, and keep whatever is no field.
    Inject(&'a State),
    /// Take only the fields with these indexes.
    InjectSome(&'a State, &'a [usize]),
    /// Go on from the last step.
    Nothing,
}

impl Before<'_> {
    /// Changes `state` as an engine's fields are to change.
    fn apply(self, layout: &Layout, state: &mut State) {
        match self {
            Self::Nothing => {}
            Self::Reset(wanted) | Self::Inject(wanted) => state.clone_from(wanted),
            Self::InjectSome(wanted, indexes) => {
                for field in indexes.iter().map(|&index| &layout.fields()[index]) {
                    state.bytes_of_mut(field).copy_from_slice(wanted.bytes_of(field));
                }
            }
        }
    }
}

/// The error of a step whose entry the port does not have yet. The port can go on with another case.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("not ported: the port does not have this entry")]
pub struct NotPorted;

/// Receives each step with its request's index. `Break` drops the requests that are left.
pub type Sink<'a> = &'a mut dyn FnMut(usize, Result<&Step>) -> ControlFlow<()>;

pub trait Engine {
    /// Its name in verdicts and in the first line of a trace: `emulator`, `port`, `wine-8.0`.
    fn name(&self) -> &str;

    /// Runs one step. After an error, or an outcome that ends the case, the next request must reset.
    fn step(&mut self, request: Request) -> Result<&Step>;

    /// Runs steps in order, and stops after the first error. An engine with a long round trip
    /// sends them ahead, so after a `Break` the next request must reset.
    fn steps(&mut self, requests: &[Request], sink: Sink) {
        for (index, &request) in requests.iter().enumerate() {
            let step = self.step(request);
            let failed = step.is_err();
            if sink(index, step).is_break() || failed {
                return;
            }
        }
    }

    /// Runs one step, and gives a port's arithmetic with it. `None` if the engine keeps no log.
    fn step_logged(&mut self, request: Request) -> Result<(&Step, Option<Vec<port::Logged>>)> {
        Ok((self.step(request)?, None))
    }

    /// Whether it holds the field with this index. Any other keeps the value that it was given.
    fn has_field(&self, _index: usize) -> bool {
        true
    }
}
