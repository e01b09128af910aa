//! The reference program's C, built by gcc and run as an external port.
//! A difference from the traces is a mistake of bcc's, or C that depends on the width of `int`.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use fs_err as fs;
use libtest_mimic::Trial;

use crate::host_port::{build, run};
use crate::trial;

/// M1 with a spin that no LongInt holds, and then as it was measured.
const ERROR_SCRIPT: &str = "\
case,step,entry,ball_count,ball[0].x,ball[0].y,ball[0].vx,ball[0].vy,ball[0].spin
too much spin,0,,1,75530,354765,3000,15,1e20
too much spin,1,substep 1,,,,,,
no spin,0,,1,75530,354765,3000,15,0
no spin,1,substep 1,,,,,,
";

pub fn trials() -> Vec<Trial> {
    vec![
        trial("host::passes_every_trace", || replay(Path::new("traces"))),
        trial("host::gives_a_runtime_error_as_its_result", gives_a_runtime_error),
    ]
}

fn gives_a_runtime_error() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (script, trace) = (folder.path().join("script.csv"), folder.path().join("trace.csv"));
    fs::write(&script, ERROR_SCRIPT)?;
    run(parity16("record").arg(script).args(["--on", "emulator", "-o"]).arg(&trace))?;
    assert!(fs::read_to_string(&trace)?.contains("E207"));
    replay(&trace)
}

fn replay(traces: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let port = folder.path().join("port");
    build(&port, false)?;
    let mut replay = parity16("replay");
    replay.arg(traces).args(["--on", "port", "--port", "\"$HOST_PORT\""]).env("HOST_PORT", port);
    let report = run(&mut replay)?;
    ensure!(report.contains("port: equal"), "{report}");
    Ok(())
}

fn parity16(subcommand: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_parity16"));
    command.arg(subcommand);
    command
}
