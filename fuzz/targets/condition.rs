#![no_main]

parity16_fuzz::fuzz!(condition);
