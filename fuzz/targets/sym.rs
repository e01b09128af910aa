#![no_main]

parity16_fuzz::fuzz!(sym);
