//! Ending a game early, and the warning before a tilt.

use pinball::{Action, Event, Input, Key, Machine, Mode, Nudge, Rules, Sound};

fn after(rules: Rules, actions: &[Action]) -> (Machine, Vec<Event>) {
    let (mut machine, mut events) = (Machine::new(rules, 1, 3), Vec::new());
    actions.iter().for_each(|&action| machine.apply(action, &mut events).unwrap());
    (machine, events)
}

const JOIN: Action = Action::Input(Input::Release(Key::AddPlayer));
const TIMER: Action = Action::Input(Input::Timer);

#[test]
fn a_modern_game_ends_for_all_with_its_scores() {
    let played = [&[JOIN, JOIN, Action::Crazy][..], &[TIMER; 60]].concat();
    let scores = |machine: &Machine| machine.view().players.map(|it| (it.score, it.is_crazy()));
    let (before, _) = after(Rules::Modern, &played);
    let (ended, events) = after(Rules::Modern, &[&played[..], &[Action::End, TIMER]].concat());
    assert_eq!((ended.view().mode, ended.view().balls.len()), (Mode::Attract, 0));
    assert_eq!(events.last(), Some(&Event::Sound(Sound::GameOver)));
    assert!(scores(&ended) == scores(&before) && scores(&ended)[0].0 > 0);
}

#[test]
fn nothing_ends_between_games_or_under_the_original_rules() {
    assert_eq!(after(Rules::Modern, &[Action::End]), after(Rules::Modern, &[]));
    assert_eq!(after(Rules::Original, &[JOIN, Action::End]), after(Rules::Original, &[JOIN]));
}

#[test]
fn a_tilt_is_near_just_when_the_next_nudge_brings_it() {
    let nudge = Action::Input(Input::Release(Key::Nudge(Nudge::Forward)));
    let warnings: Vec<_> = (0..30)
        .map(|ticks| {
            let actions = [vec![JOIN, Action::Crazy, nudge, nudge], vec![TIMER; ticks]].concat();
            let is_near = after(Rules::Modern, &actions).0.view().tilt.is_near();
            let (nudged, _) = after(Rules::Modern, &[&actions[..], &[nudge]].concat());
            assert_eq!(is_near, nudged.view().tilt.tilted, "{ticks}");
            is_near
        })
        .collect();
    assert!(warnings.contains(&true) && warnings.contains(&false));
}
