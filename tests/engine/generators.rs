//! Finding `rand`, `srand` and the x87's `Random` in code of our own, which no compiler wrote.

use borland::RandomFormula;
use parity16::analysis::info::Info;
use parity16::analysis::runtime::{Runtime, Seed, find};
use parity16::image::Location;
use parity16::image::ne::RelocationKind::FarPointer;
use parity16::spec::Generator::{self, BorlandC, MicrosoftC, Pascal, StandardC};

use crate::lab::{self, code};
use crate::ne_writer::{NeWriter, internal};

/// imul eax,[0x20],MULTIPLIER; add eax,INCREMENT; mov [0x20],eax. That is 19 bytes.
fn step(generator: Generator) -> &'static str {
    match generator {
        Pascal => "6669062000 05840808 6605 01000000 66a32000",
        BorlandC => "6669062000 354e5a01 6605 01000000 66a32000",
        MicrosoftC => "6669062000 fd430300 6605 c39e2600 66a32000",
        StandardC => "6669062000 6d4ec641 6605 39300000 66a32000",
    }
}

/// shr eax,16; and ah,0x7f
const HIGH_BITS: &str = "66c1e810 80e47f";
/// mov bx,sp; movzx eax,word [ss:bx+2]; mov [0x20],eax; ret
const NEAR_SRAND: &str = "89e3 36660fb74702 66a32000 c3";

fn found_in(program: NeWriter) -> Runtime {
    find(&lab::target(program, "").unwrap().program).unwrap()
}

fn listed(runtime: &Runtime) -> Vec<(&str, u16, bool)> {
    runtime.routines.iter().map(|it| (it.operation.name(), it.at.offset, it.near)).collect()
}

#[test]
fn each_librarys_near_rand_and_srand_are_found_with_their_seed() {
    for generator in [BorlandC, MicrosoftC, StandardC] {
        let runtime = found_in(code(&format!("{} {HIGH_BITS} c3 {NEAR_SRAND}", step(generator))));
        assert_eq!(listed(&runtime), [("rand", 0, true), ("srand", 27, true)]);
        assert_eq!(runtime.seed, Some(Seed { at: Location::new(2, 0x20), generator }));
        assert!(!runtime.is_pascals() && runtime.segments().is_empty());
    }
}

#[test]
fn a_far_rand_may_multiply_in_another_segment() {
    // mov eax,[0x20]; mov ecx,22695477; call far HELPER; inc eax; mov [0x20],eax
    let rand = format!("66a12000 66b9354e5a01 9a00000000 6640 66a32000 {HIGH_BITS} cb");
    let srand = NEAR_SRAND.replace("4702", "4704").replace("c3", "cb");
    let program = code(&format!("{rand} {srand}")).relocate(FarPointer, internal(2, 0), &[11]);
    let runtime = found_in(program.code(&[0x66, 0xf7, 0xe1, 0xcb]));
    assert_eq!(listed(&runtime), [("rand", 0, false), ("srand", 29, false)]);
    assert_eq!(runtime.seed.map(|it| it.generator), Some(BorlandC));
}

#[test]
fn the_programs_own_wrappers_are_left_out() {
    // At 40 and 44 are wrappers of the two, and at 55 is a function that calls both wrappers.
    let wrappers = "e8d5ff c3  89e3 36ff7702 e8e6ff 58 c3  e8eeff e8efff ebfe";
    let hex = format!("{} {HIGH_BITS} c3 {NEAR_SRAND} {wrappers}", step(MicrosoftC));
    assert_eq!(listed(&found_in(code(&hex))), [("rand", 0, true), ("srand", 27, true)]);
}

#[test]
fn near_misses_are_not_found() {
    let step = step(MicrosoftC);
    for rand in [
        format!("{step} 66c1e810 c3"),
        format!("{step} 80e47f c3"),
        format!("{} {HIGH_BITS} c3", step.replace("c39e", "c59e")),
        format!("{step} {HIGH_BITS} c20200"),
        "c3".to_owned(),
    ] {
        assert_eq!(found_in(code(&format!("{rand} {NEAR_SRAND}"))), Runtime::default(), "{rand}");
    }
    let keeps_the_high_word = NEAR_SRAND.replace("66a3", "a3");
    let extends_the_sign = NEAR_SRAND.replace("0fb7", "0fbf");
    let sets_another_variable = NEAR_SRAND.replace("c3", "ff063000 c3");
    for srand in [keeps_the_high_word, extends_the_sign, sets_another_variable] {
        let runtime = found_in(code(&format!("{step} {HIGH_BITS} c3 {srand}")));
        assert_eq!(listed(&runtime), [("rand", 0, true)], "{srand}");
    }
}

#[test]
fn both_forms_of_the_x87s_random_are_found_and_no_other() {
    // Pushes EAX with 32 zero bits above it, loads that, and multiplies by the float at `scale`.
    let scaled = |before: &str, scale: &str| {
        let float = format!("666a00 6650 6668{scale} 89e3 36df6f04 36d80f 83c40c cb");
        found_in(code(&format!("{} {before} {float}", step(Pascal))))
    };
    let (by_2_32, by_2_31) = ("0000802f", "00000030");
    let (flip_the_sign_bit, absolute) = ("660fbaf81f", "6699 6631d0 6629d0");
    let runtime = scaled(flip_the_sign_bit, by_2_32);
    assert_eq!(listed(&runtime), [("random_x87", 0, false)]);
    assert_eq!(runtime.random_formula, Some(RandomFormula::Bp7));
    // Turbo Pascal has this form both for Windows and for DOS.
    let runtime = scaled(absolute, by_2_31);
    assert_eq!((listed(&runtime), runtime.random_formula), (vec![("random_x87", 0, false)], None));
    assert_eq!(scaled("", by_2_32), Runtime::default());
}

#[test]
fn info_shows_the_generator_with_its_seed() {
    let program = code(&format!("{} {HIGH_BITS} c3 {NEAR_SRAND} e8d5ff ebfe", step(MicrosoftC)));
    let runtime = Info::of(&lab::target(program, "").unwrap().program).runtime;
    let text = "
C's random numbers
  generator            Microsoft C's rand
  seed                 1008:0020
  rand                 1000:0000
  srand                1000:001b  (no call found)
";
    assert_eq!(runtime.to_string(), text);
    let json = serde_json::to_value(&runtime).unwrap();
    assert_eq!([&json["seed"], &json["generator"]], ["1008:0020", "microsoft-c"]);
    assert_eq!(json["routines"][1]["operation"], "srand");
}
