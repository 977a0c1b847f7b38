//! Copying the drawn view back from the graphics card.

use std::sync::Arc;

use eframe::egui_glow::CallbackFn;
use eframe::glow::{self, HasContext};
use egui::{PaintCallback, Ui};

use super::picture::{CAPTURE_SIZE, Capture};

/// Passes `keep` a copy of what `ui` has painted so far, when this frame is drawn. Panels and
/// dialogs are on later layers, so they are not in it.
pub(super) fn capture(ui: &Ui, keep: impl Fn(Capture) + Send + Sync + 'static) {
    let callback = CallbackFn::new(move |info, painter| {
        let size = info.screen_size_px.map(|side| side as i32);
        copy_screen(painter.gl(), size).into_iter().for_each(&keep);
    });
    ui.painter().add(PaintCallback { rect: ui.max_rect(), callback: Arc::new(callback) });
}

/// The card crops and shrinks the view first, so that little is read back even from a large window.
fn copy_screen(gl: &glow::Context, [across, down]: [i32; 2]) -> Option<Capture> {
    let [width, height] = CAPTURE_SIZE.map(|side| side as i32);
    let (wide, high) = (across.min(down * width / height), down.min(across * height / width));
    let (left, bottom) = ((across - wide) / 2, (down - high) / 2);
    let mut rgba = vec![0; (4 * width * height) as usize];
    // SAFETY: eframe calls this with its context current, `rgba` has the size that is read, and the
    // two objects are made and deleted here. egui sets the scissor test again afterwards.
    let is_copied = unsafe {
        let (target, store) = (gl.create_framebuffer().ok()?, gl.create_renderbuffer().ok()?);
        gl.bind_renderbuffer(glow::RENDERBUFFER, Some(store));
        gl.renderbuffer_storage(glow::RENDERBUFFER, glow::RGBA8, width, height);
        gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, Some(target));
        let (draw, colour) = (glow::DRAW_FRAMEBUFFER, glow::COLOR_ATTACHMENT0);
        gl.framebuffer_renderbuffer(draw, colour, glow::RENDERBUFFER, Some(store));
        gl.disable(glow::SCISSOR_TEST);
        // OpenGL counts rows from the bottom, so the copy is turned over.
        let (right, top, mask) = (left + wide, bottom + high, glow::COLOR_BUFFER_BIT);
        gl.blit_framebuffer(left, bottom, right, top, 0, height, width, 0, mask, glow::LINEAR);
        gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(target));
        let pixels = glow::PixelPackData::Slice(Some(&mut rgba));
        gl.read_pixels(0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, pixels);
        gl.bind_framebuffer(glow::FRAMEBUFFER, None);
        gl.delete_framebuffer(target);
        gl.delete_renderbuffer(store);
        gl.get_error() == glow::NO_ERROR
    };
    is_copied.then_some(Capture { rgba })
}
