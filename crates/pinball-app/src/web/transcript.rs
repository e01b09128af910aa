//! A frame in words, for those who cannot see the canvas. It leaves out what changes all the time.

use pinball::Mode;

use crate::frame::{Body, Frame, Overlay};

pub fn of(frame: &Frame) -> String {
    let say = |english: &str, german| frame.language.pick(english, german).to_owned();
    match &frame.overlay {
        Some(overlay) => card(overlay),
        None if frame.replaying => say("A recorded game", "Ein aufgezeichnetes Spiel"),
        None if frame.game.mode == Mode::Attract && frame.by_touch => {
            say("Tap to play", "Zum Spielen tippen")
        }
        None if frame.game.mode == Mode::Attract => {
            say("Press Space to play", "Leertaste startet das Spiel")
        }
        None if frame.game.balls.waiting().is_some() => {
            say("A ball is in the launcher", "Eine Kugel wartet auf den Abschuss")
        }
        None => format!("{}: {}", say("Balls in play", "Kugeln im Spiel"), frame.game.balls.len()),
    }
}

fn card(overlay @ Overlay { title, body, .. }: &Overlay) -> String {
    let pair = |(name, value): &(String, String)| format!("{name}: {value}");
    let mut lines = vec![title.clone()];
    match body {
        Body::Text(paragraphs) => lines.extend_from_slice(paragraphs),
        Body::Help { keys, notes } => lines.extend(keys.iter().map(pair).chain(notes.clone())),
        Body::Menu { items, selected } => lines.extend(items.get(*selected).map(pair)),
        Body::NameEntry { prompt, name, .. } => lines.extend([prompt.clone(), name.clone()]),
        Body::Scores { rows, note, .. } => {
            lines.extend((1..).zip(rows).map(|(rank, row)| {
                format!(
                    "{rank}. {} {}{}",
                    row.name,
                    row.score,
                    if row.crazy { " CRAZY" } else { "" }
                )
            }));
            lines.extend(note.clone());
        }
    }
    lines.push(overlay.footer_line());
    lines.join("\n")
}
