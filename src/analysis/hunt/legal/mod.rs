//! Keeps a hunt to what is legal, by the target's conditions and by the port's own answer.
//!
//! A step of a trace has happened, so it is run whatever either of them says.

mod goal;
mod lists;
mod real;
mod repair;
mod tally;

pub use self::real::RealSteps;
pub use self::repair::{MayChange, repair};
pub use self::tally::LegalTally;
use super::HuntSetup;
use crate::spec::{Call, State, Step};

impl HuntSetup<'_> {
    /// Whether the call obeys the ranges and the conditions, as far as it has to.
    pub(super) fn may_run(&self, state: &State, call: &Call) -> bool {
        self.is_in_range(state, call)
            && (self.target.allows(state, call) || self.real.has(state, call))
    }

    /// Whether the port has called the step not legal, and no trace shows that to be wrong.
    pub(super) fn is_declined(
        &self,
        state: &State,
        call: &Call,
        answer: &anyhow::Result<&Step>,
    ) -> bool {
        answer.as_ref().is_ok_and(|it| it.outcome.is_not_legal()) && !self.real.has(state, call)
    }
}
