//! How a surface changes a ball's velocity and spin: P10 to P12.

use borland::{Real48, RuntimeError, real};

use crate::{Ball, Material, Vector};

const SPIN_GRIP: Real48 = real!(0.4);
const SPIN_GAIN: Real48 = real!(0.02);

impl Ball {
    /// Returns whether the surface kicked. Every Real operation rounds, so their order matters.
    pub(super) fn bounce(
        &mut self,
        surface: Vector,
        material: &Material,
        tilted: bool,
    ) -> Result<bool, RuntimeError> {
        let (dx, dy) = (Real48::from(surface.x), Real48::from(surface.y));
        let length = surface.length().value()?;
        let Vector { x: vx, y: vy } = self.velocity;
        let sliding = ((vx * dx + vy * dy) / length).round()?;
        let approach = ((vy * dx - vx * dy) / length).round()?;

        // The speed limit keeps `approach` far from overflow.
        let pressure = if sliding < 0 { -approach.abs() } else { approach.abs() };
        let along = (self.spin * SPIN_GRIP - pressure * material.tangent).round()?;
        let mut into = (-approach * (1 + material.normal)).round()?;
        let kicked = material.kick != 0 && approach > material.threshold.into() && !tilted;
        if kicked {
            into = into.wrapping_sub(material.kick.into());
        }

        self.spin = (self.spin + sliding * SPIN_GAIN * material.tangent).value()?;
        self.velocity += Vector::new(
            ((along * dx - into * dy) / length).round()?,
            ((into * dx + along * dy) / length).round()?,
        );
        Ok(kicked)
    }
}
