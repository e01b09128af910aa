//! How long the renderer takes for one picture of a game that plays itself.

use std::hint::black_box;
use std::time::{Duration, Instant};

use pinball::{Action, Autoplayer, Input, Machine, Rules};
use pinball_app::frame::Frame;
use pinball_app::picture::Renderer;

const DISPLAY_FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
const CALLBACKS: usize = 1500;

/// Two pictures for each timer callback, as on a 60 Hz display. `crazy` keeps 64 balls in play.
fn film(crazy: bool) -> Vec<Frame> {
    let mut machine = Machine::new(Rules::Modern, 1, 3);
    let mut player = Autoplayer::new(1, 2);
    let mut frames = Vec::new();
    while frames.len() < 2 * CALLBACKS {
        let (before, action) = (machine.view(), machine.ask(&mut player));
        machine.apply(action, &mut Vec::new()).expect("the game goes on");
        if action != Action::Input(Input::Timer) {
            continue;
        }
        for _ in 0..if crazy { 7 } else { 0 } {
            machine.apply(Action::Crazy, &mut Vec::new()).expect("the game goes on");
        }
        let frame = Frame { before, ..Frame::still(&machine) };
        if !frame.game.balls.is_empty() {
            frames.extend([0.3, 0.85].map(|progress| Frame { progress, ..frame.clone() }));
        }
    }
    frames
}

fn time_pictures(name: &str, frames: &[Frame], scale: f32) {
    let mut renderer = Renderer::new(scale);
    let time = |frame| {
        let start = Instant::now();
        black_box(renderer.draw(frame));
        start.elapsed()
    };
    let mut times: Vec<_> = frames.iter().map(time).collect();
    times.sort();
    let mean = times.iter().sum::<Duration>() / times.len() as u32;
    println!(
        "{name:<24} scale {scale}: mean {mean:>9.2?}, 99th percentile {:>9.2?}, {:.3} of a 60 Hz frame",
        times[times.len() * 99 / 100],
        mean.div_duration_f64(DISPLAY_FRAME),
    );
}

fn main() {
    for (name, crazy) in [("picture, ordinary play", false), ("picture, 64 balls", true)] {
        let frames = film(crazy);
        for scale in [1.0, 2.0] {
            time_pictures(name, &frames, scale);
        }
    }
}
