//! players.json: each player's last name, and the scores that nobody has decided about yet.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::document::{Document, VERSION};
use super::{Saves, Score};

/// A finished game's score, from the end of the game until its player has said what becomes of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Waiting {
    /// From 1.
    pub player: u8,
    /// Its name is empty.
    pub row: Score,
    /// Only a score that can be published has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub game: Option<Game>,
}

/// What the server needs to play a game again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Game {
    pub seed: u32,
    pub speed: i16,
    pub inputs: String,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PlayerFile {
    version: u64,
    names: BTreeMap<u8, String>,
    waiting: Vec<Waiting>,
}

impl Document for PlayerFile {
    const NAME: &str = "players.json";
}

impl Default for PlayerFile {
    fn default() -> Self {
        Self { version: VERSION, names: BTreeMap::new(), waiting: Vec::new() }
    }
}

/// Other programs share the file, so it is changed, never replaced.
pub enum Change {
    Add(Waiting),
    Remove(Waiting),
    Name(u8, String),
}

impl PlayerFile {
    fn with(mut self, changes: &[Change]) -> Self {
        for change in changes {
            match change {
                Change::Add(score) => self.waiting.push(score.clone()),
                // Two games can end alike, so only one goes.
                Change::Remove(score) => {
                    if let Some(place) = self.waiting.iter().position(|it| it == score) {
                        self.waiting.remove(place);
                    }
                }
                Change::Name(player, name) => drop(self.names.insert(*player, name.clone())),
            }
        }
        self
    }
}

impl Saves {
    fn players(&mut self) -> PlayerFile {
        self.shelf.load::<PlayerFile>().unwrap_or_default().with(&self.player_changes)
    }

    /// Oldest first.
    pub fn waiting(&mut self) -> Vec<Waiting> {
        self.players().waiting
    }

    /// Whether another program has dealt with it. A file that has gone says no such thing.
    pub fn is_decided(&mut self, score: &Waiting) -> bool {
        let file = self.shelf.load::<PlayerFile>();
        file.is_some_and(|file| !file.with(&self.player_changes).waiting.contains(score))
    }

    pub fn last_name(&mut self, player: u8) -> String {
        let mut names = self.players().names;
        // Before there was a name for each player, scores.json had one for all.
        if names.is_empty() && player == 1 {
            return self.scores.last_name.clone();
        }
        names.remove(&player).unwrap_or_default()
    }

    pub fn add_waiting(&mut self, scores: &[Waiting]) {
        self.player_changes.extend(scores.iter().cloned().map(Change::Add));
        self.save_players();
    }

    /// For after the score has gone wherever it goes.
    pub fn stop_waiting(&mut self, score: Waiting, name: Option<String>) {
        self.player_changes.extend(name.map(|name| Change::Name(score.player, name)));
        self.player_changes.push(Change::Remove(score));
        self.save_players();
    }

    /// Whether a score would be lost with the program.
    pub fn has_unsaved_scores(&self) -> bool {
        self.is_behind() || !PlayerFile::default().with(&self.player_changes).waiting.is_empty()
    }

    fn is_behind(&self) -> bool {
        !self.unsaved.is_empty() || !self.unsaved_submissions.is_empty()
    }

    /// No score leaves this file while the table or the outbox has one only in memory.
    pub(super) fn save_players(&mut self) {
        let is_behind = self.is_behind();
        let (held, due): (Vec<_>, Vec<_>) = std::mem::take(&mut self.player_changes)
            .into_iter()
            .partition(|change| is_behind && matches!(change, Change::Remove(_)));
        let change = |stored: Option<PlayerFile>| stored.unwrap_or_default().with(&due);
        if !due.is_empty() && self.shelf.update(change).is_none() {
            self.player_changes = due;
        }
        self.player_changes.extend(held);
    }
}
