//! The reference program's own Real, LongInt and Random routines.

use std::path::Path;

use parity16::target::Program;

use crate::routines::Routines;

#[test]
fn they_pass_the_bp7_vectors_in_the_emulator() {
    let exe = Path::new(env!("CARGO_MANIFEST_DIR")).join("golden/reference/PINREF.EXE");
    let program = Program::open(&exe, &[exe.with_extension("MAP")]).unwrap();
    let address = |name| program.address(name).unwrap().to_string();
    let names = [
        ("add", "RealAdd"),
        ("sub", "RealSub"),
        ("mul", "RealMul"),
        ("div", "RealDiv"),
        ("cmp", "RealCompare"),
        ("sqr", "RealSqr"),
        ("sqrt", "RealSqrt"),
        ("trunc", "RealTrunc"),
        ("round", "RealRound"),
        ("float", "RealFromLong"),
        ("longmul", "LongMul"),
        ("longdiv", "LongDivide"),
        ("random_int", "RandomBelow"),
        ("random_real", "RandomReal"),
    ];
    let routines = Routines {
        program: &exe,
        addresses: names.map(|(operation, name)| (operation, address(name))).into(),
        seed: address("RandSeed"),
        error_handlers: vec![address("RunError")],
        dialect: "bp7",
    };
    assert_eq!(routines.check(), 11_823);
}
