//! The `parity16` program, run in a temporary folder.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

pub struct Folder(TempDir);

impl Folder {
    pub fn with_copies(from: &Path, names: &[&str]) -> Result<Self> {
        let folder = TempDir::new()?;
        for name in names {
            fs_err::copy(from.join(name), folder.path().join(name))?;
        }
        Ok(Self(folder))
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        Ok(fs_err::write(self.0.path().join(name), text)?)
    }

    pub fn read(&self, name: &str) -> Result<String> {
        Ok(fs_err::read_to_string(self.0.path().join(name))?)
    }

    /// Requires the exit status, and each of `parts` in stdout or stderr.
    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32, parts: &[&str]) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_parity16"));
        command.current_dir(&self.0).env("NO_COLOR", "1").args(arguments.split(' '));
        let output = command.output().expect("cannot run parity16");
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), Some(status), "parity16 {arguments}\n{text}");
        for part in parts {
            assert!(text.contains(part), "parity16 {arguments}: no `{part}` in\n{text}");
        }
    }
}
