//! K1 to K4 and X12, through the shell.

use pinball::{Action, Input, Key, Mode, Nudge, Rules, Side, Sound};
use pinball_app::frame::Body;
use pinball_app::shell::Button::*;
use pinball_app::shell::{Button, Cue, Shell};
use tempfile::{TempDir, tempdir};

use crate::seat::{Seat, Witness, setup};

const GAME_KEYS: [Button; 12] =
    [LeftCtrl, RightCtrl, Down, Z, Slash, LeftShift, KeypadPlus, Equal, Zero, A, F1, F12];

fn started(rules: Rules) -> (Shell, TempDir) {
    let folder = tempdir().unwrap();
    let mut shell = Shell::new(setup(folder.path(), rules));
    shell.tap(&[Space]);
    (shell, folder)
}

fn raised_by(rules: Rules, button: Button) -> [bool; 2] {
    let (mut shell, _folder) = started(rules);
    shell.press(button);
    shell.ticks(1);
    Side::BOTH.map(|side| shell.game().is_raised(side))
}

#[test]
fn k1_twin_keys_are_one_key() {
    for rules in [Rules::Original, Rules::Modern] {
        assert_eq!([LeftCtrl, RightCtrl].map(|key| raised_by(rules, key)), [[true, false]; 2]);
        assert_eq!([Enter, KeypadEnter].map(|key| raised_by(rules, key)), [[false, true]; 2]);
        let (mut shell, _folder) = started(rules);
        shell.tap(&[KeypadPlus, RightBracket]);
        assert_eq!(shell.game().player_count, 3);
    }
}

#[test]
fn k2_a_flipper_stays_up_until_both_its_keys_are_released() {
    let (mut shell, _folder) = started(Rules::Modern);
    shell.press(LeftCtrl);
    shell.press(A);
    shell.release(LeftCtrl);
    shell.ticks(3);
    assert!(shell.game().is_raised(Side::Left));
    shell.release(A);
    shell.ticks(1);
    assert!(!shell.game().is_raised(Side::Left));
}

#[test]
fn k2_a_tap_between_two_ticks_flips() {
    let (mut shell, _folder) = started(Rules::Original);
    shell.tap(&[Enter]);
    shell.ticks(1);
    assert!(shell.game().is_raised(Side::Right));
    shell.ticks(1);
    assert!(!shell.game().is_raised(Side::Right));
}

#[test]
fn k2_the_launcher_fills_in_a_second_and_fires_on_release() {
    let (mut shell, _folder) = started(Rules::Original);
    shell.press(Down);
    assert_eq!(shell.game().launcher_charge, 1);
    shell.ticks(32);
    assert_eq!(shell.game().launcher_charge, 11);
    shell.ticks(1);
    assert_eq!((shell.game().launcher_charge, shell.game().mode), (12, Mode::Joining));
    shell.release(Down);
    assert_eq!(shell.game().mode, Mode::Playing);
}

#[test]
fn k2_help_acts_on_press_and_the_others_on_release() {
    let (mut shell, _folder) = started(Rules::Original);
    shell.press(KeypadPlus);
    assert_eq!(shell.game().player_count, 1);
    shell.release(KeypadPlus);
    assert_eq!(shell.game().player_count, 2);
    shell.tap(&[Space]);
    let witness = Witness::of(&mut shell);
    for (button, nudge) in [(Z, Nudge::Right), (Slash, Nudge::Left), (RightShift, Nudge::Forward)] {
        let meter = shell.game().tilt.meter;
        shell.press(button);
        assert_eq!(shell.game().tilt.meter, meter);
        shell.release(button);
        assert!(shell.game().tilt.meter > meter);
        assert_eq!(witness.actions.take()[1], Action::Input(Input::Release(Key::Nudge(nudge))));
    }
    shell.press(F1);
    assert_eq!(shell.title().unwrap(), "Help");
}

