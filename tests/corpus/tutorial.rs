//! docs/tutorial.md, run as written, with a script in the place of the player.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;

use crate::new_port::{expect, write_body};

pub fn trials() -> Vec<Trial> {
    vec![crate::runs::played_trial("tutorial::runs_as_written".into(), check)]
}

fn check(corpus: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    for name in ["estwhi16.exe", "CTL3D.DLL"] {
        fs_err::copy(corpus.join(name), folder.path().join(name))?;
    }
    let (program, run) = (folder.path().join("estwhi16.exe"), folder.path().join("game.run"));
    crate::play::watch(&program, crate::play::ESTWHI, 60, &run, drop)?;
    let (mut printed, mut checked) = (String::new(), 0);
    for block in fs_err::read_to_string("docs/tutorial.md")?.split("```").skip(1).step_by(2) {
        if let Some(commands) = block.strip_prefix("sh\n") {
            printed = expect(folder.path(), commands, true, &[])?;
        } else if let Some(body) = block.strip_prefix("rust\n").or(block.strip_prefix("python\n")) {
            let file = printed.lines().find_map(|it| it.strip_prefix("To write: "));
            write_body(&folder.path().join(file.context("no file is to be written")?), body)?;
        } else if let Some(shown) = block.strip_prefix("text\n") {
            ensure!(printed.contains(shown.trim_end()), "{shown}is not in\n{printed}");
            checked += 1;
        }
    }
    ensure!(checked > 0, "the page shows no output");
    Ok(())
}
