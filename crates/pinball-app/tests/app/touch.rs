//! Fingers and the mouse find what is drawn, and do what the keys do.

use pinball::Rules;
use pinball_app::frame::Body;
use pinball_app::language::Language;
use pinball_app::picture::{Area, Layout, Point, Renderer, target_at, targets};
use pinball_app::shell::{Button, Pointer, Setup, Shell, Target};
use tempfile::tempdir;

use crate::seat::{Seat, Witness, setup};

const TOUCH_LAYOUTS: [Layout; 2] = [Layout::Upright, Layout::Sideways];

fn put(shell: &mut Shell, layout: Layout, finger: u64, point: Point) {
    let target = target_at(&shell.frame(), layout, point, true).expect("something is there");
    shell.point(Pointer::Finger(finger), target);
}

fn place(shell: &Shell, layout: Layout, wanted: Target) -> Point {
    let found = targets(&shell.frame(), layout).into_iter().find(|&(_, it)| it == wanted);
    found.unwrap_or_else(|| panic!("{layout:?} has no {wanted:?}")).0.centre()
}

fn touch(shell: &mut Shell, layout: Layout, target: Target) {
    put(shell, layout, 0, place(shell, layout, target));
    shell.lift(Pointer::Finger(0));
}

fn overlap(a: Area, b: Area) -> bool {
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom
}

#[test]
fn touches_give_the_actions_of_keys() {
    use Button::*;
    for layout in TOUCH_LAYOUTS {
        let folder = tempdir().unwrap();
        let [mut keys, mut glass] =
            [(); 2].map(|()| Shell::new(setup(folder.path(), Rules::Modern)));
        let seen = [Witness::of(&mut keys), Witness::of(&mut glass)];
        for button in [Down, KeypadPlus, Down, Slash, LeftShift, Z, LeftCtrl, KeypadEnter] {
            let at = place(&glass, layout, Target::Key(button));
            put(&mut glass, layout, 7, at);
            keys.press(button);
            [&mut keys, &mut glass].into_iter().for_each(|shell| shell.ticks(4));
            glass.lift(Pointer::Finger(7));
            keys.release(button);
        }
        assert_eq!(glass.game().player_count, 2);
        assert_eq!(seen[0].actions, seen[1].actions);
    }
}

#[test]
fn a_flipper_stays_up_until_its_last_finger_or_the_focus_goes() {
    let folder = tempdir().unwrap();
    let [mut keys, mut glass] = [(); 2].map(|()| Shell::new(setup(folder.path(), Rules::Modern)));
    let seen = [Witness::of(&mut keys), Witness::of(&mut glass)];
    [&mut keys, &mut glass].into_iter().for_each(|shell| shell.tap(&[Button::Space]));
    for (finger, x) in [(1, -30.0), (2, 100.0), (3, 200.0)] {
        put(&mut glass, Layout::Upright, finger, (x, 300.0));
    }
    glass.lift(Pointer::Finger(1));
    keys.press(Button::Left);
    keys.press(Button::Right);
    for shell in [&mut keys, &mut glass] {
        shell.ticks(3);
        shell.lose_focus();
        shell.tap(&[Button::Space]);
        shell.ticks(3);
    }
    // The fingers that were down then were never lifted.
    touch(&mut glass, Layout::Upright, Target::Key(Button::LeftCtrl));
    keys.tap(&[Button::Left]);
    [&mut keys, &mut glass].into_iter().for_each(|shell| shell.ticks(3));
    assert_eq!(seen[0].actions, seen[1].actions);
}

#[test]
fn every_button_is_large_and_apart_and_no_card_names_a_key() {
    for (layout, language) in TOUCH_LAYOUTS.into_iter().zip([Language::English, Language::German]) {
        let folder = tempdir().unwrap();
        let language = Some(language);
        let mut shell = Shell::new(Setup { language, ..setup(folder.path(), Rules::Modern) });
        shell.set_by_touch(true);
        let mut renderer = Renderer::laid_out(layout, 0.3);
        let mut check = |shell: &Shell| {
            let frame = shell.frame();
            let all = targets(&frame, layout);
            assert!(!all.is_empty());
            for (at, &(area, target)) in all.iter().enumerate() {
                assert!(area.width().min(area.height()) >= 36.0, "{target:?} has {area:?}");
                assert!(layout.whole().holds((area.right, area.bottom)));
                assert!(all[..at].iter().all(|&(other, _)| !overlap(area, other)), "{target:?}");
            }
            assert!(*renderer.draw(&frame) == *Renderer::laid_out(layout, 0.3).draw(&frame));
            let Some(card) = frame.overlay else { return };
            let words = format!("{} {:?}", card.footer_line(), card.body);
            assert!(!["Space", "Leertaste", "Enter", "Esc"].iter().any(|it| words.contains(it)));
        };
        use Button::*;
        for button in [F1, Enter, F9, Enter, Down, Down, Pause, Enter, Escape] {
            check(&shell);
            touch(&mut shell, layout, Target::Key(button));
        }
        check(&shell);
        touch(&mut shell, layout, Target::Item(2));
        assert!(shell.game().player().is_crazy());
        shell.play_out(&[]);
        for _ in ["game over", "name entry"] {
            check(&shell);
            touch(&mut shell, layout, Target::Key(Enter));
        }
        assert_eq!(shell.rows().len(), 1);
    }
}

#[test]
fn a_key_shortens_the_menu_under_its_last_row() {
    let folder = tempdir().unwrap();
    let mut shell = Shell::new(setup(folder.path(), Rules::Modern));
    shell.set_by_touch(true);
    shell.tap(&[Button::Escape, Button::Up]);
    shell.set_by_touch(false);
    assert!(matches!(shell.body(), Body::Menu { items, selected } if selected == items.len() - 1));
}
