//! For a hole, a trigger or a magnet: a ball on either side of its edge, on all four sides.

use anyhow::Result;

use super::GRAVITY;
use crate::shapes::{Point, Round};
use crate::{Case, notation};

const CLAW: u16 = 108;
const SIDES: [(&str, f64, f64); 4] =
    [("left", -1.0, 0.0), ("right", 1.0, 0.0), ("top", 0.0, -1.0), ("bottom", 0.0, 1.0)];

/// A ball whose prediction is its position, on the last millipixel inside and the first outside.
fn edges(centre: Point, reach: Point, settings: &str, inside: &str, outside: &str) -> String {
    let mut text = String::new();
    for (side, dx, dy) in SIDES {
        for (name, beyond, expected) in [("inside", 0.0, inside), ("outside", 1.0, outside)] {
            let (x, y) = (centre.0 + dx * (reach.0 + beyond), centre.1 + dy * (reach.1 + beyond));
            text += &format!("{name}-{side} {settings} one={x},{y},0,-{GRAVITY}\n");
            text += &format!(" substep 1: {expected}\n substep 1\n");
        }
    }
    text
}

fn round_edges(id: u16, Round { centre, radius }: Round) -> String {
    let [inside, outside] = [1, 0].map(|contact| format!("@{id}.contact={contact}"));
    edges(centre, (radius - 1.0, radius - 1.0), "", &inside, &outside)
}

pub fn hole(id: u16, round: Round) -> Result<Vec<Case>> {
    let ((x, y), edges) = (round.centre, round_edges(id, round));
    let held = if id == CLAW { 39 } else { 19 };
    notation::parse(&format!(
        "{edges}whole-capture one={x},{y},300,-200\n timer x{held}: @{id}.contact=1\n \
         timer: @{id}.contact>1\n timer"
    ))
}

pub fn trigger(id: u16, round: Round) -> Result<Vec<Case>> {
    let ((x, y), edges) = (round.centre, round_edges(id, round));
    notation::parse(&format!(
        "{edges}rolls-over one={x},{y},100,900\n timer: @{id}.countdown=7 score>0\n timer x2"
    ))
}

pub fn magnet(id: u16, corner: Point, extent: Point) -> Result<Vec<Case>> {
    let reach = (extent.0 / 2.0, extent.1 / 2.0);
    let (x, y) = (corner.0 + reach.0, corner.1 + reach.1);
    let on = format!("@{id}.active=1");
    let edges = edges((x, y), reach, &on, "vy=-3400", "vy>-3400");
    notation::parse(&format!(
        "{edges}throws-back {on} one={x},{y},200,2500\n substep 1 x30: @{id}.active=0 vy<0"
    ))
}
