//! outbox.json: the scores that the server has not yet answered for.

use pinball_scores::messages::Submission;
use serde::{Deserialize, Serialize};

use super::Saves;
use super::document::{Document, VERSION};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct OutboxFile {
    version: u64,
    submissions: Vec<Submission>,
}

impl Document for OutboxFile {
    const NAME: &str = "outbox.json";
}

impl Saves {
    pub fn outbox(&mut self) -> Vec<Submission> {
        self.shelf.load::<OutboxFile>().map(|file| file.submissions).unwrap_or_default()
    }

    /// Other tabs may have entries of their own in the file, so it is changed, never replaced.
    pub fn change_outbox(&mut self, change: impl FnOnce(&mut Vec<Submission>)) {
        self.shelf.update(|stored: Option<OutboxFile>| {
            let mut submissions = stored.map(|file| file.submissions).unwrap_or_default();
            change(&mut submissions);
            OutboxFile { version: VERSION, submissions }
        });
    }
}
