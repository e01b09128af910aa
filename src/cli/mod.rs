//! The `parity16` program: one file for each command.

mod audit;
mod call;
mod completions;
mod diff;
mod disasm;
mod engines;
mod example;
mod format;
mod functions;
mod hunt;
mod info;
mod init;
mod inspect;
mod inspect_html;
mod learn;
mod new_port;
mod output;
#[cfg(feature = "pinball")]
pub mod pinball;
mod ports;
mod program;
mod reading;
mod record;
mod replacing;
mod replay;
mod replayer;
mod snapshot;
mod start_values;
mod symbols;
mod trace_tests;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

pub use trace_tests::test_traces;

use crate::compare::Status;
use crate::engine::port::{InProcess, Port};
use crate::support::interrupt;

#[derive(Parser)]
#[command(
    version,
    about,
    after_help = "Examples:
  parity16 example demo
  parity16 replay demo/traces --target demo/parity.toml
  parity16 init GAME.EXE
  parity16 replay --port ./my-port

Exit status: 0 equal or diverged only as known, 1 diverged, 2 could not judge."
)]
enum Command {
    Watch(watch::Args),
    Learn(learn::Args),
    NewPort(new_port::Args),
    Replay(replay::Args),
    Record(record::Args),
    Diff(diff::Args),
    Inspect(inspect::Args),
    Audit(audit::Args),
    Hunt(hunt::Args),
    Info(info::Args),
    Functions(functions::Args),
    Disasm(disasm::Args),
    Symbols(symbols::Args),
    Call(call::Args),
    Init(init::Args),
    Snapshot(snapshot::Args),
    StartValues(start_values::Args),
    Example(example::Args),
    Completions(completions::Args),
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        interrupt::install()?;
        match self {
            Self::Watch(args) => args.run(),
            Self::Learn(args) => args.run(),
            Self::NewPort(args) => args.run(),
            Self::Replay(args) => args.run(),
            Self::Record(args) => args.run(),
            Self::Diff(args) => args.run(),
            Self::Inspect(args) => args.run(),
            Self::Audit(args) => args.run(),
            Self::Hunt(args) => args.run(),
            Self::Info(args) => args.run(),
            Self::Functions(args) => args.run(),
            Self::Disasm(args) => args.run(),
            Self::Symbols(args) => args.run(),
            Self::Call(args) => args.run(),
            Self::Init(args) => args.run(),
            Self::Snapshot(args) => args.run(),
            Self::StartValues(args) => args.run(),
            Self::Example(args) => args.run(),
            Self::Completions(args) => args.run(),
        }
    }
}

/// The whole `parity16` program with your Rust port built in, so that every command can use it.
/// Call it once, from `main`. The first of `arguments` is the program's name.
///
/// ```no_run
/// # #[derive(Clone, Default)] struct MyGame;
/// # impl parity16::Port for MyGame {
/// #     fn fields(&mut self, _: &mut parity16::Fields<'_>) {}
/// #     fn call(&mut self, _: &mut parity16::PortCall<'_>) -> Result<(), parity16::PortError> { Ok(()) }
/// # }
/// fn main() -> std::process::ExitCode {
///     parity16::run_with_port(std::env::args_os(), MyGame::default)
/// }
/// ```
pub fn run_with_port<P: Port + 'static>(
    arguments: impl IntoIterator<Item = OsString>,
    new_port: impl Fn() -> P + Send + Sync + 'static,
) -> ExitCode {
    let given = ports::GIVEN.set(Box::new(move |it| Ok(Box::new(InProcess::new(it, new_port())?))));
    assert!(given.is_ok(), "run_with_port is called twice");
    run(arguments)
}

/// The commands and their flags.
pub fn grammar() -> clap::Command {
    Command::command()
}

pub fn main() -> ExitCode {
    run(std::env::args_os())
}

fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    parse(arguments.into_iter().collect()).and_then(Command::run).unwrap_or_else(|error| {
        output::tell(&format!("error: {error:#}"));
        Status::CouldNotJudge.exit_code().into()
    })
}

/// clap repeats a bad argument as it is, and a wildcard can make one out of any file's name.
fn parse(arguments: Vec<OsString>) -> Result<Command> {
    let mut texts = arguments.iter().map(|it| it.to_string_lossy());
    let is_plain = texts.all(|it| crate::support::escape::escaped(&it) == it);
    Command::try_parse_from(&arguments).map_err(|error| {
        if !error.use_stderr() {
            // clap's own way out would not notice a full disk.
            match output::finish_printing(error.print()) {
                Ok(()) => std::process::exit(0),
                Err(failure) => return failure,
            }
        }
        if is_plain {
            error.exit();
        }
        anyhow::anyhow!("{}", error.to_string().trim_start_matches("error: "))
    })
}
