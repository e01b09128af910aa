//! An X server of the test's own: its keyboard and its screen.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;
use tiny_skia::{ColorU8, Pixmap};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(100);

/// A child that does not outlive its test.
pub struct Process(pub Child);

impl Process {
    pub fn signal(&self, name: &str) -> Result<()> {
        let kill = ["-c", r#"kill -s "$0" "$1""#, name, &self.0.id().to_string()];
        ensure!(Command::new("sh").args(kill).status()?.success(), "cannot send {name}");
        Ok(())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Asked politely, Xvfb removes its socket.
        if matches!(self.0.try_wait(), Ok(None)) && self.signal("TERM").is_ok() {
            let _ = wait_for("a child to end", || Ok(self.0.try_wait()?));
        }
        let _ = self.0.kill();
    }
}

pub struct Display {
    pub name: String,
    _server: Process,
    folder: TempDir,
}

impl Display {
    pub fn start() -> Result<Self> {
        let folder = TempDir::new()?;
        let mut server = Command::new("Xvfb")
            .args("-displayfd 1 -nolisten tcp -noreset -screen 0 1000x700x24 -fbdir".split(' '))
            .arg(folder.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map(Process)
            .context("cannot start Xvfb")?;
        let mut number = String::new();
        BufReader::new(server.0.stdout.take().context("no pipe")?).read_line(&mut number)?;
        ensure!(!number.trim().is_empty(), "Xvfb ended without a display");
        Ok(Self { name: format!(":{}", number.trim()), _server: server, folder })
    }

    /// Empty, and removed with the display.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Runs xdotool with these words, and gives what it prints.
    pub fn xdotool(&self, words: &str) -> Result<String> {
        let mut xdotool = Command::new("xdotool");
        xdotool.args(words.split(' ')).env("DISPLAY", &self.name).env("LC_ALL", "C.UTF-8");
        let output = xdotool.output().context("cannot start xdotool")?;
        ensure!(output.status.success(), "xdotool {words}: {output:?}");
        Ok(String::from_utf8(output.stdout)?.trim().into())
    }

    /// The top left of the screen, which Xvfb keeps in a file in the XWD format.
    pub fn screenshot(&self, width: u32, height: u32) -> Result<Pixmap> {
        let file = fs_err::read(self.folder().join("Xvfb_screen0"))?;
        let field = |index: usize| u32::from_be_bytes(file.as_chunks().0[index]) as usize;
        let (header, byte_order, depth, stride, colours) =
            (field(0), field(7), field(11), field(12), field(19));
        ensure!((byte_order, depth) == (0, 32), "the screen's pixels are not BGRX");
        let rows = file[header + 12 * colours..].chunks(stride);
        let mut picture = Pixmap::new(width, height).context("no area")?;
        for (row, source) in picture.pixels_mut().chunks_mut(width as usize).zip(rows) {
            for (pixel, &[blue, green, red, _]) in row.iter_mut().zip(source.as_chunks().0) {
                *pixel = ColorU8::from_rgba(red, green, blue, 255).premultiply();
            }
        }
        Ok(picture)
    }
}

pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        if let Some(found) = look()? {
            return Ok(found);
        }
        std::thread::sleep(Duration::from_millis(40));
    }
    bail!("gave up waiting for {what}")
}
