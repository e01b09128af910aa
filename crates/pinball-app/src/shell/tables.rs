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

    pub(super) fn local_table(&self) -> Body {
        let (rows, language) = (self.score_rows().collect::<Vec<_>>(), self.settings.language);
        let note = match self.rules() {
            _ if rows.is_empty() => no_scores(language),
            Rules::Original => language.pick("Original rules", "Originalregeln"),
            Rules::Modern => language.pick("Modern rules", "Moderne Regeln"),
        };
        let own = self.entered.iter().map(|it| (row(&it.name, it.score, it.crazy), 0));
        Body::Scores { highlighted: places(&rows, own), rows, note: Some(note.into()) }
    }

    pub(super) fn online_table(&self, with_crazy: bool) -> Body {
        let online = self.online.as_ref();
        let rows = online.and_then(|it| it.table(with_crazy)).unwrap_or_default();
        let rows = &rows[..rows.len().min(ROWS)];
        Body::Scores {
            rows: rows.iter().map(|it| row(&it.name, it.score, it.crazy)).collect(),
            highlighted: places(rows, online.into_iter().flat_map(|it| it.own_rows(with_crazy))),
            note: online.map(|online| note(online, with_crazy, self.settings.language).into()),
        }
    }
}

/// Finds each own row, at or below the place that it comes with. Of rows that look alike, the
/// newest is the lowest.
fn places<T: PartialEq>(rows: &[T], own: impl Iterator<Item = (T, usize)>) -> Vec<usize> {
    let mut places = Vec::new();
    for (row, first) in own {
        let place = (first..rows.len()).rfind(|at| rows[*at] == row && !places.contains(at));
        places.extend(place);
    }
    places
}

fn no_scores(language: Language) -> &'static str {
    language.pick("No scores yet.", "Noch keine Einträge.")
}

fn note(online: &Online, with_crazy: bool, language: Language) -> &'static str {
    let say = |english, german| language.pick(english, german);
    match online.table(with_crazy) {
        _ if online.is_down() => {
            say("The server is not available.", "Der Server ist nicht verfügbar.")
        }
        None => say("Asking the server...", "Der Server wird gefragt..."),
        Some([]) => no_scores(language),
        Some(_) => say(
            "The server has replayed each of these games.",
            "Der Server hat jedes dieser Spiele nachgespielt.",
        ),
    }
}
