//! Draws the badges of modifiers beside ships.

use std::collections::HashMap;

use egui::{Align2, Color32, Context, Mesh, Pos2, Rect, TextureId, Ui, Vec2, vec2};
use phalanx_sim::{Badge, BadgeShape};

use super::Play;
use crate::look::widgets::shadowed_text;
use crate::{assets, look};

/// Below this zoom, ships are too small for badges to be told apart.
const MIN_ZOOM: f32 = 0.25;
/// With more ships than this to draw badges for, none is drawn.
const MAX_SHIPS: usize = 2000;
/// More stacks than this are drawn as one badge and a number.
const MAX_STACKS: u8 = 4;
/// The most different badges beside one ship. Its tooltip lists all of its modifiers.
const MAX_COLUMNS: usize = 4;

/// The part of a texture that a badge is drawn with, and its tint.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    pub(super) texture: TextureId,
    pub(super) part: Rect,
    pub(super) tint: Color32,
    /// The distance between two stacks, as a fraction of the badge's size.
    pitch: f32,
}

/// One badge on the screen.
pub(super) struct Placed {
    stamp: Stamp,
    rect: Rect,
    /// The number of stacks, if this badge stands for all of them.
    pub(super) count: Option<u8>,
}

impl Play {
    pub(super) fn stamp(&self, ctx: &Context, badge: &Badge) -> Stamp {
        if let Some(image) = badge.image.as_ref().and_then(|name| assets::texture(ctx, name)) {
            let part = Rect::from_min_size(Pos2::ZERO, Vec2::splat(1.0));
            return Stamp { texture: image.id(), part, tint: Color32::WHITE, pitch: 1.0 };
        }
        let (texture, part) = self.badge_shapes.of(badge.shape);
        let pitch = if badge.shape == BadgeShape::Chevron { 0.4 } else { 0.75 };
        Stamp { texture, part, tint: look::rgb(badge.colour), pitch }
    }

    /// Lays out the badges of the ships in view. Each modifier has a column to the ship's right.
    pub(super) fn place_badges(&self, ctx: &Context) -> Vec<Placed> {
        let (camera, mut placed) = (&self.camera, Vec::new());
        if camera.zoom < MIN_ZOOM {
            return placed;
        }
        let ships = self.scene.badged(camera.view().expand(60.0 / camera.zoom), self.now);
        let ships = Vec::from_iter(ships.take(MAX_SHIPS + 1));
        if ships.len() > MAX_SHIPS {
            return placed;
        }
        let (size, mut by_model) = ((7.0 + 7.0 * camera.zoom).min(20.0), HashMap::new());
        for (at, sprite, model) in ships {
            let stamps: &Vec<_> = by_model.entry(model).or_insert_with(|| {
                let badges = self.scene.badges_of(model).iter().take(MAX_COLUMNS);
                badges.map(|(badge, stacks)| (self.stamp(ctx, badge), *stacks)).collect()
            });
            let reach = 0.85 * sprite.drawn_size(camera.zoom);
            let mut corner = camera.on_screen(at) + vec2(reach, -reach - size / 2.0);
            for &(stamp, stacks) in stamps {
                let count = Some(stacks).filter(|&it| it > MAX_STACKS);
                placed.extend((0..count.map_or(stacks, |_| 1)).map(|stack| {
                    let corner = corner + vec2(0.0, f32::from(stack) * stamp.pitch * size);
                    Placed { stamp, rect: Rect::from_min_size(corner, Vec2::splat(size)), count }
                }));
                corner.x += size * if count.is_some() { 2.2 } else { 0.9 };
            }
        }
        placed
    }

    pub(super) fn draw_badges(&self, ui: &Ui) {
        // Badges with the same texture share a mesh, and so one draw call.
        let (placed, mut meshes) = (self.place_badges(ui), Vec::<Mesh>::new());
        for &Placed { stamp, rect, .. } in &placed {
            let known = meshes.iter().position(|it| it.texture_id == stamp.texture);
            let place = known.unwrap_or_else(|| {
                meshes.push(Mesh::with_texture(stamp.texture));
                meshes.len() - 1
            });
            meshes[place].add_rect_with_uv(rect, stamp.part, stamp.tint);
        }
        ui.painter().extend(meshes.into_iter().map(Into::into));
        for (badge, count) in placed.iter().filter_map(|it| Some((it, it.count?))) {
            let (at, text) = (badge.rect.right_center(), count.to_string());
            shadowed_text(ui.painter(), at, Align2::LEFT_CENTER, &text, 11.0, look::TEXT);
        }
    }
}
