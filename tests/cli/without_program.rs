//! A port is checked with the start values alone, and nothing passes there that the emulator would
//! have stopped.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::described::described_with;
use crate::mini::{Mini, X};
use crate::ne_writer::NeWriter;
use crate::project::{Project, assert_has, with_cell};

const FILE: &str = "parity.start.toml";
const RENEW: &str = "run `parity16 start-values` where the program is";
/// inc word [x]; retf
const COUNT: &str = "ff061000 cb";

fn counter() -> Mini {
    let mini = Mini::new(COUNT, X);
    mini.record(&["f", "f"]);
    mini.port(&["x"], "x=$((x + 1))");
    mini
}

/// Judges the port while the program is away.
#[track_caller]
fn alone(mini: &Mini, command: &str, status: i32) -> String {
    let (program, away) = (mini.project.path("TINY.EXE"), mini.project.path("away"));
    fs::rename(&program, &away).unwrap();
    let text = mini.judge(command, status);
    fs::rename(away, program).unwrap();
    text
}

#[test]
fn a_right_port_passes_and_a_wrong_one_fails_and_every_report_says_how() {
    let mini = counter();
    assert_has(&alone(&mini, "replay", 2), RENEW);
    assert_has(&mini.project.run("start-values", 0), "on 1 trace without the program");
    for flags in ["", " --on port", " --free-run", " --format json", " --format junit"] {
        let text = alone(&mini, &format!("replay{flags}"), 0);
        assert_has(&text, "the emulator did not run, because TINY.EXE does not exist");
        assert!(!text.contains("emulator: equal"), "{text}");
    }
    let report: Value = serde_json::from_str(&alone(&mini, "replay --format json", 0)).unwrap();
    assert_eq!(report["traces"][0]["without_emulator"], true);
    assert_has(&alone(&mini, "replay", 0), "equal: 1 of 1 trace, without the emulator");
    assert!(!mini.judge("replay --on port", 0).contains("did not run"));
    mini.port(&["x"], "x=$((x + count))");
    assert_has(&alone(&mini, "replay", 1), "x: expected 7, got 8");
}

#[test]
fn all_else_says_that_it_needs_the_program() {
    let mini = counter();
    mini.project.run("start-values", 0);
    for command in [
        "replay --on emulator,port",
        "replay --on wine,port",
        "replay --printed-precision",
        "replay --snapshot s",
        "audit",
        "hunt",
        "inspect traces/t.csv",
        "record s.csv --on port -o new.csv",
    ] {
        assert_has(&alone(&mini, command, 2), "needs the program, and TINY.EXE does not exist");
    }
    mini.project.write("TINY.EXE", crate::project::program().to_bytes());
    assert_has(&mini.judge("replay", 2), "is not the program that this target describes");
    fs::remove_file(mini.project.path("TINY.EXE")).unwrap();
    assert_has(&mini.project.run("replay", 2), "there is no port to check");
    assert_has(&mini.project.run("start-values", 2), "needs the program");
}

#[test]
fn an_edit_of_the_target_needs_a_renewal_which_a_replay_makes() {
    let mini = counter();
    mini.project.run("start-values", 0);
    let mark = "known_divergence = [{ trace = 'good.csv', reason = 'Not yet.' }]";
    mini.declare(&format!("# A note.\nranges.x = [0, 9]\n{mark}\n{X}"));
    alone(&mini, "replay", 0);
    for edited in ["fields.x = 'u16@dgroup:12'", &format!("{X}start.calls = ['f']")] {
        mini.declare(edited);
        assert_has(&alone(&mini, "replay", 2), "parity.toml has changed since");
    }
    assert_has(&mini.judge("replay", 0), "parity.start.toml: written");
    assert!(!mini.judge("replay", 0).contains(FILE));
    alone(&mini, "replay", 0);

    mini.declare("fields.x = 'u16@dgroup:12'");
    assert_has(&mini.judge("replay", 2), "traces/t.csv cannot be judged without the program");
    alone(&mini, "replay", 2);
}

