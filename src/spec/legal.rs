//! `legal`: the conditions that an entry's arguments, and the state in front of its call, obey.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::condition::{Condition, Moment, Past, Subject};
use super::schema::{self, Text};
use super::source::Source;
use super::{Call, State, Target};

const MAX_CONDITIONS: usize = 1000;

#[derive(Debug)]
pub struct LegalCondition {
    pub condition: Condition,
    /// The target's file, with the line and column.
    pub place: String,
}

impl Target {
    /// Whether all conditions of the call's entry hold.
    #[inline]
    pub fn allows(&self, state: &State, call: &Call) -> bool {
        self.broken_conditions(state, call).next().is_none()
    }

    pub fn broken_conditions<'a>(
        &'a self,
        state: &'a State,
        call: &'a Call,
    ) -> impl Iterator<Item = &'a Arc<LegalCondition>> {
        let moment = Moment::before_call(&self.layout, state, call);
        let conditions = self.entries[call.entry].legal.iter();
        conditions.filter(move |it| !it.condition.holds(moment, &mut Past::default()))
    }

    pub(super) fn load_legal(&mut self, source: &Source, file: &schema::File) -> Result<()> {
        let mut texts = file.legal.iter().chain(file.entries.values().flat_map(|it| &it.legal));
        if let Some(text) = texts.nth(MAX_CONDITIONS) {
            bail!(
                "{}: more than the limit of {MAX_CONDITIONS} conditions",
                source.place(text.span())
            );
        }
        let shared = self.conditions(source, &file.legal, Subject::AnyCall)?;
        for (index, entry) in file.entries.values().enumerate() {
            let own = self.conditions(source, &entry.legal, Subject::CallOf(index))?;
            self.entries[index].legal = shared.iter().cloned().chain(own).collect();
        }
        Ok(())
    }

    fn conditions(
        &self,
        source: &Source,
        texts: &[Text],
        subject: Subject,
    ) -> Result<Vec<Arc<LegalCondition>>> {
        let read = |text: &Text| {
            let condition = source.at(text, |it| Condition::parse(it, self, subject))?;
            Ok(Arc::new(LegalCondition { condition, place: source.place(text.span()) }))
        };
        texts.iter().map(read).collect()
    }
}
