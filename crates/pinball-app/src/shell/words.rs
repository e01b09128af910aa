//! What each card says, in English and German.

use borland::RuntimeError;

use super::cards::Card;
use super::names::showable;
use super::tables::Page;
use super::{Shell, help};
use crate::frame::{Body, Overlay};
use crate::language::Language;
use crate::picture::figure;
use crate::saves::Notice;

pub fn player(number: usize, language: Language) -> String {
    format!("{} {number}", language.pick("Player", "Spieler"))
}

pub fn runtime_error(error: RuntimeError) -> Notice {
    let code = error.code();
    Notice::new(
        format!("Runtime error {code}: this game cannot go on."),
        format!("Laufzeitfehler {code}: Dieses Spiel kann nicht weitergehen."),
    )
}

impl Shell {
    pub(super) fn overlay(&self, card: &Card) -> Overlay {
        let language = self.settings.language;
        let say = |english: &str, german| language.pick(english, german).to_owned();
        let (title, body) = match card {
            Card::Help => (say("Help", "Hilfe"), help::body(self.rules(), language)),
            Card::Pause => (
                say("Paused", "Pause"),
                Body::Text(vec![say(
                    "The table is waiting for you.",
                    "Der Tisch wartet auf dich.",
                )]),
            ),
            &Card::Menu { selected } => {
                (say("Menu", "Menü"), Body::Menu { items: self.menu_lines(), selected })
            }
            Card::Scores { page: Page::Online { with_crazy: true }, .. } => {
                (say("Online scores", "Online-Bestenliste"), self.online_table(true))
            }
            Card::Scores { page: Page::Online { with_crazy: false }, .. } => {
                (say("Online, without crazy", "Online, ohne Crazy"), self.online_table(false))
            }
            &Card::Scores { highlighted, .. } => {
                (say("High scores", "Bestenliste"), self.local_table(highlighted))
            }
            Card::GameOver { .. } => (say("Game over", "Spiel vorbei"), self.final_scores()),
            Card::Name(entry) => {
                let (who, score) =
                    (player(entry.player, language), figure(entry.score.score, language));
                let prompt = format!("{who}: {score}. {}", say("Your name?", "Dein Name?"));
                let name = showable(&entry.score.name);
                let title = if entry.is_high {
                    say("A high score!", "Ein Bestwert!")
                } else {
                    say("For the online table", "Für die Online-Liste")
                };
                (title, Body::NameEntry { prompt, name, selected: entry.offered })
            }
            Card::Notice(notice) => {
                (say("Notice", "Hinweis"), Body::Text(vec![notice.text(language).into()]))
            }
            Card::Complaint(message) => (
                say("Game paused", "Spiel angehalten"),
                Body::Text(message.lines().map(String::from).collect()),
            ),
            Card::EndOfPlayback => {
                (say("End of the recording", "Ende der Aufnahme"), self.final_scores())
            }
        };
        Overlay { title, body, footer: footer(card, language, self.online.is_some()).into() }
    }

    fn final_scores(&self) -> Body {
        let (game, language) = (self.session.machine.view(), self.settings.language);
        let lines = (1..).zip(&game.players[..game.player_count]).map(|(number, state)| {
            let tag = if state.is_crazy() { " (crazy)" } else { "" };
            format!("{}: {}{tag}", player(number, language), figure(state.score, language))
        });
        Body::Text(lines.collect())
    }
}

fn footer(card: &Card, language: Language, is_connected: bool) -> &'static str {
    let (english, german) = match card {
        Card::Scores { .. } if is_connected => {
            ("Left, Right: other tables   Esc: back", "Links, Rechts: andere Listen   Esc: zurück")
        }
        Card::Help | Card::Scores { .. } => ("Enter or Esc: back", "Enter oder Esc: zurück"),
        Card::Pause => ("P or Enter: resume", "P oder Enter: weiter"),
        Card::Menu { .. } => {
            ("Arrows, Enter: choose   Esc: back", "Pfeile, Enter: wählen   Esc: zurück")
        }
        Card::Name(_) => ("Enter: save   Esc: do not save", "Enter: speichern   Esc: verwerfen"),
        Card::GameOver { .. } | Card::Notice(_) | Card::Complaint(_) => {
            ("Enter: continue", "Enter: weiter")
        }
        Card::EndOfPlayback => {
            ("Enter: see the table   Esc: quit", "Enter: zum Tisch   Esc: beenden")
        }
    };
    language.pick(english, german)
}