#[test]
fn a_trace_counts_only_as_the_emulator_saw_it() {
    let mini = counter();
    mini.project.run("start-values", 0);
    let trace = mini.project.read("traces/t.csv");
    mini.project.write("moved.csv", trace.replace('\n', "\r\n"));
    alone(&mini, "replay moved.csv", 0);
    mini.project.write("moved.csv", with_cell(&trace, 5, "entry", ""));
    assert_has(&alone(&mini, "replay moved.csv", 2), RENEW);

    // What a port has recorded counts only if the original does the same.
    mini.judge("record s.csv --on port -o traces/right.csv", 0);
    alone(&mini, "replay", 0);
    mini.port(&["x"], "x=$((x + 2))");
    mini.judge("record s.csv --on port -o traces/wrong.csv", 0);
    assert_has(&alone(&mini, "replay traces/wrong.csv", 2), "the emulator does not reproduce it");
    let mark = "{ trace = 'traces/wrong.csv', engine = 'emulator', reason = 'It is wrong.' }";
    mini.declare(&format!("{X}known_divergence = [{mark}]"));
    mini.project.run("start-values", 0);
    alone(&mini, "replay traces/wrong.csv", 2);
}

#[test]
fn a_trace_has_to_state_all_that_a_step_does() {
    let declarations = "fields.y = 'u16@dgroup:12'\nentries.f.result = 'u16'
        functions.'seg1:a' = { args = [], event = 'beep' }";
    // inc word [x]; call beep; xor ax, ax; retf; beep: ret
    let mini = Mini::new("ff061000 e80300 31c0 cb c3", &format!("{X}{declarations}"));
    mini.port(&["x"], "x=$((x + 1)); echo event beep; result=0");
    for (trace, status, part) in [
        ("step,x,y,result,calls\n0,1,0,,\n1,2,0,0,beep\n", 0, "port: equal"),
        ("step,x,result,calls\n0,1,,\n1,2,0,beep\n", 2, "line 3 does not state every field"),
        ("step,x,y,calls\n0,1,0,\n1,2,0,beep\n", 2, "line 3 does not state the result"),
        ("step,x,y,result\n0,1,0,\n1,2,0,0\n", 2, "line 3 does not state the calls"),
    ] {
        mini.project.write("traces/t.csv", trace);
        mini.judge("replay", 0);
        mini.project.run("start-values", 0);
        assert_has(&alone(&mini, "replay", status), part);
    }
}

#[test]
fn a_digest_proves_a_state_but_cannot_be_injected() {
    let mini = counter();
    mini.project.write("s.csv", "case,step,entry\na,0,\na,1,f\na,2,f\n");
    mini.project.run("record s.csv --on emulator -o t.csv", 0);
    mini.project.run("start-values t.csv", 0);
    let without_x = |line: &str| {
        let cells = line.split(',').enumerate().filter(|(index, _)| *index != 3);
        cells.map(|it| it.1).collect::<Vec<_>>().join(",") + "\n"
    };
    let trace: String = mini.project.read("t.csv").lines().map(without_x).collect();
    assert_has(&trace, "entry,result,calls,digest");
    mini.project.write("t.csv", trace);
    mini.judge("replay t.csv", 0);
    alone(&mini, "replay t.csv", 0);
    mini.port(&["x"], "x=$((x + 3 - count))");
    let text = alone(&mini, "replay t.csv", 1);
    assert_has(&text, "x: expected 1, got 2");
    assert_has(&text, "1 step diverged");
    let mark = "{ trace = 't.csv', step = 1, reason = 'Not yet.' }";
    mini.declare(&format!("{X}known_divergence = [{mark}]"));
    assert_has(&alone(&mini, "replay t.csv", 2), "only a digest of some fields");
}

#[test]
fn a_blind_spot_stays_one() {
    let mini = Mini::new("ff061000 ff061200 cb", X);
    mini.record(&["f"]);
    mini.port(&["x"], "x=$((x + 1))");
    assert_has(&mini.project.run("start-values", 0), "it has blind spots");
    assert_has(&alone(&mini, "replay", 2), "it has blind spots");
    assert_has(&alone(&mini, "replay --no-blind-spots", 0), "only the fields count");
}

#[test]
fn a_known_divergence_of_the_port_holds_and_goes_stale() {
    let mini = counter();
    mini.project.run("start-values", 0);
    let mark = "{ trace = 'traces/t.csv', step = 1, field = 'x', reason = 'Not yet.' }";
    mini.declare(&format!("{X}known_divergence = [{mark}]"));
    assert_has(&alone(&mini, "replay", 1), "stale mark");
    mini.port(&["x"], "x=$((x + count - 1))");
    assert_has(&alone(&mini, "replay", 0), "known divergence");
}

