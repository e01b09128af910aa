//! Everything around the table, as a state machine with no window and no clock of its own.

mod button;
mod cards;
mod choice;
mod footer;
mod hands;
mod help;
mod menu;
mod names;
mod news;
mod play;
mod pointing;
mod session;
mod tables;
mod words;

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::Result;
use pinball::{Action, Machine, Mode, Rules, Sound};

pub use self::button::Button;
use self::cards::Card;
use self::hands::Hands;
use self::news::Bulletin;
use self::play::Playback;
pub use self::pointing::{Pointer, Target};
pub use self::session::GameLog;
use self::session::Session;
use crate::frame::Frame;
use crate::language::Language;
use crate::online::{Network, Online};
use crate::recording::Recording;
use crate::saves::{Notice, Saves, Score, Settings, Store};
use crate::watcher::Watcher;
use crate::{TIMER_PERIOD, ini};

pub struct Setup {
    pub rules: Rules,
    pub seed: u32,
    pub store: Box<dyn Store>,
    /// The bytes of TDKPIN.INI, if there is one.
    pub ini: Option<Vec<u8>>,
    /// In place of the setting, and not saved.
    pub speed: Option<i16>,
    /// In place of the setting, and not saved.
    pub language: Option<Language>,
    /// A recording to show in place of a game.
    pub playback: Option<Vec<Action>>,
}

impl Setup {
    /// A recording brings its own rules, seed and speed.
    pub fn replaying(self, Recording { rules, seed, speed, actions }: Recording) -> Self {
        Self { rules, seed, speed: Some(speed), playback: Some(actions), ..self }
    }
}

/// What the one voice does next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    Play(Sound),
    Stop,
}

pub struct Shell {
    session: Session,
    playback: Option<Playback>,
    saves: Saves,
    online: Option<Online>,
    /// The rows of the local table that were named last.
    entered: Vec<Score>,
    /// What the menu saves.
    chosen: Settings,
    /// The same, but for F12 and the [`Setup`].
    settings: Settings,
    /// The first is shown. While there is one, the game stands still.
    cards: VecDeque<Card>,
    down: Vec<Button>,
    pointers: Vec<(Pointer, Button)>,
    by_touch: bool,
    hands: Hands,
    bulletin: Bulletin,
    since_tick: Duration,
    cue: Option<Cue>,
    /// For good: the recording is over, or a watched machine had a runtime error.
    halted: bool,
    quitting: bool,
}

impl Shell {
    pub fn new(setup: Setup) -> Self {
        let mut saves = Saves::new(setup.store);
        let mut ini_notices = Vec::new();
        let chosen =
            saves.settings().unwrap_or_else(|| ini::read(setup.ini.as_deref(), &mut ini_notices));
        saves.load_scores();
        let settings = Settings {
            language: setup.language.unwrap_or(chosen.language),
            speed: setup.speed.unwrap_or(chosen.speed),
            sound: chosen.sound,
        };
        let notices = saves.take_notices().into_iter().chain(ini_notices);
        let mut shell = Self {
            session: Session::new(Machine::new(setup.rules, setup.seed, settings.speed)),
            playback: setup.playback.map(Playback::new),
            cards: notices.map(Card::Notice).collect(),
            saves,
            online: None,
            entered: Vec::new(),
            chosen,
            settings,
            down: Vec::new(),
            pointers: Vec::new(),
            by_touch: false,
            hands: Hands::default(),
            bulletin: Bulletin::default(),
            since_tick: Duration::ZERO,
            cue: None,
            halted: false,
            quitting: false,
        };
        if shell.playback.is_none() {
            shell.offer_waiting_scores();
        }
        shell
    }

    pub fn machine(&self) -> &Machine {
        &self.session.machine
    }

    /// From now on the watcher sees every action, and nothing else changes the machine.
    pub fn watch(&mut self, watcher: Box<dyn Watcher>) {
        self.session.watch(watcher);
    }

    /// From now on scores also go to the server, after any that are left from earlier.
    pub fn connect(&mut self, network: Box<dyn Network>) {
        self.online = Some(Online::new(network, self.saves.outbox()));
        self.open_notices();
    }

