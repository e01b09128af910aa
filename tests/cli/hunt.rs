//! `hunt`, on a program with a branch that chance alone would not reach.

use std::collections::BTreeMap;
use std::fs;
use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::ne_writer::NeWriter;
use crate::project::{Project, assert_has};

#[rustfmt::skip]
const CODE: &[u8] = &[
    // open
    0x81, 0x3e, 0x12, 0x00, 0x34, 0x12, // cmp word [key+2], 0x1234
    0x75, 0x0c,                         // jne end
    0x81, 0x3e, 0x10, 0x00, 0x78, 0x56, // cmp word [key], 0x5678
    0x75, 0x04,                         // jne end
    0xff, 0x06, 0x14, 0x00,             // inc word [opened]
    0xcb,                               // retf
    // weigh, at 0x15
    0x81, 0x3e, 0x16, 0x00, 0xd2, 0x04, // cmp word [load], 1234
    0x7c, 0x04,                         // jl end
    0xff, 0x06, 0x18, 0x00,             // inc word [alarms]
    0xcb,                               // retf
    // wait, at 0x22
    0x83, 0xfb, 0x07,                   // cmp bx, 7
    0x74, 0xfe,                         // je $
    0xcb,                               // retf
];

const TARGET: &str = r#"version = 1
[program]
file = "TINY.EXE"
sha256 = "HASH"
budget = 1000
[fields]
key = "u32@dgroup:0010"
opened = "u16@dgroup:0014"
load = "i16@dgroup:0016"
alarms = "u16@dgroup:0018"
noise = "i16[3]@dgroup:001a"
[entries]
open = { at = "seg1:0000" }
weigh = { at = "seg1:0015" }
wait = { at = "seg1:0022", args = ["ticks: u16@bx"] }
[ranges]
"#;

pub fn project(mistakes: &str, ranges: &str) -> Project {
    let (project, program) = (Project::new(), NeWriter::default().code(CODE).dgroup(&[0; 32], 32));
    project.write("TINY.EXE", program.to_bytes());
    project.write("parity.toml", TARGET.replace("HASH", &program.build().sha256()) + ranges);
    project.write("port.py", include_str!("hunt_port.py"));
    project.write("port.sh", format!("exec python3 port.py {mistakes}"));
    project
}

/// `Project::run` splits at spaces, and the shell at tabs too.
const PORT: &str = "--port .\t./port.sh";

#[track_caller]
fn hunt(project: &Project, arguments: &str, status: i32) -> Value {
    serde_json::from_str(&project.run(&format!("hunt {PORT} --format json {arguments}"), status))
        .unwrap()
}

fn findings(report: &Value) -> &[Value] {
    report["findings"].as_array().unwrap()
}

fn files(project: &Project, folder: &str) -> BTreeMap<String, String> {
    let entries = fs::read_dir(project.path(folder)).unwrap().map(Result::unwrap);
    let names = entries.map(|it| it.file_name().into_string().unwrap());
    names.map(|name| (name.clone(), project.read(&format!("{folder}/{name}")))).collect()
}

#[test]
fn a_frequent_cause_does_not_hide_a_magic_number_and_both_are_shrunk() {
    let project = project("magic alarm", "");
    let report = hunt(&project, "--cases 6000", 1);
    let [frequent, magic] = findings(&report) else { panic!("{report:#}") };
    assert_eq!((&frequent["cause"], &frequent["steps"]), (&json!(["alarms"]), &json!(1)));
    assert_eq!(frequent["injected"], json!({ "load": "2000" }));
    assert!(frequent["count"].as_u64() > Some(10));
    assert_eq!(magic["injected"], json!({ "key": "305419896" }));
    assert_eq!((&magic["calls"], &magic["injected_fields"]), (&json!(["open"]), &json!(1)));

    project.run("replay findings --on emulator", 0);
    let file = magic["file"].as_str().unwrap();
    assert_has(&project.run(&format!("replay {file} {PORT}"), 1), "opened: expected 1, got 0");
    assert_has(&project.run(&format!("inspect {file} {PORT}"), 1), "opened");
    project.write("port.sh", "exec python3 port.py");
    project.run(&format!("replay findings {PORT}"), 0);
}

#[test]
fn a_finding_that_was_since_captured_on_wine_is_not_replaced() {
    let project = project("alarm", "");
    let file = || {
        let report = hunt(&project, "--cases 2000 --first", 1);
        findings(&report)[0]["file"].as_str().unwrap().to_owned()
    };
    let (first, again) = (file(), file());
    assert_eq!(first, again);
    let found = project.read(&first);
    let captured = found.replace("engine emulator", "engine wine-8.0");
    project.write(&first, &captured);
    assert_eq!((project.read(&file()), project.read(&first)), (found, captured));
}

