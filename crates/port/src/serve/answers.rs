//! The recorded answers of the next call.

use std::fmt::Write;

use super::types::{Declared, Signatures};
use crate::call::Answers;
use crate::{PortError, Value};

#[derive(Default)]
pub(super) struct Recorded {
    pub kinds: Signatures,
    /// For each kind, its answers and how often the port has asked for one.
    given: Vec<(Vec<Vec<Value>>, usize)>,
}

impl Recorded {
    pub fn add(&mut self, name: &str, words: &[&str]) -> Result<(), String> {
        let (index, Declared { args, .. }) = self.kinds.find("`recorded` answer", name)?;
        let values = args.read(words)?;
        self.of_kind(index).0.push(values);
        Ok(())
    }

    fn of_kind(&mut self, index: usize) -> &mut (Vec<Vec<Value>>, usize) {
        self.given.resize_with(self.kinds.0.len(), Default::default);
        &mut self.given[index]
    }

    /// Writes the `asked` lines and forgets the answers. Gives whether the port lacked any.
    pub fn finish(&mut self, reply: &mut String) -> bool {
        let mut has_lacked = false;
        for ((answers, asked), kind) in self.given.drain(..).zip(&self.kinds.0) {
            (0..asked).for_each(|_| _ = writeln!(reply, "asked {}", kind.name));
            has_lacked |= asked > answers.len();
        }
        has_lacked
    }
}

impl Answers for Recorded {
    fn next(&mut self, name: &str) -> Result<&[Value], PortError> {
        let (index, _) = self.kinds.find("`recorded` answer", name).map_err(PortError::Failed)?;
        let (answers, asked) = self.of_kind(index);
        *asked += 1;
        answers.get(*asked - 1).map(Vec::as_slice).ok_or(PortError::NoAnswer)
    }
}
