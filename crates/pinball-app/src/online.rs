//! X13: sends scores to the server and fetches its table, one request at a time.
//!
//! A score stays in the outbox until the server has said yes or no to it.

use std::collections::VecDeque;
use std::time::Duration;

use pinball_scores::messages::{Accepted, Refused, Row, Submission, Table};

use crate::saves::Saves;

const FIRST_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub trait Network {
    /// Posts this JSON to the API, or with none, gets the table.
    fn send(&mut self, body: Option<String>);
    /// The answer, once: its status, or 0 if there was none, and its body.
    fn poll(&mut self) -> Option<(u16, Vec<u8>)>;
}

#[derive(Clone, Copy)]
enum Request {
    /// The first of the outbox.
    Score,
    Table,
}

pub struct Online {
    network: Box<dyn Network>,
    outbox: VecDeque<Submission>,
    under_way: Option<Request>,
    wants_table: bool,
    table: Option<Table>,
    /// The rank of the last score. Or why one was refused, which stays until it has been seen.
    verdict: Option<Result<u32, String>>,
    own: Option<Row>,
    /// It doubles with each failure in a row, and is zero after a success.
    pause: Duration,
    pause_left: Duration,
}

impl Online {
    pub fn new(network: Box<dyn Network>, outbox: Vec<Submission>) -> Self {
        Self {
            network,
            outbox: outbox.into(),
            under_way: None,
            wants_table: false,
            table: None,
            verdict: None,
            own: None,
            pause: Duration::ZERO,
            pause_left: Duration::ZERO,
        }
    }

    pub fn submit(&mut self, submission: Submission, saves: &mut Saves) {
        saves.change_outbox(|stored| stored.push(submission.clone()));
        self.outbox.push_back(submission);
        self.refresh();
    }

    pub fn forget_verdict(&mut self) {
        self.verdict = None;
    }

    pub fn refresh(&mut self) {
        (self.wants_table, self.pause_left) = (true, Duration::ZERO);
    }

    pub fn advance(&mut self, elapsed: Duration, saves: &mut Saves) {
        self.pause_left = self.pause_left.saturating_sub(elapsed);
        match self.under_way {
            Some(request) => self.receive(request, saves),
            None if self.pause_left.is_zero() => self.send_next(),
            None => {}
        }
    }

    fn send_next(&mut self) {
        let body =
            self.outbox.front().map(|it| serde_json::to_string(it).expect("it is plain data"));
        if body.is_some() || self.wants_table {
            self.under_way = Some(if body.is_some() { Request::Score } else { Request::Table });
            self.network.send(body);
        }
    }

    fn receive(&mut self, request: Request, saves: &mut Saves) {
        let Some((status, body)) = self.network.poll() else { return };
        self.under_way = None;
        let understood = match request {
            Request::Score => self.take_verdict(status, &body, saves),
            Request::Table => self.take_table(&body),
        };
        self.pause = match understood {
            Some(()) => Duration::ZERO,
            None => (2 * self.pause).clamp(FIRST_PAUSE, LONGEST_PAUSE),
        };
        self.pause_left = self.pause;
    }

    /// Only our server's own JSON settles a score, never the page of a proxy in between.
    fn take_verdict(&mut self, status: u16, body: &[u8], saves: &mut Saves) -> Option<()> {
        let cause = || serde_json::from_slice(body).map(|Refused { error, .. }| error).ok();
        let verdict = match status {
            201 => Some(Ok(serde_json::from_slice::<Accepted>(body).ok()?.rank)),
            // It arrived before, but the answer did not.
            409 => cause().map(|_| None)?,
            400 | 413 | 422 => Some(Err(cause()?)),
            _ => return None,
        };
        if !matches!(self.verdict, Some(Err(_))) {
            self.verdict = verdict;
        }
        let settled = self.outbox.pop_front()?;
        saves.change_outbox(|stored| stored.retain(|it| *it != settled));
        self.own = Some(Row { name: settled.name, score: settled.score, crazy: settled.crazy });
        Some(())
    }

    fn take_table(&mut self, body: &[u8]) -> Option<()> {
        self.table = Some(serde_json::from_slice(body).ok()?);
        self.wants_table = !self.outbox.is_empty();
        Some(())
    }

    pub fn table(&self, with_crazy: bool) -> Option<&[Row]> {
        self.table.as_ref().map(|it| if with_crazy { &it.scores[..] } else { &it.without_crazy })
    }

    /// Where the table has the score that was answered for last.
    pub fn own_row(&self, with_crazy: bool) -> Option<usize> {
        self.table(with_crazy)?.iter().rposition(|row| Some(row) == self.own.as_ref())
    }

    pub fn verdict(&self) -> Option<&Result<u32, String>> {
        self.verdict.as_ref()
    }

    pub fn unsent(&self) -> usize {
        self.outbox.len()
    }

    pub fn is_down(&self) -> bool {
        !self.pause.is_zero()
    }
}
