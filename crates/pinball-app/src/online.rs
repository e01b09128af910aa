//! X13: sends scores to the server and fetches its table, one request at a time.
//!
//! A score stays in the outbox until the server has said yes or no to it.

use std::time::Duration;

use pinball_scores::messages::{Accepted, Refused, Row, Submission, Table};

use crate::saves::Saves;

const FIRST_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// For an answer. A retry has its pause on top, so that a slow line or a long replay gets through.
const PATIENCE: Duration = Duration::from_secs(8);

pub trait Network {
    /// Posts this JSON to the API, or with none, gets the table. It drops any earlier request.
    fn send(&mut self, body: Option<String>);
    /// The answer, once: its status, or 0 if there was none, and its body.
    fn poll(&mut self) -> Option<(u16, Vec<u8>)>;
}

#[derive(Clone, Copy)]
enum Request {
    /// The first that is open.
    Score,
    Table,
}

#[derive(PartialEq, Eq)]
pub enum Fate {
    Sending,
    /// For later, because the server was not available.
    Kept,
    Ranked(u32),
    /// It arrived before, but the answer did not.
    Counted,
    Refused(String),
}

/// What has become of one submission.
pub struct Report {
    pub submission: Submission,
    pub fate: Fate,
    /// The player has not seen this fate.
    is_news: bool,
    /// It is one of the scores that were named last, whose rows stand out.
    is_own: bool,
}

impl Report {
    fn is_open(&self) -> bool {
        matches!(self.fate, Fate::Sending | Fate::Kept)
    }

    fn is_worth_telling(&self) -> bool {
        self.is_open() || self.is_news
    }

    fn meet(&mut self, fate: Fate) {
        self.is_news |= self.fate != fate;
        self.fate = fate;
    }
}

pub struct Online {
    network: Box<dyn Network>,
    /// Oldest first.
    reports: Vec<Report>,
    under_way: Option<Request>,
    patience_left: Duration,
    wants_table: bool,
    table: Option<Table>,
    /// It doubles with each failure in a row, and is zero after a success.
    pause: Duration,
    pause_left: Duration,
}

impl Online {
    pub fn new(network: Box<dyn Network>, outbox: Vec<Submission>) -> Self {
        let kept =
            |submission| Report { submission, fate: Fate::Kept, is_news: false, is_own: false };
        Self {
            network,
            reports: outbox.into_iter().map(kept).collect(),
            under_way: None,
            patience_left: Duration::ZERO,
            wants_table: false,
            table: None,
            pause: Duration::ZERO,
            pause_left: Duration::ZERO,
        }
    }

    pub fn submit(&mut self, submission: Submission, saves: &mut Saves) {
        saves.add_to_outbox(submission.clone());
        self.reports.push(Report { submission, fate: Fate::Sending, is_news: true, is_own: true });
        // Somebody is waiting now.
        (self.pause, self.patience_left) = (Duration::ZERO, self.patience_left.min(PATIENCE));
        self.refresh();
    }

    pub fn refresh(&mut self) {
        (self.wants_table, self.pause_left) = (true, Duration::ZERO);
    }

    pub fn advance(&mut self, elapsed: Duration, saves: &mut Saves) {
        self.pause_left = self.pause_left.saturating_sub(elapsed);
        self.patience_left = self.patience_left.saturating_sub(elapsed);
        match self.under_way {
            Some(request) => self.receive(request, saves),
            None if self.pause_left.is_zero() => self.send_next(),
            None => {}
        }
    }

    fn open_reports(&mut self) -> impl Iterator<Item = &mut Report> {
        self.reports.iter_mut().filter(|it| it.is_open())
    }

    fn send_next(&mut self) {
        let next = self.open_reports().next();
        let body = next.map(|it| serde_json::to_string(&it.submission).expect("it is plain data"));
        if body.is_some() || self.wants_table {
            self.under_way = Some(if body.is_some() { Request::Score } else { Request::Table });
            self.patience_left = PATIENCE + self.pause;
            self.network.send(body);
        }
    }

    fn receive(&mut self, request: Request, saves: &mut Saves) {
        let understood = match (self.network.poll(), request) {
            (Some((status, body)), Request::Score) => self.take_verdict(status, &body, saves),
            (Some((_, body)), Request::Table) => self.take_table(&body),
            (None, _) if self.patience_left.is_zero() => None,
            (None, _) => return,
        };
        self.under_way = None;
        if understood.is_some() {
            self.pause = Duration::ZERO;
        } else {
            self.pause = (2 * self.pause).clamp(FIRST_PAUSE, LONGEST_PAUSE);
            self.open_reports().for_each(|it| it.meet(Fate::Kept));
        }
        self.pause_left = self.pause;
    }

    /// Only our server's own JSON settles a score, never the page of a proxy in between.
    fn take_verdict(&mut self, status: u16, body: &[u8], saves: &mut Saves) -> Option<()> {
        let cause = || serde_json::from_slice(body).map(|Refused { error, .. }| error).ok();
        let fate = match status {
            201 => Fate::Ranked(serde_json::from_slice::<Accepted>(body).ok()?.rank),
            409 => cause().map(|_| Fate::Counted)?,
            400 | 413 | 422 => Fate::Refused(cause()?),
            _ => return None,
        };
        let report = self.open_reports().next()?;
        report.meet(fate);
        saves.remove_from_outbox(&report.submission);
        // In the table from before, only another game's row could look like this score.
        (self.table, self.wants_table) = (None, true);
        Some(())
    }

    fn take_table(&mut self, body: &[u8]) -> Option<()> {
        self.table = Some(serde_json::from_slice(body).ok()?);
        self.wants_table = false;
        Some(())
    }

    pub fn table(&self, with_crazy: bool) -> Option<&[Row]> {
        self.table.as_ref().map(|it| if with_crazy { &it.scores[..] } else { &it.without_crazy })
    }

    /// The rows of the scores that were named last, each with the first place that it can have.
    pub fn own_rows(&self, with_crazy: bool) -> impl Iterator<Item = (Row, usize)> {
        self.reports.iter().filter(|it| it.is_own).filter_map(move |report| {
            let first = match report.fate {
                Fate::Ranked(rank) if with_crazy => rank.saturating_sub(1) as usize,
                Fate::Ranked(_) | Fate::Counted => 0,
                Fate::Sending | Fate::Kept | Fate::Refused(_) => return None,
            };
            let Submission { name, score, crazy, .. } = &report.submission;
            Some((Row { name: name.clone(), score: *score, crazy: *crazy }, first))
        })
    }

    pub fn forget_own_rows(&mut self) {
        self.reports.retain(Report::is_worth_telling);
        self.reports.iter_mut().for_each(|it| it.is_own = false);
    }

    /// Newest first: each score that is still to be sent, or whose fate has not been seen.
    pub fn reports(&self) -> impl Iterator<Item = &Report> {
        self.reports.iter().rev().filter(|it| it.is_worth_telling())
    }

    pub fn has_news(&self) -> bool {
        self.reports.iter().any(|it| it.is_news)
    }

    pub fn mark_reports_seen(&mut self) {
        self.reports.iter_mut().for_each(|it| it.is_news = false);
    }

    pub fn is_down(&self) -> bool {
        !self.pause.is_zero()
    }
}
