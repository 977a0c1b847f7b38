//! Builds the picture of one planet from published snapshots. Nothing here affects the simulation.

mod cloaking;
mod clock;
mod debris;
mod glare;
mod gunfire;
mod lights;
mod model;
mod tracks;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use cloaking::Vanishings;
use clock::Clock;
use debris::Debris;
use egui::{Pos2, Rect, Vec2};
use gunfire::Gunfire;
use phalanx_engine::Snapshot;
use phalanx_mods::assets::WeaponLook;
use phalanx_sim::{Badge, FactionKey, Gate, PlanetKey, PlanetView, ShipKey, SpaceWar};
pub(super) use tracks::Goal;
use tracks::{Advance, Change, Tracks};

use super::Camera;
use crate::art::{self, Atlas};
use crate::gpu::{Glow, Picture, Sprite};
use crate::look::Palette;
use crate::sound::Cue;
use crate::units::{float, length};

/// After a gap of more ticks than this, the scene is reset instead of interpolated.
const MAX_TICKS: u64 = 60;
/// The minimum radius that is shown for a planet with no boundary.
const MIN_REACH: f32 = 2400.0;

#[derive(Default)]
pub(super) struct Scene {
    clock: Clock,
    tracks: Tracks,
    /// The planet and the snapshot that are displayed.
    shown: Option<(PlanetKey, Snapshot<SpaceWar>)>,
    is_visible: bool,
    reach: f32,
    beneath: Arc<Vec<Sprite>>,
    wrecks: Arc<Vec<Sprite>>,
    above: Arc<Vec<Sprite>>,
    shots: Arc<Vec<Sprite>>,
    gunfire: Gunfire,
    debris: Debris,
    /// The part of the planet for which the shots were built, and the zoom.
    covered: Option<(Rect, f32)>,
    /// For each ship type, how many shots it has fired in view that have not been heard yet.
    fired: Vec<u32>,
    /// Whether no time passed between the last two snapshots.
    is_still: bool,
    version: u64,
}

/// The inputs from which a scene is built.
pub(super) struct Source<'a> {
    pub(super) snapshot: &'a Snapshot<SpaceWar>,
    pub(super) planet: PlanetView<'a>,
    pub(super) viewer: Option<FactionKey>,
    pub(super) is_visible: bool,
    /// Whether the match is streamed, in which case most ships at other planets are missing.
    pub(super) is_streamed: bool,
    /// The last step whose state came from a desync repair or a seek.
    pub(super) repaired_step: Option<u64>,
    pub(super) is_running: bool,
    pub(super) selected: &'a [ShipKey],
    pub(super) palette: &'a Palette,
    pub(super) weapon_looks: &'a [Option<WeaponLook>],
    pub(super) camera: &'a Camera,
}

