//! The commands, run as a user runs them, on a program of a few instructions.

#[path = "../support/ne_writer.rs"]
mod ne_writer;

mod audit;
mod call;
mod diff;
mod hostile;
mod hunt;
mod init;
mod inspect;
mod look;
mod malformed;
mod port;
mod process;
mod project;
mod record;
mod replay;
mod saved;
mod typed;
mod when;
