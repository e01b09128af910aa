//! The reference program left in attract mode under Wine: snapshots, and watched traces.

use std::path::Path;

use anyhow::Result;
use libtest_mimic::Trial;

use crate::folder::Folder;
use crate::{live, target};

const TIMER: &str = "[entries.timer]\nat = 'game_timer'\nconvention = 'c'\n";
const TICK: &str = "[entries.tick]\nat = 'attract_tick'\nconvention = 'c'\n";
const FLIPPERS: &str =
    "[entries.flippers]\nat = 'move_flippers'\nconvention = 'c'\nargs = ['may_kick: i16 = 0']\n";
const WATCH: &str = "record --on wine --watch --save-snapshot start.snapshot -o watched.csv";
const REPLAY: &str = "replay watched.csv --snapshot start.snapshot --on emulator";

pub fn trials() -> Vec<Trial> {
    vec![
        live::trial("watched::an_inner_entry_is_part_of_the_outer_step", |_| nested()),
        live::trial("watched::a_change_between_calls_starts_a_case", |_| new_cases()),
        live::trial("watched::a_fixed_argument_selects_calls", |_| fixed_argument()),
        live::trial("watched::a_step_whose_stub_changes_fields_is_left_out", |_| busy_stub()),
        live::trial("watched::a_snapshot_starts_scripts_on_both_engines", |_| scripted()),
    ]
}

fn folder(declarations: &str) -> Result<Folder> {
    let folder = Folder::with_copies(Path::new("golden/reference"), &["PINREF.EXE", "PINREF.MAP"])?;
    let sha256 = &target()?.program.sha256;
    let text = format!(
        "version = 1\n\
         program = {{ file = 'PINREF.EXE', sha256 = '{sha256}', symbols = ['PINREF.MAP'] }}\n\
         fields = {{ ticks = 'i32@attract', lamps = 'i16[5]@attract+4', claw = 'i16@[mechanisms]+6' }}\n\
         [imports.'USER.104']\nargs = ['id: u16']\nevent = 'sound'\n{declarations}"
    );
    folder.write("parity.toml", &text).map(|()| folder)
}

fn nested() -> Result<()> {
    let folder = folder(&format!("{TIMER}{TICK}"))?;
    let said = ["50 steps of 1 case", "`tick` ran inside `timer`"];
    folder.run(&format!("{WATCH} --steps 50"), 0, &said);
    assert!(folder.read("watched.csv")?.contains("lamps[1]"), "the lamps did not move");
    folder.run(&format!("{REPLAY} --free-run"), 0, &["emulator: equal", "50 steps"]);
    Ok(())
}

/// Only the flippers are watched, so the lamps move between any two of the calls.
fn new_cases() -> Result<()> {
    let folder = folder(FLIPPERS)?;
    folder.run(&format!("{WATCH} --steps 3"), 0, &["3 steps of 3 cases"]);
    folder.run(&format!("{REPLAY} --free-run"), 0, &["emulator: equal", "3 steps of 3 cases"]);
    Ok(())
}

fn fixed_argument() -> Result<()> {
    let folder = folder(&FLIPPERS.replace("i16 = 0", "i16 = 9"))?;
    let said = ["nothing was recorded", "`may_kick` was not what the target fixes"];
    folder.run(&format!("{WATCH} --seconds 2"), 2, &said);
    assert!(folder.read("watched.csv").is_err());
    Ok(())
}

fn busy_stub() -> Result<()> {
    let stub = "[functions.attract_tick]\nargs = []\nresult = 'i16'\nreturns = 12345";
    let folder = folder(&format!("{TIMER}{stub}"))?;
    let said = ["nothing was recorded", "left out", "attract_tick changed `ticks`"];
    folder.run(&format!("{WATCH} --seconds 2"), 2, &said);
    Ok(())
}

fn scripted() -> Result<()> {
    let folder = folder(TICK)?;
    folder.run("snapshot --at nowhere -o a.snapshot", 2, &["no entry `nowhere`"]);
    folder.run("snapshot --at game_timer -o a.snapshot", 0, &["game_timer"]);
    folder.run("snapshot --at game_timer --skip 5 -o b.snapshot", 0, &[]);
    folder.write("script.csv", "case,step,entry,ticks\na,0,,700\na,1,tick,\n")?;
    folder.run("record script.csv --snapshot b.snapshot --on wine -o b.csv", 0, &[]);
    folder.run("replay b.csv --snapshot b.snapshot", 0, &["emulator: equal"]);
    folder.run("replay b.csv --snapshot a.snapshot", 0, &["emulator: equal"]);
    Ok(())
}
