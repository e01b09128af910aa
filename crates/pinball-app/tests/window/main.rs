//! The real window under Xvfb, with real key presses from xdotool. Without those two the tests are
//! ignored, or fail if PARITY16_REQUIRE_XVFB is set. Screenshots are left in `target/tmp/`.

mod display;
mod game;
#[cfg(feature = "lockstep")]
mod lockstep;
mod program;
mod surroundings;

use std::env;
use std::process::ExitCode;

use anyhow::Result;
use display::Display;
use libtest_mimic::{Arguments, Trial};

type Test = fn(&Display) -> Result<()>;

const TESTS: &[(&str, Test)] = &[
    ("a_whole_game_and_a_restart", game::a_whole_game_and_a_restart),
    ("keys_do_not_stick_when_the_focus_goes", surroundings::keys_do_not_stick_when_the_focus_goes),
    ("sound_is_heard_until_the_device_fails", surroundings::sound_is_heard_until_the_device_fails),
    ("a_closing_terminal_loses_no_recording", surroundings::a_closing_terminal_loses_no_recording),
    ("the_ini_beside_the_program_is_read", surroundings::the_ini_beside_the_program_is_read),
    #[cfg(feature = "lockstep")]
    ("a_replay_runs_to_its_end_in_lockstep", lockstep::a_replay_runs_to_its_end_in_lockstep),
];

fn main() -> ExitCode {
    let path = env::var_os("PATH").unwrap_or_default();
    let have = |tool| env::split_paths(&path).any(|folder| folder.join(tool).is_file());
    let can_run = cfg!(target_os = "linux") && have("Xvfb") && have("xdotool");
    if !can_run {
        eprintln!("The window tests cannot run: they need Linux, with Xvfb and xdotool on PATH");
    }
    let required = env::var_os("PARITY16_REQUIRE_XVFB").is_some_and(|value| !value.is_empty());
    let trial = |&(name, test): &(&str, Test)| {
        let run = move || Display::start().and_then(|display| test(&display));
        Trial::test(name, move || Ok(run().map_err(|error| format!("{error:#}"))?))
            .with_ignored_flag(!can_run && !required)
    };
    libtest_mimic::run(&Arguments::from_args(), TESTS.iter().map(trial).collect()).exit_code()
}
