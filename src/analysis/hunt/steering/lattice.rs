//! Moving two whole numbers at once. A product or a sum of squares skips most values when only one
//! of its inputs moves.

/// The first number moves by at most this much.
const REACH: i32 = 4000;

/// The points at which a [`Surface`] is measured, as steps from its origin.
pub const SAMPLES: [[f64; 2]; 6] =
    [[0.0, 0.0], [1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0], [1.0, 1.0]];

/// A polynomial of the second degree in the steps `i` and `j`.
pub struct Surface {
    origin: f64,
    slopes: [f64; 2],
    curves: [f64; 2],
    twist: f64,
}

impl Surface {
    pub fn through([origin, east, west, north, south, diagonal]: [f64; 6]) -> Self {
        Self {
            origin,
            slopes: [(east - west) / 2.0, (north - south) / 2.0],
            curves: [(east + west) / 2.0 - origin, (north + south) / 2.0 - origin],
            twist: diagonal - east - north + origin,
        }
    }

    /// The allowed steps that come nearest to `aim` by `miss`. Of equals, the shortest is taken.
    pub fn solve(
        &self,
        aim: f64,
        is_allowed: impl Fn([f64; 2]) -> bool,
        miss: impl Fn(f64) -> f64,
    ) -> Option<[f64; 2]> {
        let (mut best, mut least) = (None, miss(self.origin));
        for i in (0..=REACH).flat_map(|it| [it, -it]).map(f64::from) {
            let constant = self.origin + (self.slopes[0] + self.curves[0] * i) * i;
            let (slope, curve) = (self.slopes[1] + self.twist * i, self.curves[1]);
            // This form gives the smaller root, and needs no special case for a straight line.
            let root = (slope * slope - 4.0 * curve * (constant - aim)).sqrt();
            let j = (2.0 * (aim - constant) / (slope + root.copysign(slope))).round();
            let missed = miss(constant + (slope + curve * j) * j);
            if j.is_finite() && missed < least && is_allowed([i, j]) {
                (best, least) = (Some([i, j]), missed);
            }
            if least == 0.0 {
                break;
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_solves_a_line_a_product_and_a_circle() {
        let all: [fn(f64, f64) -> f64; 3] = [
            |x, y| 37.0 * x - 101.0 * y - 1.0,
            |x, y| x * y - 1009.0 * 2003.0,
            |x, y| x * x + y * y - 2500.0 * 2500.0,
        ];
        for function in all {
            let at = |[i, j]: [f64; 2]| function(1700.0 + i, 1300.0 + j);
            let surface = Surface::through(SAMPLES.map(at));
            assert_eq!(surface.solve(0.0, |_| true, f64::abs).map(at), Some(0.0));
        }
    }
}
