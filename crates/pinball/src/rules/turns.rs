//! S5: games, players and turns.

use crate::{
    Attract, Ball, Balls, Claw, Event, Game, Mode, Player, RecordId, Rotation, Sound, Tilt,
    WheelPanel,
};

const BALLS_PER_GAME: i16 = 3;

impl<const BALLS: usize> Game<BALLS> {
    /// Starts a game at once. A count of players that is out of range becomes the nearest in range.
    pub fn new_game(&mut self, players: usize, events: &mut Vec<Event>) {
        self.mode = Mode::Joining;
        self.player_count = players.clamp(1, Game::MAX_PLAYERS);
        self.current_player = 0;
        self.players.fill(Player::with_markers(0));
        self.players[..self.player_count].fill(Player::with_markers(BALLS_PER_GAME));
        self.wheel_panel = WheelPanel::default();
        self.rotation = Rotation::default();
        self.claw = Claw::default();
        self.records.reset();
        self.last_hit = RecordId(0);
        self.reset_turn();
        self.balls = Balls::empty();
        self.balls.push(Ball::served());
        self.play(Sound::Join, events);
    }

    pub(crate) fn add_player(&mut self, events: &mut Vec<Event>) {
        match self.mode {
            Mode::Attract => self.new_game(1, events),
            Mode::Joining if self.player_count < Game::MAX_PLAYERS => {
                self.players[self.player_count] = Player::with_markers(BALLS_PER_GAME);
                self.player_count += 1;
                self.play(Sound::Join, events);
            }
            Mode::Joining | Mode::Playing => {}
        }
    }

    /// A normal ball end, after the last ball has left.
    pub(super) fn end_turn(&mut self, events: &mut Vec<Event>) {
        // N3: the sound comes before the tilt is cleared.
        self.play(Sound::BallEnd, events);
        let was_tilted = self.tilt.tilted;
        self.reset_turn();
        let player = self.player_mut();
        player.markers = player.markers.wrapping_sub(1);
        // N4
        if player.markers <= 0 {
            self.clear_key_flags();
        }
        if let Some(next) = self.next_player() {
            self.current_player = next;
            self.balls.push(Ball::served());
        } else {
            if !was_tilted {
                self.play(Sound::GameOver, events);
            }
            self.mode = Mode::Attract;
            self.attract = Attract::default();
        }
    }

    fn next_player(&self) -> Option<usize> {
        (1..=self.player_count)
            .map(|passed| (self.current_player + passed) % self.player_count)
            .find(|&index| self.players[index].markers > 0)
    }

    fn reset_turn(&mut self) {
        self.tilt = Tilt::default();
        self.double_scoring = false;
        self.launcher_charge = 0;
        self.records.set_active(&RecordId::MAGNETS, false);
    }
}
