//! `--port`, with ports that work and ports that fail in each way.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::sys::stat::Mode;
use nix::unistd::{Pid, mkfifo};

use crate::project::{Project, assert_has};

const REPLAY: &str = "replay good.csv --on port --port ./port.sh";

/// A shell port that answers the first call rightly, and meets the second with `action`.
fn port(action: &str) -> String {
    format!(
        "while read -r word entry rest; do case $word/$entry in
            parity16/*) echo parity16 1 ;;
            begin/) echo has x; echo ready ;;
            call/tick) echo set 0 -1; echo event beep -1; printf 'done -1\\r\\n\\n' ;;
            call/share) echo 'last words' >&2; {action} ;;
        esac; done"
    )
}

fn project(script: &str) -> Project {
    let project = Project::new();
    install(&project, script);
    project
}

pub fn install(project: &Project, script: &str) {
    // Written by another process, or a fork of a parallel test could keep it busy.
    project.write("script", format!("#!/bin/sh\n{script}\n"));
    let mut install = Command::new("install");
    assert!(
        install
            .args(["script", "port.sh"])
            .current_dir(project.path(""))
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn a_failing_port_is_reported_with_case_step_and_stderr() {
    let project = Project::new();
    for (action, cause) in [
        ("exit 3", "ended without an answer (exit status: 3)"),
        ("sleep 600 & exit 0", "ended without an answer (exit status: 0)"),
        ("kill -s KILL $$", "ended without an answer"),
        ("echo hello", "printed `hello`: expected `set`, `event`, `done` or `fail`"),
        (r"printf '\377\033[2J\n'", "it is not UTF-8"),
        ("echo set 1 0", "no field has that number"),
        ("echo set 0", "`x` is given no value"),
        ("echo set 0 32768", "field `x`: `32768` is outside the range of i16"),
        ("echo done 65536", "outside the range of u16"),
        ("echo done", "the result of `share`"),
        ("echo event boop 1", "the target has no event `boop`"),
        ("echo fail not written yet", "`fail not written yet`: it cannot answer"),
        ("cat /dev/zero", "longer than the limit of 1048576 bytes"),
    ] {
        install(&project, &port(action));
        let report = project.run(REPLAY, 2);
        for part in ["case `walk`, step 2", cause, "last words"] {
            assert_has(&report, part);
        }
        assert!(!report.contains('\x1b'));
    }
}

#[test]
fn a_port_that_never_finishes_its_answer_runs_out_of_time() {
    for action in ["sleep 600", "printf 'done 25'; sleep 600", "yes set 0 1"] {
        let report = project(&port(action)).run(&format!("{REPLAY} --port-timeout 2"), 2);
        for part in ["step 2", "did not answer within 2 s", "flush its output", "last words"] {
            assert_has(&report, part);
        }
    }
}

#[test]
fn a_port_that_closes_its_output_is_not_waited_for() {
    let project = project(&port("exec >&-; sleep 600"));
    let report = project.run("replay good.csv --on port --port exec\t./port.sh", 2);
    assert_has(&report, "step 2: the port closed its output");
}

#[test]
fn a_bad_opening_is_refused() {
    let project = Project::new();
    for (script, cause) in [
        ("no-such-program", "no-such-program"),
        ("echo Welcome", "printed `Welcome`: expected `parity16 1`"),
        ("echo parity16 2", "speaks version 1"),
        ("echo parity16 1; echo has sead", "no such field; did you mean `seed`?"),
        ("echo parity16 1; echo has x; echo has X", "named that field before"),
    ] {
        install(&project, script);
        assert_has(&project.run(REPLAY, 2), cause);
    }
    assert_has(&project.run(&format!("{REPLAY} --port-timeout 0"), 2), "above 0");
    assert_has(&project.run("replay good.csv --on emulator --port true", 2), "not among");
}

#[test]
fn the_port_is_told_the_target_and_only_what_changed() {
    let project = project(
        "tee heard | while read -r word rest; do case $word in
            parity16) echo parity16 1 restore ;;
            begin) echo has speed; echo has x; echo ready ;;
            call) echo done E200 ;;
        esac; done",
    );
    project.write(
        "s.csv",
        "case,step,entry,x,speed\na,0,,1,1.5\na,1,tick,,\nb,0,,2,1.5\nb,1,share 0x10,,\n",
    );
    project.run("record s.csv --on port --port ./port.sh -o out.csv", 0);
    let expected = "parity16 1 restore log
field x i16\nfield speed real48\nfield seed u32\nfield limit u16\nfield name string[15]
entry tick -> i16\nentry share u16 -> u16\nentry hang ->\nevent beep i16\nbegin
reset\nset 0 0x810000000040\nset 1 1\ncall tick
reset\nrestore\nset 1 2\ncall share 16\n";
    assert_eq!(project.read("heard"), expected);
}

#[test]
fn a_target_cannot_start_a_command() {
    let project = project("touch started");
    project.write("parity.toml", format!("port = './port.sh'\n{}", project.read("parity.toml")));
    project.run("replay good.csv", 2);
    assert!(!project.path("started").exists());
}

#[test]
fn the_ports_children_end_however_parity16_does() {
    for signal in [None, Some(Signal::SIGINT), Some(Signal::SIGKILL)] {
        let then = if signal.is_some() { "wait" } else { "echo done 0" };
        let action = format!("exec 3>alive; trap '' INT TERM; sleep 600 & echo >&3; {then}");
        let project = project(&port(&action));
        project.write("s.csv", "case,step,entry\na,0,\na,1,share 1\n");
        mkfifo(&project.path("alive"), Mode::S_IRWXU).unwrap();
        let mut parity16 = Command::new(env!("CARGO_BIN_EXE_parity16"))
            .args(
                "record s.csv --on port --port ./port.sh --port-timeout 600 -o out.csv".split(' '),
            )
            .current_dir(project.path(""))
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut alive = BufReader::new(std::fs::File::open(project.path("alive")).unwrap());
        alive.read_line(&mut String::new()).unwrap();
        kill(Pid::from_raw(parity16.id().cast_signed()), signal).unwrap();
        let status = signal.map_or(Some(0), |it| (it == Signal::SIGINT).then_some(2));
        assert_eq!(parity16.wait().unwrap().code(), status);
        // The pipe ends when the last process that holds it does.
        let (sender, ended) = std::sync::mpsc::channel();
        std::thread::spawn(move || sender.send(alive.read_to_end(&mut Vec::new()).is_ok()));
        assert_eq!(ended.recv_timeout(std::time::Duration::from_secs(60)), Ok(true), "{signal:?}");
    }
}

#[test]
fn the_c_example_passes_as_c_and_cpp_and_fails_with_a_mistake() {
    let project = Project::new();
    let source = std::fs::read_to_string("examples/tiny/port.c").unwrap();
    for (compiler, standard, edit, status, part) in [
        ("gcc", "-std=c99", ("", ""), 0, "port: equal"),
        ("g++", "-std=c++11", ("", ""), 0, "port: equal"),
        ("gcc", "-std=c99", ("x + 1", "x + 2"), 1, "port: diverged"),
        ("gcc", "-std=c99", ("p16_result(x)", "speed[1]++; p16_result(x)"), 1, "got 810100000040"),
        ("gcc", "-std=c99", ("P16_SIGNED", "P16_UNSIGNED"), 2, "x: the value does not fit"),
    ] {
        project.write("port.c", source.replace(edit.0, edit.1));
        let mut build = Command::new(compiler);
        build.args([
            standard,
            "-Wall",
            "-Wextra",
            "-Werror",
            "-pedantic",
            "-Icrates/borland-c/include",
        ]);
        build.arg(project.path("port.c")).arg("-o").arg(project.path("port"));
        assert!(build.status().unwrap().success());
        assert_has(&project.run("replay good.csv --port ./port", status), part);
    }
}