#[test]
fn k3_behind_a_card_keys_do_nothing_and_the_game_stands_still() {
    for card in ["Help", "High scores", "Paused", "A high score!"] {
        let (mut shell, _folder) = started(Rules::Modern);
        match card {
            "Help" => shell.tap(&[Space, F1]),
            "High scores" => shell.tap(&[Space, F9]),
            "Paused" => shell.tap(&[Space, P]),
            _ => {
                shell.play_out(&[]);
                shell.tap(&[Enter]);
            }
        }
        let witness = Witness::of(&mut shell);
        shell.tap(&GAME_KEYS);
        shell.ticks(10);
        assert_eq!(shell.title().unwrap(), card);
        assert!(shell.frame().sound_on);
        assert_eq!(witness.actions.take(), []);
    }
}

#[test]
fn k3_the_key_that_closes_a_card_does_not_reach_the_game() {
    for button in [Enter, KeypadEnter, Space, Escape] {
        let (mut shell, _folder) = started(Rules::Modern);
        shell.tap(&[F1]);
        let witness = Witness::of(&mut shell);
        shell.press(button);
        shell.ticks(5);
        shell.release(button);
        shell.ticks(1);
        assert_eq!(shell.title(), None);
        assert_eq!(witness.actions.take(), [Action::Input(Input::Timer); 6]);
    }
}

#[test]
fn k3_a_key_released_behind_a_card_neither_sticks_nor_fires() {
    let (mut shell, _folder) = started(Rules::Modern);
    [LeftCtrl, D, Down].into_iter().for_each(|button| shell.press(button));
    shell.ticks(1);
    shell.tap(&[F1]);
    shell.release(LeftCtrl);
    shell.release(Down);
    shell.tap(&[Escape]);
    shell.ticks(9);
    assert_eq!(Side::BOTH.map(|side| shell.game().is_raised(side)), [false, true]);
    assert_eq!((shell.game().mode, shell.game().launcher_charge), (Mode::Joining, 1));
}

#[test]
fn losing_the_focus_pauses_and_lets_go() {
    let (mut shell, _folder) = started(Rules::Modern);
    shell.press(A);
    shell.ticks(1);
    shell.lose_focus();
    assert_eq!(shell.title().unwrap(), "Paused");
    shell.tap(&[P]);
    shell.ticks(1);
    assert!(!shell.game().is_raised(Side::Left));
}

#[test]
fn k4_f12_toggles_sound_silently_and_is_not_saved() {
    let (mut shell, folder) = started(Rules::Modern);
    shell.press(F12);
    assert!(shell.frame().sound_on);
    shell.release(F12);
    shell.tap(&[Equal]);
    assert_eq!((shell.frame().sound_on, shell.take_sound()), (false, Some(Cue::Stop)));

    // Not even along with another setting.
    shell.tap(&[Escape, Down, Down, Enter, Escape]);
    assert!(folder.path().join("settings.json").exists());
    assert!(Shell::new(setup(folder.path(), Rules::Modern)).frame().sound_on);

    shell.tap(&[F12]);
    assert_eq!((shell.frame().sound_on, shell.take_sound()), (true, None));
    shell.tap(&[Equal, Space]);
    assert_eq!([shell.take_sound(), shell.take_sound()], [Some(Cue::Play(Sound::Launch)), None]);
}

#[test]
fn x12_the_extra_keys_belong_to_the_modern_rules() {
    let extra = [A, Left, D, Right];
    let (left, right) = ([true, false], [false, true]);
    assert_eq!(extra.map(|key| raised_by(Rules::Modern, key)), [left, left, right, right]);
    assert_eq!(extra.map(|key| raised_by(Rules::Original, key)), [[false; 2]; 4]);
    for (rules, players, balls, left_keys) in
        [(Rules::Modern, 2, 11, "Ctrl, A, Left"), (Rules::Original, 1, 1, "Ctrl")]
    {
        let (mut shell, _folder) = started(rules);
        shell.tap(&[Equal, Zero, F1]);
        assert_eq!((shell.game().player_count, shell.game().balls.len()), (players, balls));
        let Body::Help { keys, .. } = shell.body() else { panic!("no help") };
        assert_eq!(keys[0].0, left_keys);
        assert_eq!(keys.iter().any(|(key, _)| key == "0"), rules == Rules::Modern);
    }
}
