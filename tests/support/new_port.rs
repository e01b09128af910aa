//! What a user does in a project of `parity16 new-port`.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The body of a function that is not written yet, in each language.
const EMPTY_BODIES: [&str; 3] = [
    "    Err(PortError::UnknownEntry)\n",
    "    raise NotImplementedError\n",
    "    return P16_UNKNOWN_ENTRY;\n",
];

pub fn write_body(file: &Path, body: &str) -> Result<()> {
    let text = fs_err::read_to_string(file)?;
    let empty = EMPTY_BODIES.iter().find(|it| text.contains(*it)).context("it has a body")?;
    Ok(fs_err::write(file, text.replace(empty, body))?)
}

/// Runs shell commands with `parity16` on the PATH. Gives whether they passed, and what they printed.
pub fn shell(folder: &Path, commands: &str) -> Result<(bool, String)> {
    let binaries = Path::new(env!("CARGO_BIN_EXE_parity16")).parent().context("no folder")?;
    let mut shell = Command::new("sh");
    shell.args(["-ec", &format!("exec 2>&1\n{commands}")]).current_dir(folder);
    shell.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH")?));
    let output = shell.env("NO_COLOR", "1").env_remove("CARGO_TARGET_DIR").output()?;
    Ok((output.status.success(), String::from_utf8(output.stdout)?))
}

/// Requires that they pass or fail, and print each of `parts`.
pub fn expect(folder: &Path, commands: &str, passes: bool, parts: &[&str]) -> Result<String> {
    let (has_passed, text) = shell(folder, commands)?;
    let is_right = has_passed == passes && parts.iter().all(|it| text.contains(it));
    ensure!(is_right, "{commands}: expected {passes} and {parts:?}, got {has_passed}:\n{text}");
    Ok(text)
}
