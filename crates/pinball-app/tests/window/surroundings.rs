//! The program among its neighbours: other windows, an audio device, an INI file.

use std::io::Read;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use pinball::{Action, Input, Key, Rules, Side, Sound};
use pinball_app::frame::Frame;
use pinball_app::shell::Button;
use pinball_app::{recording, sound};

use crate::display::{Display, wait_for};
use crate::program::{Program, Sight, twin};

fn after(display: &Display, buttons: &[Button]) -> Frame {
    twin(&display.folder().join("no saves"), Rules::Modern, buttons).frame()
}

pub fn keys_do_not_stick_when_the_focus_goes(display: &Display) -> Result<()> {
    let mut program = Program::start(display, "--record game.csv")?;
    let root = display.xdotool("search --maxdepth 0 --name .*")?;
    // With the pointer outside it too, the window does not hear of the release.
    program.keys(&format!("mousemove 990 690 key space keydown Left windowfocus {root}"))?;
    let pause = Sight::card(&after(display, &[Button::P]));
    program.expect("the pause after losing the focus", &pause)?;
    program.keys("keyup Left")?;
    program.focus()?;
    program.keys("key p Left Escape Up Return")?;
    assert!(program.wait()?.status.success());
    let left = Key::Flipper(Side::Left);
    let [press, release] = [Input::Press(left), Input::Release(left)].map(Action::Input);
    let mut actions = recording::load(&display.folder().join("game.csv"))?.actions;
    actions.retain(|action| [press, release].contains(action));
    ensure!(actions.starts_with(&[press, release, press]), "{actions:?}");
    Ok(())
}

/// The device writes into a pipe, and fails when the test closes that.
pub fn sound_is_heard_until_the_device_fails(display: &Display) -> Result<()> {
    const RATE: u32 = 48_000;
    let pipe = display.folder().join("speaker");
    ensure!(Command::new("mkfifo").arg(&pipe).status()?.success());
    let device = format!(
        "pcm.default {{ type plug; slave {{ format FLOAT_LE; rate {RATE}; channels 2; \
         pcm {{ type file; file speaker; slave.pcm {{ type null }} }} }} }}"
    );
    fs_err::write(display.folder().join("alsa.conf"), device)?;
    let mut program = Program::start(display, "")?;
    let join = sound::samples(Sound::Join, RATE);
    let length = join.len();
    let listener = std::thread::spawn(move || -> Result<Vec<f32>> {
        let mut pipe = std::io::BufReader::new(fs_err::File::open(pipe)?);
        let mut heard = Vec::new();
        while heard.len() < length - 1 {
            let mut frame = [[0; 4]; 2];
            pipe.read_exact(frame.as_flattened_mut())?;
            let [left, right] = frame.map(f32::from_le_bytes);
            ensure!(left == right, "the channels differ");
            if left != 0.0 || !heard.is_empty() {
                heard.push(left);
            }
        }
        Ok(heard)
    });
    program.keys("key space")?;
    wait_for("a sound", || Ok(listener.is_finished().then_some(())))?;
    let heard = listener.join().ok().context("the listener panicked")??;
    ensure!(heard == join[1..], "another sound was heard");

    wait_for("word of the failure", || Ok(program.stderr()?.ends_with('\n').then_some(())))?;
    program.keys("key space F1")?;
    let help = Sight::card(&after(display, &[Button::F1]));
    program.expect("the help without sound", &help)?;
    program.process.signal("TERM")?;
    let ending = program.wait()?;
    assert!(ending.status.success());
    assert_eq!(ending.stderr.lines().count(), 1, "{}", ending.stderr);
    Ok(())
}

pub fn a_closing_terminal_loses_no_recording(display: &Display) -> Result<()> {
    let mut program = Program::start(display, "--record game.csv")?;
    program.keys("key space Escape Down Return")?;
    let twin = after(display, &[Button::Space, Button::Escape, Button::Down, Button::Enter]);
    program.expect("the end of the game", &Sight::card(&twin))?;
    program.process.signal("HUP")?;
    assert!(program.wait()?.status.success());
    let actions = recording::load(&display.folder().join("game.csv"))?.actions;
    assert_eq!(actions.last(), Some(&Action::End));
    Ok(())
}

pub fn the_ini_beside_the_program_is_read(display: &Display) -> Result<()> {
    // A link will do on the same file system, and unlike a fresh copy is never "busy".
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let path = folder.path().join("pinball");
    fs_err::hard_link(env!("CARGO_BIN_EXE_pinball"), &path)?;
    fs_err::write(folder.path().join("TdkPin.ini"), "[Settings]\nSpeed=2\n")?;
    let program = Program::start_from(&path, display, "--record game.csv")?;
    program.keys("key Escape Up Return")?;
    assert!(program.wait()?.status.success());
    assert_eq!(recording::load(&display.folder().join("game.csv"))?.speed, 2);
    Ok(())
}
