//! What becomes of a score: the card that asks, and what each answer does.
//!
//! The answers that cannot be taken back are the upper ones. Only Up leads there, which is no key
//! of the game, and a finger that goes on tapping the foot of the card before misses them.

use pinball_scores::messages::{Submission, VERSION};

use super::cards::Card;
use super::names::NameEntry;
use super::{Button, Shell, words};
use crate::online::Online;
use crate::saves::{Game, Score};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    Discard,
    /// In the local table alone.
    Keep,
    Publish,
    Rename,
    Later,
}

impl Shell {
    pub(super) fn can_publish(&self, entry: &NameEntry) -> bool {
        self.online.is_some() && entry.score.game.is_some()
    }

    pub(super) fn is_high(&self, entry: &NameEntry) -> bool {
        self.saves.qualifies(&entry.score.row, 0)
    }

    fn choices(&self, entry: &NameEntry) -> &'static [Choice] {
        use Choice::*;
        match (self.can_publish(entry), self.is_high(entry)) {
            (true, true) => &[Keep, Publish, Rename, Later],
            (true, false) => &[Discard, Publish, Rename, Later],
            (false, _) => &[Discard, Rename, Later],
        }
    }

    pub(super) fn open_choices(&mut self, entry: NameEntry) {
        let selected = self.choices(&entry).iter().take_while(|&&it| it != Choice::Rename).count();
        self.open(Card::Choice { entry, selected });
    }

    pub(super) fn press_in_choices(&mut self, entry: NameEntry, selected: usize, button: Button) {
        let choices = self.choices(&entry);
        let selected = match button {
            Button::Escape => return self.decide(entry, Choice::Later),
            _ if button.is_enter() => return self.decide(entry, choices[selected]),
            Button::Up => selected.saturating_sub(1),
            Button::Down => (selected + 1).min(choices.len() - 1),
            _ => selected,
        };
        self.open(Card::Choice { entry, selected });
    }

    pub(super) fn decide(&mut self, entry: NameEntry, choice: Choice) {
        match choice {
            Choice::Rename => return self.open(Card::Name(entry)),
            Choice::Later => {}
            _ if self.saves.is_decided(&entry.score) => {
                return self.tell(words::decided_elsewhere(&entry.score));
            }
            Choice::Discard => self.saves.stop_waiting(entry.score, None),
            Choice::Keep | Choice::Publish => self.enter(entry, choice == Choice::Publish),
        }
        let has_news = self.online.as_ref().is_some_and(Online::has_news);
        let is_last = !self.cards.iter().any(|card| matches!(card, Card::Name(_)));
        if is_last && (has_news || !self.entered.is_empty()) {
            self.open_scores();
        }
        self.open_notices();
    }

    fn enter(&mut self, entry: NameEntry, publish: bool) {
        let row = entry.row(self.settings.language);
        let game = entry.score.game.clone().filter(|_| publish);
        if let (Some(online), Some(Game { seed, speed, inputs })) = (&mut self.online, game) {
            let (Score { name, score, crazy, .. }, player) = (row.clone(), entry.score.player);
            let submission =
                Submission { version: VERSION, name, score, crazy, player, seed, speed, inputs };
            online.submit(submission, &mut self.saves);
        }
        self.saves.load_scores();
        if self.is_high(&entry) {
            self.saves.add_score(row.clone());
            self.entered.push(row);
        }
        let name = entry.trimmed_name().into();
        self.saves.stop_waiting(entry.score, Some(name));
    }

    pub(super) fn choice_lines(&self, entry: &NameEntry) -> Vec<(String, String)> {
        let say = |english: &str, german| self.settings.language.pick(english, german).to_owned();
        let line = |choice: &Choice| match choice {
            Choice::Discard => (say("Discard this score", "Ergebnis verwerfen"), String::new()),
            Choice::Keep => {
                (say("Keep on this device only", "Nur auf diesem Gerät speichern"), String::new())
            }
            Choice::Publish => {
                (say("Publish online", "Veröffentlichen"), say("for good", "endgültig"))
            }
            Choice::Rename => (say("Change the name", "Namen ändern"), String::new()),
            Choice::Later => (say("Decide later", "Später entscheiden"), String::new()),
        };
        self.choices(entry).iter().map(line).collect()
    }
}
