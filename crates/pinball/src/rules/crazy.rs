//! X1 and X11: crazy mode.

use crate::{Ball, Event, Lamps, Mode, ModernGame, Sound, Vector};

/// They touch no record, and run from the top of the table to the bottom.
const SPOTS: [Vector; 10] = [
    Vector::new(170_000, 20_000),
    Vector::new(170_000, 50_000),
    Vector::new(170_000, 80_000),
    Vector::new(170_000, 110_000),
    Vector::new(170_000, 140_000),
    Vector::new(170_000, 170_000),
    Vector::new(170_000, 220_000),
    Vector::new(170_000, 260_000),
    Vector::new(170_000, 300_000),
    Vector::new(170_000, 340_000),
];

impl ModernGame {
    /// Adds ten balls, or as many as there is room for, and marks the player. It does nothing
    /// between games.
    pub fn go_crazy(&mut self, events: &mut Vec<Event>) {
        let room = self.balls.places.len() - self.balls.len();
        if self.mode == Mode::Attract || room == 0 {
            return;
        }
        for position in SPOTS.into_iter().take(room) {
            self.balls.push(Ball { position, ..Ball::default() });
        }
        self.mode = Mode::Playing;
        self.player_mut().lit_items.light(Lamps::CRAZY);
        self.play(Sound::Spawn, events);
    }
}
