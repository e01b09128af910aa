//! The fuzz targets' bodies and seeds are those of the seeded tests in tests/engine/mutations.rs.

#[path = "../../tests/support/made_run.rs"]
mod made_run;
#[path = "../../tests/support/ne_writer.rs"]
mod ne_writer;
#[path = "../../tests/support/parsers.rs"]
pub mod parsers;
#[path = "../../tests/support/seeds.rs"]
pub mod seeds;
#[path = "../../tests/support/symbol_writer.rs"]
mod symbol_writer;

use std::fs;
use std::path::Path;

/// Puts the seeds where `cargo fuzz` keeps the target's corpus.
pub fn sow(name: &str, seeds: Vec<Vec<u8>>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(name);
    fs::create_dir_all(&folder).unwrap();
    for (index, seed) in seeds.iter().enumerate() {
        fs::write(folder.join(format!("seed-{index}")), seed).unwrap();
    }
}

#[macro_export]
macro_rules! fuzz {
    ($name:ident) => {
        libfuzzer_sys::fuzz_target!(
            init: $crate::sow(stringify!($name), $crate::seeds::$name()),
            |input: &[u8]| {
                $crate::parsers::$name(input);
            }
        );
    };
}
