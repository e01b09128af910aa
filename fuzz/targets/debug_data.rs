#![no_main]

parity16_fuzz::fuzz!(debug_data);
