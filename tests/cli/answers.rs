//! Recorded answers, through each command that takes a trace.

use std::process::Command;

use parity16::play::{Lockstep, Original, Recorder, Verdict};
use parity16::{Fields, Port, PortCall, PortError};

use crate::clock;
use crate::described::described_with;
use crate::mini::{Mini, X};
use crate::project::{Project, assert_has};

/// The first call has an answer to spare.
const SCRIPT: &str = "case,step,entry,answers,x
a,0,,,5
a,1,tick,ticks 1234|ticks 9,
a,2,point,\"cursor 10,-20\",
a,3,time,time 1 0x102,
a,4,tick,ticks 1,
";

fn declare(project: &Project, declarations: &str) {
    let hash = clock::program().build().sha256();
    let head = format!("version = 1\nprogram = {{ file = 'TINY.EXE', sha256 = '{hash}' }}");
    project.write("parity.toml", format!("{head}\n{declarations}"));
}

/// It has `traces/t.csv`, and the port `./port`.
fn project() -> Project {
    let project = Project::new();
    project.write("TINY.EXE", clock::program().to_bytes());
    declare(&project, &[clock::ENTRIES, clock::RECORDED].concat());
    project.write("s.csv", SCRIPT);
    project.run("record s.csv --on emulator -o traces/t.csv", 0);
    project.write("port.c", clock::PORT);
    let mut shell = Command::new("sh");
    let compiled =
        shell.args(["-c", &clock::compile_port()]).current_dir(project.path("")).status();
    assert!(compiled.unwrap().success());
    project
}

#[test]
fn a_trace_keeps_the_answers_that_were_taken() {
    let project = project();
    let trace = project.read("traces/t.csv");
    assert_has(&trace, "x,cursor[0],cursor[1],seconds,result,calls,answers,digest");
    for row in ["tick,1239,,,,,,ticks 1234,0x", ",,10,-20,,,,\"cursor 10,-20\"", "258,,,time 1 258"]
    {
        assert_has(&trace, row);
    }
    // It is known for what `record` wrote, and so replaced.
    project.run("record s.csv --on emulator -o traces/t.csv", 0);
    project.run("record s.csv --on port --port ./port -o port.csv", 0);
    project.run("diff traces/t.csv port.csv", 0);
    assert!(!project.trace.contains("answers"));
}

#[test]
fn every_command_gives_them_to_the_port() {
    let project = project();
    for command in ["replay", "audit", "inspect traces/t.csv", "hunt --cases 300"] {
        project.run(&format!("{command} --port ./port"), 0);
        assert_has(&project.run(&format!("{command} --port ./port\t2"), 1), "2 of ticks");
        assert_has(&project.run(&format!("{command} --port ./port\t0"), 1), "1 of ticks");
    }
    let text = project.run("inspect traces/t.csv --port ./port\t0 --save one.csv", 1);
    assert_has(&text, "answers: ticks 1234");
    project.run("replay one.csv --port ./port", 0);
    project.run("inspect traces/t.csv --port ./port --html page.html", 0);
    assert_has(&project.read("page.html"), "point | cursor 10,-20");
    assert_has(&project.run("record s.csv --on port --port ./port\t2 -o x.csv", 2), "`ticks`");
}

#[test]
fn a_port_without_the_capability_cannot_be_judged() {
    let project = project();
    project.write("old.sh", "./port | sed -u 's/ answers$//'");
    for command in ["replay", "hunt --cases 50"] {
        assert_has(
            &project.run(&format!("{command} --port sh\told.sh"), 2),
            "capability `answers`",
        );
    }
}

#[test]
fn the_original_has_to_take_just_the_answers_of_its_row() {
    let project = project();
    let trace = project.read("traces/t.csv");
    assert_has(&project.replay(&trace.replace("ticks 1,", ","), 2), "hold 0 answers");
    assert_has(&project.replay(&trace.replace("ticks 1,", "ticks 1|ticks 2,"), 1), "2 of ticks");
    assert_has(&project.replay(&trace.replace("ticks 1,", "tick 1,"), 2), "did you mean `ticks`");
    assert_has(&project.replay(&trace.replace("ticks 1,", "ticks 2,"), 1), "1241");
}

#[test]
fn a_hunt_that_runs_out_of_answers_neither_passes_nor_finds() {
    let text = project().run("hunt --cases 50 --no-traces --port ./port", 2);
    assert_has(&text, "`tick` ran out of answers");
    assert!(!text.contains("diverged"), "{text}");
}

