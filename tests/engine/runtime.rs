//! Finding the runtime, in the reference program and in programs that only resemble it.

use std::path::Path;
use std::sync::Arc;

use borland::RandomFormula;
use parity16::analysis::info::Info;
use parity16::analysis::runtime::{RealDialect, Runtime, find};
use parity16::engine::emulator::Emulator;
use parity16::engine::operation::Operation;
use parity16::engine::{Before, Engine, Request};
use parity16::image::{Location, Program};
use parity16::spec::{ErrorHandler, Outcome, Target};

use crate::lab::{self, Lab, code};
use crate::routines::Routines;

/// Without its symbols unless asked, so that they cannot help the search.
fn reference(with_symbols: bool) -> Program {
    let exe = Path::new(env!("CARGO_MANIFEST_DIR")).join("golden/reference/PINREF.EXE");
    Program::open(&exe, Vec::from_iter(with_symbols.then(|| exe.with_extension("MAP"))).as_slice())
        .unwrap()
}

fn found_in(hex: &str) -> Runtime {
    find(&lab::target(code(hex), "").unwrap().program).unwrap()
}

fn operations(runtime: &Runtime) -> Vec<(Operation, u16, bool)> {
    runtime.routines.iter().map(|it| (it.operation, it.at.offset, it.called)).collect()
}

