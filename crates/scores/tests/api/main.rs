//! The server, from outside.

mod limits;
mod storage;
mod support;
mod verdicts;

use pinball_scores::messages::{PATH, Row, Submission, Table};
use support::Server;

impl Server {
    fn get(&self, path: &str) -> ureq::http::Response<ureq::Body> {
        self.agent.get(format!("{}{path}", self.url)).call().unwrap()
    }

    fn table(&self) -> Vec<Row> {
        let text = self.get(&format!("{PATH}?limit=100")).body_mut().read_to_string().unwrap();
        serde_json::from_str::<Table>(&text).unwrap().scores
    }

    #[track_caller]
    fn assert_refuses(&self, submission: &Submission, status: u16, cause: &str) {
        let (got, body) = self.submit(submission);
        assert!(got == status && body["error"].as_str().unwrap().contains(cause), "{got} {body}");
    }
}

fn row(submission: &Submission) -> Row {
    Row { name: submission.name.clone(), score: submission.score, crazy: submission.crazy }
}

fn game(seed: u32) -> Submission {
    support::play(seed, 1, false).remove(0)
}
