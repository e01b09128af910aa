//! The game's table, in absolute coordinates.

mod features;
mod flippers;
mod walls;

use super::shapes::Draft;

pub fn lay_out(table: &mut Draft) {
    walls::lay_out(table);
    flippers::lay_out(table);
    features::lay_out(table);
}
