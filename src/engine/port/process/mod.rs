//! The rewrite as a program of its own, behind the line protocol of docs/ports.md.
//!
//! A port that has failed is ended, and started again for the next case. One that only lacks an
//! entry goes on running.

mod child;
mod lines;
mod session;
mod transcript;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};

use self::child::Child;
pub use self::child::Hang;
use self::lines::Peer;
pub use self::session::LacksAnswers;
use self::session::Session;
pub use self::transcript::read_transcript;
use super::Logged;
use crate::engine::{Before, Engine, NotPorted, Request, Sink};
use crate::spec::{Step, Target};

const MAX_AHEAD: usize = 256;
const MAX_UNSENT_BYTES: usize = 64 << 10;

pub struct ProcessPort {
    target: Arc<Target>,
    command: String,
    time_limit: Duration,
    session: Option<Session>,
    /// Whether the port has each field of the layout, as its first run declared.
    has_field: Vec<bool>,
    /// How many calls may be unanswered. It is the number of answers used since the last `Break`,
    /// so a port that breaks off every case does not mostly run calls that are thrown away.
    ahead: usize,
    last: Step,
}

impl ProcessPort {
    /// Runs `command` with `/bin/sh`. The port gets `time_limit` for each answer.
    pub fn start(target: &Arc<Target>, command: &str, time_limit: Duration) -> Result<Self> {
        let mut port = Self {
            target: Arc::clone(target),
            command: command.to_owned(),
            time_limit,
            session: None,
            has_field: Vec::new(),
            ahead: MAX_AHEAD,
            last: Step { state: target.layout.zeroed(), ..Step::default() },
        };
        let session = port.open()?;
        port.has_field = session.numbers.iter().map(Option::is_some).collect();
        port.session = Some(session);
        Ok(port)
    }

    fn open(&self) -> Result<Session> {
        let mut session = Session::new(Child::spawn(&self.command, self.time_limit)?, &self.target);
        match session.begin(&self.target) {
            Ok(()) => Ok(session),
            Err(error) => Err(session.child.abandon(error.context("starting the port"))),
        }
    }

    /// A session with no call unanswered.
    fn idle_session(&mut self, before: Before) -> Result<Session> {
        if let Some(session) = self.session.take_if(|it| it.unanswered == 0) {
            return Ok(session);
        }
        ensure!(matches!(before, Before::Reset(_)), "the port's case was broken off");
        if let Some(mut session) = self.session.take() {
            // Calls that were thrown away may have run on a state that the program never has,
            // so a failure among them is not held against the port.
            match session.catch_up() {
                Ok(()) => return Ok(session),
                Err(error) => drop(session.child.abandon(error)),
            }
        }
        self.open()
    }

    /// Answers the first of `requests`, and sends ahead from the others. `is_first` is false if an
    /// earlier call of this function has been given them too.
    fn advance(&mut self, requests: &[Request], is_first: bool) -> Result<&Step> {
        let mut session = match self.session.take_if(|_| !is_first) {
            Some(session) => session,
            None => self.idle_session(requests[0].before)?,
        };
        let answered = match self.exchange(&mut session, requests) {
            Err(error) if !error.is::<NotPorted>() => return Err(session.child.abandon(error)),
            answered => answered,
        };
        self.session = Some(session);
        answered?;
        self.ahead = MAX_AHEAD.min(self.ahead + 1);
        Ok(&self.last)
    }

    fn exchange(&mut self, session: &mut Session, requests: &[Request]) -> Result<()> {
        for &request in requests.iter().take(self.ahead).skip(session.unanswered) {
            let is_idle = session.unanswered == 0;
            let is_refused = !session.can_send(&self.target, request.call);
            if !is_idle && (is_refused || session.child.unsent().len() > MAX_UNSENT_BYTES) {
                break;
            }
            session.send(&self.target, request, is_idle.then_some(&self.last.state))?;
        }
        requests[0].before.apply(&self.target.layout, &mut self.last.state);
        session.receive(&self.target, requests[0].call, &mut self.last)
    }
}

impl Engine for ProcessPort {
    fn name(&self) -> &str {
        "port"
    }

    fn step(&mut self, request: Request) -> Result<&Step> {
        self.advance(&[request], true)
    }

    fn has_field(&self, index: usize) -> bool {
        self.has_field[index]
    }

    fn step_logged(&mut self, request: Request) -> Result<(&Step, Option<Vec<Logged>>)> {
        let mut session = self.idle_session(request.before)?;
        session.ask_for_log();
        self.session = Some(session);
        self.advance(&[request], false)?;
        Ok((&self.last, self.session.as_mut().and_then(|it| it.log.take())))
    }

    fn steps(&mut self, requests: &[Request], sink: Sink) {
        for index in 0..requests.len() {
            let step = self.advance(&requests[index..], index == 0);
            let failed = step.is_err();
            if sink(index, step) == ControlFlow::Break(()) || failed {
                self.ahead = 1;
                return;
            }
        }
    }
}
