//! What stays on the screen after its cause has gone: explosions, flashes and wrecks.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use egui::{Pos2, Vec2};
use phalanx_sim::TICKS_PER_SECOND;

use crate::art::hash_to_unit;
use crate::gpu::{Glow, Sprite};

const MAX_BURSTS: usize = 1200;
/// A small burst is left out if another is in the same square of this many points, because many
/// together would hide the ships and the shots.
const BURST_SPACING: f32 = 15.0;
/// The burst of a ship with at least this radius is never left out for that reason.
const LARGE_RADIUS: f32 = 30.0;
const MAX_WRECKS: usize = 2500;
const WRECK_TICKS: f32 = 30.0 * TICKS_PER_SECOND as f32;
/// The share of its speed that a wreck keeps after each tick.
const DRIFT_KEPT: f32 = 0.93;
/// Bursts age by at most this much in one frame, so that a slow machine still shows them.
const MAX_FRAME_SECONDS: f64 = 0.1;

#[derive(Default)]
pub(super) struct Debris {
    /// Explosions and flashes, each with its age in seconds.
    bursts: Vec<(Sprite, f32)>,
    aged_at: f64,
    /// The squares that hold a burst, with its kind, and their width in the world.
    taken: HashSet<(u16, [i32; 2])>,
    square: f32,
    /// The oldest comes first.
    wrecks: VecDeque<Wreck>,
}

struct Wreck {
    sprite: Sprite,
    /// How far it drifts in a tick.
    drift: Vec2,
    age_ticks: f32,
}

impl Debris {
    pub(super) fn clear(&mut self) {
        self.bursts.clear();
        self.wrecks.clear();
    }

    /// Prepares to add the bursts of a step that is seen at this zoom.
    pub(super) fn begin_step(&mut self, zoom: f32) {
        self.square = BURST_SPACING / zoom;
        self.taken.clear();
        self.taken.extend(self.bursts.iter().map(|it| square_of(&it.0, self.square)));
    }

    /// Adds an explosion or a warp flash where a ship was last drawn.
    pub(super) fn add_burst(&mut self, glow: Glow, ship: Sprite) {
        let radius = ship.radius * if glow == Glow::Explosion { 5.0 } else { 3.0 };
        let burst = Sprite { from: ship.to, shape: glow as u16, radius, ..ship };
        self.add(burst, ship.radius >= LARGE_RADIUS);
    }

    pub(super) fn add_blasts(&mut self, blasts: &[Sprite]) {
        blasts.iter().for_each(|&blast| self.add(blast, false));
    }

    fn add(&mut self, burst: Sprite, is_large: bool) {
        // Half of the room is kept for ships.
        let room = if burst.shape == Glow::Blast as u16 { MAX_BURSTS / 2 } else { MAX_BURSTS };
        if self.bursts.len() < room
            && (self.taken.insert(square_of(&burst, self.square)) || is_large)
        {
            self.bursts.push((burst, 0.0));
        }
    }

    pub(super) fn add_wreck(&mut self, ship: Sprite) {
        if self.wrecks.len() == MAX_WRECKS {
            self.wrecks.pop_front();
        }
        let dice = hash_to_unit(ship.to[0].to_bits() ^ ship.to[1].to_bits().rotate_left(9));
        let kick = Vec2::angled(dice * std::f32::consts::TAU);
        let motion = (Pos2::from(ship.to) - Pos2::from(ship.from))
            .clamp(Vec2::splat(-8.0), Vec2::splat(8.0));
        let facing = Sprite::pack_facing((ship.first_facing() + 0.7 * kick).normalized());
        // A wreck has no shield, so that field picks how it has broken up.
        let shield = (dice * 255.0) as u8;
        let sprite = Sprite { facing: [facing; 2], flags: Sprite::WRECK, shield, ..ship };
        self.wrecks.push_back(Wreck { sprite, drift: 0.4 * motion + kick, age_ticks: 0.0 });
    }

    /// Ages the wrecks by some ticks, and returns their sprites for that step.
    pub(super) fn drift_wrecks(&mut self, ticks: f32) -> Arc<Vec<Sprite>> {
        while self.wrecks.pop_front_if(|it| it.age_ticks >= WRECK_TICKS).is_some() {}
        let kept = DRIFT_KEPT.powf(ticks);
        let sprites = self.wrecks.iter_mut().map(|Wreck { sprite, drift, age_ticks }| {
            (*drift, *age_ticks) = (*drift * kept, *age_ticks + ticks);
            (sprite.from, sprite.to) = (sprite.to, (Pos2::from(sprite.to) + *drift * ticks).into());
            sprite.health = (255.0 * (1.0 - *age_ticks / WRECK_TICKS)) as u8;
            *sprite
        });
        Arc::new(sprites.collect())
    }

    /// Ages the bursts, and drops those that have faded. They stand still while the match does.
    pub(super) fn age_bursts(&mut self, now: f64, is_paused: bool) {
        let elapsed =
            (now - std::mem::replace(&mut self.aged_at, now)).clamp(0.0, MAX_FRAME_SECONDS);
        let elapsed = if is_paused { 0.0 } else { elapsed as f32 };
        self.bursts.retain_mut(|(sprite, age)| {
            let is_blast = sprite.shape == Glow::Blast as u16;
            let seconds = if is_blast { 0.4 } else { (0.6 + sprite.radius / 250.0).min(2.5) };
            *age += elapsed;
            sprite.health = (255.0 * (1.0 - *age / seconds)) as u8;
            *age < seconds
        });
    }

    pub(super) fn bursts(&self) -> impl ExactSizeIterator<Item = Sprite> {
        self.bursts.iter().map(|it| it.0)
    }
}

fn square_of(burst: &Sprite, width: f32) -> (u16, [i32; 2]) {
    (burst.shape, burst.to.map(|it| (it / width).floor() as i32))
}