#[test]
fn a_hunt_gives_a_loop_as_many_as_it_takes() {
    // mov cx, [x]; and cx, 63; jcxz end; again: call read; loop again; end: retf; read: ret
    let mini = Mini::new(
        "8b0e1000 83e13f e305 e80300 e2fb cb c3",
        "fields.x = 'u16@dgroup:10'
        functions.'seg1:f' = { args = [], result = 'u16', recorded = 'key' }",
    );
    mini.project.write("s.csv", "case,step,entry,x,answers\na,0,,1,\na,1,f,,key 7\n");
    mini.project.run("record s.csv --on emulator -o traces/t.csv", 0);
    for (mask, status) in [(63, 0), (31, 1)] {
        mini.port(&["x"], &format!("for i in $(seq $((x & {mask}))); do echo asked key; done"));
        let script = mini.project.read("port.sh").replace("parity16 1", "parity16 1 answers");
        mini.project.write("port.sh", script);
        mini.judge(crate::mini::HUNT, status);
    }
}

#[test]
fn a_substep_is_given_the_answers_that_it_took() {
    // f: call g; call g; retf; g: int 16h; add [x], ax; ret
    let mini = Mini::new(
        "e80400 e80100 cb cd16 01061000 c3",
        "fields.x = 'u16@dgroup:10'\nentries.f.substeps = 'g'\nentries.g.at = 'seg1:7'
        interrupts.16 = { result = 'u16', recorded = 'key' }",
    );
    mini.project.write("s.csv", "case,step,entry,answers\na,0,,\na,1,f,key 1|key 20\n");
    mini.project.run("record s.csv --on emulator -o t.csv", 0);
    // It keeps only a key's last digit.
    mini.port(&["x"], "for key in $keys; do echo asked key; x=$((x + key % 10)); done; keys=");
    let script = mini.project.read("port.sh").replace("parity16 1", "parity16 1 answers");
    let script = script.replace("reset/)", "answer/*) keys=\"$keys $value\" ;; reset/)");
    mini.project.write("port.sh", script);
    let text = mini.judge("inspect t.csv", 1);
    assert_has(&text, "substep 2 of 2");
    assert_has(&text, "answers: key 20\n");
}

#[test]
fn a_filled_buffer_that_is_no_field_is_a_blind_spot() {
    let project = project();
    let entries = clock::ENTRIES.replace("cursor = 'i16[2]@dgroup:14', ", "");
    declare(&project, &[&entries, clock::RECORDED].concat());
    project.run("record s.csv --on emulator -o blind.csv", 0);
    assert_has(&project.run("replay blind.csv", 2), "dgroup:0014");
}

#[test]
fn a_port_is_not_blamed_for_an_answer_that_it_is_not_given() {
    let project = project();
    declare(&project, &[clock::ENTRIES, "imports.GetTickCount.returns = 0"].concat());
    project.write("s.csv", "case,step,entry,answers\na,0,,\na,1,tick,GetTickCount 3\na,2,tick,\n");
    project.run("record s.csv --on emulator -o real.csv", 0);
    assert_has(&project.read("real.csv"), "a,1,tick,3,,,GetTickCount 3,");
    project.run("replay real.csv", 0);
    assert_has(&project.run("replay real.csv --port ./port\t0", 2), "`GetTickCount 3` in place");
}

#[test]
fn a_port_that_has_the_answers_built_in_is_not_equal() {
    // f: call read; add [x], ax; retf; read: ret
    let target = |stub| format!("{X}functions.'seg1:8' = {{ args = [], result = 'u16', {stub} }}");
    let script = "case,step,entry,answers\na,0,,\na,1,f,key 7\n";
    let mini = described_with("e80500 01061000 cb c3", &target("recorded = 'key'"), script);
    mini.port(&["x"], "x=$((x + 7))");
    mini.declare(&target("returns = 0"));
    mini.assert_replays(2, "`seg1:8 7` in place of what the target says");
    mini.project.run("start-values", 0);
    std::fs::rename(mini.project.path("TINY.EXE"), mini.project.path("away")).unwrap();
    assert_has(&mini.judge("replay", 2), "`seg1:8 7` in place of what the target says");
    std::fs::rename(mini.project.path("away"), mini.project.path("TINY.EXE")).unwrap();

    mini.declare(&target("returns = 7"));
    mini.judge("replay", 0);
    mini.port(&["x"], "x=$((x + 8))");
    mini.judge("replay", 1);
}

