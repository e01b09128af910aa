//! `parity16 symbols`, and the names that a program brings with it.

use parity16::image::ne::RelocationKind;

use crate::ne_writer::import;
use crate::project::{Project, assert_has};
use crate::symbol_writer::{Debug, Sym, program};

/// Has A.EXE with debug data, and a target for it whose names the debug data has too.
fn with_debug_data() -> Project {
    let (project, mut debug) = (Project::new(), Debug::default());
    debug.symbols.push(("SetTimer", 0, 1, 0x20, 0));
    let writer = program().code(&[0x55, 0x8b, 0xec, 0x9a, 0, 0, 0, 0, 0x5d, 0xcb]);
    let writer = writer.relocate(RelocationKind::FarPointer, import("USER", 10), &[4]);
    let bytes = debug.behind(&writer);
    let hash = parity16::image::ne::NeFile::parse(bytes.clone()).unwrap().sha256();
    project.write("A.EXE", bytes);
    project.write(
        "parity.toml",
        format!(
            "version = 1
             program = {{ file = 'A.EXE', sha256 = '{hash}' }}
             objects = {{ score = {{ size = 4 }} }}
             fields = {{ points = 'u16@_score', v_0012 = 'u16@dgroup:0012', inner = 'u16@score+2' }}
             [entries]
             tick = {{ at = 'seg1:0048', result = 'u16' }}
             step = {{ at = 'TBall.Move' }}
             part = {{ at = 'Tick+3', until = ['Tick+6'] }}"
        ),
    );
    project
}

#[test]
fn debug_data_is_used_with_no_option() {
    let project = with_debug_data();
    assert_has(&project.run("disasm A.EXE Move", 0), "; GAME.PAS:9");
    assert_has(&project.run("functions A.EXE --all", 0), "TBall.Move");
    std::fs::remove_file(project.path("parity.toml")).unwrap();
    assert_has(&project.run("disasm A.EXE Move", 0), "call 1000:0018 Tick");
}

#[test]
fn debug_data_takes_no_name_from_an_entry_or_an_import() {
    let project = with_debug_data();
    assert_eq!(project.run("call A.EXE tick", 0), project.run("call tick", 0));
    assert_has(&project.run("functions A.EXE --all --calls SetTimer", 0), "1010:0000");
    let text = project.read("parity.toml") + "\n[start]\nstop_at = 'SetTimer'";
    let target = parity16::spec::Target::parse(&text, &project.path("parity.toml")).unwrap();
    assert_has(&format!("{:?}", target.stop_at), "USER");
}

#[test]
fn damaged_debug_data_gives_one_warning_and_stops_nothing() {
    let project = Project::new();
    project.write("A.EXE", Debug { version: 0x500, ..Debug::default() }.behind(&program()));
    for command in ["info A.EXE", "disasm A.EXE WndProc", "init A.EXE -o a.toml"] {
        let text = project.run(command, 0);
        assert_eq!(
            text.matches("warning: the program's debug data is left out").count(),
            1,
            "{text}"
        );
    }
}

#[test]
fn init_finds_the_sym_file_beside_the_program() {
    let project = Project::new();
    project.write("A.EXE", program().to_bytes());
    project.write("a.sym", Sym::default().to_bytes());
    project.run("init A.EXE -o a.toml", 0);
    assert_has(
        &project.run("symbols A.EXE --target a.toml", 0),
        "1000:0010  function  linker   _tick",
    );
}

#[test]
fn ghidra_gets_one_name_for_each_place_and_none_that_it_has() {
    let project = with_debug_data();
    project.write("a.map", "Publics by Value\n0001:0030 Bät::spin(int, int)\n0001:0033 loop\n");
    project.write("a.csv", "Name,Location\nmine,1000:0038\nFUN_1000_0040,1000:0040\n");
    project.run("symbols A.EXE --symbols a.map --symbols a.csv --format ghidra -o names.txt", 0);
    let expected = "WndProc 1000:0008 f
step 1000:0010 f
Tick 1000:0018 f
part 1000:001b l
SetTimer 1000:0020 f
Bat::Bat 1000:0028 f
B_t::spin(int,_int) 1000:0030 f
loop 1000:0033 l
Bat::hit 1000:0040 f
tick 1000:0048 f
points 1008:0010 l
";
    assert_eq!(project.read("names.txt"), expected);
    let json: serde_json::Value =
        serde_json::from_str(&project.run("symbols A.EXE --format json", 0)).unwrap();
    let first = serde_json::json!({ "address": "1000:0008", "name": "WNDPROC", "function": true, "source": "export" });
    assert_eq!((&json["version"], &json["symbols"][0]), (&1.into(), &first));
}

#[test]
fn the_runtime_is_named_without_any_symbols() {
    let project = Project::new();
    project.write("P.EXE", include_bytes!("../../golden/reference/PINREF.EXE"));
    project.write("P.MAP", include_bytes!("../../golden/reference/PINREF.MAP"));
    let named = project.run("symbols P.EXE --symbols P.MAP --format ghidra", 0);
    let seed = named.lines().find_map(|it| it.strip_prefix("RandSeed ")).unwrap();
    let bare = project.run("symbols P.EXE --format ghidra", 0);
    assert_has(&bare, &format!("runtime_seed {seed}\n"));
    assert!(bare.lines().any(|it| it.starts_with("runtime_random_int ") && it.ends_with(" f")));
}

#[test]
fn no_input_is_replaced_and_no_other_file_without_force() {
    let project = with_debug_data();
    project.write("a.csv", "Name,Location\nmine,1000:0038\n");
    for input in ["A.EXE", "parity.toml", "a.csv"] {
        let text = project.run(&format!("symbols A.EXE --symbols a.csv -o {input} --force"), 2);
        assert_has(&text, "which this command needs");
    }
    assert_has(&project.run("symbols A.EXE -o good.csv", 2), "give --force");
    assert_eq!(project.read("good.csv"), project.trace);
    project.run("symbols A.EXE -o good.csv --force", 0);
    assert_has(&project.read("good.csv"), "TBall.Move");
}
