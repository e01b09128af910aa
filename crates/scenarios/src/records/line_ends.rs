//! Where each level or upright line ends. That of a slanted one shows in the direction of any hit.

use anyhow::Result;

use super::GRAVITY;
use crate::shapes::Shape;
use crate::{Script, notation};

/// A ball crosses the line at each end, and a millipixel beyond. No other record is in its way.
pub fn script(shapes: &[(u16, Shape)]) -> Result<Script> {
    let mut text = String::new();
    for &(id, shape) in shapes {
        let Shape::Line { start, extent } = shape else { continue };
        if extent.0 != 0.0 && extent.1 != 0.0 {
            continue;
        }
        let length = (extent.0 + extent.1).abs();
        let (dx, dy) = (extent.0 / length, extent.1 / length);
        let hit = format!("last_hit={id}");
        for (name, along, expected) in [
            ("before-start", -1.0, "result=0"),
            ("at-start", 0.0, &hit),
            ("at-end", length, &hit),
            ("past-end", length + 1.0, "result=0"),
        ] {
            let (vx, vy) = (-dy * 2000.0, dx * 2000.0);
            let (x, y) = (start.0 + along * dx - vx / 2.0, start.1 + along * dy - vy / 2.0);
            let [x, y, vx, vy] = [x, y, vx, vy - GRAVITY].map(|it| it as i32);
            let alone = format!("@1..{}.active=0 @{id}.active=1", shapes.len());
            text += &format!("{id}-{name} {alone} one={x},{y},{vx},{vy}\n substep 1: {expected}\n");
        }
    }
    Ok(Script { name: "line-ends".to_owned(), cases: notation::parse(&text)? })
}
