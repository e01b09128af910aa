//! No slip loses a finished game's score, or publishes it.

use std::fs;

use borland::Random;
use pinball::Rules;
use pinball_app::frame::Body;
use pinball_app::picture::{Layout, target_at, targets};
use pinball_app::shell::Button::*;
use pinball_app::shell::{Pointer, Setup, Shell};
use pinball_scores::verify::Claim;
use tempfile::tempdir;

use crate::line::{ACCEPTED, connected, connected_with, play, publish};
use crate::seat::{Seat, offered_name, setup};

const EARLIER: &str = "From an earlier game";

/// Up to the card for the first name.
fn finish_a_game(shell: &mut Shell) {
    play(shell, &[Space], &[]);
}

fn prompt(shell: &Shell) -> String {
    let Body::NameEntry { prompt, .. } = shell.body() else { panic!("{:?}", shell.body()) };
    prompt
}

#[test]
fn a_score_is_stored_as_the_game_ends_and_can_be_published_in_a_later_run() {
    let folder = tempdir().unwrap();
    let (mut shell, _) = connected(folder.path(), ACCEPTED);
    shell.tap(&[Space]);
    shell.play_out(&[]);
    let score = shell.game().players[0].score;
    assert!(!shell.has_something_to_lose());
    drop(shell);

    let (mut shell, line) = connected(folder.path(), ACCEPTED);
    assert_eq!(shell.title().unwrap(), EARLIER);
    publish(&mut shell, "Ada");
    shell.ticks(10);
    let [posted] = line.0.take().posted.try_into().unwrap();
    assert_eq!((posted.name.as_str(), posted.score), ("Ada", score));
    Claim::new(posted).and_then(Claim::replay).unwrap();
    assert_eq!(connected(folder.path(), ACCEPTED).0.title(), None);
}

#[test]
fn escapes_quitting_and_a_recording_leave_a_score_waiting() {
    for is_online in [false, true] {
        let folder = tempdir().unwrap();
        let usual = || setup(folder.path(), Rules::Modern);
        let start =
            || if is_online { connected_with(usual(), ACCEPTED).0 } else { Shell::new(usual()) };
        let mut shell = start();
        finish_a_game(&mut shell);
        let asked = prompt(&shell);
        while shell.title().is_some() {
            shell.tap(&[Escape]);
        }
        shell.tap(&[F9]);
        assert_eq!(prompt(&shell), asked);
        shell.finish().unwrap();

        let mut replay = Shell::new(Setup { playback: Some(Vec::new()), ..usual() });
        assert_eq!(replay.title(), None);
        replay.finish().unwrap();
        assert_eq!(prompt(&start()), asked);
        assert!(["scores.json", "outbox.json"].iter().all(|it| !folder.path().join(it).exists()));
    }
}

#[test]
fn no_run_of_the_games_keys_publishes_or_drops_a_score() {
    let keys = [Enter, Enter, KeypadEnter, LeftCtrl, A, D, Left, Right, Space, Down, Z, Slash];
    let folder = tempdir().unwrap();
    finish_a_game(&mut connected(folder.path(), ACCEPTED).0);
    let mut random = Random::new(1);
    for _ in 0..50 {
        let (mut shell, line) = connected(folder.path(), ACCEPTED);
        assert_eq!(shell.title().unwrap(), EARLIER);
        while shell.title().is_some() {
            shell.tap(&[keys[usize::from(random.below(keys.len() as u16))]]);
            shell.ticks(random.below(40).into());
        }
        assert_eq!(line.0.take().posted, []);
    }
}

#[test]
fn tapping_on_in_one_place_neither_publishes_nor_drops_a_score() {
    let folder = tempdir().unwrap();
    finish_a_game(&mut connected(folder.path(), ACCEPTED).0);
    for layout in [Layout::Wide, Layout::Upright, Layout::Sideways] {
        let start = || {
            let mut shell = connected(folder.path(), ACCEPTED).0;
            shell.set_by_touch(layout != Layout::Wide);
            assert_eq!(shell.title().unwrap(), EARLIER, "{layout:?}");
            shell
        };
        for (area, _) in targets(&start().frame(), layout) {
            // With the margin that still counts as the button.
            let area = area.inset(-1.9);
            let rows = [area.top, area.centre().1, area.bottom];
            for point in rows.into_iter().flat_map(|y| [(area.left, y), (area.right, y)]) {
                let mut shell = start();
                for _ in 0..6 {
                    if let Some(target) = target_at(&shell.frame(), layout, point, true) {
                        shell.point(Pointer::Finger(0), target);
                        shell.lift(Pointer::Finger(0));
                    }
                }
            }
        }
        start();
    }
}

