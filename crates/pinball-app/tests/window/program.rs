//! The real program in its window, and what its screen should show.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use anyhow::{Context, Result, bail};
use fs_err::File;
use pinball::Rules;
use pinball_app::frame::Frame;
use pinball_app::picture::Renderer;
use pinball_app::saves::Folder;
use pinball_app::shell::{Button, Setup, Shell};
use tiny_skia::{Pixmap, PremultipliedColorU8};

use crate::display::{Display, Process, wait_for};

pub const SIZE: (u32, u32) = (640, 460);

pub struct Program<'a> {
    display: &'a Display,
    pub process: Process,
    window: String,
    size: (u32, u32),
}

pub struct Ending {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl<'a> Program<'a> {
    /// Runs in the display's folder. It has no audio device unless `alsa.conf` there gives one.
    pub fn start(display: &'a Display, arguments: &str) -> Result<Self> {
        Self::start_from(env!("CARGO_BIN_EXE_pinball").as_ref(), display, arguments)
    }

    pub fn start_from(path: &Path, display: &'a Display, arguments: &str) -> Result<Self> {
        let folder = display.folder();
        File::options().create(true).append(true).open(folder.join("alsa.conf"))?;
        // The tests themselves may run under nohup.
        let child = Command::new("env")
            .arg("--default-signal=HUP")
            .arg(path)
            .args(["--saves", "saves"])
            .args(arguments.split_whitespace())
            .current_dir(folder)
            .env("DISPLAY", &display.name)
            .env("ALSA_CONFIG_PATH", folder.join("alsa.conf"))
            .env("MESA_SHADER_CACHE_DISABLE", "true")
            .stdout(File::create(folder.join("stdout"))?.into_file())
            .stderr(File::create(folder.join("stderr"))?.into_file())
            .spawn()?;
        let mut program = Self { display, process: Process(child), window: "".into(), size: SIZE };
        program.window = wait_for("the window", || {
            program.check_running()?;
            Ok(display.xdotool("search --onlyvisible --name ^Moonshot$").ok())
        })?;
        program.resize(SIZE)?;
        program.focus()?;
        // Keys count from the first picture on.
        let is_lit = |pixel: &PremultipliedColorU8| pixel.blue() != 0;
        program.watch("a picture", |_, screen| Ok(screen.pixels().iter().any(is_lit)))?;
        Ok(program)
    }

    pub fn resize(&mut self, (width, height): (u32, u32)) -> Result<()> {
        let window = &self.window;
        self.size = (width, height);
        self.keys(&format!("windowmove {window} 0 0 windowsize {window} {width} {height}"))
    }

    pub fn focus(&self) -> Result<()> {
        self.keys(&format!("windowfocus {}", self.window))
    }

    pub fn keys(&self, xdotool_words: &str) -> Result<()> {
        self.display.xdotool(xdotool_words).map(drop)
    }

    pub fn stderr(&self) -> Result<String> {
        Ok(fs_err::read_to_string(self.display.folder().join("stderr"))?)
    }

    fn check_running(&mut self) -> Result<()> {
        match self.process.0.try_wait()? {
            Some(status) => bail!("pinball ended with {status}: {}", self.stderr()?),
            None => Ok(()),
        }
    }

    /// Looks until `accept` is content, and gives that screen.
    pub fn watch(
        &mut self,
        what: &str,
        mut accept: impl FnMut(&Self, &Pixmap) -> Result<bool>,
    ) -> Result<Pixmap> {
        let found = wait_for(what, || {
            self.check_running()?;
            let screen = self.display.screenshot(self.size.0, self.size.1)?;
            Ok(accept(self, &screen)?.then_some(screen))
        });
        found.or_else(|error| {
            let path = keep(&self.display.screenshot(self.size.0, self.size.1)?, what)?;
            Err(error.context(format!("the screen is in {}", path.display())))
        })
    }

    pub fn expect(&mut self, what: &str, sight: &Sight) -> Result<Pixmap> {
        self.watch(what, |_, screen| Ok(sight.is_on(screen)))
    }

    pub fn wait(mut self) -> Result<Ending> {
        let status = wait_for("pinball to end", || Ok(self.process.0.try_wait()?))?;
        let stdout = fs_err::read_to_string(self.display.folder().join("stdout"))?;
        Ok(Ending { status, stdout, stderr: self.stderr()? })
    }
}

/// Saves a picture for a person to look at.
pub fn keep(picture: &Pixmap, name: &str) -> Result<PathBuf> {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name.replace(' ', "-") + ".png");
    picture.save_png(&path).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}

pub fn setup(saves: &Path, rules: Rules) -> Setup {
    let store = Box::new(Folder::at(saves));
    Setup { rules, seed: 1, store, ini: None, speed: None, language: None, playback: None }
}

/// A shell in the test itself, after these keys. It tells what the program's should show.
pub fn twin(saves: &Path, rules: Rules, buttons: &[Button]) -> Shell {
    let mut shell = Shell::new(setup(saves, rules));
    tap(&mut shell, buttons);
    shell
}

pub fn tap(shell: &mut Shell, buttons: &[Button]) {
    for &button in buttons {
        shell.press(button);
        shell.release(button);
    }
}

/// Some pixels of a 640x460 picture, each with its place.
pub struct Sight(Vec<(usize, [u8; 4])>);

impl Sight {
    /// The bright pixels inside the card's outline, where the dimmed table does not show through.
    pub fn card(frame: &Frame) -> Self {
        const MARGIN: usize = 12;
        let Self(mut bright) = Self::of(frame, |_, pixel| pixel[..3].iter().any(|&it| it > 160));
        let width = SIZE.0 as usize;
        for axis in [&(|place| place % width) as &dyn Fn(usize) -> usize, &|place| place / width] {
            let along = || bright.iter().map(|&(place, _)| axis(place));
            let inside = along().min().unwrap() + MARGIN..along().max().unwrap() - MARGIN;
            bright.retain(|&(place, _)| inside.contains(&axis(place)));
        }
        assert!(bright.len() > 500, "the card is empty");
        Self(bright)
    }

    /// What `frame` has where `other` differs.
    pub fn unlike(frame: &Frame, other: &Frame) -> Self {
        let mut renderer = Renderer::new(1.0);
        let other = renderer.draw(other).data().as_chunks().0;
        Self::of(frame, |place, pixel| pixel != other[place])
    }

    fn of(frame: &Frame, wanted: impl Fn(usize, [u8; 4]) -> bool) -> Self {
        let mut renderer = Renderer::new(1.0);
        let pixels = renderer.draw(frame).data().as_chunks().0.iter().copied().enumerate();
        let pixels: Vec<_> = pixels.filter(|&(place, pixel)| wanted(place, pixel)).collect();
        assert!(pixels.len() > 50, "there is too little to recognise");
        Self(pixels)
    }

    pub fn is_on(&self, screen: &Pixmap) -> bool {
        let screen = screen.data().as_chunks().0;
        self.0.iter().all(|&(place, pixel)| screen[place] == pixel)
    }
}
