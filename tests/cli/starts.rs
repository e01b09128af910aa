//! One replay of traces with different starts.

use std::fs;

use crate::mini::PORT;
use crate::project::{Project, assert_has};
use crate::stored;

/// `limit` is 100 in the cold trace and 60 in the warm one, and neither has a column for it.
fn project() -> Project {
    let project = stored::project();
    for (name, place) in [("walk.csv", "a.csv"), ("warm.csv", "b.csv"), ("quoted.csv", "c.csv")] {
        project.write(&format!("traces/{place}"), project.read(name));
    }
    project.write("bad.sh", project.read("port.sh").replace("limit / second", "100 / second"));
    project
}

#[track_caller]
fn assert_each_has_its_start(project: &Project) {
    assert_has(&project.run(&format!("replay {PORT}"), 0), "equal: 3 of 3 traces");
    let text = project.run("replay --port sh\tbad.sh", 1);
    assert_has(&text, "diverged  traces/b.csv");
    assert_has(&text, "diverged: 1 of 3 traces");
}

#[test]
fn each_trace_runs_from_its_own_start() {
    let project = project();
    assert_each_has_its_start(&project);
    project.run("inspect traces/b.csv --port sh\tbad.sh", 1);
    project.run("replay --snapshot warm.snapshot", 0);
    let target = project.read("parity.toml");
    project.write("parity.toml", format!("{target}[start]\nsnapshot = 'warm.snapshot'\n"));
    assert_each_has_its_start(&project);

    project.run("start-values", 0);
    fs::remove_file(project.path("warm.snapshot")).unwrap();
    let text = project.run("replay", 2);
    assert_has(&text, "warm.snapshot does not exist");
    assert_has(&text, "could not judge: 1 of 3 traces");
    // That replay has kept the values of the start that it lacked.
    fs::remove_file(project.path("TINY.EXE")).unwrap();
    assert_each_has_its_start(&project);
}

#[test]
fn a_snapshot_is_found_by_its_content() {
    let (project, elsewhere) = (project(), Project::new());
    fs::create_dir(project.path("saved")).unwrap();
    fs::rename(project.path("warm.snapshot"), project.path("saved/level 2")).unwrap();
    assert_each_has_its_start(&project);

    fs::rename(project.path("saved/level 2"), elsewhere.path("far")).unwrap();
    assert_has(&project.run("replay", 2), "Put that snapshot beside the trace or the target");
    assert_has(&project.run("start-values", 0), "traces/b.csv cannot be judged without");
    let flag = format!("--snapshot {}", elsewhere.path("far").display());
    project.run(&format!("replay {flag}"), 0);
    assert_has(&project.run(&format!("start-values {flag}"), 0), "on 3 traces");
}
