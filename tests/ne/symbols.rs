//! Linker maps and exported names.

use parity16::image::{Location, Symbols};

use crate::{assert_refused, sample};

const MAP: &str = " Start        Length  Name               Class

 0001:0002    001EH   Game               CODE
 0001:0020    0020H   System             CODE
 0004:0000    0200H   DATA               DATA

  Address         Publics by Value

 0000:0000  Imp  SETTIMER (USER.10)
 0001:0002       TBall.Move
 0001:0010       Draw
 0001:0014       draw
 0001:0030 idle  Ball::spin(int, int)
 0004:0120       RandSeed

Line numbers for Game(GAME.PAS) segment Game

     9 0001:0002    10 0001:0008
    14 0001:0010

Program entry point at 0001:0002
";

fn load(map: impl AsRef<[u8]>) -> anyhow::Result<Symbols> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("GAME.MAP");
    std::fs::write(&path, map)?;
    let mut symbols = Symbols::default();
    symbols.load(&path, &sample().build()).map(|()| symbols)
}

pub fn sample_symbols() -> Symbols {
    let mut symbols = load(MAP).unwrap();
    symbols.add_exports(&sample().build());
    symbols
}

#[test]
fn lookup_prefers_the_exact_spelling_and_never_guesses() {
    let symbols = sample_symbols();
    assert_eq!(symbols.lookup("Draw").unwrap(), Location::new(1, 0x10));
    assert_eq!(symbols.lookup("draw").unwrap(), Location::new(1, 0x14));
    assert_eq!(symbols.lookup("WNDPROC").unwrap(), Location::new(2, 0x10));
    assert_refused(symbols.lookup("DRAW"), "Draw at 1000:0010, draw at 1000:0014");
    assert_refused(symbols.lookup("RandSed"), "did you mean `RandSeed`?");
    assert_refused(symbols.lookup("SETTIMER"), "unknown symbol `SETTIMER`");
    assert_refused(Symbols::default().lookup("Draw"), "no symbols are loaded");
}

#[test]
fn names_and_lines_stop_at_the_end_of_their_unit() {
    let symbols = sample_symbols();
    let describe = |segment, offset| symbols.describe(Location::new(segment, offset));
    assert_eq!(describe(1, 0x02), "1000:0002 TBall.Move");
    assert_eq!(describe(1, 0x1f), "1000:001f draw+0xb");
    assert_eq!(describe(1, 0x20), "1000:0020");
    assert_eq!(describe(1, 0x30), "1000:0030 Ball::spin(int, int)");
    assert_eq!(describe(3, 0), "1010:0000");
    let line = |offset| symbols.line(Location::new(1, offset));
    assert_eq!([line(7), line(8)], [Some(("GAME.PAS", 9)), Some(("GAME.PAS", 10))]);
    assert_eq!([line(1), line(0x20)], [None, None]);
}

#[test]
fn a_map_reads_the_same_however_it_was_saved() {
    // Warnings name the temporary file.
    let content = |map: &str| {
        let symbols = load(map).unwrap();
        let text = format!("{symbols:?}");
        (text.split_once("warnings").unwrap().0.to_owned(), symbols.warnings().len())
    };
    let variants = [
        format!("\u{feff}{}\u{1a}", MAP.replace('\n', "\r\n")),
        format!("3 May, release build\n{}", MAP.replace("  ", "\t")),
        MAP.replace("Publics by Value", "PUBLICS BY NAME").replace("001EH", "001eh"),
    ];
    for variant in variants {
        assert_eq!(content(&variant), content(MAP));
    }
}

#[test]
fn a_map_that_is_cut_between_two_lines_gets_a_warning() {
    let warns = |map| load(map).unwrap().warnings().concat().contains("is it cut short?");
    assert!(warns(MAP.split_once(" 0004:0120").unwrap().0));
    assert!(!warns(MAP));
}

#[test]
fn a_damaged_or_foreign_map_is_refused() {
    let cases = [
        ("0004:0120", "0009:0120", "GAME.MAP: line 14: 0009:0120 reaches outside"),
        ("0020H", "0021H", "line 4: 0001:0020 reaches outside"),
        ("0004:0120", "0004:01G0", "line 14: `0004:01G0` is not an address"),
        ("14 0001:0010", "14", "line 19: expected pairs"),
        ("at 0001:0002", "at 0001:0004", "starts at 1000:0004 but the program at 1000:0002"),
        ("Start ", "Start Stop", "MAP of a DOS program"),
        (MAP, "Name,Value\n", "expected a linker's MAP"),
    ];
    for (good, bad, message) in cases {
        assert_refused(load(MAP.replace(good, bad)), message);
    }
}
