//! What has to hold for any input of each parser. The seeded tests and fuzz/ both call these.
//! Each says whether the input was accepted.

use std::sync::Arc;

use parity16::analysis::info::Info;
use parity16::borland::Real48;
use parity16::compare::{Status, diff_files};
use parity16::engine::emulator::Emulator;
use parity16::engine::port::read_transcript;
use parity16::image::ne::{NeFile, RelocationTarget};
use parity16::image::{Program, Symbols};
use parity16::machine::FarPtr;
use parity16::machine::Selector;
use parity16::machine::snapshot::Snapshot;
use parity16::spec::condition::{Condition, Past, Subject};
use parity16::spec::{StartValues, Target, Type, parse_field};
use parity16::trace::{Role, Row, TraceReader};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::seeds::{PINBALL, TINY, own};
use crate::{made_run, symbol_writer};

fn saved(input: &[u8], suffix: &str) -> NamedTempFile {
    let file = NamedTempFile::with_suffix(suffix).unwrap();
    std::fs::write(&file, input).unwrap();
    file
}

pub fn ne(input: &[u8]) -> bool {
    let Ok(file) = NeFile::parse(input.to_vec()) else { return false };
    for segment in &file.segments {
        assert!((segment.data.len()..=0x1_0000).contains(&(segment.size as usize)));
        let mut data = segment.data.clone();
        for relocation in &segment.relocations {
            relocation.apply(&mut data, FarPtr::new(Selector(1), 2));
            if let RelocationTarget::Internal(location) = relocation.target {
                assert!(file.segment(location.segment).is_some());
            }
        }
    }
    assert!(file.resources.iter().all(|it| file.bytes.get(it.range.clone()).is_some()));
    true
}

/// An executable, described and then loaded into the emulator.
pub fn program(input: &[u8]) -> bool {
    let Ok(program) = Program::open(saved(input, ".exe").path(), &[]) else { return false };
    assert!(Info::of(&program).to_string().contains(&program.sha256));
    Emulator::new(&Arc::new(Target::bare(program))).is_ok()
}

/// The input lacks the checksum, behind which damage would get no further.
pub fn snapshot(input: &[u8]) -> bool {
    let file = [input, &Sha256::digest(input)].concat();
    let Ok(snapshot) = Snapshot::parse(&file) else { return false };
    assert_eq!(snapshot.to_bytes().unwrap(), file);
    let file = saved(&file, ".snapshot");
    Emulator::new(&Arc::new(TINY.clone().with_snapshot(file.path(), None))).is_ok()
}

pub fn run(input: &[u8]) -> bool {
    let file = made_run::pack(input);
    let Ok((header, crossings)) = made_run::read(&file) else { return false };
    let again = made_run::read(&made_run::written(&header, &crossings)).unwrap();
    assert!(again.0 == header && again.1 == crossings);
    // A stretch may run for as long as the file says that it took.
    if crossings.last().is_some_and(|it| it.milliseconds > 10) {
        return false;
    }
    made_run::replayed(&file).is_ok_and(|verdict| Status::of_run(&verdict) == Status::Equal)
}

fn symbols(input: &[u8], suffix: &str, program: &NeFile) -> bool {
    let mut symbols = Symbols::default();
    if symbols.load(saved(input, suffix).path(), program).is_err() {
        assert_eq!(symbols.iter().count(), 0);
        return false;
    }
    check_symbols(&symbols, program);
    true
}

fn check_symbols(symbols: &Symbols, program: &NeFile) {
    for (name, at) in symbols.iter() {
        assert!(program.segment(at.segment).is_some());
        assert_eq!(symbols.nearest(at).map(|(_, distance)| distance), Some(0));
        assert!(symbols.line(at).is_none() || !symbols.source_files().is_empty());
        assert!(symbols.lookup(name).ok().is_none_or(|found| found == at));
    }
}

pub fn map(input: &[u8]) -> bool {
    symbols(input, ".map", &PINBALL.program.file)
}

pub fn ghidra(input: &[u8]) -> bool {
    symbols(input, ".csv", &PINBALL.program.file)
}

pub fn sym(input: &[u8]) -> bool {
    symbols(input, ".sym", &symbol_writer::program().build())
}

pub fn debug_data(input: &[u8]) -> bool {
    let mut writer = symbol_writer::program();
    writer.entries.clear();
    let bytes = [&writer.to_bytes(), input].concat();
    let Program { symbols, file, .. } = Program::of_bytes("A.EXE".as_ref(), bytes).unwrap();
    check_symbols(&symbols, &file);
    let has_names = symbols.iter().count() > 0;
    assert!(!has_names || symbols.warnings().is_empty());
    has_names
}

