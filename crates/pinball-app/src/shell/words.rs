//! What each card says, in English and German.

use borland::RuntimeError;

use super::cards::Card;
use super::names::showable;
use super::tables::Page;
use super::{Shell, help};
use crate::frame::{Body, Overlay};
use crate::language::Language;
use crate::online::{Fate, Online, Report};
use crate::picture::figure;
use crate::saves::{Notice, Waiting};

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

/// Such as "Ada (Player 2): 12,000".
fn whose_score(name: &str, number: u8, score: i32, language: Language) -> String {
    let (who, score) = (player(number.into(), language), figure(score, language));
    if name.is_empty() || name == who {
        format!("{who}: {score}")
    } else {
        format!("{} ({who}): {score}", showable(name))
    }
}

pub fn decided_elsewhere(score: &Waiting) -> Notice {
    let whose = |language| whose_score("", score.player, score.row.score, language);
    Notice::new(
        format!("{} has been dealt with in another window.", whose(Language::English)),
        format!("{} wurde schon in einem anderen Fenster erledigt.", whose(Language::German)),
    )
}

fn report(Report { submission: it, fate, .. }: &Report, language: Language) -> String {
    let say = |english: &str, german| language.pick(english, german).to_owned();
    let fate = match fate {
        Fate::Sending => say("is being sent...", "wird gesendet..."),
        Fate::Kept => say(
            "is kept and will be sent later. The server is not available.",
            "bleibt erhalten und wird später gesendet. Der Server ist nicht verfügbar.",
        ),
        Fate::Ranked(rank) => format!("{} {rank}.", say("has rank", "hat Platz")),
        Fate::Counted => say("has been counted.", "wurde gezählt."),
        Fate::Refused(cause) => format!("{}: {cause}", say("was refused", "wurde abgelehnt")),
    };
    format!("{} {fate}", whose_score(&it.name, it.player, it.score, language))
}

impl Shell {
    pub(super) fn overlay(&self, card: &Card) -> Overlay {
        let language = self.settings.language;
        let say = |english: &str, german| language.pick(english, german).to_owned();
        let (title, body) = match card {
            Card::Help => (say("Help", "Hilfe"), help::body(self.rules(), language, self.by_touch)),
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
            Card::Scores(Page::Online { with_crazy: true }) => {
                (say("Online scores", "Online-Bestenliste"), self.online_table(true))
            }
            Card::Scores(Page::Online { with_crazy: false }) => {
                (say("Online, without crazy", "Online, ohne Crazy"), self.online_table(false))
            }
            Card::Scores(Page::Local) => (say("High scores", "Bestenliste"), self.local_table()),
            Card::Reports => {
                let reports = self.online.iter().flat_map(Online::reports);
                let lines = reports.map(|it| report(it, language)).collect();
                (say("Your scores", "Deine Ergebnisse"), Body::Text(lines))
            }
            Card::GameOver { .. } => (say("Game over", "Spiel vorbei"), self.final_scores()),
            Card::Name(entry) => {
                let whose = whose_score("", entry.score.player, entry.score.row.score, language);
                let prompt = format!("{whose}. {}", say("Your name?", "Dein Name?"));
                let name = showable(&entry.name);
                let title = if entry.is_earlier {
                    say("From an earlier game", "Aus einem früheren Spiel")
                } else if self.is_high(entry) {
                    say("A high score!", "Ein Bestwert!")
                } else {
                    say("For the online table", "Für die Online-Liste")
                };
                (title, Body::NameEntry { prompt, name, selected: entry.offered })
            }
            &Card::Choice { ref entry, selected } => {
                let Waiting { player, row, .. } = &entry.score;
                let title = whose_score(entry.trimmed_name(), *player, row.score, language);
                (title, Body::Menu { items: self.choice_lines(entry), selected })
            }
            Card::Quit => (
                say("Quit in the middle of a game?", "Mitten im Spiel beenden?"),
                Body::Text(vec![say(
                    "To quit and lose this game, close the window again.",
                    "Schließe das Fenster noch einmal, um dieses Spiel aufzugeben.",
                )]),
            ),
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
        Overlay { title, body, footer: self.footer(card) }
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
