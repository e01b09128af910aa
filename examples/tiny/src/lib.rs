//! A rewrite of TINY.EXE. It knows nothing of parity16.

#[derive(Clone, Default)]
pub struct Counter {
    pub x: i16,
    pub limit: u16,
}

impl Counter {
    pub fn tick(&mut self, beep: impl FnOnce(i16)) -> i16 {
        self.x = self.x.wrapping_add(1);
        beep(self.x);
        self.x
    }

    pub fn share(&self, parts: u16) -> Option<u16> {
        self.limit.checked_div(parts)
    }
}
