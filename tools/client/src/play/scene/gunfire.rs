//! The sprites of shots in flight.
//!
//! A shot has no key, and a snapshot does not say which ship fired it. Each shot is therefore
//! matched with one of the previous step, or else with the gun that it is flying straight away from.

use egui::{Pos2, Rect};
use phalanx_mods::assets::WeaponLook;
use phalanx_sim::{ShipKey, ShotView, TICKS_PER_SECOND, Weapon};

use super::Source;
use super::glare::Glare;
use super::tracks::Tracks;
use crate::art::hash_to_unit;
use crate::gpu::{Glow, Sprite};
use crate::units::{float, length};

/// Of more shots than the screen has room for, only those at some of the targets are drawn.
const MAX_SHOTS: usize = 3000;
const MIN_SHOTS: usize = 600;
/// How many shots there is room for in each cell of the [`Glare`] that has any.
const SHOTS_PER_CELL: usize = 3;
/// Of a sample, at most this many shots of one type are drawn at each target, so that the sample is
/// spread along the front.
const SAMPLED_PER_TARGET: usize = 3;
/// A sample starts this many times too large, to make up for the shots that are then left out.
const OVERSAMPLING: f32 = 5.0;
/// The shots of a ship with at least this radius are never left out.
const CAPITAL_RADIUS: f32 = 30.0;
/// The most guns or earlier shots that one shot is compared with.
const MAX_CANDIDATES: usize = 96;

/// The shots that are drawn.
#[derive(Default)]
pub(super) struct Gunfire {
    /// In order of their targets and types.
    flights: Vec<Flight>,
}

/// What one step's shots look and sound like.
#[derive(Default)]
pub(super) struct Volley {
    pub(super) shots: Vec<Sprite>,
    pub(super) glare: Vec<Sprite>,
    /// The bursts of the shells and missiles that are about to land.
    pub(super) blasts: Vec<Sprite>,
    /// For each ship type, how many of the shots are new.
    pub(super) fired: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Flight {
    /// Its target, and the index of the type that fired it.
    aim: (ShipKey, u16),
    at: Pos2,
    origin: Pos2,
    gun: Option<ShipKey>,
    /// Varies the shot's curve.
    seed: u8,
    has_burst: bool,
}

impl Gunfire {
    pub(super) fn clear(&mut self) {
        self.flights.clear();
    }

    /// Follows the shots in `area` to a snapshot that is `ticks` later than the last.
    pub(super) fn advance(
        &mut self,
        source: &Source<'_>,
        tracks: &Tracks,
        area: Rect,
        ticks: f32,
    ) -> Volley {
        let types = &source.planet.world().rules().ship_types;
        let (shots, glare) = sample(source, tracks, area);
        let guns = guns_behind(&shots, tracks);
        let mut volley = Volley { glare, fired: vec![0; types.len()], ..Volley::default() };
        let mut earlier = std::mem::take(&mut self.flights);
        for shots in shots.chunk_by(|a, b| a.0 == b.0) {
            let aim = shots[0].0;
            let (kind, look) = (usize::from(aim.1), source.weapon_looks.get(usize::from(aim.1)));
            // A target that has cloaked has no sprite, and its shots would point at it.
            let (Some(target), Some(weapon), Some(&Some(look))) =
                (tracks.sprite_of(aim.0), &types[kind].weapon, look)
            else {
                continue;
            };
            let first = earlier.partition_point(|it| it.aim < aim);
            let count = earlier[first..].partition_point(|it| it.aim == aim);
            let mut earlier = &mut earlier[first..first + count];
            let guns = &guns[guns.partition_point(|it| it.0 < aim)..];
            let guns = &guns[..guns.partition_point(|it| it.0 == aim)];
            let stride = length(weapon.shot_speed) / TICKS_PER_SECOND as f32;
            for &(_, shot) in shots {
                let (at, goal) = (float(shot.position()), Pos2::from(target.to));
                let mut flight = take_earlier(&mut earlier, at, goal, stride * ticks)
                    .unwrap_or_else(|| {
                        volley.fired[kind] += 1;
                        launch(aim, at, goal, weapon, guns, tracks)
                    });
                flight.at = at;
                let colour = source.palette.of(shot.faction());
                let mut sprite = Sprite::glow(Glow::Tractor, flight.origin, goal, 0.0, colour);
                let gun = flight.gun.filter(|_| look == WeaponLook::Beam);
                sprite.stretch(gun.and_then(|it| tracks.sprite_of(it)), target);
                // The shot is drawn along the part of its path that it will fly next.
                let whole = flight.origin.distance(goal).max(1.0);
                let flown = (1.0 - at.distance(goal) / whole).max(0.0);
                let next = flown + stride * ticks.max(1.0) / whole;
                let span = if ticks == 0.0 { [(flown + next) / 2.0; 2] } else { [flown, next] };
                [sprite.health, sprite.shield] = span.map(|it| (it * 255.0) as u8);
                (sprite.shape, sprite.flags) = (look as u16, flight.seed);
                sprite.radius = (0.9 + 0.22 * length(weapon.damage).sqrt()).min(6.0);
                if next >= 1.0 && !std::mem::replace(&mut flight.has_burst, true) {
                    let radius = blast_radius(weapon, look);
                    let blast = |radius| Sprite::glow(Glow::Blast, goal, goal, radius, colour);
                    volley.blasts.extend(radius.map(blast));
                }
                volley.shots.push(sprite);
                self.flights.push(flight);
            }
        }
        // Otherwise one side's shots would always be drawn over the other's.
        volley.shots.sort_by_key(|it| it.flags);
        volley
    }
}

/// A shot, with its target and the index of the type that fired it.
type AimedShot<'a> = ((ShipKey, u16), ShotView<'a>);

