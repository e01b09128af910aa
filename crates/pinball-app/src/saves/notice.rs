//! A message for the player, whose language may be unknown when it is made.

use crate::language::Language;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    english: String,
    german: String,
}

impl Notice {
    pub fn new(english: String, german: String) -> Self {
        Self { english, german }
    }

    pub fn text(&self, language: Language) -> &str {
        language.pick(&self.english, &self.german)
    }
}
