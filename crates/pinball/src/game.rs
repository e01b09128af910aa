//! The whole state of a game.

use borland::Random;

use crate::{
    Attract, Balls, Claw, FlipperKey, Player, RecordId, RecordStates, Rotation, Tilt, WheelPanel,
};

const DEFAULT_SPEED: i16 = 3;

/// How far a game has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Between games.
    Attract,
    /// Players can join until the first ball is launched.
    Joining,
    /// From the first launch on.
    Playing,
}

/// Everything that a step reads or writes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    /// How far the game has got.
    pub mode: Mode,
    /// The Speed setting. Each step of it is one more substep in a timer callback.
    pub speed: i16,
    /// The balls in play.
    pub balls: Balls,
    /// Those who take part come first.
    pub players: [Player; Self::MAX_PLAYERS],
    /// From 1 to [`MAX_PLAYERS`](Self::MAX_PLAYERS).
    pub player_count: usize,
    /// An index into `players`.
    pub current_player: usize,
    /// What changes about the table.
    pub records: RecordStates,
    /// The record that slot 1 hit last, or id 0 before any hit.
    pub last_hit: RecordId,
    /// How far the launcher is drawn back.
    pub launcher_charge: i16,
    /// Left, then right.
    pub flipper_keys: [FlipperKey; 2],
    /// What nudges have led to.
    pub tilt: Tilt,
    /// R9: it lasts until the turn ends.
    pub double_scoring: bool,
    /// What replaces a full wheel.
    pub wheel_panel: WheelPanel,
    /// Which rotating target is lit.
    pub rotation: Rotation,
    /// When the claw takes a ball again.
    pub claw: Claw,
    /// The lamp cycles between games.
    pub attract: Attract,
    /// Borland's generator. S3: it runs on from game to game.
    pub random: Random,
}

impl Game {
    /// The most who can take turns.
    pub const MAX_PLAYERS: usize = 4;

    /// The state after start-up, in attract mode.
    pub fn new(seed: u32) -> Self {
        Self {
            mode: Mode::Attract,
            speed: DEFAULT_SPEED,
            balls: Balls::default(),
            players: Default::default(),
            player_count: 1,
            current_player: 0,
            records: RecordStates::default(),
            last_hit: RecordId(0),
            launcher_charge: 0,
            flipper_keys: Default::default(),
            tilt: Tilt::default(),
            double_scoring: false,
            wheel_panel: WheelPanel::default(),
            rotation: Rotation::default(),
            claw: Claw::default(),
            attract: Attract::default(),
            random: Random::new(seed),
        }
    }

    /// The player whose turn it is.
    pub fn player(&self) -> &Player {
        &self.players[self.current_player]
    }

    /// The player whose turn it is.
    pub fn player_mut(&mut self) -> &mut Player {
        &mut self.players[self.current_player]
    }

    #[track_caller]
    pub(crate) fn draw_below(&mut self, limit: u16) -> i32 {
        self.random.below(limit).into()
    }
}
