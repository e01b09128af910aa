//! The reports of `replay` for both forms of the port.

use std::process::Command;

use crate::project::{ECHO, Project, serving, this_program};

const HEADER: &str = "case,step,entry,x,small[0],small[1],flag,real,single,double,extended,whole,\
    name,path,raw,pointer,answers";
const START: &str = "40,-128,5,1,-5.28,0x0100807f,-0.0,0x0100000000000080ff7f,-9223372036854775807,\
    \"\"\"a b,\\x22\\xe9\"\"\",c:,0x00ff,dgroup:0020,";

fn run(project: &Project, mistake: &str, command: &str, more: &[&str]) -> (i32, String) {
    let mut program = Command::new(this_program());
    program.args(["inside", mistake]).args(command.split(' ')).args(more);
    let output = program.current_dir(project.folder()).env("NO_COLOR", "1").output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), text)
}

/// A project with the emulator's trace of these calls, each in a case of its own.
fn recorded(calls: &[&str]) -> Project {
    let project = Project::new();
    let cases = calls.iter().zip(0..).map(|(call, case)| {
        let (call, answers) = call.split_once('|').unwrap_or((call, ""));
        let (call, unchanged) = (call.replace('"', "\"\""), ",".repeat(14));
        format!("{case},0,,{START}\n{case},1,\"{call}\"{unchanged}{answers}\n")
    });
    project.write("script.csv", format!("{HEADER}\n{}", cases.collect::<String>()));
    let (status, text) = run(&project, "none", "record script.csv --on emulator -o t.csv", &[]);
    assert_eq!(status, 0, "{text}");
    project
}

fn of_every_entry() -> Project {
    recorded(&["keep", ECHO, "tick|ticks 2", "share 4", "share 0", "keep"])
}

/// The status and the report inside parity16, and then behind `serve`.
fn replays(project: &Project, mistake: &str) -> [(i32, String); 2] {
    let served = run(project, "panic", "replay t.csv --port", &[&serving(mistake)]);
    [run(project, mistake, "replay t.csv", &[]), served]
}

pub fn a_right_port_is_equal_even_if_it_prints() {
    let project = of_every_entry();
    let [inside, served] = replays(&project, "none");
    assert!(inside.0 == 0 && inside.1.contains("port: equal"), "{}", inside.1);
    assert_eq!(inside, served);
    assert_eq!(inside, replays(&project, "prints")[1]);
}

pub fn each_mistake_gets_the_same_verdict() {
    let project = of_every_entry();
    let fields = "small flag real single double extended whole name path raw pointer";
    let others = [
        ("grid", "4,5,255,1,2,3"),
        ("pair", "0x010203040506,1008:0012"),
        ("error", "E200"),
        ("illegal", "got not legal (no such done)"),
        ("asks", "2 of ticks"),
        ("silent", "beep 42"),
    ];
    for (mistake, sign) in fields.split(' ').map(|it| (it, it)).chain(others) {
        let [inside, served] = replays(&project, mistake);
        assert!(inside.0 == 1 && inside.1.contains(sign), "{mistake}: {}", inside.1);
        assert_eq!(inside, served, "{mistake}");
    }
}

pub fn a_port_that_gives_no_answer_is_never_equal() {
    let [inside, served] = replays(&recorded(&["keep", "later", "share 4"]), "none");
    assert!(inside.0 == 2 && inside.1.contains("later"), "{}", inside.1);
    assert_eq!(inside, served);
    for (status, text) in replays(&recorded(&["keep"]), "panic") {
        assert!(status == 2 && text.contains("panicked"), "{text}");
    }
}
