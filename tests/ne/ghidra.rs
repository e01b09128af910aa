//! Symbol tables exported by Ghidra.

use parity16::image::{Address, Location, Symbols};

use crate::{assert_refused, sample};

const TABLE: &str = "\u{feff}\"type\",\"NAMESPACE\",\"Location\",\"Name\"\r
\"Function\",\"TBall\",\"1000:0002\",\"Move\"\r
\"Instruction Label\",\"Global\",\"1000:0008\",\"LAB_1000_0008\"\r
\"Function\",\"Global\",\"1008:0010\",\"pair<a\\,b>\"\r
\"Data Label\",\"Global\",\"1018:0120\",\"RandSeed\"\r
\"Parameter\",\"Move\",\"Stack[0x4]\",\"self\"\r
\"Local Var\",\"Move\",\"AX:2\",\"speed\"\r
\"External Function\",\"USER\",\"External[ ? ]\",\"SETTIMER\"\r
\"Function\",\"USER\",\"1100:0004\",\"SETTIMER\"\r
\"Data Label\",\"Global\",\"1000:ffff\",\"DAT_1000_ffff\"\r
\"Class\",\"Global\",\"\",\"TBall\"\r
";

fn load(name: &str, table: &str) -> anyhow::Result<Symbols> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join(name), table)?;
    let mut symbols = Symbols::default();
    symbols.load(&folder.path().join(name), &sample().build()).map(|()| symbols)
}

#[test]
fn only_places_in_the_program_get_names() {
    let symbols = load("known-by-content.txt", TABLE).unwrap();
    let names: Vec<_> = symbols.iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["TBall::Move", "pair<a,b>", "RandSeed"]);
}

#[test]
fn names_are_addresses_with_or_without_their_namespace() {
    let (symbols, program) = (load("a.csv", TABLE).unwrap(), sample().build());
    for text in ["TBall::Move+6", "move+6", "LAB_1000_0008"] {
        assert_eq!(Address::parse(text, &program, &symbols).unwrap(), Location::new(1, 8).into());
    }
    assert_eq!(symbols.describe(Location::new(1, 9)), "1000:0009 TBall::Move+0x7");
}

#[test]
fn a_name_in_two_namespaces_is_ambiguous() {
    let table = "Name,Location,Namespace\nMove,1000:0002,TBall\nMove,1000:0010,TBat\n";
    assert_refused(load("a.csv", table).unwrap().lookup("Move"), "ambiguous");
}

#[test]
fn a_table_that_does_not_fit_is_refused() {
    for (table, expected) in [
        ("Name,Address\nf,1000:0002\n", "no `Location` column"),
        ("Name,Location\nf,00401000\n", "no row has a Location in the program"),
        (
            "Name,Location,Type\nf,1000:0900,Function\n",
            "line 2, column 2: f at 1000:0900 is outside",
        ),
        ("Name,Location\nf\n", "line 2: expected 2 cells"),
    ] {
        assert_refused(load("a.csv", table), expected);
    }
}

#[test]
fn a_backslash_is_text_but_in_front_of_a_quote_or_a_comma() {
    let letters = ["a", "\\", "\"", ","];
    let names = (0..256).map(|it| [0, 2, 4, 6].map(|shift| letters[it >> shift & 3]).concat());
    for name in names.chain([r"s_C:\GAME\".to_owned()]) {
        let cell = format!("\"{}\"", name.replace('"', "\\\"").replace(',', "\\,"));
        for table in [
            format!("\"Name\",\"Location\"\n{cell},\"1000:0002\"\n\"next\",\"1000:0004\"\n"),
            format!("\"Location\",\"Name\"\r\n\"1000:0002\",{cell}\r\n\"1000:0004\",\"next\"\r\n"),
        ] {
            let symbols = load("a.csv", &table).unwrap();
            assert_eq!(
                symbols.iter().map(|it| it.0).collect::<Vec<_>>(),
                [&name, "next"],
                "{table}"
            );
        }
    }
}
