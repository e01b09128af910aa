//! The substep's rules, and the table's layout.

mod layout;
mod response;
mod substep;

use pinball::{Ball, Event, Game, Outcome, RecordId, Vector};

fn game_with(position: (i32, i32), velocity: (i32, i32)) -> Game {
    let mut game = Game::new(1);
    game.balls[0] = Ball {
        position: Vector::new(position.0, position.1),
        velocity: Vector::new(velocity.0, velocity.1),
        in_play: true,
        ..Ball::default()
    };
    game
}

fn step_with_events(game: &mut Game) -> (Outcome, Vec<Event>) {
    let mut events = Vec::new();
    (game.substep(1, &mut events).expect("no runtime error"), events)
}

fn step(game: &mut Game) -> Outcome {
    step_with_events(game).0
}

fn hit(id: u16) -> Outcome {
    Outcome::Hit(RecordId(id))
}
