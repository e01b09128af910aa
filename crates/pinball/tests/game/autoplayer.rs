use pinball::{Autoplayer, Event, Game, Mode, Sound};

/// The game as it ends, and its events.
fn play(seed: u32, mut autoplayer: Autoplayer) -> (Game, Vec<Event>) {
    let (mut game, mut events) = (Game::new(seed), Vec::new());
    for _ in 0..200_000 {
        let was_playing = game.mode == Mode::Playing;
        game.handle(autoplayer.next_input(&game), &mut events).expect("no runtime error");
        if was_playing && game.mode == Mode::Attract {
            return (game, events);
        }
    }
    panic!("game {seed} does not end: {:?}", game.balls);
}

#[test]
fn its_seed_decides_the_game() {
    let game = |seed| play(1, Autoplayer::new(seed, 1));
    assert_eq!(game(1), game(1));
    assert_ne!(game(1), game(2));
}

#[test]
fn every_player_gets_turns() {
    let (game, _) = play(1, Autoplayer::new(1, 3));
    assert_eq!(game.players.map(|player| player.score > 0), [true, true, true, false]);
}

#[test]
fn it_tilts_only_when_reckless() {
    let tilts = |seed, reckless| {
        let (_, events) = play(seed, Autoplayer::new(seed, 1).reckless(reckless));
        events.contains(&Event::Sound(Sound::Tilt))
    };
    assert!((1..=10).any(|seed| tilts(seed, true)));
    assert!(!(1..=10).any(|seed| tilts(seed, false)));
}
