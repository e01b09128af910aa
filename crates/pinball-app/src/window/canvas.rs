//! Puts the picture in the middle of the window, one of its pixels to one of the screen's.

use std::time::Duration;

use macroquad::color::{BLACK, WHITE};
use macroquad::math::{Rect, Vec2};
use macroquad::miniquad::window::{dpi_scale, screen_size};
use macroquad::texture::{DrawTextureParams, Texture2D, draw_texture_ex};
use macroquad::window::clear_background;

use crate::frame::Frame;
use crate::picture::Renderer;

const PICTURE: Vec2 = Vec2::new(640.0, 460.0);

/// A new renderer paints the whole table, so during a drag the old picture is stretched.
const SETTLING_TIME: Duration = Duration::from_millis(200);

pub struct Canvas {
    scale: Settled,
    renderer: Renderer,
    texture: Option<Texture2D>,
}

impl Canvas {
    pub fn new() -> Self {
        let scale = drawing_scale(screen_size().into());
        Self { scale: Settled::at(scale), renderer: Renderer::new(scale), texture: None }
    }

    pub fn show(&mut self, frame: &Frame, elapsed: Duration) {
        let window = screen_size().into();
        if let Some(scale) = self.scale.change(drawing_scale(window), elapsed) {
            self.renderer = Renderer::new(scale);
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
        let place = place(window);
        let (corner, size) = (place.point() / dpi_scale(), place.size() / dpi_scale());
        let params = DrawTextureParams { dest_size: Some(size), ..DrawTextureParams::default() };
        clear_background(BLACK);
        draw_texture_ex(texture, corner.x, corner.y, WHITE, params);
    }
}

fn fitting_scale(window: Vec2) -> f32 {
    (window / PICTURE).min_element()
}

/// Beyond a 4K screen's worth, drawing every pixel would cost the frame rate.
fn drawing_scale(window: Vec2) -> f32 {
    fitting_scale(window).clamp(0.25, 5.0)
}

/// In whole pixels, rounded as the renderer rounds.
fn place(window: Vec2) -> Rect {
    let size = (PICTURE * fitting_scale(window)).round();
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
        assert_eq!(place(Vec2::new(1920.0, 1080.0)), Rect::new(208.0, 0.0, 1503.0, 1080.0));
        assert_eq!(place(Vec2::new(640.0, 901.0)), Rect::new(0.0, 220.0, 640.0, 460.0));
        assert_eq!(drawing_scale(Vec2::ZERO), 0.25);
    }

    #[test]
    fn a_drag_makes_one_new_renderer() {
        let mut scale = Settled::at(1.0);
        let drag = (0..100_u8).map(|step| 1.0 + f32::from(step) / 100.0).chain([2.0; 100]);
        let changes = drag.filter_map(|latest| scale.change(latest, Duration::from_millis(16)));
        assert_eq!(changes.collect::<Vec<_>>(), [2.0]);
    }
}
