//! What the checked emulator makes of memory that is no field.

use std::sync::Arc;

use parity16::analysis::checked_emulator;
use parity16::engine::checked::{CheckedEmulator, Cleared, Doubt, Scrutiny};
use parity16::image::ne::RelocationKind::FarPointer;

use crate::lab::{Lab, code};
use crate::ne_writer::{NeWriter, import};

const ENTRY: &str = "entries.f.at = 'seg1:0'\nfields.x = 'i16@dgroup:10'";

fn lab(program: NeWriter, declarations: &str) -> Lab<CheckedEmulator> {
    let Lab { target, start, last, .. } = Lab::new(program, &format!("{ENTRY}\n{declarations}"));
    Lab { engine: checked_emulator(&target, Scrutiny::Usual).unwrap(), target, start, last }
}

/// Those of one call.
fn spots_of(program: NeWriter, declarations: &str) -> Vec<String> {
    let mut lab = lab(program, declarations);
    assert_eq!(lab.case(&[], "f"), "");
    let (doubt, spots) = (lab.engine.doubt(), lab.engine.take_blind_spots());
    assert_eq!(doubt.is_some(), !spots.is_empty());
    spots.iter().map(ToString::to_string).collect()
}

fn spots(hex: &str, declarations: &str) -> Vec<String> {
    spots_of(code(hex), declarations)
}

#[track_caller]
fn assert_only(spots: &[String], parts: &[&str]) {
    assert!(matches!(spots, [only] if parts.iter().all(|it| only.contains(it))), "{spots:#?}");
}

/// `pusha; mov word [0x20],0x707; mov [0x22],ax; popa; retf`
const TWO_WRITES: &str = "60 c70620000707 a32200 61 cb";

#[test]
fn a_change_outside_the_fields_is_given_with_its_lines() {
    assert_eq!(
        spots(TWO_WRITES, "fields.seen = 'u16@dgroup:22'"),
        ["the original changes 2 bytes at dgroup:0020 that no field covers\n\
          at 1000:0001: mov word ptr [0x20], 0x707\n\
          add to [fields]: at_0020 = \"i16@dgroup:0020\"\n\
          or, if it holds no state, to [scratch]: \"i16@dgroup:0020\" = \"REASON\""]
    );
}

#[test]
fn a_write_that_changes_nothing_is_no_blind_spot() {
    // mov word [0x20],0; inc word [0x22]; dec word [0x22]
    assert_eq!(spots("c70620000000 ff062200 ff0e2200 cb", ""), [""; 0]);
}

#[test]
fn the_likely_type_follows_the_code() {
    let programs = [
        ("fe062000 cb", "u8@dgroup:0020"),
        // add word [0x20],-1; adc word [0x22],1
        ("83062000ff 8316220001 cb", "i32@dgroup:0020"),
        // AX, BX and DX to three words
        ("43 42 a32000 891e2200 89162400 cb", "real48@dgroup:0020"),
        // fld1; fstp qword [0x20]
        ("d9e8 dd1e2000 cb", "f64@dgroup:0020"),
        // fld1; fstp tword [0x20], and the same with fistp qword
        ("d9e8 db3e2000 cb", "f80@dgroup:0020"),
        ("d9e8 df3e2000 cb", "comp@dgroup:0020"),
        // mov di,0x20; mov cx,5; rep stosw
        ("bf2000 b90500 f3ab cb", "i16[5]@dgroup:0020"),
    ];
    for (hex, field) in programs {
        assert_only(&spots(hex, ""), &[field]);
        assert_eq!(spots(hex, &format!("fields.new = '{field}'")), [""; 0]);
    }
}

#[test]
fn a_field_that_covers_half_a_write_leaves_the_other_half() {
    assert_only(&spots(TWO_WRITES, "fields.seen = 'u8[3]@dgroup:20'"), &["u8@dgroup:0023"]);
}

#[test]
fn fields_scratch_and_the_stack_are_no_blind_spots() {
    let declarations = "fields.seen = 'u16@dgroup:22'\nscratch.'u16@dgroup:20' = 'set before use'";
    assert_eq!(spots(TWO_WRITES, declarations), [""; 0]);
}

#[test]
fn a_constant_may_not_change() {
    assert_only(&spots("ff062000 cb", "constants.'u16@dgroup:20' = 'never'"), &["dgroup:0020"]);
}

#[test]
fn the_local_heap_above_the_stack_is_not_taken_for_stack() {
    assert_only(&spots("a30012 cb", ""), &["dgroup:1200"]);
}

