//! Whole games through the shell.

use std::time::Duration;

use borland::Random;
use pinball::{Action, Autoplayer, Input, Machine, Mode, Rules, Side};
use pinball_app::frame::{Body, News};
use pinball_app::language::Language;
use pinball_app::shell::Button::*;
use pinball_app::shell::{Setup, Shell};
use tempfile::tempdir;

use crate::seat::{Seat, Witness, offered_name, replayed, setup};

fn menu_value(shell: &Shell) -> String {
    let Body::Menu { items, selected } = shell.body() else { panic!("{:?}", shell.body()) };
    items[selected].1.clone()
}

#[test]
fn the_timer_keeps_its_pace_and_catches_up_only_so_far() {
    let folder = tempdir().unwrap();
    let mut shell = Shell::new(setup(folder.path(), Rules::Modern));
    shell.tap(&[Space, Space]);
    let (witness, launched) = (Witness::of(&mut shell), shell.game());
    (0..3).for_each(|_| shell.advance(Duration::from_millis(15)));
    assert_eq!(witness.actions.take(), [Action::Input(Input::Timer)]);
    let frame = shell.frame();
    assert!(frame.before == launched && frame.game != launched);
    assert_eq!(frame.progress, 0.5);
    shell.advance(Duration::MAX);
    assert_eq!(witness.actions.take().len(), 8);
}

#[test]
fn two_players_enter_their_names_and_find_them_after_a_restart() {
    let folder = tempdir().unwrap();
    let mut shell = Shell::new(setup(folder.path(), Rules::Modern));
    shell.tap(&[Equal, Equal]);
    shell.play_out(&[]);
    let mut scores = [0, 1].map(|player| shell.game().players[player].score);
    scores.sort_by_key(|score| -score);
    assert_eq!(shell.title().unwrap(), "Game over");
    let first = usize::from(shell.game().players[0].score != scores[0]);
    shell.tap(&[Space]);
    shell.enter_name(" Ada\u{8}\u{202e} Lovelace of London");
    assert_eq!(offered_name(&shell), "");
    "Ada Lovelace of".chars().for_each(|letter| shell.type_char(letter));
    shell.tap(&[Backspace, Backspace]);
    shell.enter_name("II");
    let rows = shell.rows();
    let table: Vec<_> = rows.iter().map(|row| (row.name.as_str(), row.score)).collect();
    assert_eq!(table, [("Ada Lovelace of", scores[0]), ("Ada Lovelace II", scores[1])]);
    assert!(matches!(shell.body(), Body::Scores { highlighted, .. } if highlighted == [0, 1]));

    let mut shell = Shell::new(setup(folder.path(), Rules::Modern));
    assert_eq!(shell.frame().best.as_ref(), rows.first());
    shell.tap(&[F9]);
    assert_eq!(shell.rows(), rows);
    shell.tap(&[F9, Space]);
    shell.play_out(&[]);
    shell.tap(&[Enter]);
    assert_eq!(offered_name(&shell), table[first].0);
    shell.type_char('Ö');
    assert_eq!(offered_name(&shell), "Ö");
}

#[test]
fn x11_only_the_player_who_went_crazy_is_tagged_and_quitting_keeps_the_scores() {
    let folder = tempdir().unwrap();
    let mut shell = Shell::new(setup(folder.path(), Rules::Modern));
    let earlier = r#"{"version": 1, "last_name": "Somebody else", "scores": []}"#;
    std::fs::write(folder.path().join("scores.json"), earlier).unwrap();
    shell.tap(&[Equal, Equal, Zero]);
    shell.play_out(&[]);
    assert_eq!(shell.finish().unwrap(), [""; 0]);

    let mut shell = Shell::new(setup(folder.path(), Rules::Modern));
    for _ in 0..2 {
        shell.tap(&[Backspace; 13]);
        shell.tap(&[Enter]);
    }
    let mut tags: Vec<_> = shell.rows().into_iter().map(|row| (row.name, row.crazy)).collect();
    tags.sort();
    assert_eq!(tags, [("Player 1".into(), true), ("Player 2".into(), false)]);
}

/// Up to the card for its name.
fn end_a_crazy_game_early(shell: &mut Shell) {
    shell.tap(&[Space, Zero, Zero]);
    shell.ticks(200);
    shell.tap(&[Escape, Down, Enter]);
    assert_eq!(shell.title().unwrap(), "Game over");
    shell.ticks(20);
    shell.tap(&[Enter]);
}

#[test]
fn a_game_that_is_ended_early_keeps_its_score_and_can_be_replayed() {
    let folder = tempdir().unwrap();
    let mut shell = Shell::new(setup(folder.path(), Rules::Modern));
    let (start, witness) = (shell.machine().clone(), Witness::of(&mut shell));
    end_a_crazy_game_early(&mut shell);
    shell.enter_name("Ada");
    let [row] = &shell.rows()[..] else { panic!("not one row") };
    assert!(row.crazy && row.score > 0 && row.score == shell.game().players[0].score);
    assert!(replayed(start, &witness.actions.take()) == *shell.machine());
}

