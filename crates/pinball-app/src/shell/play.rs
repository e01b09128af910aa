//! The timer, and what comes of each action of the player or of a recording.

use std::time::Duration;

use pinball::{Action, Event, Input, Key, Mode};

use super::cards::Card;
use super::{Cue, Shell, words};
use crate::TIMER_PERIOD;

/// After a longer stall the game goes on from where it was, rather than losing the ball unseen.
const MOST_TICKS_AT_ONCE: u32 = 8;
const TIMER: Action = Action::Input(Input::Timer);

pub struct Playback {
    actions: std::vec::IntoIter<Action>,
    ticks: usize,
    ticks_done: usize,
}

impl Playback {
    pub fn new(actions: Vec<Action>) -> Self {
        let ticks = actions.iter().filter(|&&action| action == TIMER).count();
        Self { actions: actions.into_iter(), ticks, ticks_done: 0 }
    }

    fn next(&mut self) -> Option<Action> {
        let action = self.actions.next()?;
        self.ticks_done += usize::from(action == TIMER);
        Some(action)
    }
}

impl Shell {
    /// Lets this much time pass.
    pub fn advance(&mut self, elapsed: Duration) {
        if let Some(online) = &mut self.online {
            online.advance(elapsed, &mut self.saves);
            self.open_news_from_the_server();
        }
        let elapsed = elapsed.min(TIMER_PERIOD * MOST_TICKS_AT_ONCE);
        if let Some(Card::GameOver { deaf_for }) = self.cards.front_mut() {
            *deaf_for = deaf_for.saturating_sub(elapsed);
        }
        if self.stands_still() {
            return;
        }
        self.since_tick += elapsed;
        while self.since_tick >= TIMER_PERIOD {
            self.since_tick -= TIMER_PERIOD;
            self.tick();
            if self.stands_still() {
                self.since_tick = Duration::ZERO;
                self.session.before = self.session.machine.view();
            }
        }
    }

    fn stands_still(&self) -> bool {
        self.halted || !self.cards.is_empty()
    }

    /// Whether the machine may be replaced, which no watcher or recording could follow.
    pub(super) fn is_free(&self) -> bool {
        !self.session.is_watched() && self.playback.is_none()
    }

    fn tick(&mut self) {
        let inputs = self.hands.before_tick();
        if self.playback.is_some() {
            return self.play_back_one_tick();
        }
        for input in inputs {
            self.act(Action::Input(input));
        }
        if !self.stands_still() {
            self.act(TIMER);
        }
    }

    fn play_back_one_tick(&mut self) {
        while !self.stands_still() {
            let Some(action) = self.playback.as_mut().and_then(Playback::next) else {
                self.halted = true;
                return self.open(Card::EndOfPlayback);
            };
            self.apply(action);
            if action == TIMER {
                return;
            }
        }
    }

    /// Takes an action of the player.
    pub(super) fn act(&mut self, action: Action) {
        if self.playback.is_some() || self.halted {
            // Help and sound belong to whoever looks on.
            match action {
                Action::Input(Input::Press(Key::Help)) => self.open(Card::Help),
                Action::Input(Input::Release(Key::ToggleSound)) => self.toggle_sound(),
                _ => {}
            }
            return;
        }
        let starts_game = self.session.mode() == Mode::Attract
            && matches!(action, Action::Input(Input::Release(Key::Launcher | Key::AddPlayer)));
        if starts_game && self.is_free() {
            self.session.prepare_game(self.settings.speed);
        }
        self.apply(action);
    }

    fn apply(&mut self, action: Action) {
        let step = self.session.apply(action);
        if action == TIMER {
            self.bulletin.follow(&self.session.before, &self.session.machine.view());
        }
        let live = self.playback.is_none();
        for event in step.events {
            match event {
                Event::Sound(sound) if self.settings.sound => self.cue = Some(Cue::Play(sound)),
                Event::Help if live => self.open(Card::Help),
                Event::ToggleSound if live => self.toggle_sound(),
                _ => {}
            }
        }
        if let Some(error) = step.runtime_error {
            // The machine is in the middle of a step, and cannot go on.
            if self.is_free() {
                self.session.renew(self.settings.speed);
            } else {
                self.halted = true;
            }
            self.open(Card::Notice(words::runtime_error(error)));
        } else if step.ended_game && live {
            self.end_game();
        }
        for complaint in step.complaints {
            self.open(Card::Complaint(format!("{complaint:#}")));
        }
    }

    /// K4
    fn toggle_sound(&mut self) {
        self.set_sound(!self.settings.sound);
    }

    pub(super) fn status(&self) -> Option<String> {
        let language = self.settings.language;
        let own = match &self.playback {
            Some(playback) => Some(format!(
                "{} {}/{}",
                language.pick("Replay", "Wiedergabe"),
                clock(playback.ticks_done),
                clock(playback.ticks)
            )),
            None => self.halted.then(|| language.pick("Stopped", "Angehalten").into()),
        };
        let parts: Vec<_> = own.into_iter().chain(self.session.statuses(language)).collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }
}

fn clock(ticks: usize) -> String {
    let seconds = ticks as u128 * TIMER_PERIOD.as_millis() / 1000;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

#[cfg(test)]
mod tests {
    use borland::Real48;
    use pinball::{Machine, Rules, Vector};

    use super::*;
    use crate::frame::Body;
    use crate::saves::Folder;
    use crate::shell::{Button, Setup};

    /// Its ball meets the shooter stop with more spin than a `LongInt` holds.
    fn doomed(playback: Option<Vec<Action>>) -> Shell {
        let folder = tempfile::tempdir().unwrap();
        let store = Box::new(Folder::at(folder.path()));
        let (rules, seed) = (Rules::Original, 1);
        let mut shell = Shell::new(Setup {
            rules,
            seed,
            store,
            ini: None,
            speed: None,
            language: None,
            playback,
        });
        let Machine::Original(game) = &mut shell.session.machine else { unreachable!() };
        game.new_game(1, &mut Vec::new());
        game.balls[0].waiting = false;
        game.balls[0].velocity = Vector::new(0, 1000);
        game.balls[0].spin = Real48::from_bytes([0xf0, 0, 0, 0, 0, 0]);
        shell
    }

    #[test]
    fn a_runtime_error_gets_a_card_and_ends_the_game() {
        for (playback, mode) in [(None, Mode::Attract), (Some(vec![TIMER; 99]), Mode::Joining)] {
            let mut shell = doomed(playback);
            shell.advance(Duration::from_secs(1));
            let words = "Runtime error 207: this game cannot go on.";
            assert_eq!(shell.frame().overlay.unwrap().body, Body::Text(vec![words.into()]));
            shell.press(Button::Enter);
            shell.advance(Duration::from_secs(1));
            assert_eq!((shell.frame().overlay, shell.session.mode()), (None, mode));
        }
    }
}
