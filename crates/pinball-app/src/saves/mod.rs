//! The settings and high scores that outlast the program.

mod document;
#[cfg(not(target_arch = "wasm32"))]
mod folder;
mod notice;
mod outbox;
mod players;
mod scores;
mod settings;

use std::any::Any;

use anyhow::Result;
use pinball::Rules;
use pinball_scores::messages::Submission;

pub use self::document::Blocked;
use self::document::Shelf;
#[cfg(not(target_arch = "wasm32"))]
pub use self::folder::Folder;
pub use self::notice::Notice;
pub use self::players::{Game, Waiting};
use self::scores::ScoreFile;
pub use self::scores::{ROWS, Score};
use self::settings::SettingsFile;
pub use self::settings::{SPEEDS, Settings, nearest_speed};

/// In bytes. A larger file is neither used nor replaced.
pub const SIZE_LIMIT: usize = 1 << 20;

/// A place for named texts.
pub trait Store {
    /// Nothing if there is no such text. It may stop after [`SIZE_LIMIT`] + 1 bytes.
    fn read(&self, name: &str) -> Result<Option<Vec<u8>>>;

    /// Replaces the text as a whole, or not at all.
    fn write(&self, name: &str, text: &str) -> Result<()>;

    /// Moves the text to a name that nothing has, and says where it went.
    fn set_aside(&self, name: &str) -> Result<String>;

    /// Keeps other programs from changing the store until the result is dropped.
    fn lock(&self) -> Result<Box<dyn Any>> {
        Ok(Box::new(()))
    }
}

/// Nothing here fails: what goes wrong becomes a [`Notice`].
pub struct Saves {
    shelf: Shelf,
    /// What was last read, with `unsaved` added.
    scores: ScoreFile,
    unsaved: Vec<Score>,
    unsaved_submissions: Vec<Submission>,
    /// Those that are not in the file yet.
    player_changes: Vec<players::Change>,
}

impl Saves {
    pub fn new(store: Box<dyn Store>) -> Self {
        Self {
            shelf: Shelf::new(store),
            scores: ScoreFile::default(),
            unsaved: Vec::new(),
            unsaved_submissions: Vec::new(),
            player_changes: Vec::new(),
        }
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.shelf.notices)
    }

    /// Nothing until some have been saved.
    pub fn settings(&mut self) -> Option<Settings> {
        self.shelf.load::<SettingsFile>().map(Settings::from)
    }

    /// What is not new keeps its stored value, which another running program may have changed.
    pub fn save_settings(&mut self, old: Settings, new: Settings) {
        self.shelf.update(|stored: Option<SettingsFile>| {
            let stored = stored.map_or(new, Settings::from);
            SettingsFile::from(Settings {
                language: if new.language == old.language { stored.language } else { new.language },
                speed: if new.speed == old.speed { stored.speed } else { new.speed },
                sound: if new.sound == old.sound { stored.sound } else { new.sound },
            })
        });
    }

    /// Takes in what other running programs have saved.
    pub fn load_scores(&mut self) {
        if let Some(file) = self.shelf.load::<ScoreFile>() {
            self.scores = file.with(&self.unsaved);
        }
    }

    /// Best first. Each rule set has its own ten rows.
    pub fn table(&self, rules: Rules) -> impl Iterator<Item = &Score> {
        self.scores.table(rules)
    }

    /// Whether it earns a row after `ahead` better scores have been added.
    pub fn qualifies(&self, score: &Score, ahead: usize) -> bool {
        score.score > 0 && self.scores.rows_above(score) + ahead < ROWS
    }

    /// Saves it at once.
    pub fn add_score(&mut self, score: Score) {
        self.scores = self.scores.clone().with(std::slice::from_ref(&score));
        self.unsaved.push(score);
        self.save_scores();
    }

    /// Tries again to save the scores that are only in memory.
    pub fn catch_up(&mut self) {
        self.save_scores();
        self.save_players();
    }

    /// Adds the scores that are only in memory to the file as it is now.
    fn save_scores(&mut self) {
        if self.unsaved.is_empty() {
            return;
        }
        let merged = self.shelf.update(|stored: Option<ScoreFile>| match stored {
            Some(file) => file.with(&self.unsaved),
            None => self.scores.clone(),
        });
        if let Some(file) = merged {
            self.scores = file;
            self.unsaved.clear();
        }
    }
}