#[test]
fn answers_that_change_nothing_can_be_ignored() {
    // f: call read; inc word [x]; retf; read: ret
    let target = |stub| format!("{X}functions.'seg1:8' = {{ args = [], result = 'u16', {stub} }}");
    let script = "case,step,entry,answers\na,0,,\na,1,f,key 7\n";
    let mini = described_with("e80500 ff061000 cb c3", &target("recorded = 'key'"), script);
    mini.port(&["x"], "x=$((x + 1))");
    mini.declare(&target("returns = 0"));
    mini.judge("replay", 2);
    mini.project.run("record traces/t.csv --on emulator --column answers= -o plain.csv", 0);
    mini.judge("replay plain.csv", 0);
    mini.judge("replay --column answers=", 0);
}

#[test]
fn diff_never_repeats_an_answer() {
    let project = project();
    let trace = |last: &str| {
        format!("step,entry,x,calls,answers,digest\n0,,1,,,\n1,f,2,,key 1,\n2,f,3,,{last},\n")
    };
    project.diff(&trace("key 1"), &trace("key 0x1"), 0);
    assert_has(&project.diff(&trace("key 1"), &trace(""), 1), "answers");
    let [a, b] = ["key 1", ""].map(|it| trace(it).replace("calls,", "y,"));
    assert_has(&project.diff(&a, &b, 2), "between `calls` and `digest`");
}

#[test]
fn a_field_named_answers_keeps_its_column() {
    let mini = Mini::new("ff061000 cb", "fields.answers = 'u16@dgroup:10'");
    mini.project.write("s.csv", "case,step,entry,answers\na,0,,4\na,1,f,\n");
    mini.project.run("record s.csv --on emulator -o t.csv", 0);
    assert_has(&mini.project.read("t.csv"), "entry,answers,result,calls,digest");
    mini.project.run("replay t.csv", 0);
    mini.project.write("theirs.csv", "case,step,entry,answers\na,0,,4\na,1,f,6\n");
    mini.project.run("replay theirs.csv", 1);
    assert_has(&mini.project.run("diff t.csv theirs.csv", 1), "answers");
    mini.declare(
        "fields.answers = 'u16@dgroup:10'\ninterrupts.16 = { result = 'u16', recorded = 'key' }",
    );
    assert_has(&mini.project.run("replay t.csv", 2), "rename that field");
}

#[derive(Clone, Default)]
struct Game {
    x: u16,
    cursor: [i16; 2],
    seconds: u16,
    reads: usize,
}

impl Port for Game {
    fn fields(&mut self, fields: &mut Fields<'_>) {
        fields.field("x", &mut self.x);
        fields.array("cursor", &mut self.cursor);
        fields.field("seconds", &mut self.seconds);
    }

    fn call(&mut self, call: &mut PortCall<'_>) -> Result<(), PortError> {
        match call.entry() {
            "point" => self.cursor = call.answer("cursor")?,
            "time" => (_, self.seconds) = call.answer::<(u16, u16)>("time")?,
            _ => {
                for _ in 0..self.reads {
                    self.x += call.answer::<u16>("ticks")?;
                }
            }
        }
        Ok(())
    }
}

#[test]
fn a_rust_port_takes_them_in_a_replay_and_in_play() {
    let project = project();
    let original = Original::open(project.path("parity.toml")).unwrap();
    let game = |reads| Game { reads, cursor: [0x7777; 2], ..Game::default() };
    let checks = [0, 1, 2].map(|it| original.check(project.path("traces/t.csv"), game(it)));
    assert_eq!(checks.map(|it| it.exit_code()), [1, 0, 1]);

    let (mut played, mut recorded) = (game(1), game(1));
    let mut lockstep = Lockstep::start(&original, &mut played, &[]).unwrap();
    let mut recorder = Recorder::start(&original, &mut recorded).unwrap();
    for call in ["tick | ticks 7 | ticks 8", "point|cursor 1,2", "time | time 3 4"] {
        assert_eq!(lockstep.step(call, &mut played, Port::call), &Verdict::Equal);
        recorder.step(call, &mut recorded, Port::call).unwrap();
    }
    assert_eq!((played.x, played.cursor, played.seconds), (7, [1, 2], 4));
    assert_eq!(lockstep.step("tick", &mut played, Port::call).exit_code(), 2);
    let mut trace = Vec::new();
    recorder.write_to(&mut trace).unwrap();
    project.replay(&String::from_utf8(trace).unwrap(), 0);
}
