//! The parts of the program `pinball`, from outside.

mod cli;
mod ini;
mod keys;
mod line;
#[cfg(feature = "lockstep")]
mod lockstep;
mod online;
mod picture;
mod recording;
mod saves;
mod seat;
mod shell;
mod simulator;
mod slips;
mod sound;
mod touch;
