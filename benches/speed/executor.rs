//! The executor against a plain Unicorn loop, and against the real processor under Wine.

use std::hint::black_box;

use anyhow::{Result, ensure};
use parity16::cpu::wine::{LaunchOptions, Wine};
use parity16::engine::Engine;
use parity16::engine::emulator::Emulator;
use parity16::engine::wine::WineEngine;

use crate::cases::{self, Case};
use crate::plain::PlainLoop;
use crate::race::race;
use crate::table::{Bound, Table, duration};

pub fn run_all(engine: &mut impl Engine, cases: &[Case]) -> Result<()> {
    cases.iter().try_for_each(|case| engine.step(case.request()).map(|step| _ = black_box(step)))
}

pub fn against_plain(table: &mut Table) -> Result<()> {
    let target = cases::target()?;
    for (name, cases) in cases::workloads(&target)? {
        let (mut emulator, mut plain) = (Emulator::new(&target)?, PlainLoop::new(&target, &cases)?);
        let times = race([&mut || run_all(&mut emulator, &cases), &mut || plain.run_all()])?;
        let [ours, theirs] = times.map(|time| time.cpu / cases.len() as f64);
        let what = format!("executor, {name}");
        let sides = [(&*what, duration(ours)), ("plain Unicorn", duration(theirs))];
        table.ratio(sides, theirs / ours, "as fast", Bound::AtLeast(5.0));
    }
    Ok(())
}

pub fn against_wine(table: &mut Table) -> Result<()> {
    if Wine::find().is_err() {
        table.skipped("executor", "Wine", "no Wine was found");
        return Ok(());
    }
    let target = cases::target()?;
    let workloads = cases::workloads(&target)?;
    let mut emulator = Emulator::new(&target)?;
    let mut wine = WineEngine::new(&target, &LaunchOptions::default())?;
    for (name, cases) in workloads {
        for case in &cases {
            let is_same = emulator.step(case.request())? == wine.step(case.request())?;
            ensure!(is_same, "Wine disagrees on `{}`", target.call_text(&case.call));
        }
        let times =
            race([&mut || run_all(&mut emulator, &cases), &mut || run_all(&mut wine, &cases)])?;
        let [ours, theirs] = times.map(|time| time.wall / cases.len() as f64);
        let what = format!("executor, {name}");
        let sides = [(&*what, duration(ours)), (wine.name(), duration(theirs))];
        table.ratio(sides, ours / theirs, "the time", Bound::AtMost(3.0));
    }
    Ok(())
}
