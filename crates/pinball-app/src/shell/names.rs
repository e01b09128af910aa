//! From the end of a game to the card that asks for a name.

use std::time::Duration;

use pinball_scores::inputs;
use pinball_scores::messages::{LONGEST_NAME, is_blank, suits_a_name};

use super::cards::Card;
use super::choice::Choice;
use super::{Button, Shell, words};
use crate::language::Language;
use crate::online::Online;
use crate::picture::can_show;
use crate::saves::{Game, Score, Waiting};

pub const GAME_OVER_DEAFNESS: Duration = Duration::from_millis(600);

pub struct NameEntry {
    pub score: Waiting,
    pub name: String,
    /// The name is still the one offered, and typing replaces it.
    pub offered: bool,
    /// The score is not of the game that has just ended.
    pub is_earlier: bool,
}

impl NameEntry {
    pub fn type_char(&mut self, character: char) {
        let name = &mut self.name;
        // This also drops the Space that closed the card before.
        let is_leading_space = is_blank(character) && (self.offered || name.is_empty());
        if is_leading_space || !suits_a_name(character) {
            return;
        }
        if std::mem::take(&mut self.offered) {
            name.clear();
        }
        if name.chars().count() < LONGEST_NAME {
            name.push(character);
        }
    }

    pub fn trimmed_name(&self) -> &str {
        self.name.trim_matches(is_blank)
    }

    /// The score as a table would have it.
    pub fn row(&self, language: Language) -> Score {
        let name = match self.trimmed_name() {
            "" => words::player(self.score.player.into(), language),
            name => name.into(),
        };
        Score { name, ..self.score.row }
    }
}

/// A name may be any text, and is stored as it is.
pub(super) fn showable(name: &str) -> String {
    name.chars().take(LONGEST_NAME).map(|c| if can_show(c) { c } else { '?' }).collect()
}

impl Shell {
    /// Stores the scores at once. The best player is asked first, so that no name is typed for a
    /// row that the next pushes out.
    pub(super) fn end_game(&mut self) {
        self.saves.load_scores();
        let view = self.session.machine.view();
        let mut players: Vec<_> = (1..).zip(&view.players[..view.player_count]).collect();
        players.sort_by_key(|(_, player)| std::cmp::Reverse(player.score));
        let log = self.session.log().filter(|_| self.online.is_some());
        let game = log.map(|it| Game {
            seed: it.seed,
            speed: it.speed,
            inputs: inputs::encode(&it.actions),
        });
        let scores = players.into_iter().enumerate().filter_map(|(ahead, (player, state))| {
            let (score, rules, crazy) = (state.score, self.rules(), state.is_crazy());
            let row = Score { name: String::new(), score, rules, crazy };
            let score = Waiting { player, row, game: game.clone() };
            self.has_a_place(&score, ahead).then_some(score)
        });
        let scores: Vec<_> = scores.collect();
        self.saves.add_waiting(&scores);
        self.open(Card::GameOver { deaf_for: GAME_OVER_DEAFNESS });
        self.ask_for_names(scores, false);
    }

    /// Offers the scores that were left without a decision, here or in an earlier run.
    pub(super) fn offer_waiting_scores(&mut self) {
        let mut scores = Vec::new();
        for score in self.saves.waiting() {
            if !self.has_a_place(&score, 0) {
                self.saves.stop_waiting(score, None);
            } else if score.row.rules == self.rules() {
                scores.push(score);
            }
        }
        self.ask_for_names(scores, true);
    }

    /// Whether it is among the best online is known only once the server has it.
    fn has_a_place(&self, score: &Waiting, ahead: usize) -> bool {
        self.saves.qualifies(&score.row, ahead) || score.game.is_some() && score.row.score > 0
    }

    /// The cards go behind those that are open.
    fn ask_for_names(&mut self, scores: Vec<Waiting>, is_earlier: bool) {
        if !scores.is_empty() {
            self.entered.clear();
            self.online.iter_mut().for_each(Online::forget_own_rows);
        }
        for score in scores {
            let name = self.saves.last_name(score.player);
            let name = name.chars().filter(|&it| suits_a_name(it)).take(LONGEST_NAME).collect();
            self.cards.push_back(Card::Name(NameEntry { score, name, offered: true, is_earlier }));
        }
        self.cards.extend(self.saves.take_notices().into_iter().map(Card::Notice));
    }

    pub(super) fn press_in_name_entry(&mut self, mut entry: NameEntry, button: Button) {
        match (button, self.can_publish(&entry)) {
            (Button::Escape, true) => self.decide(entry, Choice::Later),
            (Button::Escape, false) => self.open_choices(entry),
            (_, true) if button.is_enter() => self.open_choices(entry),
            (_, false) if button.is_enter() => self.decide(entry, Choice::Keep),
            _ => {
                if button == Button::Backspace {
                    entry.offered = false;
                    entry.name.pop();
                }
                self.open(Card::Name(entry));
            }
        }
    }
}