#[test]
fn a_change_on_a_known_path_is_found_each_time() {
    // mov ax,[x]; mov [0x20],ax
    let mut lab = lab(code("a11000 a32000 cb"), "");
    for (x, doubt) in [(0, None), (0, None), (3, Some(Doubt::UnseenChange)), (0, None)].repeat(2) {
        assert_eq!(lab.case(&[&format!("x={x}")], "f"), "");
        assert_eq!(lab.engine.doubt(), doubt);
    }
}

#[test]
fn a_write_by_an_import_belongs_to_its_call() {
    // lstrcpy(ds:0x20, ds:0x10)
    let program = code("ff061000 1e 6a20 1e 6a10 9affff0000 cb");
    let program = program.relocate(FarPointer, import("KERNEL", 88), &[11]);
    assert_only(&spots_of(program, ""), &["at 1000:000a: call"]);
}

#[test]
fn a_parents_local_is_a_field_or_scratch_however_far_down() {
    for distance in [2_u16, 700] {
        // mov bx,sp; mov di,ss:[bx+2]; mov word ss:[di-distance],0; ret 2
        let low = hex::encode(distance.wrapping_neg().to_le_bytes());
        let hex = format!("89e3 368b7f02 36c785{low}0000 c20200");
        let (nested, local) = ("entries.f.nested = true", format!("i16@bp-{distance}"));
        assert_only(&spots(&hex, nested), &[&local, "the `fields` of `f`"]);
        for line in [format!("fields.n = '{local}'"), format!("scratch.'{local}' = 'a counter'")] {
            assert_eq!(spots(&hex, &format!("{nested}\nentries.f.{line}")), [""; 0]);
        }
    }
}

#[test]
fn a_const_argument_must_stay_and_a_value_need_not() {
    // mov bx,sp; les di,ss:[bx+4]; inc word es:[di]; retf 4
    let spots_with = |hex, argument| spots(hex, &format!("entries.f.args = ['{argument} = 1']"));
    assert_only(&spots_with("89e3 36c47f04 26ff05 ca0400", "const v: i16"), &["var v: i16"]);
    assert_eq!(spots_with("89e3 36ff4704 ca0200", "v: i16"), [""; 0]);
}

#[test]
fn garbage_counts_only_if_the_outcome_depends_on_it() {
    // enter 8,0; mov ax,[bp-8]; mov [bp-2],ax; ...; leave; retf
    let copy = "c8080000 8b46f8 8946fe";
    assert_eq!(spots(&format!("{copy} c9 cb"), ""), [""; 0]);
    let uses = [
        // mov ax,[bp-4]; add [x],ax
        "8b46fc 01061000",
        // cmp word [bp-4],0; jne over; inc word [x]
        "837efc00 7504 ff061000",
    ];
    for hex in uses {
        let spots = spots(&format!("{copy} {hex} c9 cb"), "");
        assert_only(&spots, &["2 bytes of uninitialised stack", "at 1000:000a", "[bp-4]"]);
    }
}

#[test]
fn the_clock_counts_only_if_the_outcome_depends_on_it() {
    assert_eq!(spots("0f31 cb", ""), [""; 0]);
    assert_only(&spots("0f31 254000 a31000 cb", ""), &["`rdtsc`", "at 1000:0000"]);
    // The time between two reads.
    assert_only(&spots("0f31 93 0f31 29d8 a31000 cb", ""), &["`rdtsc`"]);
}

/// `GlobalAlloc(flags, 256)`, then `work` with the block in ES and its handle pushed.
fn with_block(flags: u8, work: &str) -> NeWriter {
    let program = code(&format!("6a{flags:02x} 6a00 680001 9affff0000 50 8ec0 {work}"));
    program.relocate(FarPointer, import("KERNEL", 15), &[8])
}

#[test]
fn a_fresh_block_is_garbage_unless_it_is_zeroed_and_is_no_state_once_freed() {
    // mov ax,es:[100]; mov [x],ax; mov word es:[100],5; GlobalFree
    let work = "26a16400 a31000 26c70664000500 9affff0000 cb";
    let program = |flags| with_block(flags, work).relocate(FarPointer, import("KERNEL", 17), &[30]);
    assert_only(&spots_of(program(0), ""), &["a fresh heap block", "at 1000:000f"]);
    assert_eq!(spots_of(program(0x40), ""), [""; 0]);
}