#[test]
fn threads_change_nothing() {
    let project = project("magic alarm", "");
    let [one, three] = [1, 3].map(|threads| {
        let _ = fs::remove_dir_all(project.path("findings"));
        let arguments = format!("--cases 5000 --seed 7 --save-passing --threads {threads}");
        let mut report = hunt(&project, &arguments, 1);
        report["seconds"].take();
        report["findings"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|it| it["seconds"] = json!(0));
        (report, files(&project, "findings"))
    });
    assert_eq!(one, three);
    assert_eq!(one.1.len(), 3);
}

#[test]
fn shards_split_the_cases_and_their_folders_merge() {
    let project = project("alarm", "");
    let [a, b] =
        [1, 2].map(|it| hunt(&project, &format!("--cases 2001 --shard {it}/2 --out {it}"), 1));
    assert_eq!((&a["cases"], &b["cases"]), (&json!(1001), &json!(1000)));
    let [a, b] =
        [1, 2].map(|it| hunt(&project, &format!("--cases 2000 --shard {it}/2 --out {it}"), 1));
    assert_ne!(a["entries"], b["entries"]);
    // Both shrink to one case, which then has one name.
    assert_eq!(files(&project, "1"), files(&project, "2"));
    assert_has(&project.run("hunt --shard 0/2", 2), "I from 1 to N");
}

#[test]
fn a_runaway_is_reported_apart_and_passing_cases_reach_the_rare_branch() {
    let project = project("", "");
    let text = project.run(&format!("hunt {PORT} --cases 6000 --save-passing"), 0);
    assert_has(&text, "not compared: the original could not run `wait`");
    assert_has(&text, "other cases may still differ");
    project.run(&format!("replay findings {PORT}"), 0);
    for mistake in ["magic", "alarm"] {
        project.write("port.sh", format!("exec python3 port.py {mistake}"));
        project.run(&format!("replay findings {PORT}"), 1);
    }
}

#[test]
fn values_stay_in_their_ranges() {
    let ranges = "key = [0, 0x12345677]\nload = [-5, 1233]\n\"wait.ticks\" = [8, 9]";
    let report = hunt(&project("magic alarm", ranges), "--cases 6000", 0);
    assert_eq!((&report["status"], &report["faults"]), (&json!("none_found"), &json!([])));
    let ranges = "load = [0, 1234]\n\"noise[*]\" = [5, 5]\n\"noise[1]\" = [0, 9]";
    let report = hunt(&project("alarm", ranges), "--cases 6000 --first", 1);
    let expected = json!({ "load": "1234", "noise[0]": "5", "noise[2]": "5" });
    assert_eq!(findings(&report)[0]["injected"], expected);
    assert!(report["cases"].as_u64() < Some(6000));
}

#[test]
fn a_bad_range_is_refused_with_its_place() {
    for (line, message) in [
        ("laod = [0, 1]", "no field or argument `laod`; did you mean `load`?"),
        ("load = [2, 1]", "the range is empty"),
        ("load = [0, 40000]", "40000 is outside the range of i16"),
        ("load = [0, 1.5]", "1.5 is not a value of type i16"),
        ("load = 3", "[LOWEST, HIGHEST]"),
        ("wait.ticks = [0, 1]", "in quotes"),
    ] {
        let text = project("", line).run("hunt", 2);
        assert_has(&text, "parity.toml:17:");
        assert_has(&text, message);
    }
}

#[test]
fn a_start_call_is_hunted_only_by_name() {
    let project = project("alarm", "[start]\ncalls = [\"weigh\"]");
    assert_eq!(hunt(&project, "--cases 1000", 0)["not_hunted"], json!(["weigh"]));
    hunt(&project, "--cases 1000 --entry weigh", 1);
}

#[test]
fn a_trace_is_a_start() {
    let project = project("magic", "");
    project.write("traces/a.csv", "case,step,entry,key\na,0,,0x12345678\na,1,weigh,\n");
    let report = hunt(&project, "--cases 1 --entry open", 1);
    assert_eq!((&report["starts"], &findings(&report)[0]["cases"]), (&json!(2), &json!(0)));
    hunt(&project, "--cases 1 --entry open --no-traces", 0);
}

#[test]
fn a_port_that_fails_on_a_legal_case_is_a_finding() {
    let report = hunt(&project("crash", ""), "--cases 6000 --entry open --first", 1);
    let finding = &findings(&report)[0];
    assert_eq!(finding["kind"], "port_failure");
    assert_eq!(finding["injected"], json!({ "key": "305419896" }));
    assert_has(finding["error"].as_str().unwrap(), "the lock broke");
}

#[test]
fn comparing_nothing_is_no_pass() {
    let text = project("unfinished", "").run(&format!("hunt {PORT} --cases 5"), 2);
    assert_has(&text, "the port never answered `wait`");
    let project = project("", "\"wait.ticks\" = [7, 7]");
    let text = project.run(&format!("hunt {PORT} --cases 9 --entry wait"), 2);
    assert_has(&text, "the original failed in 10 of 10 cases of `wait`");
    assert_has(&project.run("hunt --cases 9", 2), "it names no port");
    project.run("hunt --cases 9 --port false", 2);
}