/// Picks the shots to draw, in order of their targets and types, and sums all of them as glare.
fn sample<'a>(
    source: &Source<'a>,
    tracks: &Tracks,
    area: Rect,
) -> (Vec<AimedShot<'a>>, Vec<Sprite>) {
    let (planet, zoom) = (source.planet, source.camera.zoom);
    // The glare of shots at a ship that has cloaked would lead to it.
    let hides_any = tracks.len() < planet.ships().len();
    let is_shown = |shot: &ShotView<'_>| {
        area.contains(float(shot.position()))
            && (!hides_any || tracks.sprite_of(shot.target()).is_some())
    };
    let in_area = || planet.shots().filter(is_shown);
    let mut glare = Glare::new(area, zoom);
    in_area().for_each(|it| glare.add(float(it.position()), source.palette.of(it.faction())));
    let room = (SHOTS_PER_CELL * glare.lit_cells()).clamp(MIN_SHOTS, MAX_SHOTS);
    let types = &planet.world().rules().ship_types;
    // The same targets are picked on every step, so that a shot does not flicker.
    let is_picked = |(target, kind): (ShipKey, u16), share: f32| {
        hash_to_unit(target.number() ^ (u32::from(kind) << 22)) < share
            || length(types[usize::from(kind)].radius) >= CAPITAL_RADIUS
    };
    let share = (OVERSAMPLING * room as f32 / glare.shots().max(1) as f32).min(1.0);
    let aim =
        |shot: ShotView<'_>| Some((shot.target(), types.element_offset(shot.fired_by())? as u16));
    let shots =
        in_area().filter_map(|shot| Some((aim(shot).filter(|&it| is_picked(it, share))?, shot)));
    let mut shots = Vec::from_iter(shots);
    shots.sort_by_key(|it| it.0);
    if glare.shots() as usize > room {
        let firsts =
            shots.chunk_by(|a, b| a.0 == b.0).flat_map(|it| it.iter().take(SAMPLED_PER_TARGET));
        shots = firsts.copied().collect();
        let share = share * room as f32 / shots.len().max(1) as f32;
        shots.retain(|it| is_picked(it.0, share));
        shots.truncate(2 * MAX_SHOTS);
    }
    (shots, glare.sprites())
}

/// The guns that may have fired these shots, in order of their targets and types. A few others are
/// among them, because the test is by the low bits of the target's key.
fn guns_behind(shots: &[AimedShot<'_>], tracks: &Tracks) -> Vec<((ShipKey, u16), u32)> {
    let place = |target: ShipKey| target.number() as usize & 0xffff;
    let mut is_target = vec![false; 0x10000];
    shots.iter().for_each(|it| is_target[place(it.0.0)] = true);
    let mut guns = tracks.guns.clone();
    guns.retain(|it| is_target[place(it.0.0)]);
    guns.sort_unstable_by_key(|it| (u64::from(it.0.0.number()) << 16) | u64::from(it.0.1));
    guns
}

/// Removes and returns the earlier shot that has flown `distance` towards `goal` and is now `at`.
fn take_earlier(
    earlier: &mut &mut [Flight],
    at: Pos2,
    goal: Pos2,
    distance: f32,
) -> Option<Flight> {
    let miss = |flight: &Flight| {
        let way = goal - flight.at;
        at.distance(flight.at + way * (distance / (way.length() + 1e-3)).min(1.0))
    };
    let misses = earlier.iter().take(MAX_CANDIDATES).map(miss).enumerate();
    let (place, _) =
        misses.filter(|it| it.1 < 4.0 + 0.3 * distance).min_by(|a, b| a.1.total_cmp(&b.1))?;
    earlier[..=place].rotate_right(1);
    earlier.split_off_first_mut().copied()
}

/// Starts to follow a new shot, from the gun that is most nearly in line with it.
fn launch(
    aim: (ShipKey, u16),
    at: Pos2,
    goal: Pos2,
    weapon: &Weapon,
    guns: &[((ShipKey, u16), u32)],
    tracks: &Tracks,
) -> Flight {
    let (way, range) = ((goal - at).normalized(), length(weapon.range));
    let misses = guns.iter().take(MAX_CANDIDATES).filter_map(|&(_, row)| {
        let from_gun = at - Pos2::from(tracks.sprites[row as usize].to);
        let (ahead, aside) = (from_gun.dot(way), from_gun.dot(way.rot90()).abs());
        let is_in_line = ahead > -40.0 && aside < 30.0 + 0.2 * ahead;
        is_in_line.then_some((row as usize, aside + 0.05 * ahead.abs()))
    });
    let row = misses.min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0);
    // The gun may have been destroyed, or may have turned to another target.
    let guess = at - way * (0.8 * range - at.distance(goal)).max(0.0);
    let origin = row.map_or(guess, |row| tracks.sprites[row].to.into());
    let seed = (hash_to_unit(origin.x.to_bits() ^ aim.0.number()) * 255.0) as u8;
    Flight { aim, at, origin, gun: row.map(|row| tracks.key_at(row)), seed, has_burst: false }
}

fn blast_radius(weapon: &Weapon, look: WeaponLook) -> Option<f32> {
    let bursts = matches!(look, WeaponLook::Shell | WeaponLook::Missile);
    weapon.splash.map(|it| length(it.radius).min(600.0)).or(bursts.then_some(34.0))
}
