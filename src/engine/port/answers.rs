//! The recorded answers of one step, for a Rust port in this process.

use parity16_port::PortError;
use parity16_port::harness::Answers;

use crate::spec::{AnswerCursor, Asked, Event, Target, Value};

/// The answers of one step, and what the port has asked for.
pub(super) struct Given<'a> {
    target: &'a Target,
    answers: &'a [Event],
    cursor: AnswerCursor,
    pub asked: Asked,
}

impl<'a> Given<'a> {
    pub fn new(target: &'a Target, answers: &'a [Event]) -> Self {
        Self { target, answers, cursor: AnswerCursor::default(), asked: Asked::default() }
    }
}

impl Answers for Given<'_> {
    fn next(&mut self, name: &str) -> Result<&[Value], PortError> {
        let name = self.target.recorded_named(name);
        let name = name.map_err(|it| PortError::Failed(it.to_string()))?;
        self.asked.add(name, 1);
        let index = self.cursor.take(self.answers, name).ok_or(PortError::NoAnswer)?;
        Ok(&self.answers[index].args)
    }
}