#[test]
fn a_block_that_is_kept_is_named_through_the_variable_that_points_to_it() {
    // pop word [0x22]; mov word es:[6],5
    let program = || with_block(0x40, "8f062200 26c70606000500 cb");
    let scratch = "scratch.'far@dgroup:20' = 'the pointer'";
    assert_only(&spots_of(program(), scratch), &["i16@[dgroup:0020]+0x0006"]);
    let lost = || with_block(0x40, "58 26c70606000500 cb");
    assert_only(&spots_of(lost(), ""), &["unnamed = "]);
    assert_eq!(spots_of(lost(), "scratch.unnamed = 'a cache'"), [""; 0]);
}

#[test]
fn a_fresh_block_is_still_garbage_in_a_later_step() {
    // pop word [0x22]; retf; at 0x14: mov es,[0x22]; mov ax,es:[6]; mov [x],ax
    let program = with_block(0, "8f062200 cb 8e062200 26a10600 a31000 cb");
    let mut lab = lab(program, "entries.g.at = 'seg1:14'\nscratch.'far@dgroup:20' = 'the pointer'");
    assert_eq!((lab.case(&[], "f"), lab.engine.doubt()), (String::new(), None));
    assert_eq!((lab.then("g"), lab.engine.doubt()), (String::new(), Some(Doubt::Garbage)));
}

#[test]
fn inputs_are_listed_until_they_are_named() {
    let inputs = |declarations| {
        // mov ax,[0x20]; add ax,cs:[0]; add [x],ax
        let mut lab = lab(code("a12000 2e03060000 01061000 cb"), declarations);
        assert_eq!((lab.case(&[], "f"), lab.engine.doubt()), (String::new(), None));
        lab.engine.unnamed_inputs().unwrap().iter().map(ToString::to_string).collect::<Vec<_>>()
    };
    assert_only(&inputs(""), &["reads 2 bytes at dgroup:0020", "[constants]"]);
    assert_eq!(inputs("fields.level = 'i16@dgroup:20'"), [""; 0]);
    assert_eq!(inputs("constants.'i16@dgroup:20' = 'a setting'"), [""; 0]);
}

#[test]
fn the_mark_of_a_stack_check_needs_no_declaration() {
    // mov ax,8; push cs; call check; inc word [x]; retf
    let entry = "b80800 0e e80500 ff061000 cb";
    // check: sub ax,sp; jae fail; neg ax; cmp ax,[0x0a]; jb fail; mov [0x0e],ax; retf
    // fail: mov ax,202; jmp next; next: hlt
    let check = "29e0 730c f7d8 3b060a00 7204 a30e00 cb b8ca00 eb00 f4";
    assert_eq!(spots(&format!("{entry} {check}"), ""), [""; 0]);
    assert_only(&spots("ff0e0e00 cb", ""), &["dgroup:000e"]);
}

fn sharing_labs(hex: &str) -> [Lab<CheckedEmulator>; 2] {
    let mut labs = [lab(code(hex), ""), lab(code(hex), "")];
    let cleared = Arc::new(Cleared::new(&labs[0].target));
    labs.iter_mut().for_each(|it| it.engine.share(&cleared));
    labs
}

#[test]
fn emulators_that_share_their_looks_examine_a_harmless_edge_once() {
    // mov ax,[0x20]; retf. Only a closer look sees the read.
    let inputs = sharing_labs("a12000 cb").map(|mut lab| {
        assert_eq!(lab.case(&[], "f"), "");
        lab.engine.unnamed_inputs().unwrap().len()
    });
    assert_eq!(inputs, [1, 0]);
}

#[test]
fn emulators_that_share_their_looks_each_have_their_doubts() {
    // sub sp,2; pop word [0x10]; retf
    for (hex, doubt) in [("83ec02 8f061000 cb", Doubt::Garbage), (TWO_WRITES, Doubt::UnseenChange)]
    {
        for mut lab in sharing_labs(hex) {
            assert_eq!(lab.case(&[], "f"), "");
            assert_eq!(lab.engine.doubt(), Some(doubt));
        }
    }
}

#[test]
fn garbage_that_one_emulator_has_read_is_looked_for_on_a_cleared_edge() {
    // push 0; sub sp,2; mov bp,sp; mov si,[0x10]; mov ax,[bp+si]; mov [0x10],ax; add sp,4; retf
    let [mut first, mut second] = sharing_labs("6a00 83ec02 89e5 8b361000 8b02 a31000 83c404 cb");
    first.case(&["x=2"], "f");
    assert_eq!(first.engine.doubt(), None);
    first.case(&["x=0"], "f");
    first.engine.examine().unwrap();
    second.case(&["x=0"], "f");
    assert_eq!(second.engine.doubt(), Some(Doubt::Garbage));
}
