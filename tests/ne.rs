//! NE files, symbols and addresses, on programs from the test writer.

#[path = "ne/addresses.rs"]
mod addresses;
#[path = "ne/damage.rs"]
mod damage;
#[path = "ne/ghidra.rs"]
mod ghidra;
#[path = "support/ne_writer.rs"]
mod ne_writer;
#[path = "ne/round_trip.rs"]
mod round_trip;
#[path = "ne/symbols.rs"]
mod symbols;

use ne_writer::{NeWriter, import, import_by_name, internal};
use parity16::ne::RelocationKind::{FarPointer, FarPointer48, LowByte, Offset, Offset32, Selector};
use parity16::ne::{EntryPoint, EntryTarget, Location, RelocationTarget, ResourceId};

/// A program that uses every table and every kind of relocation.
fn sample() -> NeWriter {
    let mut writer = NeWriter::default()
        .code(&[0x90; 0x40])
        .relocate(FarPointer, import("USER", 10), &[0x10, 0x01, 0x08])
        .relocate(FarPointer, internal(2, 0x10), &[0x14])
        .relocate(Selector, internal(4, 0), &[0x18])
        .relocate(Offset, import("KERNEL", 114), &[0x1a])
        .relocate(LowByte, import("KERNEL", 113), &[0x1c])
        .relocate(FarPointer48, import_by_name("CTL3D", "Register"), &[0x20])
        .relocate(Offset32, internal(2, 4), &[0x26])
        .additive(Offset, import("USER", 10), 0x2a)
        .additive(Offset, RelocationTarget::OsFixup(5), 0x2c)
        .code(&[0xcb; 0x30])
        .iterated(&[(3, b"ab"), (0, b"never"), (1, b"c")], 0x20)
        .dgroup(&[7; 0x20], 0x200)
        .data(&[], 0x1_0000)
        .export("WndProc", Location::new(2, 0x10));
    let fixed = EntryPoint {
        ordinal: 300,
        name: Some("Fixed".into()),
        target: EntryTarget::Code(Location::new(1, 0x30)),
        exported: false,
        shared_data: true,
        movable: false,
    };
    let target = EntryTarget::Constant(8);
    writer
        .entries
        .extend([fixed.clone(), EntryPoint { ordinal: 301, name: None, target, ..fixed }]);
    writer.start = Some(Location::new(1, 2));
    writer.resources = vec![
        (ResourceId::Number(2), ResourceId::Name("BALL".into()), vec![1; 32]),
        (ResourceId::Name("WAVE".into()), ResourceId::Number(7), vec![2; 16]),
    ];
    writer
}

#[track_caller]
fn assert_refused<T>(result: Result<T, impl Into<anyhow::Error>>, expected: &str) {
    let Err(error) = result else { panic!("accepted, but expected `{expected}`") };
    let message = format!("{:#}", error.into());
    assert!(message.contains(expected), "expected `{expected}` in: {message}");
}
