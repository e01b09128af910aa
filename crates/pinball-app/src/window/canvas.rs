//! Puts the picture in the middle of the window, one of its pixels to one of the screen's.

use std::time::Duration;

use macroquad::color::{BLACK, WHITE};
use macroquad::math::{Rect, Vec2};
use macroquad::miniquad::window::{dpi_scale, screen_size};
use macroquad::texture::{DrawTextureParams, Texture2D, draw_texture_ex};
use macroquad::window::clear_background;

use crate::frame::Frame;
use crate::picture::{Area, Layout, Point, Renderer};

/// A new renderer paints the whole table, so during a drag the old picture is stretched.
const SETTLING_TIME: Duration = Duration::from_millis(200);

pub struct Canvas {
    layout: Layout,
    scale: Settled,
    renderer: Renderer,
    texture: Option<Texture2D>,
}

impl Canvas {
    pub fn new(frame: &Frame) -> Self {
        let layout = layout_for(frame);
        let scale = drawing_scale(layout, screen_size().into());
        let renderer = Renderer::laid_out(layout, scale);
        Self { layout, scale: Settled::at(scale), renderer, texture: None }
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// What the picture has at this pixel of the window.
    pub fn point_at(&self, pixel: Point) -> Point {
        let (corner, scale) = self.origin();
        ((Vec2::from(pixel) - corner) / scale).into()
    }

    /// Where a part of the picture is in the window, in points.
    pub fn place_of(&self, area: Area) -> Rect {
        let (corner, scale) = self.origin();
        let corner = (corner + Vec2::new(area.left, area.top) * scale) / dpi_scale();
        let size = Vec2::new(area.width(), area.height()) * scale / dpi_scale();
        Rect::new(corner.x, corner.y, size.x, size.y)
    }

    /// The pixel of the table's top left corner, and the scale.
    fn origin(&self) -> (Vec2, f32) {
        let (window, whole) = (screen_size().into(), self.layout.whole());
        let scale = fitting_scale(self.layout, window);
        (place(self.layout, window).point() - Vec2::new(whole.left, whole.top) * scale, scale)
    }

    pub fn show(&mut self, frame: &Frame, elapsed: Duration) {
        if layout_for(frame) != self.layout {
            *self = Self::new(frame);
        }
        let window = screen_size().into();
        if let Some(scale) = self.scale.change(drawing_scale(self.layout, window), elapsed) {
            self.renderer = Renderer::laid_out(self.layout, scale);
            self.texture = None;
        }
        let picture = self.renderer.draw(frame);
        let (width, height, pixels) = (picture.width(), picture.height(), picture.data());
        let texture = match &mut self.texture {
            Some(texture) => {
                texture.update_from_bytes(width, height, pixels);
                texture
            }
            none => none.insert(Texture2D::from_rgba8(width as u16, height as u16, pixels)),
        };
        // macroquad draws in points, of which each is `dpi_scale` pixels.
        let place = place(self.layout, window);
        let (corner, size) = (place.point() / dpi_scale(), place.size() / dpi_scale());
        let params = DrawTextureParams { dest_size: Some(size), ..DrawTextureParams::default() };
        clear_background(BLACK);
        draw_texture_ex(texture, corner.x, corner.y, WHITE, params);
    }
}

fn layout_for(frame: &Frame) -> Layout {
    let (width, height) = screen_size();
    Layout::suiting(width, height, frame.by_touch)
}

fn fitting_scale(layout: Layout, window: Vec2) -> f32 {
    (window / Vec2::new(layout.whole().width(), layout.whole().height())).min_element()
}

/// Drawing every pixel would cost the frame rate beyond a 4K screen's worth, and sooner on a phone.
fn drawing_scale(layout: Layout, window: Vec2) -> f32 {
    fitting_scale(layout, window).clamp(0.25, if layout == Layout::Wide { 5.0 } else { 2.6 })
}

/// In whole pixels, rounded as the renderer rounds.
fn place(layout: Layout, window: Vec2) -> Rect {
    let (width, height) = layout.pixels(fitting_scale(layout, window));
    let size = Vec2::new(width as f32, height as f32);
    let corner = ((window - size) / 2.0).floor();
    Rect::new(corner.x, corner.y, size.x, size.y)
}

/// Follows a value once it has stopped changing.
struct Settled {
    value: f32,
    latest: f32,
    steady_for: Duration,
}

impl Settled {
    fn at(value: f32) -> Self {
        Self { value, latest: value, steady_for: Duration::ZERO }
    }

    fn change(&mut self, latest: f32, elapsed: Duration) -> Option<f32> {
        let steady = latest == self.latest;
        self.steady_for = if steady { self.steady_for + elapsed } else { Duration::ZERO };
        self.latest = latest;
        (latest != self.value && self.steady_for >= SETTLING_TIME).then(|| {
            self.value = latest;
            latest
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_picture_keeps_its_shape_between_bars() {
        assert_eq!(
            place(Layout::Wide, Vec2::new(1920.0, 1080.0)),
            Rect::new(208.0, 0.0, 1503.0, 1080.0)
        );
        assert_eq!(
            place(Layout::Wide, Vec2::new(640.0, 901.0)),
            Rect::new(0.0, 220.0, 640.0, 460.0)
        );
        assert_eq!(drawing_scale(Layout::Wide, Vec2::ZERO), 0.25);
        assert_eq!(
            place(Layout::Upright, Vec2::new(390.0, 720.0)),
            Rect::new(0.0, 4.0, 390.0, 711.0)
        );
    }

    #[test]
    fn a_drag_makes_one_new_renderer() {
        let mut scale = Settled::at(1.0);
        let drag = (0..100_u8).map(|step| 1.0 + f32::from(step) / 100.0).chain([2.0; 100]);
        let changes = drag.filter_map(|latest| scale.change(latest, Duration::from_millis(16)));
        assert_eq!(changes.collect::<Vec<_>>(), [2.0]);
    }
}
