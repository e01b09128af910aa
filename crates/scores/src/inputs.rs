//! A game's actions as short text: a number is that many timer ticks, a capital letter presses a
//! key, its small letter releases it, `*` is crazy mode, and `!` ends the game early.

use pinball::{Action, Input, Key, Nudge, Side};

const TIMER: Action = Action::Input(Input::Timer);
const CRAZY: char = '*';
const END: char = '!';
const KEYS: [(char, Key); 9] = [
    ('L', Key::Flipper(Side::Left)),
    ('R', Key::Flipper(Side::Right)),
    ('S', Key::Launcher),
    ('P', Key::AddPlayer),
    ('W', Key::Nudge(Nudge::Left)),
    ('E', Key::Nudge(Nudge::Right)),
    ('N', Key::Nudge(Nudge::Forward)),
    ('H', Key::Help),
    ('T', Key::ToggleSound),
];

fn letter(key: Key) -> char {
    KEYS.iter().find(|&&(_, it)| it == key).expect("all keys are listed").0
}

pub fn encode(actions: &[Action]) -> String {
    let mut text = String::new();
    for run in actions.chunk_by(|&first, &second| first == TIMER && second == TIMER) {
        match run[0] {
            Action::Input(Input::Timer) => text += &run.len().to_string(),
            Action::Input(Input::Press(key)) => text.push(letter(key)),
            Action::Input(Input::Release(key)) => text.push(letter(key).to_ascii_lowercase()),
            Action::Crazy => text.push(CRAZY),
            Action::End => text.push(END),
            other => unreachable!("{other:?} needs a letter"),
        }
    }
    text
}

/// Each action with how often it is taken, or the first character that stands for none.
pub fn decode(text: &str) -> Result<Vec<(Action, u32)>, char> {
    let mut runs: Vec<(Action, u32)> = Vec::new();
    for character in text.chars() {
        if let Some(digit) = character.to_digit(10) {
            match runs.last_mut() {
                Some((TIMER, ticks)) => *ticks = ticks.saturating_mul(10).saturating_add(digit),
                _ => runs.push((TIMER, digit)),
            }
            continue;
        }
        let key = KEYS.iter().find(|(letter, _)| letter.eq_ignore_ascii_case(&character));
        let action = match key {
            Some(&(_, key)) if character.is_ascii_uppercase() => Action::Input(Input::Press(key)),
            Some(&(_, key)) => Action::Input(Input::Release(key)),
            None if character == CRAZY => Action::Crazy,
            None if character == END => Action::End,
            None => return Err(character),
        };
        runs.push((action, 1));
    }
    Ok(runs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_keeps_its_letters() {
        let mut actions = vec![TIMER; 12];
        for (_, key) in KEYS {
            actions.extend([Input::Press(key), Input::Release(key)].map(Action::Input));
        }
        actions.extend([TIMER, Action::Crazy, Action::Crazy, Action::End]);
        let text = encode(&actions);
        assert_eq!(text, "12LlRrSsPpWwEeNnHhTt1**!");
        let runs = decode(&text).unwrap().into_iter();
        let decoded = runs.flat_map(|(action, times)| vec![action; times as usize]);
        assert_eq!(decoded.collect::<Vec<_>>(), actions);
        assert_eq!(decode("s1 "), Err(' '));
        assert_eq!(decode("99999999999999"), Ok(vec![(TIMER, u32::MAX)]));
    }
}
