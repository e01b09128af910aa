//! Ours: a way out of a game that keeps its scores. Crazy mode wins balls faster than it loses them.

use crate::{Balls, Claw, Event, Mode, ModernGame, WheelPanel};

impl ModernGame {
    /// Ends the game for all players, as the loss of its last ball would. It does nothing between
    /// games.
    pub fn end_early(&mut self, events: &mut Vec<Event>) {
        if self.mode == Mode::Attract {
            return;
        }
        self.balls = Balls::empty();
        self.records.reset();
        (self.claw, self.wheel_panel) = (Claw::default(), WheelPanel::default());
        self.players.iter_mut().for_each(|player| player.markers = 0);
        self.player_mut().markers = 1;
        self.end_turn(events);
    }
}
