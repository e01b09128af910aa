//! The transitions that were measured on TDKPIN, which are the only figures from outside.

use anyhow::{Context, Result, bail};
use libtest_mimic::Trial;
use parity16::Value;
use parity16::cli::PinballPort;
use parity16::engine::emulator::Emulator;
use parity16::engine::port::InProcess;
use parity16::engine::wine::{LaunchOptions, WineEngine};
use parity16::engine::{Before, Engine, Request};
use parity16::target::{Field, Target};

use crate::{live, target, trial};

type Settings = &'static [(&'static str, &'static str)];

/// What is injected, and what was reported. Spins were reported to two decimals.
const TRANSITIONS: [(Settings, Settings); 2] = [
    (
        &[("x", "75530"), ("y", "354765"), ("vx", "3000"), ("vy", "15")],
        &[("x", "77369"), ("y", "356597"), ("vx", "1839"), ("vy", "1832"), ("spin", "-5.28")],
    ),
    (&[("x", "231000"), ("y", "359000"), ("vx", "-3000"), ("vy", "15")], &[("spin", "5.46")]),
];

pub fn trials() -> Vec<Trial> {
    vec![
        trial("measured::on_the_emulator", || check(Emulator::new(&target()?)?)),
        trial("measured::on_the_port", || {
            check(InProcess::new(&target()?, PinballPort::default())?)
        }),
        live::trial("measured::under_wine", |_| {
            check(WineEngine::new(&target()?, &LaunchOptions::default())?)
        }),
    ]
}

fn ball_field<'a>(target: &'a Target, name: &str) -> Result<&'a Field> {
    let index = target.layout.find(&format!("ball[0].{name}")).context("no such field")?;
    Ok(&target.layout.fields()[index])
}

fn check(mut engine: impl Engine) -> Result<()> {
    let target = target()?;
    let call = &target.parse_call("substep 1")?;
    for (before, after) in TRANSITIONS {
        let mut state = Emulator::new(&target)?.start_state().clone();
        for (name, text) in before {
            let field = ball_field(&target, name)?;
            state.set(field, &field.scalar.parse(text, &target.program)?)?;
        }
        let step = engine.step(Request { before: Before::Reset(&state), call })?;
        for (name, reported) in after {
            let got = match step.state.get(ball_field(&target, name)?) {
                Value::Real48(real) => format!("{:.2}", real.to_f64()),
                Value::Int(number) => number.to_string(),
                other => bail!("{name} is {other}"),
            };
            assert_eq!(got, *reported, "{name}");
        }
    }
    Ok(())
}