#[test]
fn the_reference_routines_are_found_where_the_map_has_them() {
    let (runtime, named) = (find(&reference(false)).unwrap(), reference(true));
    let place = |name| named.symbols.lookup(name).unwrap();
    let expected = [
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
    let found: Vec<_> = runtime.routines.iter().map(|it| (it.operation.name(), it.at)).collect();
    assert_eq!(found, expected.map(|(operation, name)| (operation, place(name))));
    assert_eq!(runtime.seed.map(|it| it.at), Some(place("RandSeed")));
    assert_eq!(runtime.error_handlers, [ErrorHandler::plain(place("RunError"))]);
    assert_eq!(runtime.dialect, Some(RealDialect::Bp7));
    assert_eq!(runtime.random_formula, Some(RandomFormula::Bp7));
    assert_eq!(find(&named).unwrap(), runtime);
}

#[test]
fn they_pass_the_bp7_vectors_in_the_emulator() {
    let program = reference(false);
    let routines =
        Routines { program: &program, runtime: &find(&program).unwrap(), dialect: "bp7" };
    assert_eq!(routines.check(), (11_823, 384));
}

#[test]
fn applying_the_runtime_makes_an_error_a_result() {
    let program = reference(true);
    let Program { path, sha256, .. } = &program;
    let text = format!(
        "version = 1\nprogram = {{ file = {path:?}, sha256 = {sha256:?} }}\n\
         entries.sqrt = {{ at = '{}', args = ['real48@dx:bx:ax'], result = 'real48' }}",
        program.address("RealSqrt").unwrap()
    );
    let mut target = Target::parse(&text, Path::new("parity.toml")).unwrap();
    let root_of_minus_one = |target: &Target| {
        let mut emulator = Emulator::new(&Arc::new(target.clone())).unwrap();
        let (start, call) = (emulator.start_state().clone(), target.parse_call("sqrt -1").unwrap());
        let step = emulator.step(Request { before: Before::Reset(&start), call: &call });
        step.ok().map(|it| it.outcome.clone())
    };
    assert_eq!(root_of_minus_one(&target), None);
    target.error_handlers = find(&program).unwrap().error_handlers;
    assert_eq!(root_of_minus_one(&target), Some(Outcome::RuntimeError(207)));
}

#[test]
fn info_gives_what_was_found_and_says_what_it_cannot_tell() {
    let program = reference(true);
    let (info, divide) = (Info::of(&program), program.address("LongDivide").unwrap().to_string());
    let json = &serde_json::to_value(&info).unwrap()["runtime"];
    assert_eq!([&json["dialect"], &json["random_formula"]], ["bp7"; 2]);
    assert_eq!(json["seed"], program.address("RandSeed").unwrap().to_string());
    let longs = ["i32@dx:ax", "i32@bx:cx"];
    let expected = serde_json::json!({
        "operation": "longdiv", "address": divide, "symbol": "LongDivide", "called": true,
        "args": longs, "results": longs,
    });
    assert_eq!(json["routines"][11], expected);
    assert!(info.to_string().contains(&format!("LongInt div and mod  {divide}  LongDivide\n")));

    let text = |hex| Info::of(&lab::target(code(hex), "").unwrap().program).runtime.to_string();
    assert!(text(LONG_MUL).contains("dialect              unknown"));
    assert!(text("cb").ends_with("  not found, and neither is C's rand\n"));
}

/// DX:AX times BX:CX on a 386: push both, pop them as 32 bits, `imul`, and split the product.
const LONG_MUL: &str = "5250 6658 5351 6659 660fafc1 6650 585a cb";

#[test]
fn any_code_that_computes_the_operation_is_found_but_tells_no_dialect() {
    let runtime = found_in(&format!("c3 {LONG_MUL}"));
    assert_eq!(operations(&runtime), [(Operation::LongMul, 1, false)]);
    assert_eq!((runtime.dialect, runtime.random_formula, runtime.seed), (None, None, None));
}

#[test]
fn every_called_entry_is_listed_and_no_other() {
    // Two near calls, a `ret`, and three copies of 17 bytes, of which the last two are called.
    let runtime = found_in(&format!("e81500 e82300 c3 {}", LONG_MUL.repeat(3)));
    let expected = [24, 41].map(|offset| (Operation::LongMul, offset, true));
    assert_eq!(operations(&runtime), expected);
}

#[test]
fn near_misses_are_not_found() {
    let zero_on_overflow = LONG_MUL.replace("6650", "7103 6631c0 6650");
    let counter = "ff060800 cb";
    let compares_high_words_only = "39fa cb";
    for hex in [&zero_on_overflow, counter, compares_high_words_only, "cb", "ebfe cb"] {
        assert_eq!(found_in(hex), Runtime::default(), "{hex}");
    }
}

#[test]
fn a_handler_that_takes_an_index_is_found_with_its_numbers() {
    // A stack check that fails with index 2. At 12, the number is looked up in the last bytes.
    let runtime = found_in("f6c4ff 7501 cb b80200 90 eb00 89c3 2e8a871600 eb00 ebfe cd ca c8 00");
    let numbers = Some([(1, 205), (2, 202), (3, 200)].into());
    assert_eq!(runtime.error_handlers, [ErrorHandler { at: Location::new(1, 12), numbers }]);
}

const FAILS_WITH_AX: &str = "entries.fail = { at = 'seg1:0', near = false, args = ['u16@ax'] }";

#[test]
fn an_index_becomes_its_number_and_an_unknown_one_is_not_judged() {
    let handlers = "runtime.error_handlers = [{ at = 'seg1:2', numbers = { 8 = 205 } }]";
    let mut lab = Lab::new(code("eb00 ebfe"), &format!("{FAILS_WITH_AX}\n{handlers}"));
    assert_eq!(lab.case(&[], "fail 8"), "E205");
    assert!(lab.case(&[], "fail 9").contains("a runtime error with the index 9"));
}

#[test]
fn a_malformed_handler_is_refused() {
    for (handler, cause) in [
        ("7", "a handler is an address"),
        ("{ at = 'seg1:0' }", "a handler is an address"),
        ("{ at = 'seg1:0', numbers = {}, more = 1 }", "a handler is an address"),
        ("{ at = 'seg1:0', numbers = { x = 200 } }", "`x`: an index"),
        ("{ at = 'seg1:0', numbers = { 1 = 65536 } }", "`1`: an index"),
        ("{ at = 'seg1:0', numbers = { 1 = 200, 01 = 201 } }", "listed twice"),
        ("'seg1:0', { at = 'seg1:0', numbers = { 1 = 200 } }", "already listed"),
    ] {
        let error = lab::target(code("cb"), &format!("runtime.error_handlers = [{handler}]"));
        let error = format!("{:#}", error.unwrap_err());
        assert!(error.contains(cause), "{handler}: {error}");
    }
}
