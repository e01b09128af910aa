//! One injected state and the substeps that follow it.

use std::sync::LazyLock;

use borland::Real48;
use pinball::{Ball, Game, Outcome, RecordId, Vector};

/// The program seeds itself from the clock, so every script injects this.
const SEED: u32 = 1;

static START: LazyLock<Game> = LazyLock::new(|| Game::new(SEED));

#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    pub slot: Slot,
    pub ball: Ball,
    pub tilted: bool,
    /// Records whose active bit is the opposite of its start value.
    pub toggled: Vec<RecordId>,
    pub substeps: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Slot {
    One = 1,
    Two = 2,
}

impl Case {
    /// The second substep shows what the first one left behind.
    pub fn new(name: &str, position: (i32, i32), velocity: (i32, i32)) -> Self {
        let ball = Ball {
            position: Vector::new(position.0, position.1),
            velocity: Vector::new(velocity.0, velocity.1),
            spin: Real48::ZERO,
            in_play: true,
        };
        let name = name.to_owned();
        Self { name, slot: Slot::One, ball, tilted: false, toggled: Vec::new(), substeps: 2 }
    }

    pub fn with_spin(mut self, spin: Real48) -> Self {
        self.ball.spin = spin;
        self
    }

    fn ball_index(&self) -> usize {
        self.slot as usize - 1
    }

    /// What each substep does on the port, up to a runtime error.
    pub fn outcomes(&self) -> impl Iterator<Item = Outcome> + use<> {
        let mut game = START.clone();
        game.balls[self.ball_index()] = self.ball;
        game.tilted = self.tilted;
        for &id in &self.toggled {
            game.table[id].active ^= true;
        }
        let slot = self.slot as i16;
        (0..self.substeps).map_while(move |_| game.substep(slot, &mut Vec::new()).ok())
    }

    pub fn begins_with(&self, outcome: Outcome) -> bool {
        self.outcomes().next() == Some(outcome)
    }

    /// The fields of parity.toml that the case injects, with their values.
    pub fn cells(&self) -> Vec<(String, String)> {
        let Ball { position, velocity, spin, in_play } = self.ball;
        let ball = |field| format!("ball[{}].{field}", self.ball_index());
        let bit = |value| u8::from(value).to_string();
        let mut cells = vec![
            (ball("x"), position.x.to_string()),
            (ball("y"), position.y.to_string()),
            (ball("vx"), velocity.x.to_string()),
            (ball("vy"), velocity.y.to_string()),
            (ball("spin"), spin.to_string()),
            (ball("in_play"), bit(in_play)),
            ("rand_seed".to_owned(), SEED.to_string()),
        ];
        if self.tilted {
            cells.push(("tilted".to_owned(), bit(true)));
        }
        for &id in &self.toggled {
            cells.push((format!("records[{}].active", id.0), bit(!START.table[id].active)));
        }
        cells
    }
}
