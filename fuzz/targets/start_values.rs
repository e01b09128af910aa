#![no_main]

parity16_fuzz::fuzz!(start_values);
