//! Drawing with OpenGL: the backdrop, and then a few instanced calls for all ships and lights.

#[allow(unsafe_code, reason = "every call of OpenGL is unsafe")]
mod calls;
mod sprite;

use std::sync::{Arc, Mutex, PoisonError};

use eframe::egui_glow::CallbackFn;
use eframe::glow;
use egui::{Color32, Id, PaintCallback, Pos2, Rect, Ui};
pub(crate) use sprite::{Glow, Sprite};

use crate::art::{self, Atlas};
use crate::assets;
use calls::{Batch, Program, Texture};

/// Everything that one frame draws beneath the user interface.
#[derive(Clone, Default)]
pub(crate) struct Picture {
    /// The world position at the centre of the view.
    pub(crate) centre: Pos2,
    /// Screen points per world unit.
    pub(crate) zoom: f32,
    /// The fraction of the current step that has elapsed. It exceeds 1 while the next step is late.
    pub(crate) phase: f32,
    /// How bright the flash of a ship that was hit in this step still is, from 0 to 1.
    pub(crate) flash: f32,
    /// Picks the colours of the nebula and the planet.
    pub(crate) seed: u32,
    /// The planet's centre, relative to the centre of the view, and its radius. Both are in points.
    pub(crate) planet: Option<(egui::Vec2, f32)>,
    /// The name of the planet, for which a mod may have a backdrop. It is empty outside a match.
    pub(crate) planet_name: String,
    pub(crate) atlas: Option<Arc<Atlas>>,
    pub(crate) beneath: Arc<Vec<Sprite>>,
    pub(crate) wrecks: Arc<Vec<Sprite>>,
    pub(crate) hulls: Arc<Vec<Sprite>>,
    pub(crate) above: Arc<Vec<Sprite>>,
    pub(crate) shots: Arc<Vec<Sprite>>,
    /// Changes whenever one of the lists above changes, so that they are uploaded only then.
    pub(crate) version: u64,
    /// Sprites that are rebuilt and uploaded on every frame.
    pub(crate) per_frame: Vec<Sprite>,
}

/// The GPU resources. They last as long as the window, and are freed when it closes.
pub(crate) struct Renderer {
    backdrop: Program,
    hulls: Program,
    glows: Program,
    shots: Program,
    noise: Texture,
    atlas: Texture,
    /// In drawing order: `beneath`, `wrecks`, `hulls`, `above`, `shots`, `per_frame`.
    batches: [Batch; 6],
    uploaded: (u64, Option<Arc<Atlas>>),
}

type Shared = Arc<Mutex<Renderer>>;

impl Renderer {
    /// Creates the renderer and stores it in `ctx`, where [`Picture::paint`] finds it. An error
    /// says what the driver lacks.
    pub(crate) fn install(gl: &glow::Context, ctx: &egui::Context) -> Result<(), String> {
        macro_rules! program {
            ($name:literal) => {
                Program::link(
                    gl,
                    include_str!(concat!("shaders/", $name, ".vert")),
                    include_str!(concat!("shaders/", $name, ".frag")),
                )?
            };
        }
        let batch = || Batch::new(gl);
        let renderer = Self {
            backdrop: program!("backdrop"),
            hulls: program!("hulls"),
            glows: program!("glows"),
            shots: program!("shots"),
            noise: Texture::new(gl)?,
            atlas: Texture::new(gl)?,
            batches: [batch()?, batch()?, batch()?, batch()?, batch()?, batch()?],
            uploaded: (0, None),
        };
        renderer.noise.fill(gl, art::NOISE_SIDE, &art::noise(), false);
        let shared: Shared = Arc::new(Mutex::new(renderer));
        ctx.data_mut(|data| data.insert_temp(Id::NULL, shared));
        Ok(())
    }

