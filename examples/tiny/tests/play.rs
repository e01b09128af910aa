//! The counter as a game with a loop of its own, beside the original.

use std::fs;
use std::path::Path;

use parity16::play::{Lockstep, Original, Recorder, Verdict};
use parity16::{Fields, Port, PortCall, PortError};

#[derive(Clone)]
struct Game(tiny::Counter);

impl Port for Game {
    fn fields(&mut self, fields: &mut Fields<'_>) {
        fields.field("x", &mut self.0.x);
        fields.field("limit", &mut self.0.limit);
    }

    fn call(&mut self, call: &mut PortCall<'_>) -> Result<(), PortError> {
        if call.entry() == "tick" {
            let x = self.0.tick(|pitch| call.event("beep", [pitch.into()]));
            call.result(x);
        } else {
            call.result(self.0.share(call.arg(0)?).ok_or(PortError::DivideFault)?);
        }
        Ok(())
    }
}

fn start() -> (Original, Game) {
    (Original::open("parity.toml").unwrap(), Game(tiny::Counter { x: 7, limit: 100 }))
}

fn cause(verdict: &Verdict) -> &str {
    let Verdict::CouldNotJudge(cause) = verdict else { panic!("{verdict:?}") };
    cause
}

#[test]
fn equal_needs_a_step_and_the_first_difference_stands() {
    let (original, mut game) = start();
    let mut lockstep = Lockstep::start(&original, &mut game, &["x"]).unwrap();
    assert_eq!(lockstep.verdict().exit_code(), 2);
    for call in ["tick", "share 4"] {
        assert_eq!(lockstep.step(call, &mut game, Port::call).exit_code(), 0);
    }
    game.0.limit = 99;
    let verdict = lockstep.step("tick", &mut game, Port::call).clone();
    let Verdict::Diverged(first) = &verdict else { panic!("{verdict:?}") };
    assert_eq!((first.step, first.line, &*first.call, verdict.exit_code()), (3, None, "tick", 1));
    assert_eq!(first.to_string(), "`limit` is 100 in the original, but 99 in the port");
    game.0.limit = 100;
    assert_eq!(lockstep.step("tick", &mut game, Port::call), &verdict);
}

#[test]
fn a_state_that_the_port_calls_not_legal_is_a_divergence() {
    let (original, mut game) = start();
    let mut lockstep = Lockstep::start(&original, &mut game, &["x"]).unwrap();
    let verdict =
        lockstep.step("tick", &mut game, |_, _| Err(parity16::PortError::NotLegal("odd".into())));
    let Verdict::Diverged(first) = verdict else { panic!("{verdict:?}") };
    assert_eq!(first.to_string(), "`result` is 8 in the original, but not legal (odd) in the port");
}

#[test]
fn only_the_named_fields_are_copied_to_the_original() {
    let (original, mut game) = start();
    assert!(Lockstep::start(&original, &mut game, &["seed"]).is_err());
    let mut lockstep = Lockstep::start(&original, &mut game, &[]).unwrap();
    assert_eq!(lockstep.step("tick", &mut game, Port::call).exit_code(), 1);
}

#[test]
fn a_step_that_was_not_compared_is_never_followed_by_equal() {
    let (original, mut game) = start();
    let mut lockstep = Lockstep::start(&original, &mut game, &["x"]).unwrap();
    assert!(cause(lockstep.step("tock", &mut game, Port::call)).contains("tock"));
    assert!(cause(lockstep.step("tick", &mut game, Port::call)).contains("tock"));

    let mut lockstep = Lockstep::start(&original, &mut game, &["x"]).unwrap();
    assert!(cause(lockstep.step("share 4", &mut game, |_, _| Ok(()))).contains("result"));

    let mut lockstep = Lockstep::start(&original, &mut game, &["x"]).unwrap();
    assert_eq!(lockstep.step("share 0", &mut game, Port::call), &Verdict::Equal);
    assert!(cause(lockstep.step("tick", &mut game, Port::call)).contains("has ended"));
}

#[test]
fn a_recorded_trace_is_checked() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tiny-play.csv");
    let check = |calls: &[&str], edit: fn(String) -> String| {
        let ((original, mut game), mut text) = (start(), Vec::new());
        let mut recorder = Recorder::start(&original, &mut game).unwrap();
        calls.iter().for_each(|call| recorder.step(call, &mut game, Port::call).unwrap());
        recorder.write_to(&mut text).unwrap();
        fs::write(&path, edit(String::from_utf8(text).unwrap())).unwrap();
        original.check(&path, game)
    };
    assert_eq!(check(&["tick", "share 4"], |text| text), Verdict::Equal);
    assert!(cause(&check(&[], |text| text)).contains("nothing was compared"));
    let verdict = check(&["tick"], |text| text.replace("beep 8", "beep 9"));
    let Verdict::Diverged(first) = &verdict else { panic!("{verdict:?}") };
    assert_eq!(first.line, Some(4));
    assert_eq!(first.to_string(), "`calls` is beep 9 in the trace, but beep 8 in the port");
}
