//! The projects of `new-port`, built and run as their users do.

use crate::mini::Mini;
use crate::ne_writer::NeWriter;
use crate::new_port_project::{expect, write_body};
use crate::project::assert_has;

/// `f` copies the record at 0x10 to 0x70. The function at 0x0e gives 7, and the one at 0x12 does nothing.
const CODE: &str = "1e 07 be1000 bf7000 b94a00 f3a4 cb  b80700 cb  cb";
/// Every type, under names that some language cannot take as they are.
const DECLARATIONS: &str = r#"
entries.match = { at = "seg1:e", convention = "c", result = "i16", args = ["state: u8", "var in: state", "const i8[2][2]"] }
entries.rand = { at = "seg1:12", convention = "c", args = ["var call: cstring[4]", "var i16[2]", "var x: i16 = 5"] }
structs.point = { size = 4, fields = { x = "i16@0", "for" = "u16@2" } }

[structs.state]
size = 74

[structs.state.fields]
small = "i8@0"
flag = "bool@1"
long = "i32@2"
real = "real48@6"
float = "f32@12"
double = "f64@16"
wide = "f80@24"
comp = "comp@34"
far = "far@42"
raw = "bytes[3]@46"
self = "string[4]@49"
c = "cstring[4]@54"
grid = "point[2][2]@58"

[fields]
from = "state@dgroup:10"
to = "state@dgroup:70"
x = "u16@dgroup:d0"
"seats[2].größe" = "u32@dgroup:d2"
long = "u8[40]@dgroup:d8"
"#;
const RECORD: &str = r#"-3,2,-70000,0.4,1.5,-2.25,3.5,-9000000000,dgroup:0010,0x0102ff,"a,\x00 ","b\x22",1,2,3,4,5,6,7,65535"#;

