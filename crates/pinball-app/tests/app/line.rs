//! A stand-in for the network. tests/web/ has the real browser and server.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use pinball::Rules;
use pinball_app::online::Network;
use pinball_app::shell::{Button, Setup, Shell};
use pinball_scores::messages::Submission;

use crate::seat::{Seat, setup};

pub const ACCEPTED: (u16, &str) = (201, r#"{"version":1,"rank":1}"#);
const TABLE: &str = r#"{"version":1,"scores":[{"name":"月<b>","score":5,"crazy":true}],
    "without_crazy":[{"name":"Di","score":3,"crazy":false}]}"#;

#[derive(Default)]
pub struct Wire {
    /// The answer to every submission.
    pub verdict: (u16, &'static str),
    pub table: String,
    pub hangs: bool,
    pub posted: Vec<Submission>,
    reply: Option<(u16, String)>,
}

#[derive(Clone, Default)]
pub struct Line(pub Rc<RefCell<Wire>>);

impl Network for Line {
    fn send(&mut self, body: Option<String>) {
        let wire = &mut *self.0.borrow_mut();
        let (status, text) = if body.is_some() { wire.verdict } else { (200, &*wire.table) };
        wire.reply = Some((status, text.into()));
        wire.posted.extend(body.map(|body| serde_json::from_str::<Submission>(&body).unwrap()));
    }

    fn poll(&mut self) -> Option<(u16, Vec<u8>)> {
        let wire = &mut *self.0.borrow_mut();
        wire.reply.take_if(|_| !wire.hangs).map(|(status, body)| (status, body.into()))
    }
}

pub fn connected(folder: &Path, verdict: (u16, &'static str)) -> (Shell, Line) {
    connected_with(setup(folder, Rules::Modern), verdict)
}

pub fn connected_with(setup: Setup, verdict: (u16, &'static str)) -> (Shell, Line) {
    let wire = Wire { verdict, table: TABLE.into(), ..Wire::default() };
    let (mut shell, line) = (Shell::new(setup), Line(Rc::new(wire.into())));
    shell.connect(Box::new(line.clone()));
    (shell, line)
}

pub fn publish(shell: &mut Shell, name: &str) {
    shell.enter_name(name);
    shell.tap(&[Button::Up, Button::Enter]);
}

/// Starts a game with these keys, and publishes its scores under these names, best first.
pub fn play(shell: &mut Shell, keys: &[Button], names: &[&str]) {
    shell.tap(keys);
    shell.play_out(&[]);
    shell.tap(&[Button::Enter]);
    names.iter().for_each(|name| publish(shell, name));
    shell.ticks(10);
}
