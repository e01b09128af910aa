//! The conversation with one run of the port's command.

use anyhow::{Context, Result, ensure};

use super::child::Child;
use super::lines::{self, Peer, first_word, read_until, unexpected};
use crate::engine::port::{Logged, not_ported};
use crate::engine::{Before, Request};
use crate::spec::{Call, EventMeter, Layout, Outcome, State, Step, Target};
use crate::support::text::suggestion;

const VERSION: &str = "1";
/// The capability, and the line, with which a port takes back the values that it was last given.
const RESTORE: &str = "restore";
/// The capability, and the line that asks for the arithmetic of the next call.
const LOG: &str = "log";
/// The capability with which a port takes recorded answers.
const ANSWERS: &str = "answers";
const MAX_OPERATIONS: usize = 1_000_000;
const MAX_LOG_BYTES: usize = 128 << 20;

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error(
    "the step has recorded answers, which the port cannot be given: its first line does not name \
     the capability `answers`"
)]
pub struct LacksAnswers;

pub(super) struct Session<P = Child> {
    pub child: P,
    /// Calls that were sent, and whose answers have not been read.
    pub unanswered: usize,
    /// The index in the layout of each field that the port has, by its number in `set` lines.
    fields: Vec<usize>,
    /// The reverse of `fields`.
    pub numbers: Vec<Option<usize>>,
    can_restore: bool,
    can_log: bool,
    takes_answers: bool,
    /// The `op` lines of the answer, if they were asked for.
    pub log: Option<Vec<Logged>>,
    /// The state that `restore` brings back, which is known once every field has been sent.
    given: Option<State>,
}

impl<P: Peer> Session<P> {
    pub fn new(child: P, target: &Target) -> Self {
        Self {
            child,
            unanswered: 0,
            fields: Vec::new(),
            numbers: vec![None; target.layout.fields().len()],
            can_restore: false,
            can_log: false,
            takes_answers: false,
            log: None,
            given: None,
        }
    }

    pub fn begin(&mut self, target: &Target) -> Result<()> {
        self.greet(target).and_then(|()| self.declare(target))
    }

    fn greet(&mut self, target: &Target) -> Result<()> {
        let answers = target.recorded().next().map_or_else(String::new, |_| format!(" {ANSWERS}"));
        self.child
            .unsent()
            .extend(format!("parity16 {VERSION} {RESTORE} {LOG}{answers}\n").bytes());
        [self.can_restore, self.can_log, self.takes_answers] =
            read_until(&mut self.child, |word, base| {
                ensure!(word == "parity16", unexpected(word, base, "`parity16 1`"));
                let (version, capabilities) = first_word(base);
                ensure!(
                    version == VERSION,
                    "this parity16 speaks version {VERSION} of the protocol"
                );
                let offers = |name| capabilities.split_ascii_whitespace().any(|it| it == name);
                Ok(Some([RESTORE, LOG, ANSWERS].map(offers)))
            })?;
        Ok(())
    }

    fn declare(&mut self, target: &Target) -> Result<()> {
        lines::write_declarations(self.child.unsent(), target, self.takes_answers)?;
        read_until(&mut self.child, |word, base| match word {
            "has" => {
                let index = target.layout.find(base).with_context(|| {
                    let hint = suggestion(base, target.layout.names());
                    let advice = "; if `parity16 new-port` wrote the port, run that again";
                    format!(
                        "the target has no such field{}",
                        if hint.is_empty() { advice } else { &hint }
                    )
                })?;
                let earlier = self.numbers[index].replace(self.fields.len());
                ensure!(earlier.is_none(), "it has named that field before");
                self.fields.push(index);
                Ok(None)
            }
            "ready" if base.is_empty() => Ok(Some(())),
            _ => Err(unexpected(word, base, "`has` or `ready`")),
        })
    }

    pub fn ask_for_log(&mut self) {
        if self.can_log {
            self.child.unsent().extend(format!("{LOG}\n").bytes());
            self.log = Some(Vec::new());
        }
    }

    pub fn can_send(&self, target: &Target, call: &Call) -> bool {
        self.takes_answers || !call.answers.iter().any(|it| target.is_recorded(it))
    }

    /// `held` is the port's state, which is known only when every call has been answered.
    pub fn send(&mut self, target: &Target, request: Request, held: Option<&State>) -> Result<()> {
        ensure!(self.can_send(target, request.call), LacksAnswers);
        let layout = &target.layout;
        match request.before {
            Before::Nothing => {}
            Before::Reset(wanted) => {
                self.child.unsent().extend(b"reset\n");
                self.send_state(layout, wanted, None)?;
            }
            Before::Inject(wanted) => self.send_state(layout, wanted, held)?,
            Before::InjectSome(wanted, indexes) => {
                for &index in indexes {
                    if let Some(number) = self.numbers[index] {
                        self.send_field(layout, number, wanted)?;
                    }
                }
            }
        }
        self.unanswered += 1;
        Ok(lines::write_call(self.child.unsent(), target, request.call)?)
    }

