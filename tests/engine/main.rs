//! The engines on tiny programs from the test writer, and on the reference program's runtime.

mod calls;
mod catalog;
mod feedback;
mod fields;
#[path = "../support/import_bench.rs"]
mod import_bench;
#[path = "../support/import_checks.rs"]
mod import_checks;
mod lab;
#[path = "../support/ne_writer.rs"]
mod ne_writer;
mod observers;
mod port;
mod process;
#[path = "../support/routines.rs"]
mod routines;
mod runtime;
mod snapshots;
mod stops;
mod stubs;
mod system;
mod system_libraries;
mod watching;