#[test]
fn an_entry_that_the_original_cannot_run_is_no_pass_beside_others() {
    let project = project("", "\"wait.ticks\" = [7, 7]");
    let report = hunt(&project, "--cases 600", 2);
    let [reason] = &report["reasons"].as_array().unwrap()[..] else { panic!("{report:#}") };
    assert_has(reason.as_str().unwrap(), "cases of `wait`");
    assert_has(reason.as_str().unwrap(), "budget");
    hunt(&project, "--cases 600 --entry open,weigh", 0);
}

#[test]
fn an_entry_that_the_original_seldom_runs_is_no_pass() {
    let project = project("", "");
    // Now `wait` runs away unless its argument is 7.
    let code = [&CODE[..0x25], &[0x75], &CODE[0x26..]].concat();
    let program = NeWriter::default().code(&code).dgroup(&[0; 32], 32);
    project.write("TINY.EXE", program.to_bytes());
    project.write("parity.toml", TARGET.replace("HASH", &program.build().sha256()));
    project.write("traces/a.csv", "step,entry\n0,\n1,wait 7\n");
    let report = hunt(&project, "--cases 100 --entry wait", 2);
    assert!(report["compared"].as_u64() > Some(0));
    assert_has(report["reasons"][0].as_str().unwrap(), "the original failed in");
}

/// Interrupts a long hunt once `is_ready`. Gives its status and its report.
fn interrupt(project: &Project, is_ready: impl Fn() -> bool) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_parity16"));
    command.args(["hunt", "--seconds", "600", "--threads", "1", "--port-timeout", "2"]);
    command.args(["--port", ". ./port.sh"]).stdout(Stdio::piped());
    let mut child = command.current_dir(project.path("")).spawn().unwrap();
    while !is_ready() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    kill(Pid::from_raw(child.id().cast_signed()), Signal::SIGINT).unwrap();
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn an_interrupt_keeps_what_was_found() {
    let project = project("alarm", "");
    let (status, text) = interrupt(&project, || project.path("findings").exists());
    assert_has(&text, "until interrupted");
    assert_eq!(status, Some(1));
    project.run(&format!("replay findings {PORT}"), 1);
}

#[test]
fn an_interrupt_keeps_a_hang_but_not_the_wait_that_it_ends() {
    let project = project("hang", "");
    let has_hung_twice = || fs::read(project.path("hangs")).is_ok_and(|it| it.len() >= 2);
    let (status, text) = interrupt(&project, has_hung_twice);
    assert_has(&text, "the port did not answer within 2 s");
    assert_has(&text, "diverged: 1 finding");
    assert_eq!((status, files(&project, "findings").len()), (Some(1), 1));
}

#[test]
fn an_interrupt_without_a_finding_is_no_pass() {
    let project = project("announce", "");
    let (status, text) = interrupt(&project, || project.path("called").exists());
    assert_has(&text, "interrupted before it found anything");
    assert_eq!((status, project.path("findings").exists()), (Some(2), false));
}

#[test]
fn first_waits_for_one_hang() {
    let project = project("hang", "");
    let report = hunt(&project, "--cases 2000 --first --threads 1 --port-timeout 2", 1);
    assert_eq!(findings(&report)[0]["kind"], "port_failure");
    assert_eq!(project.read("hangs"), ".");
}

#[test]
fn first_finds_the_same_on_any_threads() {
    let project = project("magic alarm", "");
    let [one, three] = [1, 3].map(|threads| {
        let report = hunt(&project, &format!("--cases 6000 --first --threads {threads}"), 1);
        let [finding] = findings(&report) else { panic!("{report:#}") };
        ["file", "cases", "count"].map(|key| finding[key].clone())
    });
    assert_eq!(one, three);
}

/// The port once cleared a running game here, which the reference does not.
#[test]
fn the_pinball_port_agrees_on_a_second_start_up() {
    let out = tempfile::tempdir().unwrap();
    let mut command = assert_cmd::cargo::cargo_bin_cmd!("parity16");
    command.args(["hunt", "--no-traces", "--start", "new_game 2", "--entry", "initialize"]);
    let output = command.args(["--cases", "20", "--out"]).arg(out.path()).output().unwrap();
    // Start-up allocates its block anew, and the target does not name the pointer.
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!((output.status.code(), text.matches("blind spot:").count()), (Some(2), 1), "{text}");
    assert_has(&text, "mechanisms = \"far@dgroup:21d4\"");
    assert_has(&text, "initialize: 21 steps compared\n");
    assert_eq!(out.path().read_dir().unwrap().count(), 0, "there is a finding");
}

#[test]
fn a_column_that_its_starts_do_not_use_is_refused() {
    let project = project("", "");
    project.write("traces/t.csv", "step,entry,load,alarm\n0,,1,0\n1,weigh,1,0\n");
    let text = project.run(&format!("hunt {PORT} --cases 10"), 2);
    assert_has(&text, "ignore it with `--column alarm=`; did you mean `alarms`?");
}
