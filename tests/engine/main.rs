//! The engines on tiny programs from the test writer, and on the reference program's runtime.

mod calls;
mod catalog;
mod fields;
mod lab;
#[path = "../support/ne_writer.rs"]
mod ne_writer;
mod observers;
mod port;
#[path = "../support/routines.rs"]
mod routines;
mod runtime;
mod stops;
mod stubs;
