//! The parts of the program `pinball`, from outside.

mod ini;
mod keys;
mod saves;
mod seat;
mod shell;
mod simulator;
mod sound;