#[test]
fn a_score_can_be_kept_without_publishing_or_discarded() {
    let [first, second] = [(); 2].map(|()| tempdir().unwrap());
    let (mut shell, line) = connected(first.path(), ACCEPTED);
    finish_a_game(&mut shell);
    shell.enter_name("Ada");
    shell.tap(&[Up, Up, Enter, Right]);
    shell.ticks(10);
    assert_eq!((shell.rows()[0].name.as_str(), line.0.take().posted), ("Ada", vec![]));
    assert_eq!(connected(first.path(), ACCEPTED).0.title(), None);

    let mut shell = Shell::new(setup(second.path(), Rules::Modern));
    finish_a_game(&mut shell);
    shell.tap(&[Escape, Up, Enter, F9]);
    assert_eq!(shell.rows(), []);
}

#[test]
fn each_player_is_offered_their_own_last_name() {
    let folder = tempdir().unwrap();
    for is_first_game in [true, false] {
        let mut shell = Shell::new(setup(folder.path(), Rules::Modern));
        play(&mut shell, &[Equal; 3], &[]);
        for _ in 0..3 {
            let name = format!("No. {}", &prompt(&shell)[7..8]);
            assert_eq!(offered_name(&shell), if is_first_game { "" } else { &name });
            shell.enter_name(&name);
        }
    }
}

#[test]
fn a_score_that_two_windows_offer_counts_once() {
    let folder = tempdir().unwrap();
    let mut first = Shell::new(setup(folder.path(), Rules::Modern));
    finish_a_game(&mut first);
    Shell::new(setup(folder.path(), Rules::Modern)).enter_name("Ada");
    first.enter_name("Bo");
    assert!(first.text().ends_with("has been dealt with in another window."));
    first.tap(&[Enter, F9]);
    assert_eq!(first.rows().len(), 1);
}

#[test]
fn a_score_waits_on_while_the_table_or_the_outbox_cannot_take_it() {
    for name in ["scores.json", "outbox.json"] {
        let folder = tempdir().unwrap();
        let (mut shell, _) = connected(folder.path(), (0, ""));
        finish_a_game(&mut shell);
        fs::write(folder.path().join(name), r#"{"version": 2}"#).unwrap();
        publish(&mut shell, "Ada");
        assert!(shell.has_something_to_lose());
        fs::remove_file(folder.path().join(name)).unwrap();
        assert_eq!(offered_name(&connected(folder.path(), ACCEPTED).0), "Ada");
    }
}

#[test]
fn closing_the_window_asks_first_only_in_a_game() {
    let folder = tempdir().unwrap();
    let mut shell = Shell::new(setup(folder.path(), Rules::Modern));
    shell.tap(&[Space]);
    assert!(shell.has_something_to_lose());
    shell.ask_to_quit();
    shell.tap(&[Enter]);
    shell.ask_to_quit();
    assert!(!shell.wants_to_quit());
    shell.ask_to_quit();
    assert!(shell.wants_to_quit());

    let mut shell = Shell::new(setup(folder.path(), Rules::Modern));
    shell.ask_to_quit();
    assert!(shell.wants_to_quit() && !shell.has_something_to_lose());
}

#[test]
fn players_of_version_1_open_whole() {
    let folder = tempdir().unwrap();
    let file = r#"{"version": 1, "names": {"1": "Ada", "2": "Bo"}, "waiting": [
        {"player": 2, "row": {"name": "", "score": 900, "rules": "modern", "crazy": true},
         "game": {"seed": 7, "speed": 4, "inputs": "s12!"}},
        {"player": 1, "row": {"name": "", "score": 5, "rules": "original", "crazy": false}}]}"#;
    fs::write(folder.path().join("players.json"), file).unwrap();
    let (mut shell, line) = connected(folder.path(), ACCEPTED);
    publish(&mut shell, "");
    shell.ticks(10);
    let sent = serde_json::json!([{ "version": 1, "name": "Bo", "score": 900, "crazy": true,
        "player": 2, "seed": 7, "speed": 4, "inputs": "s12!" }]);
    assert_eq!(serde_json::to_value(line.0.take().posted).unwrap(), sent);
    let shell = Shell::new(setup(folder.path(), Rules::Original));
    assert_eq!([prompt(&shell), offered_name(&shell)], ["Player 1: 5. Your name?", "Ada"]);
}

#[test]
fn the_one_last_name_of_an_older_save_goes_to_player_1() {
    let folder = tempdir().unwrap();
    let file = r#"{"version": 1, "last_name": "Ada", "scores": []}"#;
    fs::write(folder.path().join("scores.json"), file).unwrap();
    let mut shell = Shell::new(setup(folder.path(), Rules::Modern));
    play(&mut shell, &[Equal; 2], &[]);
    for _ in 0..2 {
        let is_first = prompt(&shell).starts_with("Player 1");
        assert_eq!(offered_name(&shell), if is_first { "Ada" } else { "" });
        shell.enter_name("");
    }
}