impl Scene {
    /// Updates the scene to a new step or another planet. Returns the sounds to play, each with its
    /// loudness.
    pub(super) fn show(&mut self, source: &Source<'_>, now: f64) -> Vec<(Cue, f32)> {
        let &Source { snapshot, planet, viewer, is_visible, palette, camera, .. } = source;
        let before = self.shown.replace((planet.key(), snapshot.clone()));
        let follows = |(key, old): &(PlanetKey, Snapshot<SpaceWar>)| {
            *key == planet.key() && (old.tick()..old.tick() + MAX_TICKS).contains(&snapshot.tick())
        };
        let before =
            before.filter(follows).map(|(_, old)| old).filter(|_| self.is_visible && is_visible);
        if before.is_none() {
            self.tracks.clear();
            self.gunfire.clear();
            self.debris.clear();
            self.reach = 0.0;
        }
        let ticks = before.as_ref().map_or(0, |old| snapshot.tick() - old.tick()) as f32;
        self.debris.age_bursts(now, snapshot.is_paused());
        self.debris.begin_step(camera.zoom);
        let (view, mut explosions, mut warps) = (camera.view().expand(300.0), 0, 0);
        if is_visible {
            let steps = before.as_ref().map_or(0, |old| old.step())..=snapshot.step();
            let by = Advance {
                phase: self.clock.phase(now),
                ticks,
                is_repaired: source.repaired_step.is_some_and(|step| steps.contains(&step)),
                step: snapshot.step(),
            };
            let is_real = before.is_some() && !by.is_repaired;
            let vanishings = Vanishings::new(source, before.as_ref());
            let has_new = self.tracks.advance(planet, viewer, palette, by, |change| {
                let (Change::Vanished(_, sprite) | Change::Appeared(sprite)) = change;
                if !is_real || vanishings.is_cloaking(&change) {
                    return;
                }
                let glow = burst(source, &vanishings, &change);
                if glow == Glow::Explosion {
                    self.debris.add_wreck(sprite);
                }
                if view.contains(sprite.to.into()) {
                    self.debris.add_burst(glow, sprite);
                    *(if glow == Glow::Explosion { &mut explosions } else { &mut warps }) += 1;
                }
            });
            if has_new && !source.selected.is_empty() {
                self.tracks.select(source.selected);
            }
        }
        self.clock.note_step(now, before.as_ref().is_some_and(|old| old.step() < snapshot.step()));
        (self.clock.is_running, self.is_visible) = (source.is_running, is_visible);
        self.beneath = Arc::new(lights::beneath(planet, &self.tracks));
        (self.wrecks, self.is_still) = (self.debris.drift_wrecks(ticks), ticks == 0.0);
        self.show_fire(source, ticks);
        let furthest = || {
            let sample = self.tracks.sprites.iter().step_by(self.tracks.sprites.len() / 512 + 1);
            let points =
                sample.map(|it| it.to.into()).chain(planet.gates().iter().map(|it| float(it.at)));
            points.fold(MIN_REACH.max(self.reach), |most, at: Pos2| {
                most.max(1.1 * at.to_vec2().length())
            })
        };
        self.reach = planet.radius().map_or_else(furthest, length);
        self.touch();

        let counts = [(Cue::Explosion, explosions), (Cue::Warp, warps.min(1))];
        let heard = counts.into_iter().filter(|it| it.1 > 0);
        heard.map(|(cue, count)| (cue, loudness(count, camera.zoom))).collect()
    }

    /// Builds the shots, their glare and the tractor beams, in and around the view.
    fn show_fire(&mut self, source: &Source<'_>, ticks: f32) {
        let (view, zoom) = (source.camera.view(), source.camera.zoom);
        let area = view.expand(view.width() / 6.0 + 600.0);
        let volley =
            source.is_visible.then(|| self.gunfire.advance(source, &self.tracks, area, ticks));
        let volley = volley.unwrap_or_default();
        let mut above = volley.glare;
        above.extend(lights::tractors(source.planet, &self.tracks, area, zoom));
        (self.above, self.shots) = (Arc::new(above), Arc::new(volley.shots));
        self.covered = Some((area, zoom));
        if ticks > 0.0 {
            self.debris.add_blasts(&volley.blasts);
            self.fired = volley.fired;
        }
    }

    /// Whether the camera has left the shots behind, with no new step on its way to rebuild them.
    pub(super) fn is_outrun_by(&self, camera: &Camera) -> bool {
        let is_covered = |(area, zoom): (Rect, f32)| {
            area.contains_rect(camera.view()) && (0.7..1.4).contains(&(camera.zoom / zoom))
        };
        (self.is_still || !self.clock.is_running) && !self.covered.is_none_or(is_covered)
    }

