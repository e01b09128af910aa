//! Neither sending a port its cases ahead nor the number of threads changes what a hunt reports.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use parity16::analysis::hunt::{HuntOptions, Limit, NewPort, hunt};
use parity16::engine::port::ProcessPort;
use parity16::engine::{Before, Engine, Request, Sink};
use parity16::spec::{Step, Target};
use serde_json::{Value, json};

use crate::hunt::project;
use crate::project::Project;

/// Has only `step`, so the port gets each call when it has answered the last.
struct InTurns(ProcessPort);

impl Engine for InTurns {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn step(&mut self, request: Request) -> Result<&Step> {
        self.0.step(request)
    }
}

/// Keeps the most cases that the port was given at once.
struct Ahead(ProcessPort, Arc<AtomicUsize>);

impl Engine for Ahead {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn step(&mut self, request: Request) -> Result<&Step> {
        self.0.step(request)
    }

    fn steps(&mut self, requests: &[Request], sink: Sink) {
        let cases = requests.iter().filter(|it| matches!(it.before, Before::Reset(_))).count();
        self.1.fetch_max(cases, Ordering::Relaxed);
        self.0.steps(requests, sink);
    }
}

/// The summaries of a hunt in turns on one thread, and of hunts that send ahead on one and three.
fn summaries(project: &Project, first: bool) -> [Value; 3] {
    let target = Arc::new(Target::open(&project.path("parity.toml")).unwrap());
    let command = format!("cd '{}' && . ./port.sh", project.path("").display());
    let port = || ProcessPort::start(&target, &command, Duration::from_secs(5));
    let summary = |threads: usize, new_port: NewPort| {
        let options = HuntOptions {
            traces: Vec::new(),
            start_calls: Vec::new(),
            entries: (0..target.entries.len()).collect(),
            limit: Limit::Cases(2000),
            seed: 3,
            shard: "1/1".parse().unwrap(),
            threads: threads.try_into().unwrap(),
            out: project.path("findings"),
            first,
            save_passing: false,
            steer: HuntOptions::USUAL_STEER,
        };
        let mut summary = json!(hunt(&target, &options, new_port, &mut |_| {}).unwrap());
        summary["seconds"].take();
        summary["findings"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|it| _ = it["seconds"].take());
        summary
    };
    let most = Arc::new(AtomicUsize::new(0));
    let ahead: NewPort = &|| Ok(Box::new(Ahead(port()?, Arc::clone(&most))));
    let all =
        [summary(1, &|| Ok(Box::new(InTurns(port()?)))), summary(1, ahead), summary(3, ahead)];
    assert!(most.load(Ordering::Relaxed) > 1, "no case was sent ahead");
    all
}

#[test]
fn exits_gaps_and_differences_are_blamed_on_the_same_cases() {
    let [in_turns, one, three] = summaries(&project("alarm brittle patchy", ""), false);
    let entries = in_turns["entries"].as_array().unwrap();
    let weigh = entries.iter().find(|it| it["name"] == "weigh").unwrap();
    for count in ["compared", "port_failures", "not_ported"] {
        assert!(weigh[count].as_u64() > Some(0), "{weigh:#}");
    }
    assert_eq!(in_turns["findings"].as_array().unwrap().len(), 2);
    assert_eq!(one, in_turns);
    assert_eq!(three, in_turns);
}

#[test]
fn a_hang_is_blamed_on_the_same_case() {
    let [in_turns, one, three] =
        summaries(&project("hang", ""), true).map(|it| it["findings"].clone());
    assert_eq!(in_turns[0]["kind"], "port_failure");
    assert_eq!(one, in_turns);
    assert_eq!(three, in_turns);
}
