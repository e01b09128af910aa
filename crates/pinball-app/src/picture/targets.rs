//! What a finger or the mouse finds at each place of the picture.

use pinball::Mode;

use super::card::Sheet;
use super::panel::{self, Pad};
use super::{Area, Layout, Point};
use crate::frame::Frame;
use crate::shell::Target;

/// All that looks like a button.
pub fn targets(frame: &Frame, layout: Layout) -> Vec<(Area, Target)> {
    if let Some(overlay) = &frame.overlay {
        return Sheet::new(overlay, frame.language, layout).targets();
    }
    let readouts = panel::readouts(frame, layout).into_iter();
    readouts.filter_map(|it| Some((it.area(layout), Target::Key(it.button()?)))).collect()
}

/// A player watches the ball and not the thumbs, so each half of the screen is a flipper to a finger.
pub fn target_at(frame: &Frame, layout: Layout, point: Point, is_finger: bool) -> Option<Target> {
    let pad = match frame.game.mode {
        Mode::Attract => Pad::Play,
        _ if point.0 < layout.whole().centre().0 => Pad::LeftFlipper,
        _ => Pad::RightFlipper,
    };
    let elsewhere = (is_finger && frame.overlay.is_none()).then_some(Target::Key(pad.button()));
    // The gap between two buttons belongs to them.
    let found = targets(frame, layout).into_iter().find(|(area, _)| area.inset(-2.0).holds(point));
    found.map(|(_, target)| target).or(elsewhere)
}

/// Where the card shows the name that is being entered.
pub fn name_field(frame: &Frame, layout: Layout) -> Option<Area> {
    Sheet::new(frame.overlay.as_ref()?, frame.language, layout).name_field()
}
