//! The pinball port on all of traces/, in a folder that lacks the program and its symbols.
//!
//! With `ROLE` set, this program plays a user's own: their `cargo test`, or their `parity16`.

use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};
use libtest_mimic::{Arguments, Trial};
use parity16::cli::pinball::PinballPort;
use parity16::{Fields, Port, PortCall, PortError};

const ROLE: &str = "WITHOUT_PROGRAM_ROLE";
const NOTE: &str = "the emulator did not run";

#[derive(Clone)]
struct Game {
    port: PinballPort,
    drops_keys: bool,
}

impl Port for Game {
    fn fields(&mut self, fields: &mut Fields<'_>) {
        self.port.fields(fields);
    }

    fn call(&mut self, call: &mut PortCall<'_>) -> Result<(), PortError> {
        if self.drops_keys && call.entry() == "key_up" { Ok(()) } else { self.port.call(call) }
    }
}

fn main() -> ExitCode {
    let Ok(role) = std::env::var(ROLE) else {
        let trial = Trial::test("only_a_right_port_passes", || Ok(check()?));
        return libtest_mimic::run(&Arguments::from_args(), vec![trial]).exit_code();
    };
    let drops_keys = role.starts_with("wrong");
    let new_port = move || Game { port: PinballPort::default(), drops_keys };
    match role.ends_with("test") {
        true => parity16::test_traces("parity.toml", "traces", new_port),
        false => parity16::run_with_port(std::env::args_os(), new_port),
    }
}

fn run(folder: &Path, role: &str, arguments: &str, status: i32, parts: &[&str]) -> Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.current_dir(folder).env(ROLE, role).args(arguments.split_whitespace());
    let output = command.env("NO_COLOR", "1").output()?;
    let text = String::from_utf8([output.stdout, output.stderr].concat())?;
    let is_right = output.status.code() == Some(status) && parts.iter().all(|it| text.contains(it));
    ensure!(is_right, "{role} {arguments}: expected {status} and {parts:?}, got:\n{text}");
    Ok(())
}

fn check() -> Result<()> {
    let temporary = tempfile::tempdir()?;
    let (folder, count) = (temporary.path(), fs_err::read_dir("traces")?.count());
    run(folder, "right", "example .", 0, &[])?;
    // `cargo test` brings even an empty file up to date.
    fs_err::write(folder.join("parity.start.toml"), "")?;
    run(folder, "right test", "measured", 0, &[&format!("on {count} traces"), "1 passed"])?;
    fs_err::remove_dir_all(folder.join("golden"))?;

    run(folder, "right", "replay", 0, &[NOTE, &format!("equal: {count} of {count} traces")])?;
    run(folder, "wrong", "replay traces/rules-keys.csv", 1, &[NOTE, "flipper_key"])?;
    run(folder, "right test", "rules-keys", 0, &[NOTE, "1 passed"])?;
    run(folder, "wrong test", "rules-keys", 101, &[NOTE, "1 failed", "flipper_key"])
}
