use borland::real;
use pinball::{Contact, Event, Game, Outcome, RecordId, Sound, Vector};

use crate::{game_with, hit, step, step_with_events};

fn spin_in_hundredths(game: &Game) -> i32 {
    (game.balls[0].spin * 100).round().unwrap()
}

#[test]
fn m1_comes_out_as_measured() {
    let mut game = game_with((75_530, 354_765), (3000, 15));
    assert_eq!(step(&mut game), hit(57));
    assert_eq!(game.balls[0].position, Vector::new(77_369, 356_597));
    assert_eq!(game.balls[0].velocity, Vector::new(1839, 1832));
    assert_eq!(spin_in_hundredths(&game), -528);
}

#[test]
fn m2_comes_out_as_measured() {
    let mut game = game_with((231_000, 359_000), (-3000, 15));
    assert_eq!(step(&mut game), hit(72));
    assert_eq!(spin_in_hundredths(&game), 546);
    assert_eq!(game.balls[0].velocity.x, -2095, "the bp7 dialect's rounding");
}

#[test]
fn p10_no_sliding_counts_as_positive() {
    for (vx, after) in [(0, -302), (-1, 301)] {
        let mut game = game_with((120_000, 451_000), (vx, 3000));
        game.records[RecordId::SPECIAL_HOLE].contact = Contact(2);
        assert_eq!(step(&mut game), Outcome::Drained(RecordId(2)));
        assert_eq!(game.balls[0].velocity, Vector::new(after, -1809));
        assert_eq!(game.balls[0].position, Vector::new(17_000 + after, 21_191), "M3");
    }
}

#[test]
fn p11_the_impulse_uses_the_spin_from_before_the_hit() {
    let mut game = game_with((322_000, 429_000), (2000, 1985));
    game.balls[0].spin = real!(100);
    assert_eq!(step(&mut game), hit(7));
    assert_eq!(game.balls[0].velocity, Vector::new(2000 + 40 - 20, -400));
    assert_eq!(game.balls[0].position, Vector::new(324_020, 428_600));
    assert_eq!(spin_in_hundredths(&game), 10_040);
}

fn dropped_on_a_bumper(approach: i32) -> Game {
    game_with((202_000, 119_900), (0, approach - pinball::GRAVITY))
}

#[test]
fn p12_a_bumper_kicks_only_past_its_threshold() {
    let mut weak = dropped_on_a_bumper(300);
    assert_eq!(step_with_events(&mut weak), (hit(50), vec![]));
    assert_eq!((weak.balls[0].velocity.y, weak.player().score), (-150, 100));
    assert_eq!(weak.records[RecordId(50)].countdown, 0);

    let mut strong = dropped_on_a_bumper(301);
    assert_eq!(step_with_events(&mut strong), (hit(50), vec![Event::Sound(Sound::Bumper)]));
    assert_eq!((strong.balls[0].velocity.y, strong.player().score), (-151 - 1400, 1000));
    assert_eq!(strong.records[RecordId(50)].countdown, 5);
}

#[test]
fn p12_a_rail_sounds_only_when_it_kicks() {
    for (vx, events) in [(-400, vec![]), (-2000, vec![Event::Sound(Sound::Rail)])] {
        let mut game = game_with((91_700, 326_000), (vx, 0));
        let kicked = !events.is_empty();
        assert_eq!(step_with_events(&mut game), (hit(55), events));
        assert_eq!(game.balls[0].velocity.x > 1000, kicked);
    }
}

#[test]
fn p12_tilt_suppresses_the_kick() {
    let mut game = dropped_on_a_bumper(2000);
    game.tilt.tilted = true;
    assert_eq!(step_with_events(&mut game), (hit(50), vec![]));
    assert_eq!((game.balls[0].velocity.y, game.player().score), (-1000, 0));
}

#[test]
fn the_score_wraps() {
    let mut game = dropped_on_a_bumper(2000);
    game.player_mut().score = i32::MAX;
    step(&mut game);
    assert_eq!(game.player().score, i32::MIN + 999);
}
