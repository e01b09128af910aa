//! A whole game by real key presses, and a restart that still has its score.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use pinball::{Action, Input, Key, Machine, Mode, Nudge, Rules, Side};
use pinball_app::TIMER_PERIOD;
use pinball_app::frame::{Body, Frame, ScoreRow};
use pinball_app::picture::Renderer;
use pinball_app::recording::{self, Recorder, Recording};
use pinball_app::shell::Button;
use serde_json::{Value, json};
use tiny_skia::{Color, Pixmap, PixmapPaint, Transform};

use crate::display::Display;
use crate::program::{Program, Sight, keep, tap, twin};

const NAME: &str = "Ada P0";

pub fn a_whole_game_and_a_restart(display: &Display) -> Result<()> {
    let folder = display.folder();
    let mut program = Program::start(display, "--seed 7 --speed 5 --record game.csv")?;
    play(&mut program, &folder.join("no saves"))?;
    // A slip is deleted. Then come the score table, the table, the menu and its last item.
    program.keys("key A d a x BackSpace space P 0 Return Return Escape Up Return")?;
    let ending = program.wait()?;
    assert!(ending.status.success(), "{}", ending.stderr);
    assert!(ending.stdout.contains("game.csv"), "{}", ending.stdout);
    assert_eq!(
        ending.stderr,
        "pinball: playing without sound, because there is no working audio device\n"
    );

    let score = check_recording(&recording::load(&folder.join("game.csv"))?)?;
    let saved: Value = serde_json::from_slice(&fs_err::read(folder.join("saves/scores.json"))?)?;
    let row = json!({ "name": NAME, "score": score, "rules": "modern", "crazy": true });
    assert_eq!(saved["scores"], json!([row]));
    restart(display, ScoreRow { name: NAME.into(), score, crazy: true })
}

/// Ends at the name entry.
fn play(program: &mut Program, no_saves: &Path) -> Result<()> {
    let after = |buttons| twin(no_saves, Rules::Modern, buttons).frame();
    program.keys("key F1")?;
    keep(&program.expect("the help", &Sight::card(&after(&[Button::F1])))?, "help")?;
    // The keypad's 0 is not the crazy key.
    program.keys("key Escape space space KP_Insert 0 Control_L Return a Right p")?;
    program.expect("the pause", &Sight::card(&after(&[Button::P])))?;
    program.keys("key p")?;

    let unscored = after(&[Button::Space, Button::Space, Button::Zero]);
    let mut scored = unscored.clone();
    scored.game.players[0].score = 1;
    scored.before = scored.game.clone();
    let (no_score, pause) = (Sight::unlike(&unscored, &scored), after(&[Button::P]));
    let pause = Sight::card(&pause);
    program.watch("the game to go on", |_, screen| Ok(!pause.is_on(screen)))?;
    let screen = program.watch("a score", |program, screen| {
        program.keys("key --delay 80 Control_L Control_R Right space")?;
        Ok(!no_score.is_on(screen))
    })?;
    keep(&screen, "playing")?;

    // Tilting keeps the game short. Space launches, and closes the card at the end.
    let name_entry = name_entry_title(no_saves)?;
    let screen = program.watch("the name entry", |program, screen| {
        program.keys("key --delay 40 space Shift_L Shift_L")?;
        Ok(name_entry.is_on(screen))
    })?;
    keep(&screen, "name entry").map(drop)
}

/// The rest of that card depends on the score.
fn name_entry_title(no_saves: &Path) -> Result<Sight> {
    let mut shell = twin(no_saves, Rules::Modern, &[]);
    let frames = (0..100_000).map(|_| {
        tap(&mut shell, &[Button::Space]);
        shell.advance(8 * TIMER_PERIOD);
        shell.frame()
    });
    let asks = |frame: &Frame| {
        frame.overlay.as_ref().is_some_and(|card| matches!(card.body, Body::NameEntry { .. }))
    };
    let frame = { frames }.find(asks).context("no game ended with a name entry")?;
    let mut untitled = frame.clone();
    untitled.overlay.as_mut().context("no card")?.title.clear();
    Ok(Sight::unlike(&frame, &untitled))
}

fn last_state(recording: &Recording) -> Result<Machine> {
    let mut machine = recording.start();
    for &action in &recording.actions {
        machine.apply(action, &mut Vec::new())?;
    }
    Ok(machine)
}

/// Checks that the keys reached the game, and gives its score.
fn check_recording(recording: &Recording) -> Result<i32> {
    assert_eq!((recording.rules, recording.seed, recording.speed), (Rules::Modern, 7, 5));
    let count = |wanted| recording.actions.iter().filter(|&&action| action == wanted).count();
    assert_eq!(count(Action::Crazy), 1);
    let flippers = Side::BOTH.map(Key::Flipper);
    for key in [Key::Launcher, Key::Nudge(Nudge::Forward)].into_iter().chain(flippers) {
        ensure!(count(Action::Input(Input::Release(key))) >= 2, "{key:?} did not arrive");
    }
    let game = last_state(recording)?.view();
    assert_eq!((game.mode, game.players[0].markers), (Mode::Attract, 0));
    Ok(game.players[0].score)
}

/// Every pixel of the window must be the renderer's, at two sizes.
fn restart(display: &Display, row: ScoreRow) -> Result<()> {
    let mut shell = twin(&display.folder().join("saves"), Rules::Modern, &[Button::F9]);
    // The panel shows that a recorder runs.
    shell.watch(Box::new(Recorder::create(&display.folder().join("twin.csv"), shell.machine())?));
    let mut frame = shell.frame();
    let body = frame.overlay.as_ref().map(|card| &card.body);
    ensure!(matches!(body, Some(Body::Scores { rows, .. }) if *rows == [row]), "{body:?}");

    let mut program = Program::start(display, "--record again.csv")?;
    program.keys("key F9")?;
    let small = program.expect("the saved score", &Sight::card(&frame))?;
    program.resize((1000, 575))?;
    let title_and_rows = (200, 250, 600, 75);
    let sharp = letterboxed(&frame)?;
    let large = program.watch("the larger picture", |_, screen| {
        let (x, y, width, height) = title_and_rows;
        let card = tiny_skia::IntRect::from_xywh(x, y, width, height).context("no area")?;
        Ok(screen.clone_rect(card) == sharp.clone_rect(card))
    })?;
    keep(&large, "scores after a restart")?;
    // Ctrl-C ends it in order, so the recording tells where attract mode stood.
    program.process.signal("INT")?;
    assert!(program.wait()?.status.success());
    frame.game = last_state(&recording::load(&display.folder().join("again.csv"))?)?.view();
    frame.before = frame.game.clone();
    ensure!(small == *Renderer::new(1.0).draw(&frame), "the window is not the picture");
    ensure!(large == letterboxed(&frame)?, "the larger window is not the picture between bars");
    Ok(())
}

fn letterboxed(frame: &Frame) -> Result<Pixmap> {
    let mut window = Pixmap::new(1000, 575).context("no area")?;
    window.fill(Color::BLACK);
    let mut renderer = Renderer::new(1.25);
    let (paint, place) = (PixmapPaint::default(), Transform::identity());
    window.draw_pixmap(100, 0, renderer.draw(frame).as_ref(), &paint, place, None);
    Ok(window)
}
