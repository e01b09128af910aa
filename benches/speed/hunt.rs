//! `hunt` on one thread against the bare executor, on two threads against one, and with a port in
//! another process against one in process.

use std::hint::black_box;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use parity16::analysis::hunt::{HuntOptions, Limit, NewPort, hunt};
use parity16::engine::emulator::Emulator;
use parity16::engine::port::{InProcess, ProcessPort};
use parity16::engine::{Before, Engine, Request};
use parity16::pinball::PinballPort;
use parity16::spec::{Call, State, Step, Target};

use crate::cases::shipped;
use crate::host_port;
use crate::race::race;
use crate::table::{Bound, Table, duration};

const CASES: u64 = 10_000;
const PORT_TIME: Duration = Duration::from_secs(10);

/// A call, and the state from which it starts a case if it does.
type Asked = (Option<State>, Call);

/// A port that tells what a hunt asks of it, so that the bare executor can run the very same.
struct Overheard(InProcess<PinballPort>, mpsc::Sender<Asked>);

impl Engine for Overheard {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn step(&mut self, request: Request) -> Result<&Step> {
        let state = if let Before::Reset(state) = request.before { Some(state) } else { None };
        self.1.send((state.cloned(), request.call.clone()))?;
        self.0.step(request)
    }
}

pub fn run(table: &mut Table) -> Result<()> {
    let target = Arc::new(Target::open(&shipped("parity.toml"))?);
    let port = || InProcess::new(&target, PinballPort::default());
    let (sender, heard) = mpsc::channel();
    search(&target, 1, &|| Ok(Box::new(Overheard(port()?, sender.clone()))))?;
    let asked: Vec<_> = heard.try_iter().collect();
    let on = |threads| search(&target, threads, &|| Ok(Box::new(port()?)));
    let folder = tempfile::tempdir()?;
    let program = folder.path().join("port");
    host_port::build(&program, true)?;
    let command =
        shlex::try_quote(program.to_str().context("the temporary folder's name is not UTF-8")?)?;
    let process: NewPort = &|| Ok(Box::new(ProcessPort::start(&target, &command, PORT_TIME)?));
    let [bare, one, two, apart] =
        race([&mut || execute(&target, &asked), &mut || on(1), &mut || on(2), &mut || {
            search(&target, 1, process)
        }])?;

    let each = |seconds| duration(seconds / asked.len() as f64);
    let sides = [("`hunt`, 1 thread", each(one.cpu)), ("the bare executor", each(bare.cpu))];
    table.ratio(sides, bare.cpu / one.cpu, "as fast", Bound::AtLeast(0.75));
    let sides = [("`hunt`, 2 threads", each(two.wall)), ("1 thread", each(one.wall))];
    table.ratio(sides, one.wall / two.wall, "as fast", Bound::AtLeast(1.8));
    let sides = [
        ("`hunt`, the C reference as a `--port`", each(apart.wall)),
        ("the port in process", each(one.wall)),
    ];
    table.ratio(sides, one.wall / apart.wall, "as fast", Bound::AtLeast(0.6));
    let sides =
        [("the same, by processor time", each(apart.cpu)), ("the port in process", each(one.cpu))];
    table.ratio(sides, one.cpu / apart.cpu, "as fast", Bound::None);
    Ok(())
}

/// A whole hunt from a new game, with the start of its engines. Start-up code is not hunted.
fn search(target: &Arc<Target>, threads: usize, new_port: NewPort) -> Result<()> {
    let out = tempfile::tempdir()?;
    let is_start = |&entry: &usize| target.start_calls.iter().any(|call| call.entry == entry);
    let options = HuntOptions {
        traces: Vec::new(),
        start_calls: vec![target.parse_call("new_game 2")?],
        entries: (0..target.entries.len()).filter(|entry| !is_start(entry)).collect(),
        limit: Limit::Cases(CASES),
        seed: 0,
        shard: "1/1".parse()?,
        threads: threads.try_into()?,
        out: out.path().to_owned(),
        first: false,
        save_passing: false,
        steer: HuntOptions::USUAL_STEER,
    };
    let summary = hunt(target, &options, new_port, &mut |_| {})?;
    ensure!(summary.cases == CASES, "the hunt ended after {} cases", summary.cases);
    ensure!(summary.findings.is_empty(), "the hunt has findings, so shrinking would be timed");
    Ok(())
}

fn execute(target: &Arc<Target>, asked: &[Asked]) -> Result<()> {
    let mut emulator = Emulator::new(target)?;
    for (state, call) in asked {
        let before = state.as_ref().map_or(Before::Nothing, Before::Reset);
        black_box(emulator.step(Request { before, call })?);
    }
    Ok(())
}
