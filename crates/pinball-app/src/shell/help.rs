//! The help card.

use pinball::Rules;

use crate::frame::Body;
use crate::language::Language;

pub fn body(rules: Rules, language: Language, by_touch: bool) -> Body {
    let say = |english: &str, german| language.pick(english, german).to_owned();
    let notes = vec![
        say(
            "Fill the moon's five holes for the bonus and an extra ball.",
            "Fünf Kugeln im Mond bringen den Bonus und eine Extrakugel.",
        ),
        say("Three quick nudges tilt the table.", "Drei schnelle Stöße führen zum Tilt."),
    ];
    Body::Help { keys: if by_touch { taps(language) } else { keys(rules, language) }, notes }
}

fn keys(rules: Rules, language: Language) -> Vec<(String, String)> {
    let say = |english: &str, german| language.pick(english, german).to_owned();
    let modern = rules == Rules::Modern;
    let or_also = |keys: String, extra: String| if modern { keys + ", " + &extra } else { keys };
    let mut keys = vec![
        (
            or_also(say("Ctrl", "Strg"), say("A, Left", "A, Links")),
            say("Left flipper", "Linker Flipper"),
        ),
        (
            or_also("Enter".into(), say("D, Right", "D, Rechts")),
            say("Right flipper", "Rechter Flipper"),
        ),
        (
            say("Space, Down", "Leertaste, Runter"),
            say("Start; hold to launch", "Start; halten zum Abschuss"),
        ),
        (
            // A German keyboard has other signs in the places of these keys.
            language.pick(or_also("Keypad +".into(), "=".into()), "+".into()),
            say("Add a player", "Weiterer Spieler"),
        ),
        (say("Z", "Y"), say("Nudge right", "Stoß nach rechts")),
        (say("/", "-"), say("Nudge left", "Stoß nach links")),
        (say("Shift", "Umschalt"), say("Nudge forward", "Stoß nach vorn")),
    ];
    if modern {
        keys.push(("0".into(), say("Crazy: ten more balls", "Crazy: zehn Kugeln mehr")));
    }
    keys.extend([
        ("P".into(), "Pause".into()),
        ("Esc".into(), say("Menu", "Menü")),
        ("F1".into(), say("Help", "Hilfe")),
        ("F9".into(), say("High scores", "Bestenliste")),
        ("F11".into(), say("Full screen", "Vollbild")),
        ("F12".into(), say("Sound on or off", "Ton an oder aus")),
    ]);
    keys
}

fn taps(language: Language) -> Vec<(String, String)> {
    let say = |english: &str, german| language.pick(english, german).to_owned();
    vec![
        (say("Left half", "Linke Hälfte"), say("Left flipper", "Linker Flipper")),
        (say("Right half", "Rechte Hälfte"), say("Right flipper", "Rechter Flipper")),
        (say("Launch", "Abschuss"), say("Hold, then let go", "Halten, dann loslassen")),
        (say("Nudge", "Stoß"), say("Push the table", "Den Tisch anstoßen")),
        (say("+ Player", "+ Spieler"), say("Before the first launch", "Vor dem ersten Abschuss")),
    ]
}
