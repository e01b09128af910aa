//! Microsoft's .SYM files, and the MAPs of its linker.

use parity16::image::{Location, Symbols};

use crate::assert_refused;
use crate::symbol_writer::{Sym, program};

const EXPORTS_ONLY: &str = " TINY

 Start     Length     Name                   Class
 0001:0000 00050H     _TEXT                  CODE
 0003:0000 00000H     EMPTY                  DATA

 Address   Export                  Alias

 0001:0008 WndProc                 _on_message

Program entry point at 0001:0000
";

fn load_as(name: &str, bytes: impl AsRef<[u8]>) -> anyhow::Result<Symbols> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join(name), bytes)?;
    let mut symbols = Symbols::default();
    symbols.load(&folder.path().join(name), &program().build()).map(|()| symbols)
}

fn load(change: impl FnOnce(&mut Sym)) -> anyhow::Result<Symbols> {
    let mut sym = Sym::default();
    change(&mut sym);
    load_as("known-by-content", sym.to_bytes())
}

#[test]
fn every_layout_gives_the_same_names_and_lines() {
    for (line_form, segment_flags, alignment) in [(0, 0, 0), (1, 2, 1), (2, 1, 3), (1, 4, 0)] {
        let symbols =
            load(|it| *it = Sym { line_form, segment_flags, alignment, ..Sym::default() }).unwrap();
        let names: Vec<_> = symbols.iter().map(|(name, at)| format!("{at} {name}")).collect();
        assert_eq!(
            names.join(", "),
            "1000:0000 _main, 1000:0008 WndProc, 1000:0010 _tick, 1000:0020 _strlen, 1008:0010 _score"
        );
        let lines = [0, 2, 3, 8, 0x15, 0x16].map(|it| symbols.line(Location::new(1, it)));
        let line = |number| Some(("GAME.C", number));
        assert_eq!(lines, [line(3), line(3), line(4), line(7), line(9), None]);
        assert_eq!(symbols.warnings(), [""; 0]);
    }
}

#[test]
fn a_file_of_another_build_is_refused() {
    assert_refused(load(|it| it.segments[1][0].1 = 0x9000), "_score: 0002:9000 is outside");
    assert_refused(load(|it| it.lines.push((10, 0x51))), "line 10: 0001:0051 is outside");
    assert_refused(load(|it| it.start_segment = 2), "starts in seg2 but the program in seg1");
    assert_refused(
        load(|it| it.segments[0][1].1 = 0xb),
        "it has WNDPROC at 1000:000b but the program at 1000:0008",
    );
    // The exports and the start are in place, but a later function has grown by two bytes.
    let moved = (0x28..0x50).step_by(8).map(|it| ("_later", it + 2));
    assert_refused(
        load(|it| it.segments[0].extend(moved)),
        "from 1000:002a on, its addresses lie inside",
    );
}

#[test]
fn a_file_that_nothing_ties_to_the_program_is_not_taken_in_silence() {
    let warning = |change: fn(&mut Sym)| load(change).unwrap().warnings().concat();
    assert!(warning(|it| it.module = "OTHER").contains("for the module OTHER, not TINY"));
    assert!(
        warning(|it| drop(it.segments[0].drain(..2))).contains("neither the start nor an export")
    );
    let foreign = load(|it| (it.module, it.segments[0]) = ("OTHER", vec![("_other", 0x10)]));
    assert_refused(foreign, "for the module OTHER, not TINY");
}

#[test]
fn a_file_that_is_cut_or_has_a_loop_is_refused() {
    let file = Sym::default().to_bytes();
    for length in 4..file.len() {
        assert_refused(load_as("A.SYM", &file[..length]), "it is cut short");
    }
    let (mut looped, first) = (file.clone(), file[12]);
    looped[usize::from(first) * 16] = first;
    assert_refused(load_as("A.SYM", looped), "a link leads back");
}

#[test]
fn a_map_with_only_exports_gives_both_of_their_names() {
    let symbols = load_as("TEXT.SYM", EXPORTS_ONLY).unwrap();
    assert_eq!(symbols.name_at(Location::new(1, 8)), Some("_on_message"));
    assert_eq!(symbols.lookup("wndproc").unwrap(), Location::new(1, 8));
    assert_eq!(symbols.warnings(), [""; 0]);
    let changed = |old, new| load_as("A.MAP", EXPORTS_ONLY.replace(old, new));
    assert_refused(changed(":0008", ":0010"), "WndProc at 1000:0010 but the program at 1000:0008");
    assert_refused(changed("0008 WndProc", "0010 Other"), "exports no Other at 1000:0010");
}

#[test]
fn links_line_0_is_no_line() {
    let lines =
        "Line numbers for game.obj(game.c) segment _TEXT\n 7 0001:0008  0 0001:000f\nProgram";
    let symbols = load_as("A.MAP", EXPORTS_ONLY.replace("Program", lines)).unwrap();
    assert_eq!(symbols.line(Location::new(1, 0xe)), Some(("game.c", 7)));
    assert_eq!(symbols.line(Location::new(1, 0xf)), None);
}

#[test]
fn the_last_line_of_a_map_does_not_cover_the_library_behind_it() {
    let map = "Publics by Value\n0001:0010 _strlen\nLine numbers for a.obj(a.c)\n7 0001:0008\n";
    let symbols = load_as("A.MAP", map).unwrap();
    let lines = [0xf, 0x10].map(|it| symbols.line(Location::new(1, it)));
    assert_eq!(lines, [Some(("a.c", 7)), None]);
}
