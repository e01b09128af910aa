//! scores.json.

use std::cmp::Reverse;

use pinball::Rules;
use serde::{Deserialize, Serialize};

use super::document::{Document, VERSION};

/// For each rule set.
pub const ROWS: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Score {
    pub name: String,
    pub score: i32,
    #[serde(with = "RulesName", default = "usual_rules")]
    pub rules: Rules,
    /// X11
    #[serde(default)]
    pub crazy: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Rules", rename_all = "lowercase")]
enum RulesName {
    Original,
    Modern,
}

fn usual_rules() -> Rules {
    Rules::Modern
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScoreFile {
    version: u64,
    #[serde(default)]
    pub last_name: String,
    scores: Vec<Score>,
}

impl Document for ScoreFile {
    const NAME: &str = "scores.json";
}

impl Default for ScoreFile {
    fn default() -> Self {
        Self { version: VERSION, last_name: String::new(), scores: Vec::new() }
    }
}

impl ScoreFile {
    /// Sorted and cut to size. Of equal scores, the older stays ahead.
    pub fn with(mut self, new: &[Score]) -> Self {
        if let Some(last) = new.last() {
            self.last_name.clone_from(&last.name);
        }
        self.scores.extend_from_slice(new);
        self.scores.sort_by_key(|score| Reverse(score.score));
        let tables = Rules::BOTH.map(|rules| self.table(rules));
        self.scores = tables.into_iter().flatten().cloned().collect();
        self
    }

    pub fn table(&self, rules: Rules) -> impl Iterator<Item = &Score> {
        self.scores.iter().filter(move |score| score.rules == rules).take(ROWS)
    }

    pub fn rows_above(&self, new: &Score) -> usize {
        self.table(new.rules).filter(|old| old.score >= new.score).count()
    }
}
