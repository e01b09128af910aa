//! X13: what is sent, and what each player is told of it.

use pinball_app::frame::Body;
use pinball_app::language::Language;
use pinball_app::picture::figure;
use pinball_app::shell::{Button, Shell};
use pinball_scores::messages::Submission;
use pinball_scores::verify::Claim;
use serde_json::json;
use tempfile::TempDir;

use crate::line::{ACCEPTED, Line, connected, play};
use crate::seat::Seat;

const KEPT: &str = "is kept and will be sent later. The server is not available.";
const REFUSED: (u16, &str) = (422, r#"{"version":1,"error":"too long"}"#);

/// How a message names the score of this request.
fn whose(line: &Line, request: usize) -> String {
    let Submission { name, player, score, .. } = &line.0.borrow().posted[request];
    format!("{name} (Player {player}): {}", figure(*score, Language::English))
}

fn highlighted(shell: &Shell) -> Vec<usize> {
    let Body::Scores { highlighted, .. } = shell.body() else { panic!("no table") };
    highlighted
}

#[test]
fn x13_every_score_of_every_game_goes_out_and_bears_a_replay() {
    let folder = TempDir::new().unwrap();
    let (mut shell, line) = connected(folder.path(), (201, r#"{"version":1,"rank":4}"#));
    play(&mut shell, &[Button::Equal, Button::Equal, Button::Zero], &["Ada", "Bo"]);
    let told = format!("{} has rank 4.\n{} has rank 4.", whose(&line, 1), whose(&line, 0));
    assert_eq!(shell.text(), told);
    shell.tap(&[Button::Enter]);
    assert!(shell.rows()[0].name == "?<b>" && shell.rows()[0].crazy);
    shell.tap(&[Button::Left]);
    assert_eq!(shell.rows()[0].name, "Di");
    shell.tap(&[Button::Left]);
    assert_eq!(shell.rows().len(), 2);

    // A flipper that is held from before the game must not make the replay differ.
    shell.tap(&[Button::Escape]);
    shell.press(Button::D);
    play(&mut shell, &[Button::Space], &["Cy"]);
    let posted = line.0.take().posted;
    assert_eq!(posted.iter().filter(|it| it.crazy).map(|it| it.player).collect::<Vec<_>>(), [1]);
    assert!(posted.len() == 3 && posted[2].seed != posted[0].seed);
    for submission in posted {
        Claim::new(submission).and_then(Claim::replay).unwrap();
    }
}

#[test]
fn a_score_is_kept_until_our_server_answers_for_it() {
    let folder = TempDir::new().unwrap();
    let (mut shell, line) = connected(folder.path(), (0, ""));
    play(&mut shell, &[Button::Space], &["Ada"]);
    assert_eq!(shell.text(), format!("{} {KEPT}", whose(&line, 0)));
    // After 5, 15 and 35 seconds.
    shell.ticks(2000);
    assert_eq!(line.0.borrow().posted.len(), 4);

    let cause = r#"{"version":1,"error":"no"}"#;
    for (verdict, posts) in [
        ((429, cause), 1),
        ((500, cause), 1),
        ((400, "<html>"), 1),
        ((201, "<html>"), 1),
        ((409, cause), 1),
        ((0, ""), 0),
    ] {
        let (mut shell, line) = connected(folder.path(), verdict);
        shell.ticks(10);
        assert_eq!(line.0.borrow().posted.len(), posts, "{verdict:?}");
    }
}

#[test]
fn a_refused_score_stays_in_the_local_table() {
    let folder = TempDir::new().unwrap();
    let (mut shell, line) = connected(folder.path(), REFUSED);
    play(&mut shell, &[Button::Space], &["Ada"]);
    shell.ticks(2000);
    assert_eq!(shell.text(), format!("{} was refused: too long", whose(&line, 0)));
    assert_eq!(line.0.borrow().posted.len(), 1);
    shell.tap(&[Button::Enter, Button::Right]);
    assert_eq!(shell.rows()[0].name, "Ada");
}

#[test]
fn each_answer_is_told_once_with_its_own_score() {
    let folder = TempDir::new().unwrap();
    let (mut shell, _) = connected(folder.path(), (0, ""));
    play(&mut shell, &[Button::Equal, Button::Equal], &["Ada", "Bo"]);
    assert_eq!(shell.text().matches(KEPT).count(), 2);

    let (mut shell, line) = connected(folder.path(), REFUSED);
    shell.ticks(2);
    line.0.borrow_mut().verdict = ACCEPTED;
    shell.ticks(10);
    let [ada, bo] = [0, 1].map(|request| whose(&line, request));
    assert_eq!(shell.text(), format!("{bo} has rank 1.\n{ada} was refused: too long"));
    shell.tap(&[Button::Enter, Button::F9]);
    shell.ticks(10);
    assert_eq!(shell.title().unwrap(), "Online scores");
}

#[test]
fn only_the_rows_of_the_last_accepted_scores_stand_out() {
    let folder = TempDir::new().unwrap();
    let (mut shell, line) = connected(folder.path(), ACCEPTED);
    play(&mut shell, &[Button::Equal, Button::Equal], &["Ada", "Bo"]);
    let row = |it: &Submission| json!({ "name": it.name, "score": it.score, "crazy": false });
    let [ada, bo] = [0, 1].map(|request| row(&line.0.borrow().posted[request]));
    // The first is an older game that ended alike.
    line.0.borrow_mut().table = json!({ "version": 1, "scores": [ada, ada, bo] }).to_string();
    shell.tap(&[Button::Enter, Button::F9, Button::F9]);
    shell.ticks(10);
    assert_eq!(highlighted(&shell), [1, 2]);

    for verdict in [REFUSED, (0, "")] {
        line.0.borrow_mut().verdict = verdict;
        shell.tap(&[Button::Escape]);
        play(&mut shell, &[Button::Space], &["Cy"]);
        shell.tap(&[Button::Enter]);
        assert_eq!((shell.rows().len(), highlighted(&shell)), (3, vec![]));
        shell.tap(&[Button::Right]);
        let [own] = highlighted(&shell)[..] else { panic!("not one row") };
        let (row, score) = (&shell.rows()[own], shell.game().players[0].score);
        assert_eq!((row.name.as_str(), row.score), ("Cy", score));
    }
}

#[test]
fn a_hanging_server_is_given_up_after_eight_seconds_and_a_late_answer_waits_for_the_game() {
    let folder = TempDir::new().unwrap();
    let (mut shell, line) = connected(folder.path(), (409, r#"{"version":1,"error":"twice"}"#));
    line.0.borrow_mut().hangs = true;
    play(&mut shell, &[Button::Space], &["Ada"]);
    let ada = whose(&line, 0);
    shell.ticks(250);
    assert_eq!(shell.text(), format!("{ada} is being sent..."));
    shell.ticks(10);
    assert_eq!(shell.text(), format!("{ada} {KEPT}"));

    shell.tap(&[Button::Enter, Button::Enter, Button::Space]);
    line.0.borrow_mut().hangs = false;
    shell.ticks(200);
    assert_eq!((shell.title(), line.0.borrow().posted.len()), (None, 2));
    shell.tap(&[Button::Escape, Button::Down, Button::Enter]);
    shell.ticks(20);
    shell.tap(&[Button::Enter]);
    shell.ticks(1);
    assert_eq!(shell.text(), format!("{ada} has been counted."));
}

#[test]
fn flipping_on_after_the_game_sends_no_score() {
    let folder = TempDir::new().unwrap();
    let (mut shell, line) = connected(folder.path(), (0, ""));
    shell.tap(&[Button::Space]);
    while shell.title().is_none() {
        shell.tap(&[Button::Space]);
        shell.ticks(1);
    }
    for _ in 0..20 {
        shell.ticks(8);
        shell.tap(&[Button::Enter]);
    }
    assert_eq!((shell.title().unwrap().as_str(), line.0.borrow().posted.len()), ("Game over", 0));
}

#[test]
fn an_outbox_of_version_1_is_sent() {
    let folder = TempDir::new().unwrap();
    let submission = include_str!("../../../../golden/recordings/submission.json");
    let outbox = format!(r#"{{"version": 1, "submissions": [{submission}]}}"#);
    std::fs::write(folder.path().join("outbox.json"), outbox).unwrap();
    let (mut shell, line) = connected(folder.path(), (201, r#"{"version":1,"rank":1}"#));
    shell.ticks(10);
    let stored: serde_json::Value = serde_json::from_str(submission).unwrap();
    assert_eq!(serde_json::to_value(line.0.take().posted).unwrap(), serde_json::json!([stored]));
}