fn project() -> Mini {
    let code = hex::decode(CODE.replace(' ', "")).unwrap();
    let mini = Mini::with_data(NeWriter::default().code(&code), 0x100, DECLARATIONS);
    let names =
        "small flag long real float double wide comp far raw self c grid[1][0].for".split(' ');
    let header: String = names.map(|it| format!(",from.{it}")).collect();
    let start =
        r#",-3,2,-70000,0.4,1.5,-2.25,3.5,-9000000000,dgroup:0010,0x0102ff,"""a,\x00 """,b,9"#;
    let calls =
        ["f".to_owned(), format!("match 200 {RECORD} 1,-2,3,-4"), r#"rand "ab" 1,-1"#.into()];
    let rows = calls.iter().zip(1..).map(|(call, step)| {
        format!("a,{step},\"{}\"{}\n", call.replace('"', "\"\""), ",".repeat(13))
    });
    let rows: String = rows.collect();
    mini.project.write("s.csv", format!("case,step,entry{header}\na,0,{start}\n{rows}"));
    mini.project.run("record s.csv --on emulator -o traces/t.csv", 0);
    mini
}

/// Each body is given with the name of its file.
fn check_language(language: &str, check: &str, bodies: [(&str, &str); 3], mistake: &str) {
    let mini = project();
    assert_has(&mini.project.run(&format!("new-port --language {language}"), 0), check);
    let folder = mini.project.path("port");
    let text = expect(&folder, check, false, &["not ported", "`f`", "`match`", "`rand`"]).unwrap();
    assert!(!text.contains("warning") && !text.contains("port: equal"), "{text}");
    for (file, body) in bodies {
        write_body(&folder.join(file), body).unwrap();
        expect(&folder, &format!("ONLY=entry:f {check}"), true, &["selection equal"]).unwrap();
    }
    expect(&folder, check, true, &["emulator: equal", "port: equal"]).unwrap();
    let edit = format!("sed -i '{mistake}' {}; {check}", bodies[1].0);
    expect(&folder, &edit, false, &["diverged"]).unwrap();
}

#[test]
fn a_rust_project_takes_every_type() {
    let bodies = [
        ("src/entries/f.rs", "    state.to = state.from.clone();\n    Ok(())\n"),
        (
            "src/entries/match_.rs",
            "    Ok(i16::from(state_ / 100) + i16::from(a3[1][0] - a3[0][1]))\n",
        ),
        ("src/entries/rand.rs", "    Ok(5)\n"),
    ];
    check_language("rust", "cargo test parity", bodies, r"s/a3\[1\]\[0\]/a3[1][1]/");
}

#[test]
fn a_python_project_takes_every_type() {
    let bodies = [
        ("entries/f.py", "    state.to = state.from_\n"),
        ("entries/match.py", "    return state_ // 100 + a3[1][0] - a3[0][1], in_\n"),
        ("entries/rand.py", "    return call_, a2, (Real48(2) * Real48('2.5')).trunc()\n"),
    ];
    check_language("python", "make parity", bodies, r"s/a3\[1\]\[0\]/a3[1][1]/");
}

#[test]
fn a_c_project_takes_every_type() {
    let bodies = [
        ("entries/f.c", "    state->to = state->from;\n    return P16_RETURNED;\n"),
        (
            "entries/match.c",
            "    *returned = state_ / 100 + a3[1][0] - a3[0][1];\n    return P16_RETURNED;\n",
        ),
        (
            "entries/rand.c",
            "    *x = (int16_t)borland_to_double(borland_from_long(5));\n    return P16_RETURNED;\n",
        ),
    ];
    check_language("c", "make parity", bodies, r"s/a3\[1\]\[0\]/a3[1][1]/");
}

#[test]
fn the_example_s_target_gives_a_project_that_runs() {
    let mini = project();
    let commands = "parity16 example demo; cd demo; parity16 new-port --language python
        parity16 replay traces/measured.csv --port 'python3 port/port.py'";
    expect(
        &mini.project.path(""),
        commands,
        false,
        &["emulator: equal", "not ported", "`substep`"],
    )
    .unwrap();
    let listing = mini.project.read("demo/port/disassembly/timer.asm");
    for part in ["ball_count  ", "substep:", "; ball_count\n", "; the entry substep\n"] {
        assert_has(&listing, part);
    }
    assert_has(
        &mini.project.read("demo/port/state.py"),
        "return borland.Random(self, \"rand_seed\")",
    );
}

#[test]
fn a_second_run_follows_the_target_and_loses_nothing() {
    let mini = Mini::new("cb cb cb", "fields.x = 'u16@dgroup:10'\nentries.g.at = 'seg1:1'");
    let project = &mini.project;
    assert_has(&project.run("new-port", 2), "give --language");
    project.run("new-port --language python", 0);
    project.write("port/entries/f.py", "mine");
    project.write("port/entries/g.py", "mine too");
    project.write("port/port.py", "edited");
    assert!(!project.run("new-port", 0).contains("To write"));
    assert_eq!(project.read("port/port.py"), "edited");

    mini.declare("fields.score = 'u16@dgroup:10'\nentries.h.at = 'seg1:2'");
    assert_has(&project.run("new-port", 2), "port/port.py was edited and is now out of date");
    assert_has(&project.read("port/state.py"), "x: int");
    std::fs::remove_file(project.path("port/port.py")).unwrap();
    let text = project.run("new-port", 0);
    assert_has(&text, "To write: port/entries/h.py");
    assert_has(&text, "port/entries/g.py belongs to no entry");
    assert_has(&project.read("port/state.py"), "score: int");
    assert_eq!(
        [project.read("port/entries/f.py"), project.read("port/entries/g.py")],
        ["mine", "mine too"]
    );
    assert!(!project.path("port/disassembly/g.asm").exists());

    mini.declare("entries.renamed.at = 'seg1:2'");
    assert!(!project.run("new-port", 0).contains("To write"));
    assert_has(&project.read("port/port.py"), "\"renamed\": h,");
    assert_has(&project.run("new-port --language c", 2), "has a port in another language");
}

#[test]
fn a_folder_of_someone_else_s_is_left_alone() {
    let mini = Mini::new("cb", "");
    mini.project.write("game/Cargo.toml", "mine");
    assert_has(&mini.project.run("new-port --language rust -o game", 2), "game/Cargo.toml exists");
    assert_eq!(std::fs::read_dir(mini.project.path("game")).unwrap().count(), 1);
}

#[test]
fn the_traces_beside_the_target_are_found_from_the_project() {
    let mini = Mini::new("ff061000 cb", crate::mini::X);
    mini.record(&["f"]);
    let commands = "mkdir port; cd port; parity16 replay --target ../parity.toml";
    expect(&mini.project.path(""), commands, true, &["../traces/t.csv"]).unwrap();
}
