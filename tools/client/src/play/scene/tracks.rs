//! Tracks each ship's sprite from step to step.
//!
//! A sprite always starts a step from where it was last drawn. A late step, a wrong prediction or a
//! desync repair therefore bends its path instead of making it jump.

use std::sync::Arc;

use egui::{Pos2, Vec2};
use phalanx_sim::{Badge, FactionKey, PlanetView, ShipKey};

use super::model::Models;
use crate::art::hull_styles;
use crate::gpu::Sprite;
use crate::look::Palette;
use crate::units::float;

/// The fraction of a sprite's offset from its ship's true position that remains after each step.
const LEAD_KEPT: f32 = 0.8;
/// The fraction of its full speed at which a sprite moves on an order that has not run yet. A lower
/// value leaves a smaller error to correct afterwards.
const PREDICTED_SPEED_FRACTION: f32 = 0.6;
/// The most stationary ships that look up their target in one step, in order to face it.
const MAX_AIMING: usize = 1500;

/// The sprites of a planet's ships, in key order.
#[derive(Default)]
pub(super) struct Tracks {
    pub(super) sprites: Arc<Vec<Sprite>>,
    tracks: Vec<Track>,
    /// The previous step's buffers, kept so that their allocations can be reused.
    spare: (Arc<Vec<Sprite>>, Vec<Track>),
    /// The row and the forcefield radius of each ship that has a forcefield.
    pub(super) shielded: Vec<(usize, f32)>,
    /// The target, the index of the type, and the row of each ship whose gun has a target.
    pub(super) guns: Vec<((ShipKey, u16), u32)>,
    /// The row of each ship that has badges, and their index in `badges`.
    pub(super) badged: Vec<(usize, usize)>,
    pub(super) badges: Vec<Vec<(Badge, u8)>>,
}

#[derive(Clone, Copy)]
struct Track {
    key: ShipKey,
    /// The offset from the ship's true position to the end of the sprite's path.
    lead: Vec2,
    /// How far the ship can move in one tick.
    stride: f32,
}

/// Describes the transition from the previous step to a new one.
#[derive(Clone, Copy)]
pub(super) struct Advance {
    /// How far the previous step's interpolation had progressed.
    pub(super) phase: f32,
    pub(super) ticks: f32,
    /// Whether the state came from a repair or a seek, in which case the differences from the
    /// previous step are not game events.
    pub(super) is_repaired: bool,
    pub(super) step: u64,
}

/// A sudden change that gets a visual effect.
pub(super) enum Change {
    Vanished(ShipKey, Sprite),
    /// The ship arrived from elsewhere, or was just created.
    Appeared(Sprite),
}

/// Where a predicted order moves ships to.
#[derive(Clone, Copy)]
pub(crate) enum Goal {
    /// Each ship heads for the nearest point of this line segment.
    Line(Pos2, Pos2),
    Stay,
}

impl Goal {
    pub(crate) fn point(at: Pos2) -> Self {
        Self::Line(at, at)
    }
}

impl Tracks {
    pub(super) fn clear(&mut self) {
        (self.sprites, self.tracks, self.shielded, self.badged) = Default::default();
        self.guns.clear();
    }

