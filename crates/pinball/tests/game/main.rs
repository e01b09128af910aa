//! The substep's rules, the table's layout and the autoplayer.

mod autoplayer;
mod backdrop;
mod early_end;
mod layout;
mod modern;
mod response;
mod substep;

use pinball::{Ball, Event, Game, Outcome, RecordId, Slot, Vector};

fn game_with(position: (i32, i32), velocity: (i32, i32)) -> Game {
    let mut game = Game::new(1);
    game.new_game(1, &mut Vec::new());
    game.balls[0] = Ball {
        position: Vector::new(position.0, position.1),
        velocity: Vector::new(velocity.0, velocity.1),
        ..Ball::default()
    };
    game
}

fn step_with_events(game: &mut Game) -> (Outcome, Vec<Event>) {
    let mut events = Vec::new();
    (game.substep(slot(1), &mut events).expect("no runtime error"), events)
}

fn step(game: &mut Game) -> Outcome {
    step_with_events(game).0
}

fn slot(number: i16) -> Slot {
    Slot::new(number).expect("a slot's number")
}

fn hit(id: u16) -> Outcome {
    Outcome::Hit(RecordId(id))
}