    fn send_state(&mut self, layout: &Layout, wanted: &State, held: Option<&State>) -> Result<()> {
        let restores = self.can_restore && self.given.is_some();
        if restores {
            self.child.unsent().extend(b"restore\n");
        }
        let mut numbers = Vec::new();
        match if restores { self.given.as_ref() } else { held } {
            None => numbers.extend(0..self.fields.len()),
            Some(known) => {
                let mut end = 0;
                known.differing_bytes(wanted).for_each(|offset| {
                    if offset >= end {
                        let index = layout.field_at(offset);
                        end = layout.fields()[index].bytes.end;
                        numbers.extend(self.numbers[index]);
                    }
                });
                numbers.sort_unstable();
            }
        }
        numbers.into_iter().try_for_each(|number| self.send_field(layout, number, wanted))?;
        self.given.get_or_insert_with(|| wanted.clone());
        Ok(())
    }

    fn send_field(&mut self, layout: &Layout, number: usize, wanted: &State) -> Result<()> {
        let field = &layout.fields()[self.fields[number]];
        if let Some(given) = &mut self.given {
            given.bytes_of_mut(field).copy_from_slice(wanted.bytes_of(field));
        }
        Ok(lines::write_set(self.child.unsent(), number, &wanted.get(field))?)
    }

    /// Reads the oldest answer into `step`, which holds the state in front of that call.
    pub fn receive(&mut self, target: &Target, call: &Call, step: &mut Step) -> Result<()> {
        self.unanswered -= 1;
        step.events.clear();
        step.asked.clear();
        let (mut meter, mut log_bytes) = (EventMeter::default(), 0);
        let outcome = read_until(&mut self.child, |word, base| match word {
            "set" => {
                let (number, text) = first_word(base);
                let index = number.parse().ok().and_then(|it: usize| self.fields.get(it));
                let field = &target.layout.fields()[*index.with_context(|| {
                    let count = self.fields.len();
                    format!("no field has that number; its {count} `has` lines count from 0")
                })?];
                ensure!(!text.is_empty(), "`{}` is given no value", field.name);
                let value = field.scalar.parse(text, &target.program);
                let stored = value.and_then(|value| step.state.set(field, &value));
                stored.with_context(|| format!("field `{}`", field.name)).map(|()| None)
            }
            "event" => meter.push(&mut step.events, target.parse_event(base)?).map(|()| None),
            "op" => {
                let log = self.log.as_mut().context("no `log` line has asked for it")?;
                ensure!(
                    log.len() < MAX_OPERATIONS,
                    "over the limit of {MAX_OPERATIONS} operations"
                );
                log_bytes += base.len();
                let limit = MAX_LOG_BYTES >> 20;
                ensure!(log_bytes <= MAX_LOG_BYTES, "the operations pass the limit of {limit} MB");
                log.push(Logged::parse(base)?);
                Ok(None)
            }
            "asked" if self.takes_answers => {
                step.asked.add(target.recorded_named(base)?, 1);
                Ok(None)
            }
            // Whatever the port made of the lack, it has diverged already.
            "done" | "unported" | "illegal" | "fail"
                if step.asked.shortage(&call.answers).is_some() =>
            {
                Ok(Some(Some(Outcome::default())))
            }
            "done" => target.parse_outcome(call.entry, base).map(|it| Some(Some(it))),
            "illegal" => Ok(Some(Some(Outcome::NotLegal(lines::shortened(base))))),
            "unported" if base.is_empty() => Ok(Some(None)),
            _ => Err(unexpected(word, base, "`set`, `event`, `done` or `fail`")),
        })?;
        let Some(outcome) = outcome else {
            self.log = None;
            return Err(not_ported(&target.entries[call.entry].name));
        };
        step.outcome = outcome;
        Ok(())
    }

    /// Skips the answers that nobody waits for any more.
    pub fn catch_up(&mut self) -> Result<()> {
        for _ in 0..std::mem::take(&mut self.unanswered) {
            read_until(&mut self.child, |word, base| match word {
                "set" | "event" | "asked" => Ok(None),
                "done" | "unported" | "illegal" => Ok(Some(())),
                _ => Err(unexpected(word, base, "`set`, `event` or `done`")),
            })?;
        }
        Ok(())
    }
}