#[test]
fn a_game_that_draws_no_number_does_not_pass_its_seed_on() {
    let folder = tempdir().unwrap();
    let mut shell = Shell::new(setup(folder.path(), Rules::Modern));
    let seeds = [(); 3].map(|()| {
        shell.tap(&[Space, Escape, Down, Enter]);
        shell.ticks(20);
        shell.tap(&[Enter]);
        shell.game_log().unwrap().seed
    });
    assert_eq!(std::collections::BTreeSet::from(seeds).len(), 3);
}

#[test]
fn a_name_keeps_the_letters_that_the_font_lacks() {
    let folder = tempdir().unwrap();
    for typed in ["Łukasz Żółć 月", ""] {
        let mut shell = Shell::new(setup(folder.path(), Rules::Modern));
        end_a_crazy_game_early(&mut shell);
        typed.chars().for_each(|letter| shell.type_char(letter));
        assert_eq!(offered_name(&shell), "Łukasz Żółć ?");
        shell.tap(&[Enter]);
    }
    let saved = std::fs::read_to_string(folder.path().join("scores.json")).unwrap();
    assert_eq!(saved.matches("Łukasz Żółć 月").count(), 3, "{saved}");
}

#[test]
fn the_panel_tells_of_turns_locks_and_extra_balls_for_a_while() {
    let (mut machine, mut player) = (Machine::new(Rules::Modern, 7, 3), Autoplayer::new(7, 2));
    let actions = (0..30_000).map(|_| {
        let action = machine.ask(&mut player);
        machine.apply(action, &mut Vec::new()).unwrap();
        action
    });
    let (folder, playback) = (tempdir().unwrap(), Some(actions.collect()));
    let mut shell = Shell::new(Setup { playback, ..setup(folder.path(), Rules::Modern) });
    let mut told = Vec::new();
    while shell.title().is_none() {
        shell.ticks(1);
        let frame = shell.frame();
        if told.last() != Some(&frame.news) {
            match frame.news {
                Some(News::Turn(player)) => assert_eq!(player, frame.game.current_player + 1),
                Some(News::BallsLeft(count)) => assert_eq!(count, frame.game.player().markers),
                Some(News::Flags(count)) => assert!((1..=frame.game.locks()).contains(&count)),
                _ => {}
            }
            told.push(frame.news);
        }
    }
    for news in [News::Turn(2), News::Flags(1), News::ExtraBall] {
        assert!(told.windows(2).any(|it| it == [Some(news), None]), "{news:?} in {told:?}");
    }
}

#[test]
fn a_tilted_game_ends_with_a_card_that_a_late_flip_does_not_close() {
    let folder = tempdir().unwrap();
    let mut shell = Shell::new(setup(folder.path(), Rules::Original));
    shell.tap(&[Space]);
    for _ in 0..100_000 {
        if shell.game().mode != Mode::Attract {
            shell.tap(&[Space, Z, Z, Z]);
            shell.ticks(1);
        }
    }
    shell.tap(&[Enter]);
    assert_eq!(shell.title().unwrap(), "Game over");
    shell.ticks(20);
    shell.tap(&[Enter]);
    assert_eq!(shell.title(), None, "no points, so no name");
}

#[test]
fn every_modern_game_can_be_replayed_from_its_log_with_the_seed_running_on() {
    let folder = tempdir().unwrap();
    let mut shell = Shell::new(setup(folder.path(), Rules::Modern));
    for _ in 0..2 {
        shell.ticks(50);
        let seed = shell.game().random.seed;
        shell.tap(&[Space]);
        shell.play_out(&[]);
        let end = shell.machine().clone();
        shell.tap(&[Enter, Enter, Enter]);
        shell.ticks(5);
        let log = shell.game_log().unwrap();
        assert_eq!(log.seed, seed);
        assert!(replayed(Machine::new(Rules::Modern, seed, log.speed), &log.actions) == end);
    }
}

#[test]
fn a_new_speed_waits_for_the_next_game_or_if_watched_for_the_next_start() {
    for rules in [Rules::Original, Rules::Modern] {
        let folder = tempdir().unwrap();
        let mut shell = Shell::new(setup(folder.path(), rules));
        shell.tap(&[Space, Space, Escape, Up, Up, Up, Right]);
        assert_eq!((menu_value(&shell).as_str(), shell.game().speed), ("4 (next game)", 3));
        let seed = shell.game().random.seed;
        shell.tap(&[Up, Up, Enter]);
        assert_eq!(shell.game().mode, Mode::Attract);
        shell.ticks(20);
        shell.tap(if rules == Rules::Modern { &[Enter] } else { &[] });
        shell.tap(&[Escape, Up, Up, Up, Right, Escape, Space]);
        assert_eq!((shell.game().speed, shell.game().random.seed), (5, seed));

        let mut shell = Shell::new(setup(folder.path(), rules));
        Witness::of(&mut shell);
        shell.tap(&[Escape, Up, Up, Up, Right]);
        assert_eq!(menu_value(&shell), "1 (next start)");
        shell.tap(&[Escape, Space]);
        assert_eq!(shell.game().speed, 5);
        assert_eq!(Shell::new(setup(folder.path(), rules)).game().speed, 1);
    }
}