    /// Takes the number of shots that each ship type has just fired in view.
    pub(super) fn take_fired(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.fired)
    }

    /// Gives the scene a new version, so that its sprites are uploaded again. All scenes share one
    /// renderer, so the counter is global.
    fn touch(&mut self) {
        static VERSIONS: AtomicU64 = AtomicU64::new(1);
        self.version = VERSIONS.fetch_add(1, Ordering::Relaxed);
    }

    pub(super) fn select(&mut self, ships: &[ShipKey]) {
        self.tracks.select(ships);
        self.touch();
    }

    /// Starts these ships' sprites moving toward the goal of an order that has not run yet.
    pub(super) fn steer(&mut self, ships: &[ShipKey], goal: Goal, now: f64) {
        self.tracks.steer(ships, goal, self.clock.phase(now));
        self.touch();
    }

    /// The radius around the planet's centre that contains everything to be shown.
    pub(super) fn reach(&self) -> f32 {
        self.reach
    }

    pub(super) fn bounds(&self) -> Rect {
        Rect::from_center_size(Pos2::ZERO, Vec2::splat(2.0 * self.reach))
    }

    pub(super) fn sprites(&self) -> &[Sprite] {
        &self.tracks.sprites
    }

    /// The ships in `area` that have badges: where each is drawn, its sprite, and a number to pass
    /// to [`badges_of`](Self::badges_of).
    pub(super) fn badged(
        &self,
        area: Rect,
        now: f64,
    ) -> impl Iterator<Item = (Pos2, &Sprite, usize)> {
        let (phase, sprites) = (self.clock.phase(now), &self.tracks.sprites);
        let all = self.tracks.badged.iter();
        all.map(move |&(row, model)| (sprites[row].at(phase), &sprites[row], model))
            .filter(move |it| area.contains(it.0))
    }

    pub(super) fn badges_of(&self, model: usize) -> &[(Badge, u8)] {
        &self.tracks.badges[model]
    }

    /// Where a ship is drawn.
    pub(super) fn place_of(&self, ship: ShipKey, now: f64) -> Option<Pos2> {
        self.tracks.sprite_of(ship).map(|sprite| sprite.at(self.clock.phase(now)))
    }

    /// The ships that are drawn inside `area`, which is in world coordinates.
    pub(super) fn within(&self, area: Rect, now: f64) -> impl Iterator<Item = ShipKey> {
        let phase = self.clock.phase(now);
        self.tracks.all().filter(move |it| area.contains(it.1.at(phase))).map(|(key, _)| key)
    }

    /// The ship that is drawn at a point, or very near it.
    pub(super) fn pick(&self, at: Pos2, zoom: f32, now: f64) -> Option<ShipKey> {
        let (phase, slack) = (self.clock.phase(now), 4.0 / zoom);
        let near = self.tracks.all().filter_map(|(key, sprite)| {
            let squared = sprite.at(phase).distance_sq(at);
            let roughly = 1.5 * sprite.radius + 5.0 * slack;
            let gap = (squared < roughly * roughly)
                .then(|| squared.sqrt() - sprite.drawn_size(zoom) / zoom)?;
            (gap < slack).then_some((key, squared))
        });
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(key, _)| key)
    }

    pub(super) fn picture(
        &mut self,
        planet: PlanetView<'_>,
        camera: &Camera,
        atlas: &Arc<Atlas>,
        now: f64,
    ) -> Picture {
        let (phase, seed) = (self.clock.phase(now), art::seed_of(planet.name()));
        self.debris.age_bursts(now, self.shown.as_ref().is_some_and(|it| it.1.is_paused()));
        // For parallax, the planet moves less than the ships do, as if it were far below them.
        let offset = (Vec2::new(380.0, 260.0) - camera.centre.to_vec2() * 0.7) * camera.zoom;
        Picture {
            centre: camera.centre,
            zoom: camera.zoom,
            phase,
            flash: if self.is_still { 0.7 } else { (1.0 - 0.6 * phase).max(0.0) },
            seed,
            planet: Some((offset, (470.0 + 220.0 * art::hash_to_unit(seed)) * camera.zoom)),
            planet_name: planet.name().into(),
            atlas: Some(atlas.clone()),
            beneath: self.beneath.clone(),
            wrecks: self.wrecks.clone(),
            hulls: self.tracks.sprites.clone(),
            above: self.above.clone(),
            shots: self.shots.clone(),
            version: self.version,
            per_frame: self.debris.bursts().collect(),
        }
    }

    #[cfg(test)]
    pub(super) fn explosions(&self) -> usize {
        self.debris.bursts().filter(|it| it.shape == Glow::Explosion as u16).count()
    }
}

/// How loud some sounds of one kind are together, from 0 to 1.
pub(super) fn loudness(count: usize, zoom: f32) -> f32 {
    (zoom * 1.2).clamp(0.2, 1.0) * (0.3 + 0.1 * (count as f32).ln()).min(0.7)
}

/// Chooses between an explosion and a warp flash for a ship that vanished or appeared. A ship that
/// vanished beside a wormhole may have passed through it instead of being destroyed.
fn burst(source: &Source<'_>, vanishings: &Vanishings<'_>, change: &Change) -> Glow {
    let (&Change::Vanished(key, sprite), planet) = (change, source.planet) else {
        return Glow::Warp;
    };
    let is_near =
        |gate: &&Gate| float(gate.at).distance(sprite.to.into()) < 8.0 * length(Gate::RADIUS);
    let gates = planet.gates().iter().filter(is_near);
    let mut beyond = gates.filter_map(|gate| planet.world().planet(gate.to));
    // When streaming, the far side is unknown, so assume that a healthy ship went through.
    let has_left =
        beyond.any(|it| it.ship(key).is_some() || source.is_streamed && sprite.health > 64);
    if has_left || vanishings.has_boarded(key) { Glow::Warp } else { Glow::Explosion }
}
