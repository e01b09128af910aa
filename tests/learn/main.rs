//! `learn`, on one run of a program of our own whose right answers are known.

#[path = "../support/live.rs"]
mod live;
#[path = "../support/made_run.rs"]
mod made_run;
#[path = "../support/ne_writer.rs"]
mod ne_writer;
#[path = "../support/tricks.rs"]
mod tricks;

mod cases;
mod folders;
mod hunts;
mod ports;
mod site;
mod watched;

use libtest_mimic::Arguments;

fn main() -> anyhow::Result<std::process::ExitCode> {
    let trials = [cases::trials()?, folders::trials(), hunts::trials(), ports::trials()];
    let trials = trials.into_iter().flatten().collect();
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
