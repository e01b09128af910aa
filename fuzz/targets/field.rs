#![no_main]

parity16_fuzz::fuzz!(field);
