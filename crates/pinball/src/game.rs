//! The whole state of a game.

use borland::{Random, Real48};

use crate::{RecordId, Table, Vector};

/// Just above the shooter stop.
const SERVE_POSITION: Vector = Vector::new(330_000, 429_000);
const FIRST_BUMPER_VALUE: i32 = 1000;

/// One ball slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ball {
    /// Of its centre.
    pub position: Vector,
    /// Added to the position in each substep.
    pub velocity: Vector,
    /// Gained from glancing hits, and fed back into later ones.
    pub spin: Real48,
    /// Whether the slot holds a ball. An empty slot keeps its last values.
    pub in_play: bool,
}

/// What belongs to the player whose turn it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Player {
    /// It wraps.
    pub score: i32,
    /// What a bumper pays when it kicks.
    pub bumper_value: i32,
}

/// Everything that a substep reads or writes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    /// Slot 1, then slot 2.
    pub balls: [Ball; 2],
    /// The records.
    pub table: Table,
    /// The current player.
    pub player: Player,
    /// The record that slot 1 hit last, or id 0 before any hit.
    pub last_hit: RecordId,
    /// Tilt suppresses kicks, sounds and scores.
    pub tilted: bool,
    /// Borland's generator.
    pub random: Random,
}

impl Game {
    /// The state after start-up, with one ball in the launcher lane.
    pub fn new(seed: u32) -> Self {
        let served = Ball { position: SERVE_POSITION, in_play: true, ..Ball::default() };
        Self {
            balls: [served, Ball::default()],
            table: Table::default(),
            player: Player { score: 0, bumper_value: FIRST_BUMPER_VALUE },
            last_hit: RecordId(0),
            tilted: false,
            random: Random::new(seed),
        }
    }
}