    /// Shows a message on a card.
    pub fn tell(&mut self, notice: Notice) {
        self.open(Card::Notice(notice));
    }

    /// The running or last game, if it was played under the modern rules with no watcher.
    pub fn game_log(&self) -> Option<&GameLog> {
        self.session.log()
    }

    /// A second press without a release does nothing.
    pub fn press(&mut self, button: Button) {
        if self.down.contains(&button) {
            return;
        }
        self.down.push(button);
        match button {
            _ if !self.cards.is_empty() => self.press_on_card(button),
            Button::P | Button::Pause => self.open(Card::Pause),
            Button::Escape => self.open(Card::Menu { selected: 0 }),
            Button::F9 => self.show_scores(),
            _ => self.press_in_game(button),
        }
    }

    fn press_in_game(&mut self, button: Button) {
        let rules = self.rules();
        if button == Button::Zero && rules == Rules::Modern {
            self.act(Action::Crazy);
        } else if let Some(key) = button.key(rules) {
            for input in self.hands.press(button, key) {
                self.act(Action::Input(input));
            }
        }
    }

    pub fn release(&mut self, button: Button) {
        self.down.retain(|&down| down != button);
        if let Some(input) = self.hands.release(button) {
            self.act(Action::Input(input));
        }
    }

    /// For a window that will not hear of releases: lets go of every key, and pauses a game.
    pub fn lose_focus(&mut self) {
        if self.cards.is_empty() && self.session.mode() != Mode::Attract {
            self.open(Card::Pause);
        }
        self.hands.keep_only_flippers();
        self.pointers.clear();
        for button in self.down.clone() {
            self.release(button);
        }
    }

    /// Only name entry takes characters.
    pub fn type_char(&mut self, character: char) {
        if let Some(Card::Name(entry)) = self.cards.front_mut() {
            entry.type_char(character);
        }
    }

    pub fn frame(&self) -> Frame {
        Frame {
            game: self.session.machine.view(),
            before: self.session.before.clone(),
            progress: self.since_tick.div_duration_f32(TIMER_PERIOD),
            rules: self.rules(),
            language: self.settings.language,
            sound_on: self.settings.sound,
            by_touch: self.by_touch,
            replaying: self.playback.is_some(),
            best: self.score_rows().next(),
            status: self.status(),
            news: self.bulletin.current(),
            overlay: self.cards.front().map(|card| self.overlay(card)),
        }
    }

    /// R3: of the sounds since the last call, only the last.
    pub fn take_sound(&mut self) -> Option<Cue> {
        self.cue.take()
    }

    pub fn wants_to_quit(&self) -> bool {
        self.quitting
    }

    /// Whether leaving now would lose a running game, or a score that could not be stored.
    pub fn has_something_to_lose(&self) -> bool {
        self.is_in_game() || self.saves.has_unsaved_scores()
    }

    /// For when the window is to be closed. In a game it asks first, and the second time it quits.
    pub fn ask_to_quit(&mut self) {
        if self.is_in_game() && !matches!(self.cards.front(), Some(Card::Quit)) {
            self.open(Card::Quit);
        } else {
            self.quitting = true;
        }
    }

    /// Takes in what was chosen while another shell had the screen.
    pub fn reload_settings(&mut self) {
        if let Some(stored) = self.saves.settings().filter(|&it| it != self.chosen) {
            (self.chosen, self.settings) = (stored, stored);
        }
    }

    /// Saves what is left to save, ends the watchers, and gives last lines for the terminal.
    pub fn finish(&mut self) -> Result<Vec<String>> {
        self.saves.catch_up();
        let language = self.settings.language;
        let mut lines: Vec<_> =
            self.saves.take_notices().iter().map(|notice| notice.text(language).into()).collect();
        self.session.finish(&mut lines)?;
        Ok(lines)
    }

    fn is_in_game(&self) -> bool {
        self.session.mode() != Mode::Attract && self.playback.is_none() && !self.halted
    }

    fn rules(&self) -> Rules {
        self.session.machine.rules()
    }

    fn set_sound(&mut self, on: bool) {
        self.settings.sound = on;
        if !on {
            self.cue = Some(Cue::Stop);
        }
    }
}