    fn draw(
        &mut self,
        gl: &glow::Context,
        picture: &Picture,
        rect: Rect,
        seconds: f32,
        has_backdrop: bool,
    ) {
        let [beneath, wrecks, hulls, above, shots, per_frame] = &mut self.batches;
        if std::mem::replace(&mut self.uploaded.0, picture.version) != picture.version {
            beneath.fill(gl, &picture.beneath);
            wrecks.fill(gl, &picture.wrecks);
            hulls.fill(gl, &picture.hulls);
            above.fill(gl, &picture.above);
            shots.fill(gl, &picture.shots);
        }
        per_frame.fill(gl, &picture.per_frame);
        let is_new = |atlas: &&Arc<Atlas>| {
            self.uploaded.1.as_ref().is_none_or(|old| !Arc::ptr_eq(old, atlas))
        };
        if let Some(atlas) = picture.atlas.as_ref().filter(is_new) {
            self.atlas.fill(gl, atlas.side(), &atlas.pixels, true);
            self.uploaded.1 = Some(atlas.clone());
        }

        let (offset, radius) = picture.planet.unwrap_or_default();
        let cells = picture.atlas.as_ref().map_or(1, |atlas| atlas.across);
        let turn = |salt: u32| art::hash_to_unit(picture.seed ^ salt);
        let uniforms = [
            ("u_camera", [picture.centre.x, picture.centre.y, picture.zoom, picture.phase]),
            ("u_frame", [rect.width() / 2.0, rect.height() / 2.0, seconds, cells as f32]),
            ("u_planet", [offset.x, offset.y, radius, f32::from(has_backdrop)]),
            ("u_battle", [picture.flash, picture.hulls.len() as f32, 0.0, 0.0]),
            ("u_seed", [turn(1), turn(2), turn(3), turn(4)]),
        ];
        self.backdrop.begin(gl, &self.noise, &uniforms);
        per_frame.draw_one_quad(gl);
        self.glows.begin(gl, &self.noise, &uniforms);
        beneath.draw(gl);
        self.hulls.begin(gl, &self.atlas, &uniforms);
        wrecks.draw(gl);
        hulls.draw(gl);
        self.glows.begin(gl, &self.noise, &uniforms);
        above.draw(gl);
        self.shots.begin(gl, &self.noise, &uniforms);
        shots.draw(gl);
        self.glows.begin(gl, &self.noise, &uniforms);
        per_frame.draw(gl);
    }
}

impl Picture {
    /// Draws the picture into `rect`. It draws nothing if no renderer is installed, as in tests.
    pub(crate) fn paint(self, ui: &Ui, rect: Rect) {
        let Some(renderer) = ui.data(|data| data.get_temp::<Shared>(Id::NULL)) else { return };
        // Wrap the time every hour, so that an `f32` stays precise enough for smooth animation.
        let seconds = (ui.input(|input| input.time) % 3600.0) as f32;
        let has_backdrop = self.paint_backdrop(ui, rect).is_some();
        let callback = CallbackFn::new(move |_, painter| {
            let mut renderer = renderer.lock().unwrap_or_else(PoisonError::into_inner);
            renderer.draw(painter.gl(), &self, rect, seconds, has_backdrop);
        });
        ui.painter().add(PaintCallback { rect, callback: Arc::new(callback) });
    }

    /// Covers `rect` with a mod's backdrop, if the planet has one and it is ready.
    fn paint_backdrop(&self, ui: &Ui, rect: Rect) -> Option<()> {
        let looks = (!self.planet_name.is_empty()).then(|| assets::looks(ui))?;
        let texture = assets::texture(ui, looks.backdrop_of(&self.planet_name)?)?;
        let share = rect.size() / texture.resolution_vec2();
        let part = Rect::from_center_size(Pos2::new(0.5, 0.5), share / share.max_elem());
        ui.painter().rect_filled(rect, 0.0, Color32::BLACK);
        ui.painter().image(texture.id(), rect, part, Color32::WHITE);
        Some(())
    }
}