    /// Updates the sprites to a new step, and returns whether any ship is new. Existing ships keep
    /// their selection flag. A ship that is hidden from the viewer has no sprite.
    pub(super) fn advance(
        &mut self,
        planet: PlanetView<'_>,
        viewer: Option<FactionKey>,
        palette: &Palette,
        by: Advance,
        mut tell: impl FnMut(Change),
    ) -> bool {
        std::mem::swap(&mut self.sprites, &mut self.spare.0);
        std::mem::swap(&mut self.tracks, &mut self.spare.1);
        let (sprites, tracks) = (Arc::make_mut(&mut self.sprites), &mut self.tracks);
        sprites.clear();
        tracks.clear();
        self.shielded.clear();
        self.badged.clear();
        self.guns.clear();
        let (old_sprites, old_tracks, mut old) = (&self.spare.0[..], &self.spare.1[..], 0);
        let (mut models, mut has_new) = (Models::default(), false);
        let styles = hull_styles(planet.world());
        let liveries = Vec::from_iter(palette.in_order().into_iter().zip(styles));
        let aiming = planet.ships().len().div_ceil(MAX_AIMING).next_power_of_two() - 1;

        planet.ships_to_render().for_each(|seen| {
            while let Some(gone) = old_tracks.get(old).filter(|it| it.key < seen.key) {
                tell(Change::Vanished(gone.key, old_sprites[old]));
                old += 1;
            }
            let model = models.of(&seen);
            if model.is_cloaked && viewer.is_some_and(|own| seen.ship.is_hidden_from(own)) {
                return;
            }
            let mut sprite = model.sprite(&seen, liveries[seen.faction]);
            let mut track = Track { key: seen.key, lead: Vec2::ZERO, stride: model.stride };
            match old_tracks.get(old).filter(|it| it.key == seen.key) {
                Some(was) => {
                    let last = &old_sprites[old];
                    old += 1;
                    let moved = Pos2::from(sprite.to) - (Pos2::from(last.to) - was.lead);
                    if !track.follow(&mut sprite, (was, last), moved, by) {
                        tell(Change::Appeared(*last));
                        tell(Change::Appeared(sprite));
                    }
                    let aims = model.turns && (sprites.len() ^ by.step as usize) & aiming == 0;
                    if sprite.flags & Sprite::THRUSTING != 0 && by.ticks > 0.0 {
                        turn(&mut sprite, moved);
                    } else if aims
                        && let Some(target) = seen.ship.target().and_then(|it| planet.ship(it))
                    {
                        turn(&mut sprite, float(target.position()) - float(seen.position));
                    }
                }
                None => {
                    sprite.facing = [Sprite::pack_facing(model.first_facing(sprite.to.into())); 2];
                    tell(Change::Appeared(sprite));
                    has_new = true;
                }
            }
            if let Some(target) = seen.ship.target() {
                sprite.flags |= Sprite::ENGAGED;
                self.guns.push(((target, model.shape), sprites.len() as u32));
            }
            if model.forcefield > 0.0 {
                self.shielded.push((sprites.len(), model.forcefield));
            }
            if let Some(badges) = model.badges {
                self.badged.push((sprites.len(), badges));
            }
            sprites.push(sprite);
            tracks.push(track);
        });
        for (gone, last) in old_tracks.iter().zip(old_sprites).skip(old) {
            tell(Change::Vanished(gone.key, *last));
        }
        self.badges = models.badges;
        has_new
    }

    /// Marks these ships as selected and all others as unselected. `ships` must be in key order.
    pub(super) fn select(&mut self, ships: &[ShipKey]) {
        let mut ships = ships.iter().peekable();
        for (sprite, track) in Arc::make_mut(&mut self.sprites).iter_mut().zip(&self.tracks) {
            while ships.next_if(|&&key| key < track.key).is_some() {}
            let is_selected = ships.peek() == Some(&&track.key);
            sprite.flags =
                (sprite.flags & !Sprite::SELECTED) | (Sprite::SELECTED * u8::from(is_selected));
        }
    }

