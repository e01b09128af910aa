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
///
/// Plain `Game` has two ball slots and follows the original rules. See also [`ModernGame`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game<const BALLS: usize = 2> {
    /// How far the game has got.
    pub mode: Mode,
    /// The Speed setting. Each step of it is one more substep in a timer callback.
    pub speed: i16,
    /// The balls in play.
    pub balls: Balls<BALLS>,
    /// Those who take part come first.
    pub players: [Player; Game::MAX_PLAYERS],
    /// From 1 to [`MAX_PLAYERS`](Game::MAX_PLAYERS).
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

/// A game under the modern rules, with room for 64 balls. [`Game::modern`] makes one.
pub type ModernGame = Game<64>;

impl Game {
    /// The most who can take turns.
    pub const MAX_PLAYERS: usize = 4;

    /// The state after start-up, in attract mode, under the original rules.
    pub fn new(seed: u32) -> Self {
        Self::started(seed)
    }
}

impl ModernGame {
    /// The state after start-up, in attract mode, under the modern rules.
    pub fn modern(seed: u32) -> Self {
        Self::started(seed)
    }
}

impl<const BALLS: usize> Game<BALLS> {
    fn started(seed: u32) -> Self {
        Self {
            mode: Mode::Attract,
            speed: DEFAULT_SPEED,
            balls: Balls::empty(),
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

    /// The same state with room for more balls, so that one picture can show either rule set.
    pub(crate) fn widened(&self) -> ModernGame {
        let mut balls = Balls::empty();
        self.balls.iter().for_each(|&ball| balls.push(ball));
        Game {
            mode: self.mode,
            speed: self.speed,
            balls,
            players: self.players,
            player_count: self.player_count,
            current_player: self.current_player,
            records: self.records.clone(),
            last_hit: self.last_hit,
            launcher_charge: self.launcher_charge,
            flipper_keys: self.flipper_keys,
            tilt: self.tilt,
            double_scoring: self.double_scoring,
            wheel_panel: self.wheel_panel,
            rotation: self.rotation,
            claw: self.claw,
            attract: self.attract,
            random: self.random,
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
