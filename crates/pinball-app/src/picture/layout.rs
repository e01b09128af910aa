//! The three ways to lay the picture out. The table has the same coordinates in each.

use super::shape::{Area, area};
use super::sprite::Patch;
use super::{PLAYFIELD, WIDE};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// The table beside the panel.
    Wide,
    /// The same between two columns of buttons, for a touch screen on its side.
    Sideways,
    /// The table between the score and a row of buttons.
    Upright,
}

impl Layout {
    /// With a keyboard the whole panel is worth a smaller table, until the window is narrow.
    pub fn suiting(width: f32, height: f32, by_touch: bool) -> Self {
        match by_touch {
            true if width < height => Self::Upright,
            true => Self::Sideways,
            false if width < 0.7 * height => Self::Upright,
            false => Self::Wide,
        }
    }

    pub fn whole(self) -> Area {
        match self {
            Self::Wide => WIDE,
            Self::Sideways => area(-96.0, 0.0, 736.0, WIDE.bottom),
            Self::Upright => area(0.0, -84.0, PLAYFIELD.right, 536.0),
        }
    }

    /// The picture's width and height.
    pub fn pixels(self, scale: f32) -> (u32, u32) {
        Patch::of(self.whole(), scale).size()
    }

    /// What it has beyond the table and the panel.
    pub(super) fn margins(self) -> Vec<Area> {
        let whole = self.whole();
        match self {
            Self::Wide => Vec::new(),
            Self::Sideways => {
                vec![Area { right: WIDE.left, ..whole }, Area { left: WIDE.right, ..whole }]
            }
            Self::Upright => {
                vec![Area { bottom: WIDE.top, ..whole }, Area { top: WIDE.bottom, ..whole }]
            }
        }
    }
}
