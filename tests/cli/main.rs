//! The commands, run as a user runs them, on a program of a few instructions.

#[path = "../support/clock.rs"]
mod clock;
#[path = "../support/ne_writer.rs"]
mod ne_writer;
#[path = "../support/new_port.rs"]
mod new_port_project;
#[path = "../support/symbol_writer.rs"]
mod symbol_writer;

mod answers;
mod audit;
mod boundaries;
mod call;
mod described;
mod diff;
mod drawing;
mod draws;
mod earned;
mod example;
mod folders;
mod foreign;
mod foreign_styles;
mod functions;
mod headers;
mod help;
mod hostile;
mod hunt;
mod hunt_batches;
mod init;
mod inputs;
mod inspect;
mod known;
mod legal;
mod limits;
mod look;
mod malformed;
mod manual;
mod mini;
mod never_equal;
mod new_port;
mod objects;
mod partial;
mod port;
mod process;
mod project;
mod reach;
mod record;
mod replacing;
mod replay;
mod saved;
mod starts;
mod stored;
mod symbols;
mod terminal;
mod typed;
mod unread;
mod when;
mod wide_numbers;
mod without_program;
