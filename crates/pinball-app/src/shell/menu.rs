//! The menu behind Escape.

use pinball::{Action, Mode, Rules};

use super::cards::Card;
use super::{Button, Shell};
use crate::language::Language;
use crate::saves::SPEEDS;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Item {
    Resume,
    End,
    GiveUp,
    Crazy,
    Language,
    Speed,
    Sound,
    Scores,
    Help,
    Quit,
}

impl Shell {
    fn menu(&self) -> Vec<Item> {
        let is_playing = self.session.mode() != Mode::Attract && self.playback.is_none();
        let is_modern = self.rules() == Rules::Modern;
        [
            Item::Resume,
            Item::End,
            Item::GiveUp,
            Item::Crazy,
            Item::Language,
            Item::Speed,
            Item::Sound,
            Item::Scores,
            Item::Help,
            Item::Quit,
        ]
        .into_iter()
        .filter(|&item| match item {
            Item::End => is_playing && is_modern && !self.halted,
            // The original rules cannot end a game early, so it takes a new machine.
            Item::GiveUp => is_playing && !is_modern && self.is_free(),
            // A keyboard has keys for these.
            Item::Crazy => self.by_touch && is_playing && is_modern && !self.halted,
            Item::Scores | Item::Help => self.by_touch,
            Item::Speed => self.playback.is_none(),
            // A page cannot close itself.
            Item::Quit => cfg!(not(target_arch = "wasm32")) || self.playback.is_some(),
            _ => true,
        })
        .collect()
    }

    pub(super) fn press_in_menu(&mut self, mut selected: usize, button: Button) {
        let items = self.menu();
        let chosen = button.is_enter() || button == Button::Space;
        match (button, items[selected]) {
            (Button::Escape, _) => return,
            (Button::Up, _) => selected = (selected + items.len() - 1) % items.len(),
            (Button::Down, _) => selected = (selected + 1) % items.len(),
            (_, Item::Resume) if chosen => return,
            (_, Item::End) if chosen => return self.act(Action::End),
            (_, Item::GiveUp) if chosen => return self.session.renew(self.settings.speed),
            (_, Item::Crazy) if chosen => return self.act(Action::Crazy),
            (_, Item::Scores) if chosen => return self.show_scores(),
            (_, Item::Help) if chosen => return self.open(Card::Help),
            (_, Item::Quit) if chosen => self.quitting = true,
            (Button::Left, item) => self.change(item, -1),
            (_, item) if chosen || button == Button::Right => self.change(item, 1),
            _ => {}
        }
        self.open(Card::Menu { selected });
        self.open_notices();
    }

    fn change(&mut self, item: Item, step: i16) {
        let old = self.chosen;
        match item {
            Item::Language => {
                self.chosen.language =
                    self.settings.language.pick(Language::German, Language::English);
                self.settings.language = self.chosen.language;
            }
            Item::Speed => {
                let (slowest, fastest) = SPEEDS.into_inner();
                self.chosen.speed = match self.settings.speed.saturating_add(step) {
                    speed if speed < slowest => fastest,
                    speed if speed > fastest => slowest,
                    speed => speed,
                };
                self.settings.speed = self.chosen.speed;
            }
            Item::Sound => {
                self.chosen.sound = !self.settings.sound;
                self.set_sound(self.chosen.sound);
            }
            _ => return,
        }
        self.saves.save_settings(old, self.chosen);
    }

    pub(super) fn menu_lines(&self) -> Vec<(String, String)> {
        let say = |english: &str, german| self.settings.language.pick(english, german).to_owned();
        let line = |item| match item {
            Item::Resume => (say("Resume", "Weiter"), String::new()),
            Item::End => {
                (say("End this game", "Spiel beenden"), say("keeps the score", "Punkte zählen"))
            }
            Item::GiveUp => (say("Give up this game", "Spiel aufgeben"), String::new()),
            Item::Language => (say("Language", "Sprache"), say("English", "Deutsch")),
            Item::Speed => (say("Speed", "Tempo"), self.speed_and_when()),
            Item::Sound if self.settings.sound => (say("Sound", "Ton"), say("on", "an")),
            Item::Sound => (say("Sound", "Ton"), say("off", "aus")),
            Item::Crazy => ("Crazy".into(), say("ten more balls", "zehn Kugeln mehr")),
            Item::Scores => (say("High scores", "Bestenliste"), String::new()),
            Item::Help => (say("Help", "Hilfe"), String::new()),
            Item::Quit => (say("Quit", "Programm beenden"), String::new()),
        };
        self.menu().into_iter().map(line).collect()
    }

    fn speed_and_when(&self) -> String {
        let (speed, language) = (self.settings.speed, self.settings.language);
        let when = if speed == self.session.speed() {
            ""
        } else if self.is_free() {
            language.pick(" (next game)", " (nächstes Spiel)")
        } else {
            language.pick(" (next start)", " (nächster Start)")
        };
        format!("{speed}{when}")
    }
}
