//! Borland's own routines, found in real programs and run in place on the recorded vectors.

use std::path::Path;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use parity16::analysis::runtime::{RealDialect, Runtime, find};
use parity16::image::Program;

use crate::ne_writer::NeWriter;
use crate::routines::Routines;
use crate::trial;

const REAL: &str = "add sub mul div cmp sqr trunc round float";
const LONG: &str = "longmul longdiv";
const RANDOM: &str = "random_int random_real random_x87";

struct Expected {
    file: &'static str,
    operations: &'static [&'static str],
    /// The dialect, the formula and the seed.
    facts: [Option<&'static str>; 3],
    handlers: &'static [&'static str],
    /// The vectors' column, which is known from the compiler.
    column: &'static str,
    /// How many vectors that makes, and how many of them are errors.
    vectors: (usize, usize),
}

const BORLAND_PASCAL: [Expected; 6] = [
    Expected {
        file: "estwhi16.exe",
        operations: &[REAL, RANDOM],
        facts: [Some("tpw"), Some("tpw"), Some("1020:11ea")],
        handlers: &["1018:0042"],
        column: "tpw",
        vectors: (9_615, 348),
    },
    Expected {
        file: "EDITEQ.EXE",
        operations: &[REAL, LONG, RANDOM],
        facts: [Some("bp7"), Some("bp7"), Some("1088:2182")],
        handlers: &["1080:0060", "1080:008f"],
        column: "bp7",
        vectors: (10_823, 359),
    },
    Expected {
        file: "FCONVERT.EXE",
        operations: &[LONG],
        facts: [None; 3],
        handlers: &["1020:0042"],
        column: "tpw",
        vectors: (1_208, 22),
    },
    Expected {
        file: "GENRDEMO.EXE",
        operations: &[LONG, RANDOM],
        facts: [None, Some("bp7"), Some("1030:08ec")],
        handlers: &["1028:028b"],
        column: "bp7",
        vectors: (2_310, 22),
    },
    Expected {
        file: "SOR.EXE",
        operations: &[LONG],
        facts: [None; 3],
        handlers: &["1048:22f3", "1048:2322"],
        column: "bp7",
        vectors: (1_208, 22),
    },
    Expected {
        file: "tabreg.dll",
        operations: &[],
        facts: [None; 3],
        handlers: &["1010:0080"],
        column: "bp7",
        vectors: (0, 0),
    },
];

const OTHERS: [&str; 7] =
    ["BIVBX11.DLL", "CTL3D.DLL", "BWCC.DLL", "VBDIFF.EXE", "HC31.EXE", "TDODEMO.EXE", "BORTE.FON"];

pub fn trials() -> Vec<Trial> {
    let found = BORLAND_PASCAL.map(|it| {
        trial(format!("runtime::found_in_{}", it.file), move |folder| check(folder, &it))
    });
    let absent = OTHERS.map(|file| {
        trial(format!("runtime::absent_from_{file}"), move |folder| {
            let runtime = find(&Program::open(&folder.join(file), &[])?)?;
            ensure!(runtime == Runtime::default(), "found {runtime:?}");
            Ok(())
        })
    });
    let functions = trial("runtime::functions_of_pascal_7", functions_of_pascal_7);
    found.into_iter().chain(absent).chain([functions]).collect()
}

fn names(runtime: &Runtime) -> String {
    runtime.routines.iter().map(|it| it.operation.name()).collect::<Vec<_>>().join(" ")
}

fn check(folder: &Path, expected: &Expected) -> Result<()> {
    let program = Program::open(&folder.join(expected.file), &[])?;
    let runtime = find(&program)?;
    assert_eq!(names(&runtime), expected.operations.join(" "));
    let (dialect, seed) =
        (runtime.dialect.map(RealDialect::name), runtime.seed.map(|it| it.at.to_string()));
    assert_eq!([dialect, runtime.random_formula_name(), seed.as_deref()], expected.facts);
    let handlers: Vec<_> = runtime.error_handlers.iter().map(|it| it.at.to_string()).collect();
    assert_eq!(handlers, expected.handlers);
    let routines = Routines { program: &program, runtime: &runtime, dialect: expected.column };
    assert_eq!(routines.check(), expected.vectors);
    Ok(())
}

/// No NE file at hand links Sqrt and the other functions, so a DOS program's System unit is put
/// in one. Nothing there calls them.
fn functions_of_pascal_7(folder: &Path) -> Result<()> {
    let dos = fs_err::read(folder.join("TANK.EXE"))?;
    let word = |at: usize| usize::from(u16::from_le_bytes([dos[at], dos[at + 1]]));
    let image = 16 * word(0x08);
    // The program's first instruction is a far call of the System unit's start-up code.
    let system = image + 16 * word(image + 16 * word(0x16) + word(0x14) + 3);
    let file = tempfile::NamedTempFile::new()?;
    let wrapped = NeWriter::default().code(&dos[system..]).dgroup(&[0; 0x100], 0x1000);
    fs_err::write(file.path(), wrapped.to_bytes())?;
    let program = Program::open(file.path(), &[])?;
    let runtime = find(&program)?;
    let real = "add sub mul div cmp sqr sqrt int frac sin cos ln exp arctan trunc round float";
    assert_eq!(names(&runtime), [real, LONG, RANDOM].join(" "));
    assert_eq!(runtime.dialect, Some(RealDialect::Bp7));
    assert_eq!(
        Routines { program: &program, runtime: &runtime, dialect: "bp7" }.check(),
        (15_123, 485)
    );
    Ok(())
}
