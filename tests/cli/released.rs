//! What 0.1.0 read keeps its meaning. Where that is in doubt, there is a warning, not a refusal.

use crate::ne_writer::NeWriter;
use crate::project::{Project, assert_has};
use crate::typed::{MAP, listing};

/// In segment 10: `mov ax, [bp-10]`, `retf`.
fn with_ten_segments() -> (Project, String) {
    let program = (1..10).fold(NeWriter::default(), |program, _| program.code(&[0xcb]));
    let program = program.code(&[0x8b, 0x46, 0xf6, 0xcb]).dgroup(&[0; 16], 16);
    let project = Project::new();
    project.write("TEN.EXE", program.to_bytes());
    (project, program.build().sha256())
}

#[test]
fn padded_numbers_in_a_target_are_decimal() {
    let (project, hash) = with_ten_segments();
    let target = format!(
        "version = 1\nprogram = {{ file = 'TEN.EXE', sha256 = '{hash}' }}\n# seg0012:0000\n\
         [entries.load]\nat = 'seg0010:0000'\nuntil = ['seg010:0003']\n\
         fields = {{ a = 'i16@bp-0010', b = 'i16@ax' }}\n"
    );
    project.write("parity.toml", target);
    let report = project.replay("case,step,entry,a,b\nc,0,,7,0\nc,1,load,7,7\n", 0);
    assert_has(
        &report,
        "parity.toml:5:6: `seg0010` is read as decimal: write seg10, or if it is hex seg16",
    );
    assert_has(
        &report,
        "parity.toml:7:16: `bp-0010` is read as decimal: write bp-10, or if it is hex bp-16",
    );
    assert_eq!(report.matches("is read as decimal").count(), 2, "{report}");
}

#[test]
fn padded_numbers_in_arguments_are_decimal() {
    let (project, _) = with_ten_segments();
    let call = "call TEN.EXE seg0010:0 --until seg10:3 --set i16@bp-0010=7 --get i16@ax";
    let report = project.run(&format!("{call} --format text"), 0);
    assert_has(&report, "i16@ax = 7");
    assert_has(&report, "warning: `seg0010` is read as decimal");
    assert_has(&report, "warning: `bp-0010` is read as decimal");
}

#[test]
fn a_recording_may_mix_decimal_marks() {
    let project = Project::new();
    project.write("s.csv", "case,step,entry,speed\na,0,,1.5\na,1,tick,\nb,0,,1.234\nb,1,tick,\n");
    project.run("record s.csv --on emulator -o points.csv", 0);
    for separator in [";", "\t"] {
        let mixed = project.read("points.csv").replace(',', separator).replace("1.5", "1,5");
        for trace in [&mixed, mixed.split_once('\n').unwrap().1] {
            assert_has(&project.replay(trace, 0), "`1.234` is read as a decimal");
            project.run("diff points.csv t.csv", 0);
        }
    }
}

#[test]
fn names_are_found_in_ansi_and_in_utf_8() {
    let project = Project::new();
    let map = MAP.replace("share", "Größe");
    for bytes in [&encoding_rs::WINDOWS_1252.encode(&map).0, map.as_bytes()] {
        project.write("TINY.MAP", bytes);
        assert_has(
            &project.run("disasm TINY.EXE Größe --symbols TINY.MAP", 0),
            "Größe:\n  1000:0012",
        );
    }
}

#[test]
fn a_row_that_may_be_damaged_still_names_its_place() {
    let project = Project::new();
    for (symbols, warning) in [
        (
            "Name,Location\ntick,1000:0000\nshare,1000:12\n",
            "share is put at 1000:0012, but `1000:12` may be a time",
        ),
        ("Name,Location\ntick,1000:0000\nshare,1000:012", "may be cut short"),
        (&MAP[..MAP.find("\n\nProgram").unwrap()], "line 13, which may be cut short"),
    ] {
        let text = listing(&project, symbols);
        assert_has(&text, "\nshare:\n  1000:0012");
        assert_has(&text, warning);
    }
}
