//! The real server on a free loopback port, and games to send it.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use pinball::{Action, Autoplayer, Input, Machine, Mode, Rules};
use pinball_scores::inputs;
use pinball_scores::messages::{PATH, Submission, VERSION};
use serde_json::Value;

pub const NO_RATES: [&str; 2] =
    ["--requests-per-minute=9999999", "--submissions-per-minute=9999999"];

pub struct Server {
    process: Mutex<Child>,
    pub url: String,
    pub agent: ureq::Agent,
}

pub fn command(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pinball-scores"));
    command.current_dir(folder).args(["--listen", "127.0.0.1:0"]);
    command
}

impl Server {
    pub fn start(folder: &Path, arguments: &[&str]) -> Self {
        let mut process = command(folder).args(arguments).stdout(Stdio::piped()).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build();
        Self { process: process.into(), url, agent: agent.into() }
    }

    pub fn kill(&self) {
        let mut process = self.process.lock().unwrap();
        process.kill().unwrap();
        process.wait().unwrap();
    }

    pub fn post(&self, body: &str) -> Result<(u16, Value), ureq::Error> {
        let request = self.agent.post(format!("{}{PATH}", self.url));
        let mut response = request.content_type("application/json").send(body)?;
        let body = serde_json::from_str(&response.body_mut().read_to_string()?).unwrap();
        Ok((response.status().as_u16(), body))
    }

    pub fn submit(&self, submission: &Submission) -> (u16, Value) {
        self.post(&serde_json::to_string(submission).unwrap()).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

/// An autoplayed game, with a submission for each player. The first uses crazy mode if `crazy`.
pub fn play(seed: u32, players: usize, crazy: bool) -> Vec<Submission> {
    let mut machine = Machine::new(Rules::Modern, seed, 3);
    let (mut player, mut actions) = (Autoplayer::new(seed, players), Vec::new());
    // The press before the release that starts the game.
    assert!(matches!(machine.ask(&mut player), Action::Input(Input::Press(_))));
    while actions.is_empty() || machine.view().mode != Mode::Attract {
        let action =
            if crazy && actions.len() == 20 { Action::Crazy } else { machine.ask(&mut player) };
        machine.apply(action, &mut Vec::new()).unwrap();
        actions.push(action);
    }
    let submission = |(player, state): (u8, &pinball::Player)| Submission {
        version: VERSION,
        name: format!("seed {seed}"),
        score: state.score,
        crazy: state.is_crazy(),
        player,
        seed,
        speed: 3,
        inputs: inputs::encode(&actions),
    };
    (1..).zip(&machine.view().players[..players]).map(submission).collect()
}
