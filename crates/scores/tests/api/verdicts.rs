use pinball::{Machine, Rules};
use pinball_scores::inputs;
use pinball_scores::messages::{PATH, Submission, Table};
use tempfile::TempDir;

use crate::support::{NO_RATES, Server, play};
use crate::{game, row};

#[test]
fn each_player_of_a_true_game_is_listed_with_the_flag() {
    let folder = TempDir::new().unwrap();
    let server = Server::start(folder.path(), &[]);
    let mut players = play(1, 2, true);
    assert!(players[0].crazy && !players[1].crazy);
    players.sort_by_key(|it| -it.score);
    assert_eq!(server.submit(&players[1]), (201, serde_json::json!({"version": 1, "rank": 1})));
    assert_eq!(server.submit(&players[0]).1["rank"], 1);
    assert_eq!(server.table(), [row(&players[0]), row(&players[1])]);
}

/// Such a score may be waiting in a player's outbox, so this file must never be made again.
#[test]
fn a_game_of_version_1_still_counts() {
    let folder = TempDir::new().unwrap();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../golden/recordings/submission.json");
    let body = std::fs::read_to_string(path).unwrap();
    assert_eq!(Server::start(folder.path(), &[]).post(&body).unwrap().0, 201);
}

#[test]
fn a_claim_that_the_replay_does_not_bear_out_is_refused() {
    let folder = TempDir::new().unwrap();
    let server = Server::start(folder.path(), &NO_RATES);
    let (crazy, plain) = (play(1, 1, true).remove(0), game(2));
    let with_inputs = |inputs| Submission { inputs, ..plain.clone() };
    for (forged, cause) in [
        (Submission { score: plain.score + 10, ..plain.clone() }, "gives a score of"),
        (Submission { crazy: false, ..crazy.clone() }, "crazy flag is true"),
        (Submission { crazy: true, ..plain.clone() }, "crazy flag is false"),
        (Submission { crazy: false, inputs: crazy.inputs.replace('*', ""), ..crazy.clone() }, ""),
        (Submission { seed: 3, ..plain.clone() }, ""),
        (Submission { speed: 1, ..plain.clone() }, ""),
        (Submission { speed: 0, ..plain.clone() }, "from 1 to 5"),
        (Submission { player: 2, ..plain.clone() }, "no player 2"),
        (Submission { player: 0, ..plain.clone() }, "no player 0"),
        (Submission { version: 2, ..plain.clone() }, "version 1, not 2"),
        (Submission { score: 0, ..plain.clone() }, "above 0"),
        (with_inputs(String::new()), "has not ended"),
        (with_inputs(plain.inputs[..plain.inputs.len() / 2].into()), "has not ended"),
        (with_inputs(format!("1{}", plain.inputs)), "first input"),
        (with_inputs(plain.inputs.repeat(2)), "go on after"),
        (with_inputs("s?".into()), "'?' in the inputs"),
    ] {
        server.assert_refuses(&forged, 422, cause);
    }
    assert_eq!(server.table(), []);
    assert_eq!([server.submit(&crazy).0, server.submit(&plain).0], [201, 201]);
}

#[test]
fn one_game_counts_once() {
    let folder = TempDir::new().unwrap();
    let (server, true_game) = (Server::start(folder.path(), &NO_RATES), game(1));
    let mut statuses = std::thread::scope(|scope| {
        [(); 6].map(|()| scope.spawn(|| server.submit(&true_game).0)).map(|it| it.join().unwrap())
    });
    statuses.sort();
    assert_eq!(statuses, [201, 409, 409, 409, 409, 409]);

    let padded = format!("pHh{}", &true_game.inputs[1..]);
    let copy = Submission { name: "Copycat".into(), inputs: padded, ..true_game.clone() };
    server.assert_refuses(&copy, 409, "already");
    assert_eq!(server.table(), [row(&true_game)]);
}

#[test]
fn names_stay_text() {
    let folder = TempDir::new().unwrap();
    let server = Server::start(folder.path(), &NO_RATES);
    let names = ["<img src=x>", "');DROP TABLE s;", "=1+1", "Zoë \"\\ 月", "007"];
    for (name, seed) in names.into_iter().zip(1..) {
        let submission = Submission { name: name.into(), ..game(seed) };
        assert_eq!(server.submit(&submission).0, 201);
        assert!(server.table().contains(&row(&submission)));
    }
    let response = server.get(PATH);
    assert_eq!(response.headers()["content-type"], "application/json");
    assert_eq!(response.headers()["x-content-type-options"], "nosniff");

    let true_game = game(9);
    for name in ["", " \u{200b}", "seventeen letters", "a\nb", "\x1b[2J", "a\u{202e}b", "a\0"] {
        server.assert_refuses(
            &Submission { name: name.into(), ..true_game.clone() },
            422,
            "a name",
        );
    }
}

#[test]
fn it_serves_the_page_and_nothing_beside_it() {
    let folder = TempDir::new().unwrap();
    std::fs::create_dir(folder.path().join("page")).unwrap();
    std::fs::write(folder.path().join("page/index.html"), "hello").unwrap();
    let server = Server::start(folder.path(), &["--page", "page"]);
    assert_eq!(server.get("").body_mut().read_to_string().unwrap(), "hello");
    for path in ["scores.sqlite", "../scores.sqlite", "%2e%2e/scores.sqlite", "api/v2/scores"] {
        assert_eq!(server.get(path).status(), 404, "{path}");
    }
}

#[test]
fn it_listens_on_loopback_unless_told_otherwise() {
    let command = <pinball_scores::server::Options as clap::CommandFactory>::command();
    let listen = command.get_arguments().find(|it| it.get_id() == "listen").unwrap();
    let address: std::net::SocketAddr =
        listen.get_default_values()[0].to_str().unwrap().parse().unwrap();
    assert!(address.ip().is_loopback());
}

#[test]
fn a_game_may_end_early_and_crazy_scores_leave_a_list_to_the_others() {
    let folder = TempDir::new().unwrap();
    let (server, plain) = (Server::start(folder.path(), &[]), game(1));
    let mut machine = Machine::new(Rules::Modern, 5, 3);
    let inputs = "s*******300!";
    for (action, times) in inputs::decode(inputs).unwrap() {
        (0..times).for_each(|_| machine.apply(action, &mut Vec::new()).unwrap());
    }
    let score = machine.view().players[0].score;
    let crazy = Submission { seed: 5, score, crazy: true, inputs: inputs.into(), ..plain.clone() };
    assert_eq!([server.submit(&plain).0, server.submit(&crazy).0], [201, 201]);
    let text = server.get(&format!("{PATH}?limit=1")).body_mut().read_to_string().unwrap();
    let table: Table = serde_json::from_str(&text).unwrap();
    assert_eq!((table.scores, table.without_crazy), (vec![row(&crazy)], vec![row(&plain)]));
}