    /// Turns these ships toward a goal, from where they are drawn at this phase.
    pub(super) fn steer(&mut self, ships: &[ShipKey], goal: Goal, phase: f32) {
        let mut ships = ships.iter().peekable();
        for (sprite, track) in Arc::make_mut(&mut self.sprites).iter_mut().zip(&mut self.tracks) {
            while ships.next_if(|&&key| key < track.key).is_some() {}
            if ships.peek() != Some(&&track.key) || track.stride == 0.0 {
                continue;
            }
            let (shown, truth) = (sprite.at(phase), Pos2::from(sprite.to) - track.lead);
            let way = match goal {
                Goal::Line(a, b) => {
                    a.lerp(b, ((shown - a).dot(b - a) / (a.distance_sq(b) + 1e-3)).clamp(0.0, 1.0))
                        - shown
                }
                Goal::Stay => Vec2::ZERO,
            };
            let velocity =
                way * (PREDICTED_SPEED_FRACTION * track.stride / (way.length() + 1e-3)).min(0.25);
            let from = shown - velocity * phase;
            (sprite.from, sprite.to, track.lead) =
                (from.into(), (from + velocity).into(), from + velocity - truth);
            if way != Vec2::ZERO {
                turn(sprite, way);
                sprite.flags |= Sprite::THRUSTING;
            }
        }
    }

    pub(super) fn sprite_of(&self, ship: ShipKey) -> Option<&Sprite> {
        let row = self.tracks.binary_search_by_key(&ship, |track| track.key).ok()?;
        Some(&self.sprites[row])
    }

    pub(super) fn len(&self) -> usize {
        self.tracks.len()
    }

    pub(super) fn key_at(&self, row: usize) -> ShipKey {
        self.tracks[row].key
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (ShipKey, &Sprite)> {
        self.tracks.iter().map(|track| track.key).zip(self.sprites.iter())
    }
}

impl Track {
    /// Continues a sprite from its previous one, given how far its ship has `moved`. Returns false
    /// if the ship moved so far that it must have teleported.
    #[inline]
    fn follow(
        &mut self,
        sprite: &mut Sprite,
        (was, last): (&Self, &Sprite),
        moved: Vec2,
        by: Advance,
    ) -> bool {
        let (distance, stride) = (moved.length_sq(), self.stride * self.stride);
        let is_hit = !by.is_repaired && sprite.health < last.health;
        let is_shield_hit = !by.is_repaired && sprite.shield < last.shield;
        // While the match is paused, the picture keeps the hits and the thrust of its last tick.
        let paused = Sprite::HIT | Sprite::SHIELD_HIT | Sprite::THRUSTING;
        let kept = Sprite::SELECTED | (paused * u8::from(by.ticks == 0.0));
        let is_moving = stride > 0.0 && distance > 0.12 * stride;
        sprite.flags |= (last.flags & kept)
            | (Sprite::SHIELD_HIT * u8::from(is_shield_hit))
            | (Sprite::HIT * u8::from(is_hit))
            | (Sprite::THRUSTING * u8::from(is_moving));
        sprite.facing = [last.facing[1]; 2];
        let reach = 2.0 * self.stride * by.ticks + 150.0;
        if !by.is_repaired && distance > reach * reach {
            return false;
        }
        // If a repair moved the ship faster than it can fly, spread the move over several steps.
        let lead = if by.is_repaired && distance > stride { was.lead - moved } else { was.lead };
        if lead.length_sq() > 0.01 {
            self.lead = lead * LEAD_KEPT;
            sprite.to = (Pos2::from(sprite.to) + self.lead).into();
        }
        sprite.from = last.at(by.phase).into();
        true
    }
}

/// Sets the sprite's facing at the end of the step to be turned part of the way to `toward`.
#[inline]
fn turn(sprite: &mut Sprite, toward: Vec2) {
    let facing = sprite.first_facing();
    let (ahead, aside) = (facing.dot(toward), facing.rot90().dot(toward));
    // Most ships face the right way already.
    if aside.abs() < 0.05 * ahead {
        return;
    }
    // When reversing, the old and new directions would cancel out, so add a sideways component.
    let swing = if ahead < -aside.abs() { facing.rot90() * aside.signum() } else { Vec2::ZERO };
    let sum = facing + toward * (1.3 / (toward.length_sq() + 1e-6).sqrt()) + swing;
    sprite.facing[1] = Sprite::pack_facing(sum * (1.0 / (sum.length_sq() + 1e-6).sqrt()));
}
