"""Turns the reference program's C and assembly into an NE executable and its MAP."""
