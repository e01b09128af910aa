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

    pub fn add_to_outbox(&mut self, submission: Submission) {
        self.unsaved_submissions.push(submission);
        self.save_outbox(None);
    }

    pub fn remove_from_outbox(&mut self, answered: &Submission) {
        self.unsaved_submissions.retain(|it| it != answered);
        self.save_outbox(Some(answered));
        self.save_players();
    }

    /// Other tabs may have entries of their own in the file, so it is changed, never replaced.
    fn save_outbox(&mut self, answered: Option<&Submission>) {
        let saved = self.shelf.update(|stored: Option<OutboxFile>| {
            let mut submissions = stored.map(|file| file.submissions).unwrap_or_default();
            submissions.retain(|it| Some(it) != answered);
            submissions.extend_from_slice(&self.unsaved_submissions);
            OutboxFile { version: VERSION, submissions }
        });
        if saved.is_some() {
            self.unsaved_submissions.clear();
        }
    }
}
