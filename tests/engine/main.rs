//! The engines on tiny programs from the test writer, and on the reference program's runtime.

mod answers;
mod blind_spots;
mod call_stack;
mod calls;
mod catalog;
mod data_files;
mod feedback;
mod fields;
mod generators;
mod host;
mod huge_blocks;
#[path = "../support/import_bench.rs"]
mod import_bench;
#[path = "../support/import_checks.rs"]
mod import_checks;
mod lab;
mod limits;
#[path = "../support/made_run.rs"]
mod made_run;
mod mutations;
#[path = "../support/ne_writer.rs"]
mod ne_writer;
#[path = "../support/parsers.rs"]
mod parsers;
mod port;
mod process;
#[path = "../support/routines.rs"]
mod routines;
mod runtime;
#[path = "../support/seeds.rs"]
mod seeds;
mod segments;
mod shapes;
mod snapshots;
mod stops;
mod stubs;
#[path = "../support/symbol_writer.rs"]
mod symbol_writer;
mod system;
mod system_libraries;
mod watching;
mod wide_numbers;
mod x87;
