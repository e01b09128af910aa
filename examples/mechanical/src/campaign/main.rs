//! Switches on each mechanical mistake in turn, and reports those that traces/ does not catch.

#[macro_use]
mod switch;
mod reasons;
mod traces;

/// What `rewrite` has made.
#[allow(warnings, clippy::all)]
mod copy {
    include!(env!("MECHANICAL_COPY"));
}

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::{env, fmt, panic};

use anyhow::{Result, bail, ensure};
use parity16::engine::emulator::Emulator;
use parity16::spec::Target;

use copy::MISTAKES;
use copy::port::PinballPort;
use reasons::Reasons;
use traces::{Catch, Traces};

const USAGE: &str = "usage: ./dev mechanical                    try all mistakes
       ./dev mechanical TEXT...            try those whose key has one of these, and say what catches each
       ./dev mechanical TEXT -- COMMAND    run parity16 with the one mistake whose key has TEXT";

pub struct Mistake {
    file: &'static str,
    line: usize,
    /// The file, and the function or constant.
    item: &'static str,
    /// The item and the change, with a few words around it. It stays the same when lines move.
    key: &'static str,
}

impl Mistake {
    fn is_in(&self, place: &str) -> bool {
        place == self.file || place == self.item
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "crates/pinball/src/{}:{}\n    '{}'", self.file, self.line, self.key)
    }
}

fn main() -> ExitCode {
    run(env::args().skip(1).collect()).unwrap_or_else(|error| {
        eprintln!("{error:#}");
        ExitCode::from(2)
    })
}

fn run(arguments: Vec<String>) -> Result<ExitCode> {
    match arguments.as_slice() {
        [text, dashes, ..] if dashes == "--" => {
            let [mistake] = named(text)?[..] else { bail!("several keys have `{text}`") };
            eprintln!("This port has the mistake at {}", MISTAKES[mistake]);
            switch::EVERYWHERE.get_or_init(|| mistake);
            let command = ["parity16"].into_iter().chain(arguments[2..].iter().map(String::as_str));
            Ok(parity16::run_with_port(command.map(Into::into), PinballPort::default))
        }
        texts => {
            let mut chosen = texts.iter().map(|it| named(it)).collect::<Result<Vec<_>>>()?.concat();
            chosen.sort_unstable();
            chosen.dedup();
            campaign((!texts.is_empty()).then_some(chosen))
        }
    }
}

/// A whole key names only its own mistake, even if it is a part of another.
fn named(text: &str) -> Result<Vec<usize>> {
    if let Some(exact) = MISTAKES.iter().position(|it| it.key == text) {
        return Ok(vec![exact]);
    }
    let found: Vec<_> = (0..MISTAKES.len()).filter(|&it| MISTAKES[it].key.contains(text)).collect();
    ensure!(!found.is_empty(), "no mistake's key has `{text}`\n{USAGE}");
    Ok(found)
}

fn campaign(chosen: Option<Vec<usize>>) -> Result<ExitCode> {
    let reasons = Reasons::read()?;
    let target = Arc::new(Target::open(Path::new("parity.toml"))?);
    let start = Emulator::new(&target)?.start_state().clone();
    let traces = Traces::read(Path::new("traces"), &target, &start)?;
    // Many mistakes make the port panic.
    panic::set_hook(Box::new(|_| {}));

    let is_whole = chosen.is_none();
    let (mut left_out, mut survivors) = (Vec::new(), Vec::new());
    let (mut diverging, mut failing, mut at_start, mut unexplained) = (0, 0, 0, 0);
    for number in chosen.unwrap_or_else(|| (0..MISTAKES.len()).collect()) {
        let mistake = &MISTAKES[number];
        // What a trace reaches is tried, whatever the file says.
        if !traces.reach(number) && reasons.leaves_out(mistake) {
            left_out.push(mistake);
            continue;
        }
        let fate = match traces.catch(number)? {
            Some(Catch::Divergence(place)) => {
                diverging += 1;
                format!("diverges at {place}")
            }
            Some(Catch::Failure(how)) => {
                failing += 1;
                format!("fails: {how}")
            }
            Some(Catch::StartState) => {
                at_start += 1;
                "changes only the start state, which no trace compares".to_owned()
            }
            None => {
                survivors.push(mistake);
                let Some(reason) = reasons.of(mistake) else {
                    unexplained += 1;
                    let how = if traces.reach(number) { "catches" } else { "reaches" };
                    println!("No trace {how} the mistake at {mistake}");
                    continue;
                };
                format!("is equivalent: {reason}")
            }
        };
        if !is_whole {
            println!("{mistake}\n    {fate}");
        }
    }
    let stale = if is_whole { reasons.stale(&left_out, &survivors) } else { Vec::new() };
    for name in &stale {
        println!("{} has a reason that no mistake needs:\n    '{name}'", reasons::FILE);
    }
    for (count, fate) in [
        (diverging + failing + at_start + survivors.len(), "mistakes were tried"),
        (diverging, "diverge from a trace"),
        (failing, "make the port fail or loop for ever"),
        (at_start, "change only the start state, which no trace compares"),
        (survivors.len() - unexplained, "are equivalent"),
        (unexplained, "survive without a reason"),
        (left_out.len(), "more are in code that is left out"),
    ] {
        println!("{count:5} {fate}");
    }
    Ok(ExitCode::from(u8::from(unexplained + stale.len() > 0)))
}
