//! What 0.1.0 wrote opens whole. See golden/released/README.md.

use std::fs;
use std::path::Path;

use parity16::machine::snapshot::Snapshot;
use serde_json::Value;

use crate::project::{Project, assert_has};

const FILES: [&str; 7] = [
    "parity.toml",
    "port.sh",
    "walk.csv",
    "quoted.csv",
    "finding.csv",
    "warm.csv",
    "warm.snapshot",
];

fn released(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("golden/released").join(name)).unwrap()
}

pub fn project() -> Project {
    let project = Project::new();
    FILES.iter().for_each(|name| project.write(name, released(name)));
    let port = project.read("port.sh");
    project.write("bad.sh", port.replace("x + 1", "x + 1 + (x > 4)"));
    project
}

#[test]
fn traces_replay_equal_and_are_recorded_alike() {
    let project = project();
    for (trace, start, steps) in [
        ("walk.csv", "", 4),
        ("quoted.csv", "", 2),
        ("finding.csv", "", 1),
        ("warm.csv", " --snapshot warm.snapshot", 4),
    ] {
        let report =
            project.run(&format!("replay {trace}{start} --port sh\tport.sh --format json"), 0);
        let report = &serde_json::from_str::<Value>(&report).unwrap()["traces"][0];
        for check in [0, 1] {
            assert_eq!(report["checks"][check]["steps"], steps, "{report}");
        }
        assert_eq!(report["ignored_columns"], serde_json::json!([]));
        project.run(&format!("record {trace}{start} --on emulator -o again-{trace}"), 0);
        let report = project.run(&format!("diff {trace} again-{trace}"), 0);
        assert!(!report.contains("not compared"), "{report}");
    }
    project.run("replay finding.csv --port sh\tbad.sh", 1);
}

#[test]
fn the_target_still_says_how_to_read_a_capture() {
    let capture = "Time (ms),PosX,seed\n0,1,1F\n55,2,0x1f\n";
    assert_has(&project().replay(capture, 0), "each step calls `tick`");
}

#[test]
fn the_snapshot_has_all_its_parts() {
    let snapshot = Snapshot::parse(&released("warm.snapshot")).unwrap();
    assert_eq!((snapshot.registers.ss.0, snapshot.x87.control), (0x10f, 0x0b7f));
    assert_eq!((snapshot.imports.len(), snapshot.segments.len()), (2, 5));
    assert_eq!(snapshot.segments[1].bytes[0x1c], 60);
    assert_eq!(snapshot.segments[3].alias_of.map(|it| it.0), Some(0x117));
}

#[test]
fn json_reports_keep_their_keys() {
    let project = project();
    for (command, arguments, status) in [
        ("replay", "walk.csv --port sh\tbad.sh", 1),
        ("inspect", "walk.csv --port sh\tbad.sh", 1),
        ("audit", "walk.csv --port sh\tport.sh", 0),
        ("info", "TINY.EXE", 0),
        ("hunt", "--no-traces --port sh\tbad.sh --first --threads 1 --cases 2000", 1),
    ] {
        let old: Value =
            serde_json::from_slice(&released(&format!("reports/{command}.json"))).unwrap();
        let output = project.run(&format!("{command} {arguments} --format json"), status);
        // Whatever went to stderr follows the report.
        let new: Value =
            serde_json::Deserializer::from_str(&output).into_iter().next().unwrap().unwrap();
        assert_eq!(new["version"], old["version"], "{command}");
        assert_keeps_keys(&old, &new, command);
    }
}

fn assert_keeps_keys(old: &Value, new: &Value, path: &str) {
    assert_eq!(std::mem::discriminant(old), std::mem::discriminant(new), "{path}: {new}");
    for (key, old) in old.as_object().into_iter().flatten() {
        let path = format!("{path}.{key}");
        assert_keeps_keys(old, new.get(key).unwrap_or_else(|| panic!("{path} is gone")), &path);
    }
    for (old, new) in old.as_array().into_iter().flatten().zip(new.as_array().into_iter().flatten())
    {
        assert_keeps_keys(old, new, &format!("{path}[]"));
    }
}
