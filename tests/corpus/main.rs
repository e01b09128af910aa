//! Tests on other people's programs, which this repository cannot ship.
//!
//! `NE_CORPUS` names a folder that holds them. Without it every test is reported as ignored;
//! with it, a missing file is a failure.

mod call;
#[path = "../support/folder.rs"]
mod folder;
mod functions;
mod generators;
mod hunt;
mod info;
mod inspect;
mod learn;
#[path = "../support/live.rs"]
mod live;
mod ne;
#[path = "../support/ne_writer.rs"]
mod ne_writer;
#[path = "../support/new_port.rs"]
mod new_port;
#[path = "../support/play.rs"]
mod play;
#[path = "../support/routines.rs"]
mod routines;
mod runs;
mod runtime;
mod shuffle;
mod symbols;
mod system;
#[path = "../support/tally.rs"]
mod tally;
#[path = "../support/tricks.rs"]
mod tricks;
mod tutorial;
mod watch;

use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::{Arguments, Trial};

const CORPUS_VARIABLE: &str = "NE_CORPUS";

fn main() {
    let trials = [
        call::trials(),
        functions::trials(),
        generators::trials(),
        info::trials(),
        inspect::trials(),
        ne::trials(),
        runs::trials(),
        runtime::trials(),
        shuffle::trials(),
        symbols::trials(),
        system::trials(),
        tutorial::trials(),
        watch::trials(),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().flatten().collect()).exit();
}

fn corpus_folder() -> Option<PathBuf> {
    std::env::var_os(CORPUS_VARIABLE).filter(|it| !it.is_empty()).map(PathBuf::from)
}

/// Requires the exit status, and gives stdout.
fn run_in(folder: &Path, program: &str, args: &[&str], status: i32) -> anyhow::Result<String> {
    let output = Command::new(program).args(args).current_dir(folder).output()?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    anyhow::ensure!(output.status.code() == Some(status), "{args:?}: {stdout}{stderr}");
    Ok(stdout.into_owned())
}

/// A test that is given the corpus folder.
fn trial(
    name: impl Into<String>,
    test: impl FnOnce(&Path) -> anyhow::Result<()> + Send + 'static,
) -> Trial {
    let folder = corpus_folder();
    let skipped = folder.is_none();
    Trial::test(name, move || {
        let folder = folder.ok_or(format!("{CORPUS_VARIABLE} is not set"))?;
        test(&folder).map_err(|error| format!("{error:#}").into())
    })
    .with_ignored_flag(skipped)
}
