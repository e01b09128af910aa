//! The notation of `cases/*.txt`.
//!
//! ```text
//! # A comment.
//! R4-flash at-bumper bumper_value=3000
//!   substep 1: @50.countdown=5 calls=2006
//!   timer x4: @50.countdown=1
//! ```
//!
//! A case begins with its name and its settings, of which a later one replaces an earlier. A word
//! without `=` is a preset from `cases/presets.txt`. Each indented line is a call, how often it is
//! made, and what is expected afterwards, with `=`, `!=`, `<` or `>`.
//!
//! | short | for |
//! |---|---|
//! | `vx`, `two.vx` | `ball[0].vx`, `ball[1].vx` |
//! | `one=1,2,3,4`, `two=1,2,3,4` | that ball's `x`, `y`, `vx` and `vy` |
//! | `score` | `player[0].score` |
//! | `@50.active` | `records[50].active` |
//! | `@90..92.active`, `player[0..1].score` | each of them, both ends included |
//! | `calls=2012,2017` | the sounds and other events, in order |

use anyhow::{Context, Result, ensure};

use crate::case::{Action, Case, Term};

const PRESETS: &str = include_str!("../cases/presets.txt");
const RELATIONS: [&str; 4] = ["!=", "=", "<", ">"];
const MOTION: [&str; 4] = ["x", "y", "vx", "vy"];
const BALL_FIELDS: [&str; 7] = ["x", "y", "vx", "vy", "spin", "capture_age", "waiting"];
const PLAYER_FIELDS: [&str; 9] = [
    "score",
    "secondary_score",
    "lit_items",
    "multiplier",
    "markers",
    "thresholds_passed",
    "bumper_value",
    "diamond_banks",
    "effect",
];

pub fn parse(text: &str) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        if !line.trim().is_empty() && !line.starts_with('#') {
            add_line(&mut cases, line).with_context(|| format!("line {number}"))?;
        }
    }
    Ok(cases)
}

fn add_line(cases: &mut Vec<Case>, line: &str) -> Result<()> {
    if line.starts_with(' ') {
        cases.last_mut().context("a call comes before any case")?.actions.push(action(line)?);
        return Ok(());
    }
    let (name, words) = line.split_once(' ').unwrap_or((line, ""));
    let mut settings = Vec::new();
    for Term { subject, relation, value } in terms(&format!("playing {words}"))? {
        ensure!(relation == "=", "{subject} is set with {relation}");
        settings.retain(|(earlier, _)| *earlier != subject);
        settings.push((subject, value));
    }
    cases.push(Case { name: name.to_owned(), settings, actions: Vec::new() });
    Ok(())
}

fn action(line: &str) -> Result<Action> {
    let (call, expected) = line.split_once(':').unwrap_or((line, ""));
    let (call, repeats) = call.trim().split_once(" x").unwrap_or((call.trim(), "1"));
    let repeats = repeats.parse().with_context(|| format!("x{repeats} is no count"))?;
    Ok(Action { call: call.to_owned(), repeats, expectations: terms(expected)? })
}

fn terms(words: &str) -> Result<Vec<Term>> {
    let mut all = Vec::new();
    for word in words.split_whitespace() {
        let split = |relation| word.split_once(relation).map(|sides| (relation, sides));
        let Some((relation, (subject, value))) = RELATIONS.into_iter().find_map(split) else {
            let preset = PRESETS.lines().find_map(|line| line.strip_prefix(&format!("{word} ")));
            all.extend(terms(preset.with_context(|| format!("no preset is named {word}"))?)?);
            continue;
        };
        let term = |subject, value: &str| Term { subject, relation, value: value.to_owned() };
        if let Some(ball) = ["one", "two"].iter().position(|name| *name == subject) {
            ensure!(value.split(',').count() == MOTION.len(), "{word} needs four values");
            let parts = MOTION.iter().zip(value.split(','));
            all.extend(parts.map(|(name, value)| term(format!("ball[{ball}].{name}"), value)));
        } else {
            all.extend(each_in_range(path(subject))?.into_iter().map(|path| term(path, value)));
        }
    }
    Ok(all)
}

fn path(short: &str) -> String {
    if let Some((ids, name)) = short.strip_prefix('@').and_then(|rest| rest.rsplit_once('.')) {
        format!("records[{ids}].{name}")
    } else if let Some(name) = short.strip_prefix("two.") {
        format!("ball[1].{name}")
    } else if BALL_FIELDS.contains(&short) {
        format!("ball[0].{short}")
    } else if PLAYER_FIELDS.contains(&short) {
        format!("player[0].{short}")
    } else {
        short.to_owned()
    }
}

fn each_in_range(path: String) -> Result<Vec<String>> {
    let Some((left, right)) = path.split_once("..") else { return Ok(vec![path]) };
    let parts = left.split_once('[').zip(right.split_once(']'));
    let ((array, first), (last, rest)) = parts.with_context(|| format!("{path} has no index"))?;
    let range = first.parse::<usize>()?..=last.parse()?;
    ensure!(!range.is_empty(), "{path} runs backward");
    Ok(range.map(|index| format!("{array}[{index}]{rest}")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_names_and_ranges_become_fields() {
        let terms = terms("vx<1 two.spin!=0 score=2 @8..9.active=0").unwrap();
        let subjects: Vec<_> = terms.iter().map(|term| term.subject.as_str()).collect();
        let records = ["records[8].active", "records[9].active"];
        assert_eq!(subjects[..3], ["ball[0].vx", "ball[1].spin", "player[0].score"]);
        assert_eq!(subjects[3..], records);
        assert_eq!([terms[0].relation, terms[1].relation], ["<", "!="]);
    }

    #[test]
    fn mistakes_are_refused_with_their_line() {
        for text in ["  timer", "a at-nowhere", "a one=1,2", "a vx<1", "a @9..8.active=0"] {
            assert_eq!(parse(text).unwrap_err().to_string(), "line 1", "{text}");
        }
    }
}