#[test]
fn overrides_are_not_saved() {
    let folder = tempdir().unwrap();
    let usual = || setup(folder.path(), Rules::Modern);
    let mut shell =
        Shell::new(Setup { speed: Some(5), language: Some(Language::German), ..usual() });
    shell.tap(&[Escape, Up, Up, Enter]);
    assert_eq!((menu_value(&shell).as_str(), shell.game().speed), ("aus", 5));
    shell.tap(&[Down, Enter]);
    assert!(shell.wants_to_quit());
    let frame = Shell::new(usual()).frame();
    assert_eq!((frame.language, frame.game.speed, frame.sound_on), (Language::English, 3, false));
}

#[test]
fn a_watcher_that_complains_pauses_the_game_and_is_not_called_again() {
    let folder = tempdir().unwrap();
    let mut shell = Shell::new(setup(folder.path(), Rules::Original));
    shell.watch(Box::new(Witness { patience: Some(2), ..Witness::default() }));
    Witness::of(&mut shell);
    shell.advance(Duration::from_millis(200));
    assert_eq!(shell.text(), "enough");
    assert_eq!(shell.frame().status.unwrap(), "3 seen, 3 seen");
    shell.tap(&[Enter]);
    shell.ticks(4);
    assert_eq!(shell.finish().unwrap(), ["3 seen", "7 seen"]);
}

#[test]
fn a_playback_shows_the_recording_whatever_is_pressed_and_saves_nothing() {
    let [elsewhere, folder] = [(); 2].map(|()| tempdir().unwrap());
    let usual = || setup(folder.path(), Rules::Modern);
    let mut played = Shell::new(setup(elsewhere.path(), Rules::Modern));
    let witness = Witness::of(&mut played);
    played.tap(&[Space, F12, F1, Escape]);
    played.play_out(&[]);
    let actions = witness.actions.take();
    let ticks = actions.iter().filter(|&&action| action == Action::Input(Input::Timer)).count();

    let mut shell = Shell::new(Setup { playback: Some(actions), ..usual() });
    shell.tap(&[P]);
    shell.ticks(100);
    assert!(shell.frame().status.unwrap().starts_with("Replay 0:00/"));
    shell.tap(&[P]);
    for _ in 0..ticks {
        shell.tap(&[Space, A, Z, Zero]);
        shell.ticks(1);
        assert_eq!(shell.title(), None);
    }
    assert!(shell.machine() == played.machine() && shell.frame().sound_on);
    shell.ticks(1);
    assert_eq!(shell.title().unwrap(), "End of the recording");
    shell.finish().unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn random_keys_never_leave_anything_stuck_or_unseen() {
    let buttons = [
        LeftCtrl,
        RightCtrl,
        Enter,
        KeypadEnter,
        Space,
        Up,
        Down,
        Left,
        Right,
        LeftShift,
        Z,
        Slash,
        KeypadPlus,
        Equal,
        Zero,
        A,
        D,
        P,
        Escape,
        Backspace,
        F1,
        F9,
        F12,
    ];
    for seed in 0..8 {
        let folder = tempdir().unwrap();
        let rules = [Rules::Original, Rules::Modern][seed as usize % 2];
        let mut shell = Shell::new(Setup { seed, ..setup(folder.path(), rules) });
        let start = shell.machine().clone();
        let witness = (seed < 4).then(|| Witness::of(&mut shell));
        let mut random = Random::new(seed);
        for _ in 0..20_000 {
            let button = buttons[usize::from(random.below(buttons.len() as u16))];
            match random.below(12) {
                0 => shell.press(button),
                1..=4 => shell.release(button),
                5 => shell.type_char(char::from(random.below(256) as u8)),
                _ => shell.advance(Duration::from_millis(random.below(300).into())),
            }
            assert!((0.0..=1.0).contains(&shell.frame().progress));
        }
        buttons.into_iter().for_each(|button| shell.release(button));
        for _ in 0..40 {
            shell.ticks(20);
            if shell.title().is_some() {
                shell.tap(&[Escape]);
            }
        }
        assert_eq!(shell.title(), None);
        assert_eq!(Side::BOTH.map(|side| shell.game().is_raised(side)), [false; 2]);
        if let Some(witness) = witness {
            assert!(replayed(start, &witness.actions.take()) == *shell.machine());
        }
    }
}
