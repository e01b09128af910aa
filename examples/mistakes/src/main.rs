//! `mistakes NAME COMMAND...` is parity16 with a port that has the deliberate mistake in
//! patches/NAME.patch.

use std::ffi::OsString;
use std::process::ExitCode;

struct Mistake {
    name: &'static str,
    label: &'static str,
    run: fn(Vec<OsString>) -> ExitCode,
}

include!(concat!(env!("OUT_DIR"), "/mistakes.rs"));

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let name = arguments.first().cloned().unwrap_or_default();
    if let Some(mistake) = MISTAKES.iter().find(|it| name.eq_ignore_ascii_case(it.name)) {
        eprintln!("This port has the deliberate mistake {}: {}", mistake.name, mistake.label);
        return (mistake.run)(arguments);
    }
    eprintln!(
        "Usage: mistakes NAME COMMAND...\nThis build has these; MISTAKES=all builds the rest:"
    );
    MISTAKES.iter().for_each(|it| eprintln!("  {:8} {}", it.name, it.label));
    ExitCode::from(2)
}
