//! A script for each record. Every case expects something that only its record brings about,
//! or a miss right beside such a case.

mod areas;
mod line_ends;
mod surfaces;

use anyhow::{Context, Result};
use parity16::engine::emulator::Emulator;

use crate::shapes::{self, Round, Shape};
use crate::{Bench, Case, Script, notation};
use surfaces::Surface;

const GRAVITY: f64 = 15.0;
const DRAIN: u16 = 2;
const CORNER: u16 = 24;
const BALL_ONE: u16 = 174;

/// The first of some cases, each in the notation, that does what it expects.
fn first_passing(
    bench: &mut Bench,
    candidates: impl IntoIterator<Item = String>,
) -> Result<Option<Case>> {
    for text in candidates {
        let case = notation::parse(&text)?.remove(0);
        if bench.passes(&case)? {
            return Ok(Some(case));
        }
    }
    Ok(None)
}

fn other_ball(id: u16, radius: f64) -> Surface {
    let spots = surfaces::around(Round { centre: (155_000.0, 300_000.0), radius });
    let (mover, slot, hit) = match id {
        BALL_ONE => ("two", 2, "result=1 vy!=0".to_owned()),
        _ => ("one", 1, format!("last_hit={id}")),
    };
    Surface { spots, settings: "ball_count=2 two=155000,300000,0,0".to_owned(), mover, slot, hit }
}

fn cases(bench: &mut Bench, id: u16, shape: Shape) -> Result<Vec<Case>> {
    let fixed = |spots, settings| Surface {
        spots,
        settings,
        mover: "one",
        slot: 1,
        hit: format!("last_hit={id} result!=5"),
    };
    let solid = match id {
        // Only a respawned ball shows the drain's response.
        DRAIN => "respawn-armed".to_owned(),
        // The special hole covers the corner, and would take the ball.
        CORNER => "@148.active=0".to_owned(),
        // Raised flippers start inactive.
        _ => format!("@{id}.active=1"),
    };
    match shape {
        Shape::Line { start, extent } => fixed(surfaces::along(start, extent), solid).cases(bench),
        Shape::Circle(round) => fixed(surfaces::around(round), solid).cases(bench),
        Shape::Hole(round) => {
            let rim = fixed(surfaces::around(round), format!("@{id}.contact=99"));
            Ok([rim.cases(bench)?, areas::hole(id, round)?].concat())
        }
        Shape::Trigger(round) => areas::trigger(id, round),
        Shape::Magnet { corner, extent } => areas::magnet(id, corner, extent),
        Shape::Ball { radius } => other_ball(id, radius).cases(bench),
    }
}

pub fn scripts() -> Result<Vec<Script>> {
    let mut bench = Bench::new(Emulator::new)?;
    let shapes = shapes::read()?;
    let script = |&(id, shape)| {
        let cases = cases(&mut bench, id, shape).with_context(|| format!("record {id}"))?;
        Ok(Script { name: format!("record-{id:03}"), cases })
    };
    shapes.iter().map(script).chain([line_ends::script(&shapes)]).collect()
}
