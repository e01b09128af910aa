//! The `parity16` program: one file for each command.

mod call;
mod diff;
mod disasm;
mod engines;
mod info;
mod init;
mod inspect;
mod output;
mod pinball_port;
mod ports;
mod program;
mod record;
mod replay;
mod snapshot;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

pub use pinball_port::PinballPort;

use crate::compare::Status;
use crate::interrupt;

#[derive(Parser)]
#[command(version, about, after_help = "Exit status: 0 equal, 1 diverged, 2 could not judge.")]
enum Command {
    Replay(replay::Args),
    Record(record::Args),
    Diff(diff::Args),
    Inspect(inspect::Args),
    Info(info::Args),
    Disasm(disasm::Args),
    Call(call::Args),
    Init(init::Args),
    Snapshot(snapshot::Args),
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        interrupt::install()?;
        match self {
            Self::Replay(args) => args.run(),
            Self::Record(args) => args.run(),
            Self::Diff(args) => args.run(),
            Self::Inspect(args) => args.run(),
            Self::Info(args) => args.run(),
            Self::Disasm(args) => args.run(),
            Self::Call(args) => args.run(),
            Self::Init(args) => args.run(),
            Self::Snapshot(args) => args.run(),
        }
    }
}

pub fn main() -> ExitCode {
    Command::parse().run().unwrap_or_else(|error| {
        output::tell(&format!("error: {error:#}"));
        Status::CouldNotJudge.exit_code().into()
    })
}
