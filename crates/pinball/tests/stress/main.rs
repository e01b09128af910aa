//! The modern rules under load. `PINBALL_STRESS=full` runs the long form.

mod checks;

use pinball::{Autoplayer, Game, Input, Mode, ModernGame};

use checks::{check_drains, check_state};

/// An hour and a half of play.
const LONGEST_GAME: usize = 180_000;
/// Each use tends to earn an extra ball, so a player who never stops using it never finishes.
const CRAZY_TURNS: usize = 6;

fn size(short: u32, full: u32) -> u32 {
    if std::env::var("PINBALL_STRESS").is_ok_and(|it| it == "full") { full } else { short }
}

/// Up to and with the next timer callback.
fn play_callback(game: &mut ModernGame, player: &mut Autoplayer) {
    loop {
        let input = player.next_input(game);
        game.handle(input, &mut Vec::new()).expect("no runtime error");
        if input == Input::Timer {
            return;
        }
    }
}

/// How many callbacks it took.
fn play_crazy_game(seed: u32) -> usize {
    let (mut game, mut player) =
        (Game::modern(seed), Autoplayer::new(seed, 2).reckless(seed % 2 == 1));
    let (mut turns, mut last_player) = (0, None);
    for callback in 0..LONGEST_GAME {
        play_callback(&mut game, &mut player);
        check_state(&game).unwrap_or_else(|it| panic!("seed {seed}, callback {callback}: {it}"));
        if game.mode == Mode::Attract {
            assert!(game.players[..2].iter().all(|it| it.is_crazy() && it.score != 0), "{seed}");
            return callback;
        }
        if game.mode == Mode::Playing
            && last_player != Some(game.current_player)
            && turns < CRAZY_TURNS
        {
            (turns, last_player) = (turns + 1, Some(game.current_player));
            (0..=seed % 3).for_each(|_| game.go_crazy(&mut Vec::new()));
        }
    }
    panic!("game {seed} does not end: {:?}", &game.balls[..]);
}

#[test]
fn crazy_games_of_two_players_finish() {
    let lengths: Vec<_> = (1..=size(6, 200)).map(play_crazy_game).collect();
    let (total, longest) = (lengths.iter().sum::<usize>(), lengths.iter().max().unwrap());
    println!("{} games, {total} callbacks, the longest {longest}", lengths.len());
}

#[test]
fn a_table_that_is_kept_at_64_balls_stays_valid_and_can_always_drain() {
    let (seeds, callbacks, mut slowest) = (size(2, 8), size(2000, 30_000), 0);
    for seed in 1..=seeds {
        let (mut game, mut player) = (Game::modern(seed), Autoplayer::new(seed, 1));
        game.new_game(1, &mut Vec::new());
        for callback in 1..=callbacks {
            let fail = |it: String| panic!("seed {seed}, callback {callback}: {it}");
            while game.balls.len() < 64 {
                game.go_crazy(&mut Vec::new());
            }
            play_callback(&mut game, &mut player);
            check_state(&game).unwrap_or_else(fail);
            if callback % 500 == 0 {
                slowest = slowest.max(check_drains(game.clone()).map_err(fail).unwrap());
            }
        }
    }
    println!(
        "{seeds} seeds of {callbacks} callbacks; left alone, the table empties within {slowest}"
    );
}
