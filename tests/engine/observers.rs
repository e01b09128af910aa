//! Blind spots, and the x87.

use parity16::engine::Engine;
use parity16::engine::emulator::BlindSpotCheck;
use parity16::ne::RelocationKind::FarPointer;

use crate::lab::{Lab, code};
use crate::ne_writer::{NeWriter, import};

const ENTRY: &str = "entries.f.at = 'seg1:0'";

fn blind_spots(hex: &str, declarations: &str) -> Vec<String> {
    blind_spots_of(code(hex), declarations)
}

fn blind_spots_of(program: NeWriter, declarations: &str) -> Vec<String> {
    let Lab { target, engine, start, last } =
        Lab::new(program, &format!("{ENTRY}\n{declarations}"));
    let engine = BlindSpotCheck::new(&target, engine).unwrap();
    let mut lab = Lab { target, engine, start, last };
    assert_eq!([lab.case(&[], "f"), lab.then("f")], ["", ""]);
    let warnings = lab.engine.take_warnings();
    assert_eq!(lab.engine.take_warnings(), [""; 0]);
    warnings
}

/// `pusha; mov word [0x20],0; mov [0x22],ax; popa; retf`
const TWO_WRITES: &str = "60 c70620000000 a32200 61 cb";

#[test]
fn a_write_outside_the_fields_is_named_even_if_it_changes_nothing() {
    assert_eq!(
        blind_spots(TWO_WRITES, "fields.seen = 'u16@dgroup:22'"),
        ["blind spot: no field covers the writes to 2 bytes from 1008:0020 on\n\
          at 1000:0001: mov word ptr [0x20], 0"]
    );
}

#[test]
fn a_field_that_covers_half_a_write_leaves_the_other_half() {
    let warnings = blind_spots(TWO_WRITES, "fields.seen = 'u8[3]@dgroup:20'");
    assert!(matches!(&warnings[..], [only] if only.contains("from 1008:0023")), "{warnings:?}");
}

#[test]
fn fields_scratch_and_the_stack_are_no_blind_spots() {
    let declarations = "fields.seen = 'u16@dgroup:22'\nscratch.'u16@dgroup:20' = 'set before use'";
    assert_eq!(blind_spots(TWO_WRITES, declarations), [""; 0]);
}

#[test]
fn the_local_heap_above_the_stack_is_not_taken_for_stack() {
    assert_eq!(blind_spots("a30012 cb", "").len(), 1);
}

#[test]
fn a_write_that_leaves_the_stack_is_named_once_the_stack_is_passed_over() {
    // mov bp,sp; pusha; popa; shr word [0x20],1; jnz over; mov word [bp+3],0; over: retf
    let Lab { target, engine, start, last } = Lab::new(
        code("89e5 60 61 d12e2000 7505 c746030000 cb"),
        &format!("{ENTRY}\nfields.n = 'u16@dgroup:20'"),
    );
    let engine = BlindSpotCheck::new(&target, engine).unwrap();
    let mut lab = Lab { target, engine, start, last };
    for (n, count) in [("n=2", 0), ("n=2", 0), ("n=1", 1)] {
        assert_eq!(lab.case(&[n], "f"), "");
        assert_eq!(lab.engine.take_warnings().len(), count);
    }
}

#[test]
fn a_float_result_is_rounded_once_and_taken_off_the_x87() {
    // fld1; fild word [0x20]; fdivp; retf
    for (kind, third) in [("f64", "0.3333333333333333"), ("f32", "0.33333334")] {
        let mut lab = Lab::new(
            code("d9e8 df062000 def9 cb"),
            &format!("fields.n = 'i16@dgroup:20'\n{ENTRY}\nentries.f.result = '{kind}'"),
        );
        assert_eq!(lab.case(&["n=3"], "f"), third);
        for _ in 0..9 {
            assert_eq!(lab.then("f"), third);
        }
        assert_eq!(lab.engine.take_warnings(), [""; 0]);
    }
}

#[test]
fn a_missing_float_result_is_not_made_up() {
    let mut lab = Lab::new(code("cb"), &format!("{ENTRY}\nentries.f.result = 'f64'"));
    assert!(lab.case(&[], "f").contains("stack is empty"));
}

#[test]
fn an_inexact_x87_instruction_gives_a_warning_when_it_runs() {
    // mov ax,0xffd9 (no instruction); fld1; wait; fsin; retf; fcos
    let mut lab = Lab::new(
        code("b8d9ff d9e8 9b d9fe cb d9ff"),
        &format!("{ENTRY}\nentries.f.result = 'f32'"),
    );
    assert_eq!(lab.case(&[], "f"), "0.84147096");
    let warnings = lab.engine.take_warnings();
    assert!(
        matches!(&warnings[..], [only] if only.contains("`fsin` ran at 1000:0006")),
        "{warnings:?}"
    );
}

#[test]
fn a_write_by_an_import_belongs_to_its_call() {
    // lstrcpy(ds:0x20, ds:0x30)
    let program =
        code("1e 6a20 1e 6a30 9affff0000 cb").relocate(FarPointer, import("KERNEL", 88), &[7]);
    let warnings = blind_spots_of(program, "");
    assert!(matches!(&warnings[..], [only] if only.contains("at 1000:0006: call")), "{warnings:?}");
}
