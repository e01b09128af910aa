#![no_main]

parity16_fuzz::fuzz!(target);
