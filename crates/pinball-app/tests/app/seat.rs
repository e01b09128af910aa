//! A player's seat at a `Shell`, for the tests of the shell, the saves and the INI file.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Result, ensure};
use pinball::{Action, Event, Machine, Mode, ModernGame, Rules};
use pinball_app::TIMER_PERIOD;
use pinball_app::frame::{Body, ScoreRow};
use pinball_app::language::Language;
use pinball_app::saves::Folder;
use pinball_app::shell::{Button, Setup, Shell};
use pinball_app::watcher::Watcher;

pub fn setup(folder: &Path, rules: Rules) -> Setup {
    let store = Box::new(Folder::at(folder));
    Setup { rules, seed: 7, store, ini: None, speed: None, language: None, playback: None }
}

pub trait Seat {
    fn tap(&mut self, buttons: &[Button]);
    fn ticks(&mut self, count: usize);
    fn game(&self) -> ModernGame;
    fn title(&self) -> Option<String>;
    fn body(&self) -> Body;
    fn text(&self) -> String;
    fn rows(&self) -> Vec<ScoreRow>;
    fn enter_name(&mut self, name: &str);
    /// Launches every ball and taps `meanwhile` at each tick, until the game-over card hears keys.
    fn play_out(&mut self, meanwhile: &[Button]);
}

impl Seat for Shell {
    fn tap(&mut self, buttons: &[Button]) {
        for &button in buttons {
            self.press(button);
            self.release(button);
        }
    }

    fn ticks(&mut self, count: usize) {
        (0..count).for_each(|_| self.advance(TIMER_PERIOD));
    }

    fn game(&self) -> ModernGame {
        self.machine().view()
    }

    fn title(&self) -> Option<String> {
        self.frame().overlay.map(|overlay| overlay.title)
    }

    fn body(&self) -> Body {
        self.frame().overlay.expect("a card is open").body
    }

    fn text(&self) -> String {
        let Body::Text(paragraphs) = self.body() else { panic!("no text: {:?}", self.body()) };
        paragraphs.join("\n")
    }

    fn rows(&self) -> Vec<ScoreRow> {
        let Body::Scores { rows, .. } = self.body() else { panic!("no table: {:?}", self.body()) };
        rows
    }

    fn enter_name(&mut self, name: &str) {
        name.chars().for_each(|character| self.type_char(character));
        self.tap(&[Button::Enter]);
    }

    fn play_out(&mut self, meanwhile: &[Button]) {
        for _ in 0..100_000 {
            if self.game().mode == Mode::Attract {
                return self.ticks(20);
            }
            if self.game().balls.waiting().is_some() {
                self.press(Button::Space);
                self.ticks(20);
                self.release(Button::Space);
            }
            self.tap(meanwhile);
            self.ticks(1);
        }
        panic!("the game does not end");
    }
}

pub fn offered_name(shell: &Shell) -> String {
    let Body::NameEntry { name, .. } = shell.body() else { panic!("{:?}", shell.body()) };
    name
}

/// Keeps the actions that it sees, and complains once it has more than `patience`.
#[derive(Clone, Default)]
pub struct Witness {
    pub actions: Rc<RefCell<Vec<Action>>>,
    pub patience: Option<usize>,
}

impl Witness {
    pub fn of(shell: &mut Shell) -> Self {
        let witness = Self::default();
        shell.watch(Box::new(witness.clone()));
        witness
    }
}

impl Watcher for Witness {
    fn saw(&mut self, action: Action, _: &Machine, _: &[Event]) -> Result<()> {
        self.actions.borrow_mut().push(action);
        ensure!(self.patience.is_none_or(|most| self.actions.borrow().len() <= most), "enough");
        Ok(())
    }

    fn status(&self, _: Language) -> Option<String> {
        Some(format!("{} seen", self.actions.borrow().len()))
    }

    fn finish(&mut self) -> Result<Option<String>> {
        Ok(self.status(Language::English))
    }
}

pub fn replayed(mut machine: Machine, actions: &[Action]) -> Machine {
    actions.iter().for_each(|&action| machine.apply(action, &mut Vec::new()).unwrap());
    machine
}