#[test]
fn a_trace_that_describes_itself_follows_an_edit() {
    // f: inc word [x]; retf; prepare: mov word [y], 0x0304; mov word [z], 9; retf
    let code = "ff061000 cb c70612000403 c70614000900 cb";
    let start = "entries.prepare.at = 'seg1:5'\nstart.calls = ['prepare']\n";
    let declared = format!("{start}{X}fields.y = 'u16@dgroup:12'");
    let mini = described_with(code, &declared, "case,step,entry,x\na,0,,5\na,1,f,\n");
    let split = "fields = { n = 'u16@dgroup:10', y = 'u8[2]@dgroup:12', z = 'u16@dgroup:14' }";
    mini.declare(&format!("{start}{split}"));
    mini.project.run("start-values", 0);
    assert_has(&mini.project.read(FILE), "\"u16@dgroup:0012\" = \"772\"");
    mini.port(&["n", "z"], "n=$((n + z - 8))");
    alone(&mini, "replay", 0);
    mini.port(&["n", "z"], "n=$((n + 1)); z=0");
    assert_has(&alone(&mini, "replay", 1), "z: expected 9, got 0");
}

#[test]
fn a_field_that_a_trace_lacks_cannot_be_judged_if_the_original_changes_it() {
    let declared = format!("{X}scratch.'u16@dgroup:12' = 'A counter.'");
    let script = "case,step,entry,x\na,0,,5\na,1,f,\n";
    let mini = described_with("ff061000 ff061200 cb", &declared, script);
    mini.declare(&format!("{X}fields.y = 'u16@dgroup:12'"));
    mini.project.run("start-values", 0);
    mini.port(&["x"], "x=$((x + 1))");
    assert_has(&alone(&mini, "replay", 2), "does not state every field");
}

#[test]
fn the_file_tells_nothing_of_the_code_or_of_other_data() {
    let file_of = |filler: u8| {
        let code = [hex::decode(COUNT.replace(' ', "")).unwrap(), vec![filler; 40]].concat();
        let mut data = [filler; 32];
        data[0x10..0x12].copy_from_slice(&[7, 0]);
        let (program, project) =
            (NeWriter::default().code(&code).dgroup(&data, 32), Project::new());
        let head =
            format!("program = {{ file = 'TINY.EXE', sha256 = '{}' }}", program.build().sha256());
        project.write("TINY.EXE", program.to_bytes());
        project.write("parity.toml", format!("version = 1\n{head}\nentries.f.at = 'seg1:0'\n{X}"));
        project.run("start-values", 0);
        let mut table: toml::Table = project.read(FILE).parse().unwrap();
        assert_eq!(table.remove("target").unwrap().as_str().unwrap().len(), 32);
        table["program"].as_table_mut().unwrap().remove("sha256").unwrap();
        table
    };
    assert_eq!(file_of(0x90), file_of(0xcc));
    assert_eq!(file_of(0x90)["starts"]["cold"]["x"].as_str(), Some("7"));
}

#[test]
fn a_damaged_file_is_refused_and_renewed_but_another_kind_is_kept() {
    let mini = counter();
    mini.declare(&format!("{X}start.calls = ['f']"));
    mini.project.run("start-values", 0);
    let good = mini.project.read(FILE);
    for damaged in [
        good.replace("x = \"1\"", "x = \"2\""),
        good.replace("dgroup = 2", "dgroup = 9"),
        good.replace("[traces]", "<<<<<<< HEAD\n[traces]"),
        good[..good.len() / 2].to_owned(),
    ] {
        assert_ne!(damaged, good);
        mini.project.write(FILE, damaged);
        assert_has(&alone(&mini, "replay", 2), RENEW);
        mini.project.run("start-values", 0);
        assert_eq!(mini.project.read(FILE), good);
    }
    mini.project.write(FILE, format!("\u{feff}{}", good.replace('\n', " \r\n")));
    alone(&mini, "replay", 0);
    for (kept, part) in [
        (good.replace("version = 1", "version = 2"), "of version 1, not 2"),
        (mini.project.read("parity.toml"), "it is no file of start values"),
    ] {
        mini.project.write(FILE, &kept);
        assert_has(&mini.project.run("start-values", 2), part);
        assert_has(&mini.judge("replay", 0), part);
        assert_eq!(mini.project.read(FILE), kept);
    }
}

#[test]
fn a_stored_file_of_version_1_still_checks_a_port() {
    let project = crate::stored::project();
    fs::remove_file(project.path("TINY.EXE")).unwrap();
    for name in ["parity.toml", FILE] {
        project.write(name, fs::read(Path::new("golden/start-values").join(name)).unwrap());
    }
    let replay = "replay walk.csv warm.csv --port sh\t";
    assert_has(&project.run(&format!("{replay}port.sh"), 0), "equal: 2 of 2 traces");
    project.run(&format!("{replay}bad.sh"), 1);
}