pub fn address(input: &[u8]) -> bool {
    let program = &PINBALL.program;
    let Ok(address) = program.address(&String::from_utf8_lossy(input)) else { return false };
    assert_eq!(program.address(&address.to_string()).unwrap(), address);
    true
}

/// `TYPE@PLACE`, and then perhaps `=VALUE`.
pub fn field(input: &[u8]) -> bool {
    let (text, Target { structs, program, .. }) = (String::from_utf8_lossy(input), &*PINBALL);
    let (field, value) = text.split_once('=').unwrap_or((&text, ""));
    let Ok((kind, place)) = parse_field(field, structs, program) else { return false };
    assert_eq!(Type::parse(&kind.to_string(), structs).unwrap(), kind);
    assert_eq!(parse_field(&format!("{kind}@{place}"), structs, program).unwrap().1, place);
    if let Ok(value) = kind.parse_value(value, program) {
        assert_eq!(kind.parse_value(&value.to_string(), program).unwrap(), value);
    }
    true
}

fn tiny_rows(path: &std::path::Path, role: Role) -> Option<Vec<Row>> {
    let start = TINY.layout.zeroed();
    let mut reader = TraceReader::open(path, role, &TINY, &start).ok()?;
    std::iter::from_fn(|| reader.next_row().transpose()).collect::<Result<_, _>>().ok()
}

pub fn condition(input: &[u8]) -> bool {
    thread_local! {
        static ROWS: Vec<Row> = tiny_rows(&own(crate::seeds::TINY_TRACE), Role::Recording).unwrap();
    }
    let text = String::from_utf8_lossy(input);
    let Ok(condition) = Condition::parse(&text, &TINY, Subject::Rows) else { return false };
    let mut past = Past::default();
    let mut truths = || -> Vec<_> {
        ROWS.with(|rows| {
            rows.iter().map(|row| condition.holds(row.moment(&TINY.layout), &mut past)).collect()
        })
    };
    assert_eq!(truths(), truths(), "step 0 starts afresh");
    true
}

pub fn real48(input: &[u8]) -> bool {
    let reads_back = |real: Real48| {
        assert_eq!(real.to_string().parse::<Real48>().unwrap().to_bytes(), real.to_bytes());
    };
    input.first_chunk().copied().map(Real48::from_bytes).into_iter().for_each(reads_back);
    let text = String::from_utf8_lossy(input);
    let Ok(real) = text.parse::<Real48>() else { return false };
    reads_back(real);
    if let Ok(double) = text.parse::<f64>() {
        // Half of the last place, and a little for the double's own rounding.
        assert!((real.to_f64() - double).abs() <= double.abs() * 1.001 * 0.5f64.powi(40));
    }
    true
}

pub fn protocol(input: &[u8]) -> bool {
    let calls = ["tick", "share 4"].map(|call| TINY.parse_call(call).unwrap());
    let Ok(steps) = read_transcript(&TINY, &calls, input) else { return false };
    for (step, call) in steps.iter().zip(calls) {
        let outcome = TINY.parse_outcome(call.entry, &step.outcome.to_string());
        assert_eq!(outcome.unwrap(), step.outcome);
        for event in &step.events {
            assert_eq!(TINY.parse_event(&event.to_string()).unwrap(), *event);
        }
    }
    true
}

/// The text stands in the place of the shipped target.
pub fn target(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let Ok(target) = Target::parse(&text, &own("parity.toml")) else { return false };
    for (index, name) in target.layout.names().enumerate() {
        assert_eq!(target.layout.find(name), Some(index));
    }
    true
}

/// The text stands beside the fixture's target, whose program is absent.
pub fn start_values(input: &[u8]) -> bool {
    let (folder, fixture) = (tempfile::tempdir().unwrap(), own("golden/start-values"));
    let path = folder.path().join("parity.toml");
    std::fs::copy(fixture.join("parity.toml"), &path).unwrap();
    std::fs::write(StartValues::path_for(&path), input).unwrap();
    let Ok((target, values)) = Target::open_with_or_without_program(&path) else { return false };
    let values = values.unwrap();
    let again = saved(values.to_text().unwrap().as_bytes(), ".toml");
    assert_eq!(StartValues::open(again.path()).unwrap(), values);
    let mut starts = values.starts.iter();
    starts.all(|(name, texts)| target.clone().with_kept_start(name, texts).kept_state().is_ok())
}

pub fn trace(input: &[u8]) -> bool {
    let file = saved(input, ".csv");
    assert_ne!(
        diff_files(file.path(), file.path(), &Default::default()).status(),
        Status::Diverged
    );
    [Role::Recording, Role::Script].map(|role| tiny_rows(file.path(), role).is_some()) != [false; 2]
}
