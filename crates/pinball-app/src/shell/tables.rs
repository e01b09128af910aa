//! The local and the online high-score table, as cards show them.

use pinball::Rules;

use super::Shell;
use super::names::showable;
use crate::frame::{Body, ScoreRow};
use crate::language::Language;
use crate::online::Online;
use crate::saves::ROWS;

#[derive(Clone, Copy, PartialEq)]
pub enum Page {
    Online { with_crazy: bool },
    Local,
}

impl Page {
    pub(super) fn next(self) -> Self {
        match self {
            Self::Online { with_crazy: true } => Self::Local,
            Self::Local => Self::Online { with_crazy: false },
            Self::Online { with_crazy: false } => Self::Online { with_crazy: true },
        }
    }

    pub(super) fn previous(self) -> Self {
        self.next().next()
    }
}

fn row(name: &str, score: i32, crazy: bool) -> ScoreRow {
    ScoreRow { name: showable(name), score, crazy }
}

impl Shell {
    pub(super) fn score_rows(&self) -> impl Iterator<Item = ScoreRow> {
        self.saves.table(self.rules()).map(|it| row(&it.name, it.score, it.crazy))
    }

    pub(super) fn local_table(&self, highlighted: Option<usize>) -> Body {
        let (rows, language) = (self.score_rows().collect::<Vec<_>>(), self.settings.language);
        let note = match self.rules() {
            _ if rows.is_empty() => no_scores(language),
            Rules::Original => language.pick("Original rules", "Originalregeln"),
            Rules::Modern => language.pick("Modern rules", "Moderne Regeln"),
        };
        Body::Scores { rows, highlighted, note: Some(note.into()) }
    }

    pub(super) fn online_table(&self, with_crazy: bool) -> Body {
        let online = self.online.as_ref();
        let rows = online.and_then(|it| it.table(with_crazy)).unwrap_or_default().iter().take(ROWS);
        Body::Scores {
            rows: rows.map(|it| row(&it.name, it.score, it.crazy)).collect(),
            highlighted: online.and_then(|it| it.own_row(with_crazy)),
            note: online.map(|online| note(online, with_crazy, self.settings.language)),
        }
    }
}

fn no_scores(language: Language) -> &'static str {
    language.pick("No scores yet.", "Noch keine Einträge.")
}

fn note(online: &Online, with_crazy: bool, language: Language) -> String {
    let say = |english, german| language.pick(english, german);
    let trouble = say("The server is not available.", "Der Server ist nicht verfügbar.");
    match (online.is_down(), online.unsent(), online.verdict()) {
        (true, 0, _) => trouble.into(),
        (true, unsent, _) => {
            format!("{trouble} {}: {unsent}", say("Scores to send later", "Wird später gesendet"))
        }
        (false, 1.., _) => say("Sending your score...", "Dein Ergebnis wird gesendet...").into(),
        (_, _, Some(Ok(rank))) if with_crazy => {
            format!("{} {rank}.", say("Your score has rank", "Dein Ergebnis hat Platz"))
        }
        (_, _, Some(Err(cause))) => {
            format!("{}: {cause}", say("Your score was refused", "Dein Ergebnis wurde abgelehnt"))
        }
        _ => match online.table(with_crazy) {
            None => say("Asking the server...", "Der Server wird gefragt..."),
            Some([]) => no_scores(language),
            Some(_) => say(
                "The server has replayed each of these games.",
                "Der Server hat jedes dieser Spiele nachgespielt.",
            ),
        }
        .into(),
    }
}
