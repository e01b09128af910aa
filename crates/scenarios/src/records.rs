//! For each line and circle: hits from several directions, and a near miss.

use anyhow::{Context, Result};
use borland::{Real48, real};
use pinball::{GRAVITY, Kind, Outcome, Record, RecordId, Table, Vector};

use crate::case::Case;
use crate::script::Script;

/// A name, the speeds along and into the surface, and a spin.
type Approach = (&'static str, f64, f64, Real48);

const HEAD_ON: Approach = ("head-on", 0.0, 2400.0, Real48::ZERO);
const HITS: [Approach; 5] = [
    HEAD_ON,
    ("glancing-forward", 2600.0, 1100.0, Real48::ZERO),
    ("glancing-backward", -2600.0, 1100.0, Real48::ZERO),
    ("spin", 1300.0, 1900.0, real!(37.3)),
    ("backspin", 700.0, 2100.0, real!(-21.7)),
];

/// A point of a surface in millipixels, and the unit vector along it there.
#[derive(Clone, Copy)]
struct Spot {
    at: (f64, f64),
    along: (f64, f64),
}

impl Spot {
    fn vector(self, along: f64, into: f64) -> (f64, f64) {
        let (x, y) = self.along;
        (along * x - into * y, along * y + into * x)
    }

    /// A ball that reaches the spot halfway through its substep, if `further` is 0.
    fn case(self, (name, along, into, spin): Approach, further: f64) -> Case {
        let whole = |(x, y): (f64, f64)| (x.round() as i32, y.round() as i32);
        let (vx, vy) = whole(self.vector(along, into));
        let back = self.vector(along / 2.0, into / 2.0 + further);
        let position = whole((self.at.0 - back.0, self.at.1 - back.1));
        Case::new(name, position, (vx, vy - GRAVITY)).with_spin(spin)
    }
}

/// Uses no trigonometry, whose last digits differ between systems.
fn unit(x: i16, y: i16) -> (f64, f64) {
    let (x, y) = (f64::from(x), f64::from(y));
    let length = (x * x + y * y).sqrt();
    (x / length, y / length)
}

/// Several, because a record with a lower id may cover some.
fn spots(record: &Record) -> Vec<Spot> {
    let Vector { x, y } = record.origin.to_millipixels();
    let from_origin = |dx: f64, dy: f64| (f64::from(x) + dx, f64::from(y) + dy);
    if record.kind == Kind::LINE {
        let extent = record.extent.to_millipixels();
        let along = unit(record.extent.x, record.extent.y);
        let at = |share| from_origin(f64::from(extent.x) * share, f64::from(extent.y) * share);
        return [0.5, 0.3, 0.7, 0.1, 0.9].map(|share| Spot { at: at(share), along }).into();
    }
    let radius = f64::from(record.size) * 1000.0;
    [(7, 2), (7, -2), (2, 7), (2, -7), (-7, 2), (-7, -2), (-2, 7), (-2, -7)]
        .map(|(x, y)| unit(x, y))
        .map(|along| Spot { at: from_origin(along.1 * radius, -along.0 * radius), along })
        .into()
}

fn hits(case: &Case, id: RecordId) -> bool {
    case.outcomes().next().and_then(Outcome::record) == Some(id)
}

fn script(id: RecordId, record: &Record) -> Result<Script> {
    let case = |spot: Spot, approach, further| Case {
        toggled: if record.active { Vec::new() } else { vec![id] },
        ..spot.case(approach, further)
    };
    let spots = spots(record);
    let mut cases = Vec::new();
    for approach in HITS {
        let hit = spots.iter().map(|&spot| case(spot, approach, 0.0)).find(|case| hits(case, id));
        cases.push(hit.with_context(|| format!("record {}: no {} hit", id.0, approach.0))?);
    }

    // Backs away a millipixel at a time, from a little before the move ends on the surface.
    let near_miss = spots.iter().find_map(|&spot| {
        let mut tries = (-5..=5).map(|n| case(spot, HEAD_ON, HEAD_ON.2 / 2.0 + f64::from(n)));
        tries.next().filter(|first| hits(first, id))?;
        tries.find(|case| !hits(case, id)).filter(|case| case.begins_with(Outcome::Moved))
    });
    let near_miss = near_miss.with_context(|| format!("record {}: no near miss", id.0))?;
    cases.push(Case { name: "near-miss".to_owned(), ..near_miss });
    Ok(Script { name: format!("record-{:03}", id.0), cases })
}

pub fn scripts() -> Result<Vec<Script>> {
    Table::default()
        .iter()
        .filter(|(_, record)| matches!(record.kind, Kind::LINE | Kind::CIRCLE))
        .map(|(id, record)| script(id, record))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_case_hits_its_record_or_misses_by_a_millipixel_or_two() {
        let scripts = scripts().unwrap();
        assert_eq!(scripts.len(), 132);
        for script in scripts {
            let id = RecordId(script.name["record-".len()..].parse().unwrap());
            let (miss, others) = script.cases.split_last().unwrap();
            assert_eq!(others.len(), HITS.len());
            assert!(others.iter().all(|case| hits(case, id)), "{id:?}");
            assert!(miss.begins_with(Outcome::Moved), "{id:?}");

            let mut nearer = miss.clone();
            let Vector { x, y } = miss.ball.velocity;
            nearer.ball.position += Vector::new(2 * x.signum(), 2 * (y + GRAVITY).signum());
            assert!(hits(&nearer, id), "{id:?}");
        }
    }
}
