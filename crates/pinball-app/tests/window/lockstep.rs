//! The options --replay and --lockstep together.

use anyhow::Result;
use pinball::Rules;
use pinball_app::TIMER_PERIOD;
use pinball_app::recording::{self, Recorder};
use pinball_app::shell::{Button, Setup, Shell};

use crate::display::Display;
use crate::program::{Program, Sight, setup, tap, twin};

pub fn a_replay_runs_to_its_end_in_lockstep(display: &Display) -> Result<()> {
    let mut shell = twin(&display.folder().join("no saves"), Rules::Original, &[]);
    let path = display.folder().join("game.csv");
    shell.watch(Box::new(Recorder::create(&path, shell.machine())?));
    tap(&mut shell, &[Button::Space, Button::Space]);
    (0..40).for_each(|_| shell.advance(TIMER_PERIOD));
    shell.finish()?;

    let recording = recording::load(&path)?;
    let mut viewer = Shell::new(Setup {
        seed: recording.seed,
        playback: Some(recording.actions),
        ..setup(&display.folder().join("no saves"), Rules::Original)
    });
    (0..41).for_each(|_| viewer.advance(TIMER_PERIOD));
    let mut program = Program::start(display, "--replay game.csv --lockstep")?;
    program.expect("the end of the replay", &Sight::card(&viewer.frame()))?;
    program.keys("key Escape")?;
    let ending = program.wait()?;
    assert!(ending.status.success(), "{}", ending.stderr);
    assert!(ending.stdout.contains("40 callbacks and 4 key events equal"), "{}", ending.stdout);
    Ok(())
}
