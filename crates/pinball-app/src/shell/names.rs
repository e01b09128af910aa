//! From the end of a game to the high-score table.

use std::time::Duration;

use pinball_scores::inputs;
use pinball_scores::messages::{LONGEST_NAME, Submission, VERSION, is_blank, suits_a_name};

use super::cards::Card;
use super::{Button, Shell};
use crate::picture::can_show;
use crate::saves::Score;

pub const GAME_OVER_DEAFNESS: Duration = Duration::from_millis(600);

pub struct NameEntry {
    /// From 1.
    pub player: usize,
    pub score: Score,
    /// Whether it earns a row of the local table.
    pub is_high: bool,
    /// The name is still the one offered, and typing replaces it.
    pub offered: bool,
}

impl NameEntry {
    pub fn type_char(&mut self, character: char) {
        let name = &mut self.score.name;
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
}

/// A name may be any text, and is stored as it is.
pub(super) fn showable(name: &str) -> String {
    name.chars().take(LONGEST_NAME).map(|c| if can_show(c) { c } else { '?' }).collect()
}

impl Shell {
    /// Asks the best player first, so that no name is typed for a row that the next pushes out.
    pub(super) fn end_game(&mut self) {
        self.saves.load_scores();
        let game = self.session.machine.view();
        let mut players: Vec<_> = (1..).zip(&game.players[..game.player_count]).collect();
        players.sort_by_key(|(_, player)| std::cmp::Reverse(player.score));
        self.open(Card::GameOver { deaf_for: GAME_OVER_DEAFNESS });
        for (ahead, (player, state)) in players.into_iter().enumerate() {
            let score = Score {
                name: String::new(),
                score: state.score,
                rules: self.rules(),
                crazy: state.is_crazy(),
            };
            let is_high = self.saves.qualifies(&score, ahead);
            // Whether it is among the best online is known only once the server has it.
            if is_high || self.online.is_some() && score.score > 0 {
                self.cards.push_back(Card::Name(NameEntry {
                    player,
                    score,
                    is_high,
                    offered: true,
                }));
            }
        }
        // Only to the first: the others are somebody else.
        if let Some(Card::Name(entry)) = self.cards.get_mut(1) {
            let last_name = self.saves.last_name().chars().filter(|&it| suits_a_name(it));
            entry.score.name = last_name.take(LONGEST_NAME).collect();
        }
        // Behind the card that is deaf to late flips.
        self.cards.extend(self.saves.take_notices().into_iter().map(Card::Notice));
    }

    pub(super) fn press_in_name_entry(&mut self, mut entry: NameEntry, button: Button) {
        if button.is_enter() {
            let highlighted = self.enter_score(entry);
            if !self.cards.iter().any(|card| matches!(card, Card::Name(_))) {
                self.open_scores(highlighted);
            }
            self.open_notices();
        } else if button != Button::Escape {
            if button == Button::Backspace {
                entry.offered = false;
                entry.score.name.pop();
            }
            self.open(Card::Name(entry));
        }
    }

    pub(super) fn enter_waiting_scores(&mut self) {
        while let Some(card) = self.cards.pop_front() {
            if let Card::Name(mut entry) = card {
                // Nobody has said that the offered name is theirs.
                if entry.offered {
                    entry.score.name.clear();
                }
                self.enter_score(entry);
            }
        }
    }

    /// Gives the row that it takes.
    fn enter_score(&mut self, NameEntry { player, score, .. }: NameEntry) -> Option<usize> {
        let name = match score.name.trim_matches(is_blank) {
            "" => super::words::player(player, self.settings.language),
            name => name.into(),
        };
        if let (Some(online), Some(log)) = (&mut self.online, self.session.log()) {
            let submission = Submission {
                version: VERSION,
                name: name.clone(),
                score: score.score,
                crazy: score.crazy,
                player: player as u8,
                seed: log.seed,
                speed: log.speed,
                inputs: inputs::encode(&log.actions),
            };
            online.submit(submission, &mut self.saves);
        }
        self.saves.add_score(Score { name, ..score })
    }
}
