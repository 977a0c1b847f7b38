//! The pictures of the ship types of a match, which follow its rules and its assets.

use std::sync::Arc;

use egui::{
    Color32, ColorImage, Context, Painter, Rect, TextureHandle, TextureOptions, Vec2, pos2,
};
use phalanx_mods::assets::WeaponLook;
use phalanx_sim::{Assets, Rules, ShipType};

use super::Atlas;
use crate::assets;

/// Images that arrive one after another are put in the atlas at most this often.
const UPDATE_SECONDS: f64 = 0.25;

/// The atlas, and a copy of it for buttons and lists.
#[derive(Clone)]
pub(crate) struct Icons {
    /// The ship types and the assets that the icons were made from.
    types: Vec<ShipType>,
    looks: Arc<Assets>,
    /// The atlas of silhouettes alone.
    painted: Arc<Atlas>,
    /// The mods' images that are in `atlas`, each with the index of its type.
    images: Vec<(usize, Arc<ColorImage>)>,
    updated_at: f64,
    pub(crate) atlas: Arc<Atlas>,
    /// The look of each type's weapon.
    pub(crate) weapon_looks: Vec<Option<WeaponLook>>,
    texture: TextureHandle,
}

impl Icons {
    pub(crate) fn new(ctx: &Context, rules: &Rules) -> Self {
        assets::follow(ctx, rules);
        let (types, looks) = (rules.ship_types.clone(), assets::looks(ctx));
        let mut drawn = types.clone();
        for ship in &mut drawn {
            let own = looks.ships.get(&ship.name).and_then(|look| look.silhouette.clone());
            ship.silhouette = own.or(ship.silhouette.take());
        }
        let atlas = Arc::new(Atlas::of(&drawn));
        let (texture, painted) = (upload(ctx, &atlas), atlas.clone());
        let weapon_looks = types.iter().map(|ship| WeaponLook::of(ship, &looks)).collect();
        Self {
            types,
            looks,
            painted,
            weapon_looks,
            images: Vec::new(),
            updated_at: f64::MIN,
            atlas,
            texture,
        }
    }

    /// Repaints the icons if a reload has changed the ship types, or if an image has arrived.
    pub(crate) fn follow(&mut self, ctx: &Context, rules: &Rules) {
        assets::follow(ctx, rules);
        let looks = assets::looks(ctx);
        if self.types != rules.ship_types || self.looks.ships != looks.ships {
            *self = Self::new(ctx, rules);
        }
        let images = Vec::from_iter(self.types.iter().enumerate().filter_map(|(place, ship)| {
            let name = looks.ships.get(&ship.name)?.image.as_ref()?;
            Some((place, assets::hull(ctx, name, self.painted.image_side())?))
        }));
        let identity = |(place, image): &(usize, Arc<ColorImage>)| (*place, Arc::as_ptr(image));
        let is_same = images.iter().map(identity).eq(self.images.iter().map(identity));
        if !is_same && ctx.time() >= self.updated_at + UPDATE_SECONDS {
            let mut atlas = Atlas::clone(&self.painted);
            images.iter().for_each(|(place, image)| atlas.set_image(*place, image));
            (self.texture, self.atlas) = (upload(ctx, &atlas), Arc::new(atlas));
            (self.images, self.updated_at) = (images, ctx.time());
        }
    }

    /// Draws the icon of the ship type called `name`.
    pub(crate) fn paint(&self, painter: &Painter, name: &str, rect: Rect, tint: Color32) {
        let Some(place) = self.types.iter().position(|ship| ship.name == name) else { return };
        // A mod's image has colours of its own, so it takes only a little of the tint.
        let light_tint = Color32::from_white_alpha(tint.a()).lerp_to_gamma(tint, 0.2);
        let icon = self.looks.ships.get(name).and_then(|look| look.icon.as_ref());
        if let Some(icon) = icon.and_then(|icon| assets::texture(painter.ctx(), icon)) {
            let size = icon.resolution_vec2() * (rect.size() / icon.resolution_vec2()).min_elem();
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            painter.image(
                icon.id(),
                Rect::from_center_size(rect.center(), size),
                whole,
                light_tint,
            );
            return;
        }
        let (across, size) = (self.atlas.across, 1.0 / self.atlas.across as f32);
        let corner = pos2((place % across) as f32, (place / across) as f32) * size;
        let cell = Rect::from_min_size(corner, Vec2::splat(size)).shrink(size * 0.07);
        let is_image = self.images.iter().any(|(at, _)| *at == place);
        painter.image(self.texture.id(), rect, cell, if is_image { light_tint } else { tint });
    }
}

/// Makes the texture for buttons and lists, in which the painted ships are grey.
fn upload(ctx: &Context, atlas: &Atlas) -> TextureHandle {
    let colour = |(at, &[first, green, blue, alpha]): (usize, &[u8; 4])| {
        let light = first.saturating_add(first / 2);
        match alpha > 0 && atlas.is_in_image(at) {
            true => Color32::from_rgba_premultiplied(first, green, blue, alpha),
            false => Color32::from_rgba_unmultiplied(light, light, light, alpha),
        }
    };
    let pixels = atlas.pixels.iter().enumerate().map(colour).collect();
    let options = TextureOptions::LINEAR.with_mipmap_mode(Some(egui::TextureFilter::Linear));
    ctx.load_texture("ships", ColorImage::new([atlas.side(); 2], pixels), options)
}
