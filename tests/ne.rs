//! NE files, symbols and addresses, on programs from the test writer.

#[path = "ne/addresses.rs"]
mod addresses;
#[path = "ne/damage.rs"]
mod damage;
#[path = "ne/debug_data.rs"]
mod debug_data;
#[path = "ne/ghidra.rs"]
mod ghidra;
#[path = "support/ne_writer.rs"]
mod ne_writer;
#[path = "ne/round_trip.rs"]
mod round_trip;
#[path = "ne/sym.rs"]
mod sym;
#[path = "support/symbol_writer.rs"]
mod symbol_writer;
#[path = "ne/symbols.rs"]
mod symbols;

use ne_writer::sample;

#[track_caller]
fn assert_refused<T>(result: Result<T, impl Into<anyhow::Error>>, expected: &str) {
    let Err(error) = result else { panic!("accepted, but expected `{expected}`") };
    let message = format!("{:#}", error.into());
    assert!(message.contains(expected), "expected `{expected}` in: {message}");
}
