//! A part of the picture that is painted once and copied many times.

use std::ops::Range;

use tiny_skia::{Pixmap, Transform};

use super::pen::Pen;
use super::shape::Area;

const PIXEL_BYTES: usize = 4;

/// A box in the picture's own pixels.
#[derive(Clone, Copy)]
pub struct Patch {
    left: i32,
    top: i32,
    right: i32,
    bottom: i32,
}

impl Patch {
    /// Areas that do not overlap give patches that do not.
    pub fn of(area: Area, scale: f32) -> Self {
        let [left, top, right, bottom] =
            [area.left, area.top, area.right, area.bottom].map(|at| (at * scale).round() as i32);
        Self { left, top, right, bottom }
    }

    pub fn size(self) -> (u32, u32) {
        (self.right.abs_diff(self.left), self.bottom.abs_diff(self.top))
    }

    fn moved(self, (x, y): (i32, i32)) -> Self {
        let Self { left, top, right, bottom } = self;
        Self { left: left + x, top: top + y, right: right + x, bottom: bottom + y }
    }

    /// Where these pixels of row `y` are in the data of a pixmap that covers this patch.
    fn bytes(self, y: i32, columns: &Range<i32>) -> Range<usize> {
        let start = (y - self.top) * (self.right - self.left) + columns.start - self.left;
        start as usize * PIXEL_BYTES..(start as usize + columns.len()) * PIXEL_BYTES
    }
}

#[derive(Clone)]
pub struct Sprite {
    pub pixmap: Pixmap,
    pub patch: Patch,
}

impl Sprite {
    /// What falls outside `area` is cut off.
    pub fn paint(area: Area, scale: f32, paint: impl FnOnce(&mut Pen)) -> Self {
        let patch = Patch::of(area, scale);
        let (width, height) = patch.size();
        let pixmap =
            Pixmap::new(width.max(1), height.max(1)).expect("no sprite is larger than the picture");
        Self { pixmap, patch }.painted_over(scale, paint)
    }

    pub fn painted_over(mut self, scale: f32, paint: impl FnOnce(&mut Pen)) -> Self {
        let transform = Transform::from_scale(scale, scale)
            .post_translate(-self.patch.left as f32, -self.patch.top as f32);
        paint(&mut Pen::new(&mut self.pixmap, transform));
        self
    }

    /// Takes the pixels within `clip` from `source`.
    pub fn restore(&mut self, source: &Self, clip: Patch) {
        self.combine(source, (0, 0), clip, <[u8]>::copy_from_slice);
    }

    /// Lays `source` over this one within `clip`, moved by whole pixels.
    pub fn stamp(&mut self, source: &Self, offset: (i32, i32), clip: Patch) {
        self.combine(source, offset, clip, blend_row);
    }

    fn combine(
        &mut self,
        source: &Self,
        offset: (i32, i32),
        clip: Patch,
        combine_row: impl Fn(&mut [u8], &[u8]),
    ) {
        let (to, from) = (self.patch, source.patch.moved(offset));
        let columns =
            to.left.max(from.left).max(clip.left)..to.right.min(from.right).min(clip.right);
        if columns.is_empty() {
            return;
        }
        for y in to.top.max(from.top).max(clip.top)..to.bottom.min(from.bottom).min(clip.bottom) {
            let below = &mut self.pixmap.data_mut()[to.bytes(y, &columns)];
            combine_row(below, &source.pixmap.data()[from.bytes(y, &columns)]);
        }
    }
}

/// Premultiplied source-over, two channels at a time. `Pixmap::draw_pixmap` samples each pixel
/// through a floating-point pipeline, which sprites on whole pixels do not need.
fn blend_row(below: &mut [u8], above: &[u8]) {
    const ALTERNATE: u32 = 0x00ff_00ff;
    let (below, above) = (below.as_chunks_mut::<PIXEL_BYTES>().0, above.as_chunks().0);
    for (below, &above) in below.iter_mut().zip(above) {
        let (under, over) = (u32::from_le_bytes(*below), u32::from_le_bytes(above));
        let kept = 256 - (over >> 24);
        let even = ((under & ALTERNATE).wrapping_mul(kept) >> 8) & ALTERNATE;
        let odd = ((under >> 8) & ALTERNATE).wrapping_mul(kept) & !ALTERNATE;
        *below = over.wrapping_add(even | odd).to_le_bytes();
    }
}
