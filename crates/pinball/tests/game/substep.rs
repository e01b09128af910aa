use borland::{RuntimeError, real};
use pinball::{Outcome, RecordId, Slot, Vector};

use crate::{game_with, hit, slot, step};

#[test]
fn p1_gravity_comes_before_the_move() {
    let mut game = game_with((155_000, 300_000), (100, 0));
    assert_eq!(step(&mut game), Outcome::Moved);
    assert_eq!(game.balls[0].position, Vector::new(155_100, 300_015));
}

#[test]
fn p1_the_limit_keeps_the_direction() {
    for (before, after) in [
        ((3000, 3985), (2280, 3040)),
        ((0, 3786), (0, 3800)),
        ((i32::MIN, -15), (-3800, 0)),
        ((0, i32::MAX), (0, -3800)),
    ] {
        let mut game = game_with((155_000, 300_000), before);
        step(&mut game);
        assert_eq!(game.balls[0].velocity, Vector::new(after.0, after.1), "{before:?}");
    }
}

#[test]
fn p2_the_far_edges_are_inside_and_the_near_ones_outside() {
    for (position, outcome) in [
        ((340_000, 5000), Outcome::Moved),
        ((340_001, 5000), Outcome::LeftTable),
        ((330_000, 460_000), Outcome::Moved),
        ((330_000, 460_001), Outcome::LeftTable),
        ((1, 1), Outcome::Moved),
        ((0, 1), Outcome::LeftTable),
        ((1, 0), Outcome::LeftTable),
    ] {
        let mut game = game_with(position, (0, -15));
        assert_eq!(step(&mut game), outcome, "{position:?}");
        assert_eq!(!game.balls[0].waiting, outcome == Outcome::Moved);
    }
}

#[test]
fn p2_leaving_comes_before_the_scan() {
    assert_eq!(step(&mut game_with((301_000, 457_500), (2000, 2000))), hit(8));
    assert_eq!(step(&mut game_with((301_000, 457_500), (2000, 3000))), Outcome::LeftTable);
}

#[test]
fn p2_a_response_that_lands_outside_stays_for_one_substep() {
    let mut game = game_with((301_000, 457_500), (2000, 2000));
    game.balls[0].spin = real!(-2000);
    assert_eq!(step(&mut game), hit(8));
    assert!(game.balls[0].position.y > 460_000);
    assert_eq!(step(&mut game), Outcome::LeftTable);
}

#[test]
fn p3_the_position_before_the_move_selects_the_layer() {
    assert_eq!(step(&mut game_with((146_000, 229_999), (2000, 500))), hit(155));
    assert_eq!(step(&mut game_with((146_000, 230_000), (2000, -500))), Outcome::Moved);
}

#[test]
fn p4_a_prediction_beyond_the_widened_bounds_misses() {
    assert_eq!(step(&mut game_with((100_000, 5500), (0, -3515))), hit(1));
    assert_eq!(step(&mut game_with((100_000, 5500), (0, -3516))), Outcome::Moved);
}

fn assert_wins(position: (i32, i32), velocity: (i32, i32), winner: u16, runner_up: u16) {
    assert_eq!(step(&mut game_with(position, velocity)), hit(winner));
    let mut game = game_with(position, velocity);
    game.records[RecordId(winner)].active = false;
    assert_eq!(step(&mut game), hit(runner_up));
}

#[test]
fn p5_lines_and_circles_share_one_pass() {
    assert_wins((303_000, 93_500), (2500, 1985), 9, 10);
    assert_wins((301_000, 101_000), (2500, -15), 8, 9);
}

#[test]
fn p6_the_first_candidate_beats_a_nearer_one() {
    assert_wins((319_900, 429_900), (-2000, 2000), 5, 7);
}

#[test]
fn only_slot_one_publishes_its_hit() {
    let mut game = game_with((325_000, 429_000), (0, 2000));
    game.balls.count = 2;
    game.balls[1] = game.balls[0];
    assert_eq!(game.substep(slot(2), &mut Vec::new()), Ok(hit(7)));
    assert_eq!(game.last_hit, RecordId(0));
    step(&mut game);
    assert_eq!((game.last_hit, game.balls[0]), (RecordId(7), game.balls[1]));
}

#[test]
fn there_are_two_slots() {
    let numbers = [i16::MIN, -1, 0, 1, 2, 3, 257].into_iter().filter_map(Slot::new);
    assert!(numbers.map(Slot::number).eq([1, 2]));
}

#[test]
fn too_much_spin_is_a_runtime_error() {
    let mut game = game_with((325_000, 429_000), (0, 2000));
    game.balls[0].spin = real!(1e10);
    assert_eq!(game.substep(slot(1), &mut Vec::new()), Err(RuntimeError::InvalidOperation));
}
