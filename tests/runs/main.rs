//! Recorded runs: the file, small programs that cross in each way, and a game that is played.

#[path = "../support/live.rs"]
mod live;
#[path = "../support/made_run.rs"]
mod made_run;
#[path = "../support/ne_writer.rs"]
mod ne_writer;
#[path = "../support/play.rs"]
mod play;
#[path = "../support/new_port.rs"]
mod project;
#[path = "../support/tally.rs"]
mod tally;

mod files;
mod learned_timer;
mod new_port;
mod programs;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use libtest_mimic::Arguments;

use self::tally::Tally;

fn main() -> std::process::ExitCode {
    let played = live::trial("a_minute_of_pinball_replays_equal", |_| a_minute_of_pinball());
    let is_ignored = played.has_ignored_flag() || play::is_skipped();
    let trials = [files::trials(), programs::trials(), vec![played.with_ignored_flag(is_ignored)]];
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().flatten().collect()).exit_code()
}

fn own(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Requires the exit status and `part`, and gives stdout.
fn parity16(folder: &Path, words: &str, status: i32, part: &str) -> Result<String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_parity16"));
    let output =
        command.args(words.split(' ')).current_dir(folder).env("NO_COLOR", "1").output()?;
    let [stdout, stderr] = [output.stdout, output.stderr].map(String::from_utf8);
    let (stdout, stderr) = (stdout?, stderr?);
    let is_right =
        output.status.code() == Some(status) && (stdout.clone() + &stderr).contains(part);
    ensure!(
        is_right,
        "{words}: expected {status} and `{part}`, got {}:\n{stdout}{stderr}",
        output.status
    );
    Ok(stdout)
}

fn a_minute_of_pinball() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let run = folder.path().join("game.run");
    play::watch(&own("golden/reference/PINREF.EXE"), play::PINREF, 60, &run, drop)?;
    parity16(folder.path(), "replay game.run", 0, "equal: 1 of 1 run")?;
    let tally = Tally::of(&run)?.with_symbols(&own("golden/reference/PINREF.MAP"))?;
    for (function, least) in
        [("new_game", 1), ("key_down", 20), ("game_timer", 100), ("substep", 100)]
    {
        let calls = tally.visits(function)?;
        ensure!(calls >= least, "{function} was called {calls} times");
    }
    ensure!(tally.crossings("callback") > tally.visits("game_timer")?);
    ensure!(tally.verdict.unobserved_calls == 0);
    new_port::check(folder.path())?;
    learned_timer::check(&run)
}
