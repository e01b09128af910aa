//! A case, and what the original did on it, kept until the port has answered.

use anyhow::{Error, Result};

use super::HuntSetup;
use super::budgets::stopping_loop;
use super::case::Case;
use crate::compare::Basis;
use crate::engine::checked::{CheckedEmulator, DependsOnDrawing, Doubt};
use crate::engine::{Engine, Request};
use crate::spec::{State, Step};

/// One step of the original.
#[derive(Default)]
pub struct Expected {
    pub step: Step,
    /// Each edge that it took, and how often.
    pub edges: Vec<(u16, u8)>,
    pub blocks: u64,
    doubt: Option<Doubt>,
}

/// The step that the original could not run.
pub struct Fault {
    pub error: Error,
    pub is_blind: bool,
    pub is_from_garbage: bool,
    /// The edges of its loop, if it was stopped before the target's budget was used up.
    pub stopped_in: Option<Vec<u16>>,
}

/// It keeps its memory for the next case.
#[derive(Default)]
pub struct Trial {
    pub number: u64,
    pub case: Case,
    /// The blocks that each step may run.
    pub budget: u64,
    /// The feature whose example a step of this case may replace.
    pub focus: Option<usize>,
    /// This is of the call that follows the last of `steps`.
    pub fault: Option<Fault>,
    steps: Vec<Expected>,
    length: usize,
}

impl Trial {
    /// Runs the case as far as a port can be compared.
    pub fn run(&mut self, setup: &HuntSetup, original: &mut CheckedEmulator) {
        (self.length, self.fault) = (0, None);
        original.choose_garbage(self.number);
        for request in self.case.requests() {
            if !setup.may_run(self.state_before(self.length), request.call) {
                return;
            }
            if let Err(error) = original.step(request) {
                let is_blind = original.doubt().is_some() || error.is::<DependsOnDrawing>();
                let stopped_in = (self.budget < setup.target.budget)
                    .then(|| stopping_loop(&mut original.emulator, &error))
                    .flatten();
                let is_from_garbage = original.doubt() == Some(Doubt::Garbage);
                self.fault = Some(Fault { error, is_blind, is_from_garbage, stopped_in });
                return;
            }
            if self.length == self.steps.len() {
                self.steps.push(Expected::default());
            }
            let kept = &mut self.steps[self.length];
            self.length += 1;
            (kept.doubt, kept.blocks) =
                (original.doubt(), original.emulator.machine().blocks_run());
            kept.edges.clear();
            kept.edges.extend(original.emulator.guest().machine.edges().hits());
            let Step { state, outcome, events, asked } = original.emulator.last_step();
            kept.step.state.clone_from(state);
            kept.step.outcome.clone_from(outcome);
            kept.step.events.clone_from(events);
            kept.step.asked.clone_from(asked);
            if outcome.ends_case() || kept.doubt.is_some() {
                return;
            }
        }
    }

    pub fn steps(&self) -> &[Expected] {
        &self.steps[..self.length]
    }

    /// A port is asked only for the steps that the original has run.
    pub fn requests(&self) -> impl Iterator<Item = Request<'_>> {
        self.case.requests().take(self.length)
    }

    pub fn state_before(&self, index: usize) -> &State {
        index.checked_sub(1).map_or(&self.case.state, |it| &self.steps[it].step.state)
    }

    /// The case up to this step, and with it.
    pub fn so_far(&self, index: usize) -> Case {
        Case::new(&self.case.state, &self.case.calls()[..=index])
    }

    /// Judges the port's answer to one step.
    pub fn basis(
        &self,
        original: &mut CheckedEmulator,
        index: usize,
        answer: &Result<&Step>,
    ) -> Result<Basis> {
        let Expected { step, doubt, .. } = &self.steps[index];
        if !answer.as_ref().is_ok_and(|port| !step.agrees_with(port)) {
            return Ok(Basis::of_agreement(answer.is_ok(), *doubt));
        }
        // A difference gets a closer look, for which the original has to be at that step again.
        original.choose_garbage(self.number);
        self.requests().take(index + 1).try_for_each(|it| original.step(it).map(drop))?;
        original.examine()?;
        // Only garbage can make the original differ from itself.
        let is_same = original.emulator.last_step().agrees_with(step);
        let doubt = if is_same { original.doubt().max(*doubt) } else { Some(Doubt::Garbage) };
        Ok(Basis::of_agreement(false, doubt))
    }
}
