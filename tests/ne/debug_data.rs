//! Borland's debug data at the end of a program.

use std::path::Path;

use parity16::image::{Location, Program};

use crate::assert_refused;
use crate::symbol_writer::{Debug, program};

fn open(bytes: Vec<u8>) -> Program {
    Program::of_bytes(Path::new("TINY.EXE"), bytes).unwrap()
}

fn changed(change: impl FnOnce(&mut Debug)) -> Vec<u8> {
    let mut debug = Debug::default();
    change(&mut debug);
    debug.behind(&program())
}

#[test]
fn both_layouts_give_functions_methods_variables_and_lines() {
    for version in [0x300, 0x402] {
        let program = open(changed(|it| it.version = version));
        let names: Vec<_> = program.symbols.iter().map(|(name, _)| name).collect();
        assert_eq!(
            names.join(" "),
            "WNDPROC WndProc TBall.Move Tick Bat::Bat Bat::~Bat Bat::hit Bat::hit @Bat@$beql$qv _score"
        );
        let describe = |offset| program.describe(Location::new(1, offset));
        assert_eq!(describe(0x14), "1000:0014 TBall.Move+0x4 (GAME.PAS:10)");
        assert_eq!(describe(0x20), "1000:0020", "the module ends here");
        for (name, at) in
            [("move", "1000:0010"), ("@Bat@hit$ql", "1000:0040"), ("score", "1008:0010")]
        {
            assert_eq!(program.address(name).unwrap().to_string(), at);
        }
        assert_refused(program.address("Bat::hit"), "ambiguous");
        assert_eq!(program.symbols.warnings(), [""; 0]);
    }
}

#[test]
fn a_name_from_a_file_or_an_export_keeps_its_meaning() {
    let mut program = open(changed(|it| it.symbols.push(("wndproc", 0, 2, 4, 0))));
    assert_eq!(program.symbols.lookup("wndproc").unwrap(), Location::new(1, 8));
    let table = tempfile::NamedTempFile::new().unwrap();
    let rows =
        "Name,Location,Namespace\nTICK,1000:0000,Game\nmine,1000:0010,\nFUN_1000_0018,1000:0018,\n";
    std::fs::write(&table, rows).unwrap();
    program.symbols.load(table.path(), &program.file).unwrap();
    assert_eq!(program.symbols.lookup("Tick").unwrap(), Location::new(1, 0));
    assert_eq!(program.symbols.name_at(Location::new(1, 0x10)), Some("mine"));
    assert_eq!(program.symbols.name_at(Location::new(1, 0x18)), Some("Tick"));
}

#[test]
fn data_that_is_damaged_or_unknown_gives_a_warning_and_no_name() {
    let whole = changed(|_| {});
    let mut joined_names = whole.clone();
    joined_names[whole.windows(5).position(|it| it == b"Move\0").unwrap() + 4] = b'_';
    for (bytes, cause) in [
        (changed(|it| it.version = 0x208), "its version 2.08 is not known"),
        (whole[..whole.len() - 20].to_vec(), "it is cut short"),
        ([&whole[..], b"\x1a"].concat(), "other data follows it"),
        (joined_names, "does not have the 16 names"),
        (changed(|it| it.symbols[4].2 = 3), "Tick at 1010:0018 is outside"),
        (changed(|it| it.symbols[4].1 = 9), "its types have no number 9"),
        (changed(|it| it.symbols[0].3 = 0), "WNDPROC at 1000:0000 but the program at 1000:0008"),
        (changed(|it| it.lines.push((20, 0x28))), "line 20 at 1000:0028 is outside its module"),
    ] {
        let symbols = open(bytes).symbols;
        assert!(symbols.warnings().concat().contains(cause), "{cause}: {:?}", symbols.warnings());
        assert_eq!(symbols.iter().map(|it| it.0).collect::<Vec<_>>(), ["WNDPROC"]);
        assert_eq!(symbols.line(Location::new(1, 0x10)), None);
    }
}
