//! `parity16 init`

use std::path::Path;

use crate::project::{Project, assert_has};

#[test]
fn the_target_for_the_reference_program_records_and_replays_as_written() {
    let project = Project::new();
    let reference = Path::new(env!("CARGO_MANIFEST_DIR")).join("golden/reference");
    for (from, to) in [("PINREF.EXE", "game/it's.exe"), ("PINREF.MAP", "game/IT'S.MAP")] {
        project.write(to, std::fs::read(reference.join(from)).unwrap());
    }
    project.run("init game/it's.exe -o new.toml", 0);
    assert_has(&project.read("new.toml"), "game/IT'S.MAP");
    project.write("s.csv", "case,step,entry,seed\na,0,,1\na,1,random_int 1000,\na,2,div 1 0,\n");
    project.run("record s.csv --on emulator --target new.toml -o t.csv", 0);
    let trace = project.read("t.csv");
    assert_has(&trace, "random_int 1000,134775814,31,");
    assert_has(&trace, "E200");
    project.run("replay t.csv --target new.toml", 0);
}

#[test]
fn an_existing_target_is_kept() {
    let project = Project::new();
    let before = project.read("parity.toml");
    assert_has(&project.run("init TINY.EXE", 2), "parity.toml exists already");
    assert_eq!(project.read("parity.toml"), before);
}
