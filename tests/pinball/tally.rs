//! What a run of games has reached.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use pinball::{Event, Game, RecordId, Sound};

/// Of one game.
#[derive(Default)]
pub struct Reached {
    names: BTreeSet<String>,
    steps: usize,
    pub callbacks_per_player: usize,
}

#[derive(Default)]
pub struct Tally {
    /// In how many games each thing happened.
    reached: BTreeMap<String, usize>,
    steps: usize,
    /// In timer callbacks for each player.
    lengths: Vec<usize>,
}

impl Reached {
    pub fn note_step(&mut self, game: &Game, events: &[Event]) {
        self.steps += 1;
        for event in events {
            match event {
                Event::Sound(Sound::Spawn) if game.balls.len() > 1 => self.note("Multiball"),
                Event::Sound(Sound::Spawn) => self.note("Respawn"),
                Event::Sound(sound) => self.note(&format!("{sound:?}")),
                Event::Help | Event::ToggleSound => {}
            }
        }
        let states = [
            ("Panel", game.wheel_panel.is_running()),
            ("DoubleScoring", game.double_scoring),
            ("DiamondBank", game.player().diamond_banks > 0),
            ("BumperBank", game.player().bumper_value > 1000),
            ("SpecialHole", game.records[RecordId::SPECIAL_HOLE].contact.is_set()),
        ];
        for (name, _) in states.into_iter().filter(|&(_, holds)| holds) {
            self.note(name);
        }
    }

    fn note(&mut self, name: &str) {
        self.names.insert(name.to_owned());
    }
}

impl Tally {
    pub fn add(&mut self, game: Reached) {
        self.steps += game.steps;
        self.lengths.push(game.callbacks_per_player);
        self.lengths.sort_unstable();
        for name in game.names {
            *self.reached.entry(name).or_default() += 1;
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let median = self.lengths.get(self.lengths.len() / 2).unwrap_or(&0);
        writeln!(f, "{} games, {} steps", self.lengths.len(), self.steps)?;
        writeln!(f, "median length: {median} timer callbacks a player")?;
        write!(f, "games that reached: {:?}", self.reached)
    }
}
