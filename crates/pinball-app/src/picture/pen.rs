//! Paints shapes at the picture's scale.

use tiny_skia::{FillRule, LineCap, LineJoin, Paint, PathStroker, Pixmap, Stroke, Transform};

use super::colour::{BLACK, Colour, Ink, STEEL, WHITE, radial};
use super::shape::{Point, Shape, circle};

pub struct Pen<'a> {
    pixmap: &'a mut Pixmap,
    transform: Transform,
}

impl<'a> Pen<'a> {
    pub fn new(pixmap: &'a mut Pixmap, transform: Transform) -> Self {
        Self { pixmap, transform }
    }

    pub fn within(&mut self, transform: Transform) -> Pen<'_> {
        Pen { pixmap: self.pixmap, transform: self.transform.pre_concat(transform) }
    }

    /// A pen whose origin is at this point.
    pub fn at(&mut self, (x, y): Point) -> Pen<'_> {
        self.within(Transform::from_translate(x, y))
    }

    /// The same, turned clockwise and enlarged.
    pub fn posed(&mut self, (x, y): Point, turns: f32, size: f32) -> Pen<'_> {
        let turned = Transform::from_translate(x, y).pre_rotate(360.0 * turns);
        self.within(turned.pre_scale(size, size))
    }

    /// Replaces every pixel.
    pub fn flood(&mut self, colour: Colour) {
        self.pixmap.fill(colour.to_skia());
    }

    pub fn fill(&mut self, shape: &Shape, ink: impl Into<Ink>) {
        let Some(path) = shape else { return };
        let paint = Paint { shader: ink.into().0, ..Paint::default() };
        self.pixmap.fill_path(path, &paint, FillRule::Winding, self.transform, None);
    }

    /// It fills the stroke's outline, because tiny-skia's own thin strokes lose their weight.
    pub fn stroke(&mut self, shape: &Shape, width: f32, ink: impl Into<Ink>) {
        let (line_cap, line_join) = (LineCap::Round, LineJoin::Round);
        let stroke = Stroke { width, line_cap, line_join, ..Stroke::default() };
        let fineness = PathStroker::compute_resolution_scale(&self.transform);
        self.fill(&shape.as_ref().and_then(|path| path.stroke(&stroke, fineness)), ink);
    }

    pub fn disc(&mut self, centre: Point, radius: f32, ink: impl Into<Ink>) {
        self.fill(&circle(centre, radius), ink);
    }

    pub fn ring(&mut self, centre: Point, radius: f32, width: f32, ink: impl Into<Ink>) {
        self.stroke(&circle(centre, radius), width, ink);
    }

    /// Light that fades to nothing at `radius`.
    pub fn glow(&mut self, centre: Point, radius: f32, colour: Colour) {
        let stops = [(0.0, 1.0), (0.35, 0.6), (0.7, 0.16), (1.0, 0.0)];
        let stops = stops.map(|(at, opacity)| (at, colour.alpha(opacity)));
        self.disc(centre, radius, radial(centre, radius, &stops));
    }

    /// Soft light along a shape's outline.
    pub fn halo(&mut self, shape: &Shape, width: f32, colour: Colour) {
        for share in [1.0, 0.88, 0.76, 0.64, 0.53, 0.43, 0.34, 0.26] {
            self.stroke(shape, width * share, colour.alpha(0.13 - 0.09 * share));
        }
    }

    /// What a raised outline of this width casts on the playfield.
    pub fn shadow(&mut self, shape: &Shape, width: f32) {
        for spread in [0.0, 1.5, 3.0] {
            self.at((1.3, 2.0)).stroke(shape, width + spread, BLACK.alpha(0.2));
        }
    }

    /// A round bar of any material.
    pub fn tube(&mut self, shape: &Shape, width: f32, colour: Colour) {
        self.stroke(shape, width, colour.dark(0.62));
        self.at((-0.08 * width, -0.08 * width)).stroke(shape, 0.68 * width, colour);
        self.at((-0.17 * width, -0.17 * width)).stroke(shape, 0.26 * width, WHITE.alpha(0.85));
    }

    pub fn rail(&mut self, shape: &Shape, width: f32) {
        self.shadow(shape, width);
        self.tube(shape, width, STEEL.light(0.2));
    }
}
