//! How long a timer callback and a picture take, in a game that plays itself.

use std::hint::black_box;
use std::time::{Duration, Instant};

use pinball::{Action, Autoplayer, Input, Machine, Rules};
use pinball_app::TIMER_PERIOD;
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

fn report(name: &str, mut times: Vec<Duration>, budget: Duration, budget_name: &str) {
    times.sort();
    let mean = times.iter().sum::<Duration>() / times.len() as u32;
    let slow = times[times.len() * 99 / 100];
    let [mean_share, slow_share] = [mean, slow].map(|time| time.div_duration_f64(budget));
    println!(
        "{name:<34} mean {mean:>9.2?}, 99th percentile {slow:>9.2?}: \
         {mean_share:.3} and {slow_share:.3} of {budget_name}"
    );
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    black_box(work());
    start.elapsed()
}

fn time_callbacks(frames: &[Frame]) {
    let time = |frame: &Frame| {
        let mut game = frame.game.clone();
        game.speed = *Machine::SPEEDS.end();
        assert_eq!(game.balls.len(), 64);
        timed(|| black_box(&mut game).timer(&mut Vec::new()))
    };
    let times = frames.iter().step_by(2).map(time).collect();
    report("callback, 64 balls, Speed 5", times, TIMER_PERIOD, "the timer's period");
}

fn time_pictures(name: &str, frames: &[Frame], scale: f32) {
    let mut renderer = Renderer::new(scale);
    let times = frames.iter().map(|frame| timed(|| renderer.draw(frame).data()[0])).collect();
    report(&format!("picture, {name}, scale {scale}"), times, DISPLAY_FRAME, "a 60 Hz frame");
}

fn main() {
    let (ordinary, crowded) = (film(false), film(true));
    time_callbacks(&crowded);
    for scale in [1.0, 2.0] {
        time_pictures("ordinary play", &ordinary, scale);
        time_pictures("64 balls", &crowded, scale);
    }
}
