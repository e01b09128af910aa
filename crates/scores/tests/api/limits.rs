use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use pinball_scores::messages::{PATH, Submission};
use tempfile::TempDir;

use crate::game;
use crate::support::{NO_RATES, Server};

/// It keeps 64 balls in play for this many ticks.
fn crowded(ticks: usize) -> Submission {
    Submission {
        seed: 99,
        speed: 1,
        inputs: format!("s{}", "*******10".repeat(ticks / 10)),
        ..game(1)
    }
}

impl Server {
    /// Opens a connection with these bytes, and leaves it open.
    fn send(&self, text: &str) -> TcpStream {
        let address = self.url["http://".len()..].trim_end_matches('/');
        let mut stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream
    }
}

fn head(length: usize) -> String {
    let content = format!("Content-Type: application/json\r\nContent-Length: {length}");
    format!("POST /{PATH} HTTP/1.1\r\nHost: test\r\n{content}\r\n\r\n")
}

#[test]
fn a_client_that_falls_silent_loses_its_connection() {
    let folder = TempDir::new().unwrap();
    let server = Server::start(folder.path(), &["--timeout=1"]);
    let get = format!("GET /{PATH} HTTP/1.1\r\nHost: test\r\n");
    let streams = ["", &get, &format!("{get}\r\n"), &head(10)].map(|it| server.send(it));
    let answers = streams.map(|it| std::io::read_to_string(it).unwrap());
    let statuses = answers.each_ref().map(|it| it.split(' ').nth(1));
    assert_eq!(statuses, [None, None, Some("200"), Some("408")]);
    assert!(answers[3].contains("did not arrive within 1s"), "{answers:?}");
}

#[test]
fn bad_requests_get_their_cause() {
    let folder = TempDir::new().unwrap();
    let server = Server::start(folder.path(), &NO_RATES);
    for (body, status, cause) in [
        ("{".to_owned(), 400, "EOF"),
        ("{}".to_owned(), 422, "missing field"),
        ("{\"seed\": -1}".to_owned(), 422, "seed"),
        (" ".repeat((512 << 10) + 1), 413, "limit of 524288 bytes"),
    ] {
        let (got, answer) = server.post(&body).unwrap();
        assert!(got == status && answer["error"].as_str().unwrap().contains(cause), "{answer}");
    }
    // What a form on another site could send.
    let form = server.agent.post(format!("{}{PATH}", server.url)).content_type("text/plain");
    assert_eq!(form.send(serde_json::to_string(&game(1)).unwrap()).unwrap().status(), 415);
    for limit in ["0", "101", "ten"] {
        assert_eq!(server.get(&format!("{PATH}?limit={limit}")).status(), 400);
    }
    for inputs in ["s360001", "s200000L200000", "s99999999999999999999"] {
        let long = Submission { inputs: inputs.into(), ..game(1) };
        server.assert_refuses(&long, 422, "limit of 360000 ticks");
    }
    server.assert_refuses(&Submission { inputs: "s360000".into(), ..game(1) }, 422, "not ended");
}

#[test]
fn rates_are_limited() {
    let folder = TempDir::new().unwrap();
    let limits = ["--submissions-per-minute=1", "--requests-per-minute=3"];
    let (server, games) = (Server::start(folder.path(), &limits), [game(1), game(2)]);
    assert_eq!(server.submit(&games[0]).0, 201);
    server.assert_refuses(&games[1], 429, "1 submissions a minute");
    assert_eq!(server.table().len(), 1);
    let refused = server.get(PATH);
    assert_eq!(refused.status(), 429);
    assert!(refused.headers().contains_key("retry-after"));
}

#[test]
fn slow_replays_block_no_other_request() {
    let folder = TempDir::new().unwrap();
    let (server, short) = (Server::start(folder.path(), &NO_RATES), game(1));
    let body = serde_json::to_string(&crowded(30_000)).unwrap();
    let send = |_| {
        let stream = server.send(&format!("{}{body}", head(body.len())));
        stream.set_nonblocking(true).unwrap();
        stream
    };
    // More than there are threads for requests, and each several hundred times the short game's work.
    let slow: Vec<_> =
        (0..=std::thread::available_parallelism().unwrap().get().min(32)).map(send).collect();
    assert_eq!(server.table(), []);
    assert_eq!(server.submit(&short).0, 201);
    for stream in slow {
        assert_eq!(stream.peek(&mut [0]).unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
    }
}

#[test]
fn a_game_with_too_much_work_is_refused() {
    let folder = TempDir::new().unwrap();
    Server::start(folder.path(), &[]).assert_refuses(&crowded(40_000), 422, "for each ball");
}
