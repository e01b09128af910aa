//! The compilers' own `rand`, `srand` and x87 `Random`, found and run against the `borland` crate.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use borland::{Rand, Random, RandomFormula};
use libtest_mimic::Trial;
use parity16::analysis::Template;
use parity16::analysis::runtime::find;
use parity16::engine::emulator::Emulator;
use parity16::engine::{Before, Engine, Request};
use parity16::image::Program;
use parity16::spec::{Outcome, Target};
use parity16::{Extended, Value};

use crate::ne_writer::NeWriter;
use crate::trial;

/// Pascal's next seeds after the last two are 0 and 2^31.
const EDGES: [u32; 6] = [0, 1, u32::MAX, 1_234_567_890, 649_090_867, 2_796_574_515];
const OTHER_SEEDS: u32 = 1_000;

pub fn trials() -> Vec<Trial> {
    let x87 = [
        ("estwhi16.exe", RandomFormula::Tpw),
        ("EDITEQ.EXE", RandomFormula::Bp7),
        ("GENRDEMO.EXE", RandomFormula::Bp7),
    ];
    let x87 = x87.map(|(file, formula)| {
        trial(format!("generators::x87_random_of_{file}"), move |folder| {
            check(&folder.join(file), |seed| {
                let mut random = Random::with_formula(seed, formula);
                let value = Extended::from(random.x87());
                ("random_x87".into(), vec![value.into()], random.seed)
            })
        })
    });
    let microsoft = trial("generators::rand_of_WINMINE.EXE", |folder| {
        let path = folder.join("WINMINE.EXE");
        let runtime = find(&Program::open(&path, &[])?)?;
        let places: Vec<_> = runtime.routines.iter().map(|it| it.at.to_string()).collect();
        assert_eq!(places, ["1000:22f8", "1000:22e6"]);
        assert_eq!(runtime.seed.context("no seed")?.at.to_string(), "1008:00fc");
        check_c(&path, Rand::microsoft)
    });
    let borland =
        [("CWS.LIB", [0x5c8b, 0x5620]), ("CWL.LIB", [0x600b, 0x5990])].map(|(name, at)| {
            trial(format!("generators::rand_of_{name}"), move |folder| {
                let file = tempfile::NamedTempFile::new()?;
                fs_err::write(file.path(), linked(&fs_err::read(folder.join(name))?, at))?;
                check_c(file.path(), Rand::borland)
            })
        });
    x87.into_iter().chain([microsoft]).chain(borland).collect()
}

/// No program at hand uses Borland C's `rand`, so its module and that of its multiplication are
/// taken from the library. `records` has where the content of each one's code record starts.
fn linked(library: &[u8], records: [usize; 2]) -> Vec<u8> {
    const SEED: u8 = 0x20;
    // A record's length stands in front of it, and counts a checksum at its end.
    let content = |at: usize| &library[at..][..usize::from(library[at - 2]) - 1];
    let [rand, multiply] = records.map(|at| &content(at)[3..]);
    let mut code = [rand, multiply].concat();
    // The next record lists the places to fill in: the seed's offset, or the call's distance.
    let mut fixups = content(records[0] + content(records[0]).len() + 4);
    while let [kind, site, ..] = *fixups {
        let is_seed = kind == 0xc4;
        code[usize::from(site)] += if is_seed { SEED } else { rand.len() as u8 - site - 2 };
        fixups = &fixups[if is_seed { 5 } else { 4 }..];
    }
    NeWriter::default().code(&code).dgroup(&[0; 0x40], 0x40).to_bytes()
}

fn check_c(path: &Path, new: fn(u32) -> Rand) -> Result<()> {
    check(path, |seed| {
        let mut generator = new(seed);
        ("rand".into(), vec![Value::Int(generator.rand().into())], generator.seed)
    })?;
    check(path, |seed| {
        let (mut generator, argument) = (new(seed), !seed as u16);
        generator.srand(argument);
        (format!("srand {argument}"), Vec::new(), generator.seed)
    })
}

/// Calls an entry of the target that `init` writes. `expected` gives the call, its results and the
/// seed that it leaves.
fn check(path: &Path, expected: impl Fn(u32) -> (String, Vec<Value>, u32)) -> Result<()> {
    let program = &Program::open(path, &[])?;
    let (runtime, file) = (&find(program)?, path.display().to_string());
    let template = Template { program, runtime, file, symbols: Vec::new(), libraries: Vec::new() };
    let target = Arc::new(Target::parse(&template.to_string(), Path::new("parity.toml"))?);
    let (mut emulator, field) = (Emulator::new(&target)?, &target.layout.fields()[0]);
    let mut state = emulator.start_state().clone();
    for seed in (0..OTHER_SEEDS).map(|it| it.wrapping_mul(0x9e37_79b9)).chain(EDGES) {
        let (call, results, after) = expected(seed);
        state.set(field, &Value::Int(seed.into()))?;
        let call = &target.parse_call(&call)?;
        let step = emulator.step(Request { before: Before::Reset(&state), call })?;
        assert_eq!(step.outcome, Outcome::Returned(results), "from {seed}");
        assert_eq!(step.state.get(field), Value::Int(after.into()), "from {seed}");
    }
    Ok(())
}
