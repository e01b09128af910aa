//! A throwaway Wine prefix. Each has its own wineserver, so launches cannot see each other, and
//! each has a janitor that ends its processes and removes it, however the harness ends.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use fs_err::os::unix::fs::symlink;
use walkdir::WalkDir;

use super::Wine;

/// Acts when its input closes, which happens even if the harness is killed.
const JANITOR: &str = r#"trap '' HUP INT TERM; read -r _; "$1" -k; "$1" -w; rm -rf -- "$2""#;
/// No installers, menu entries or crash dialog.
const DISABLED: &str = "mscoree=;mshtml=;winemenubuilder.exe=;winedbg.exe=";
/// Nearly all of a prefix's size. These are linked, not copied.
const SHARED_FOLDERS: [&str; 4] = ["system32", "syswow64", "winsxs", "Microsoft.NET"];
/// Not everything: Debian keeps the name of the prefix's server in a file beside these.
const SETTINGS: [&str; 4] = ["system.reg", "user.reg", "userdef.reg", ".update-timestamp"];
const NULL_GRAPHICS: &str = "\n[Software\\\\Wine\\\\Drivers]\n\"Graphics\"=\"null\"\n";

pub(super) struct Prefix {
    /// Holds the prefix, Wine's log and Wine's temporary files.
    folder: PathBuf,
    server: PathBuf,
    janitor: Child,
}

impl Prefix {
    pub fn empty_in(wine: &Wine, parent: &Path) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("parity16-wine-").tempdir_in(parent)?;
        fs_err::create_dir(prefix_in(folder.path()))?;
        let janitor = command_in(folder.path(), "/bin/sh")
            .args(["-c", JANITOR, "parity16-janitor"])
            .args([&wine.server, folder.path()])
            .stdin(Stdio::piped())
            .spawn()
            .context("cannot start /bin/sh")?;
        Ok(Self { folder: folder.keep(), server: wine.server.clone(), janitor })
    }

    pub fn copy_of_template(wine: &Wine, show_window: bool) -> Result<Self> {
        let prefix = Self::empty_in(wine, &std::env::temp_dir())?;
        let path = prefix.path();
        for name in SETTINGS {
            fs_err::copy(wine.template.join(name), path.join(name))?;
        }
        copy_drive(&wine.template.join("drive_c"), &path.join("drive_c"))?;
        fs_err::create_dir(path.join("dosdevices"))?;
        symlink("../drive_c", path.join("dosdevices/c:"))?;
        symlink("/", path.join("dosdevices/z:"))?;
        if !show_window {
            let mut registry =
                fs_err::OpenOptions::new().append(true).open(path.join("user.reg"))?;
            registry.write_all(NULL_GRAPHICS.as_bytes())?;
        }
        Ok(prefix)
    }

    pub fn path(&self) -> PathBuf {
        prefix_in(&self.folder)
    }

    /// A command that uses this prefix, in a process group of its own.
    pub fn command(&self, program: impl AsRef<OsStr>, show_window: bool) -> Result<Command> {
        let log = fs_err::OpenOptions::new().create(true).append(true).open(self.log())?;
        let mut command = command_in(&self.folder, program);
        command.stderr(log.into_parts().0);
        if !show_window {
            command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        }
        Ok(command)
    }

    /// Wine's last words, to follow an error message.
    pub fn log_tail(&self) -> String {
        let log = std::fs::read(self.log()).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).collect();
        match &lines[lines.len().saturating_sub(6)..] {
            [] => String::new(),
            last => format!("\nWine said:\n  {}", last.join("\n  ")),
        }
    }

    /// Moves the finished prefix into place in one step.
    pub fn keep_as(self, destination: &Path) -> Result<()> {
        // The server writes the registry as it leaves.
        for flag in ["-k", "-w"] {
            self.command(&self.server, false)?.arg(flag).status()?;
        }
        ensure!(self.path().join("user.reg").exists(), "Wine wrote no registry{}", self.log_tail());
        Ok(fs_err::rename(self.path(), destination)?)
    }

    fn log(&self) -> PathBuf {
        self.folder.join("wine.log")
    }
}

impl Drop for Prefix {
    fn drop(&mut self) {
        // Waiting closes the janitor's input first.
        let _ = self.janitor.wait();
    }
}

/// The Windows path of the program that hosts Win16 tasks, if the prefix has one.
pub(super) fn win16_host(prefix: &Path) -> Option<String> {
    ["syswow64", "system32"]
        .into_iter()
        .find(|folder| prefix.join("drive_c/windows").join(folder).join("winevdm.exe").exists())
        .map(|folder| format!(r"C:\windows\{folder}\winevdm.exe"))
}

fn prefix_in(folder: &Path) -> PathBuf {
    folder.join("prefix")
}

fn command_in(folder: &Path, program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command
        .env("WINEPREFIX", prefix_in(folder))
        .env("TMPDIR", folder)
        .env("WINEDLLOVERRIDES", DISABLED)
        .env("WINEDEBUG", "fixme-all")
        .env_remove("WINEARCH")
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0);
    command
}

fn copy_drive(from: &Path, to: &Path) -> Result<()> {
    let mut entries = WalkDir::new(from).into_iter();
    while let Some(entry) = entries.next() {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from)?);
        let kind = entry.file_type();
        if kind.is_file() {
            fs_err::copy(entry.path(), copy)?;
        } else if kind.is_dir() && SHARED_FOLDERS.iter().any(|name| entry.file_name() == *name) {
            symlink(entry.path(), copy)?;
            entries.skip_current_dir();
        } else {
            // Wine's links to the user's Desktop and Documents become empty folders too.
            fs_err::create_dir(copy)?;
        }
    }
    Ok(())
}
