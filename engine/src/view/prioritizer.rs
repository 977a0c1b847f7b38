//! Choosing which tracks to update when the budget does not cover all of them.
//!
//! A track is not updated while its error is within a tolerance, which grows with distance from the
//! focus. The other tracks are prioritised by their error, their distance and how long they have
//! waited.

use super::track::{MAX_GRAIN, Track, id_of, quanta};
use super::{Body, FIELDS, Focus, SyncPolicy};

/// About this many of the bodies nearest the focus are followed most closely.
const NEAR_BODIES: usize = 1300;
/// The number of bodies sampled to estimate the radius that contains the near bodies.
const SAMPLES: usize = 1024;
/// The tolerance multipliers relative to a near body: the maximum inside the focus's zone, and the
/// value in other zones.
const MAX_COARSENESS: f32 = 8.0;
const OTHER_ZONE_COARSENESS: f32 = 32.0;
/// The priority multiplier for a near body's position error. It lets that body outrank all others
/// except those that have waited a long time.
const NEAR_PRIORITY: f32 = 32.0;
/// The error that is tolerated in a near body's gauge field.
const GAUGE_TOLERANCE: f32 = 4.0;
/// How many updates a new track costs.
const NEW_TRACK_COST: usize = 2;

/// The host's unsent data about one body: its actual motion and its priority. Lengths are in
/// quanta.
#[derive(Clone, Copy)]
struct BodyState {
    id: u64,
    at: [i32; 2],
    /// The velocity over the last tick. `steady` is that velocity clamped, on each axis, to between
    /// zero and the previous velocity.
    velocity: [i32; 2],
    steady: [i32; 2],
    /// The number of views for which the body has been outside its tolerance.
    waited: u8,
    /// The logarithm of its priority, or zero if it needs nothing.
    rank: u8,
    /// The number of low bits to round off the position, or `None` if it need not be sent.
    grain: Option<u8>,
    row: Option<u32>,
}

#[derive(Default)]
pub(super) struct Prioritizer {
    states: Vec<BodyState>,
    earlier: Vec<BodyState>,
    distances: Vec<f32>,
    tick: u32,
}

/// The inputs for choosing one view's updates.
pub(super) struct ViewInput<'a> {
    pub(super) bodies: &'a [Body],
    pub(super) focus: Focus,
    pub(super) tick: u32,
    pub(super) policies: &'a [SyncPolicy; FIELDS],
}

pub(super) struct Spent {
    pub(super) updates: usize,
    /// Whether a body in the focus's zone still has no track.
    pub(super) lacks_bodies: bool,
}

impl Prioritizer {
    /// Writes the tracks that follow `old`, with about `quota` updates.
    pub(super) fn update(
        &mut self,
        scene: &ViewInput<'_>,
        old: &[Track],
        quota: usize,
        new: &mut Vec<Track>,
    ) -> Spent {
        let demand = self.assess(scene, old);
        // Every body ranked above `cut` is updated, and as many of rank `cut` as fit.
        let (mut cut, mut room) = (u8::MAX, quota);
        while cut > 1 && demand[usize::from(cut)] <= room {
            (cut, room) = (cut - 1, room - demand[usize::from(cut)]);
        }
        let mut spent = Spent { updates: 0, lacks_bodies: false };
        new.clear();
        for (body, state) in scene.bodies.iter().zip(&mut self.states) {
            let was = state.row.map(|row| &old[row as usize]);
            if state.rank > cut || state.rank == cut && room > 0 {
                room = room.saturating_sub(if state.rank == cut { state.weight() } else { 0 });
                (spent.updates, state.waited) = (spent.updates + state.weight(), 0);
                new.push(state.track(was, body, scene.tick));
            } else {
                state.waited = if state.rank > 0 { state.waited.saturating_add(1) } else { 0 };
                spent.lacks_bodies |= was.is_none() && body.zone == scene.focus.zone;
                new.extend(was);
            }
        }
        spent
    }

    /// Ranks every body, and returns the updates that each rank needs.
    fn assess(&mut self, scene: &ViewInput<'_>, old: &[Track]) -> [usize; 256] {
        let (near, mut demand) = (self.near_radius(scene), [0; 256]);
        let ticks = scene.tick.wrapping_sub(std::mem::replace(&mut self.tick, scene.tick));
        std::mem::swap(&mut self.states, &mut self.earlier);
        self.states.clear();
        let (mut before, mut row) = (0, 0);
        for body in scene.bodies {
            let (id, at) = (id_of(body), [quanta(body.at.x), quanta(body.at.y)]);
            before += self.earlier[before..].iter().take_while(|it| it.id < id).count();
            row += old[row..].iter().take_while(|it| it.id < id).count();
            let was = old.get(row).filter(|it| it.id == id);
            let mut state = match self.earlier.get(before).filter(|it| it.id == id) {
                Some(earlier) => earlier.moved(at, ticks),
                None => BodyState::new(id, at),
            };
            let coarseness = match distance(body, scene.focus) {
                None => OTHER_ZONE_COARSENESS,
                Some(distance) if distance <= near => 1.0,
                Some(distance) => (2.0 * distance / near).min(MAX_COARSENESS),
            };
            state.set_priority(was, body, coarseness, scene);
            state.row = was.map(|_| row as u32);
            demand[usize::from(state.rank)] += state.weight();
            self.states.push(state);
        }
        demand
    }

    /// How far from the focus the near bodies lie.
    fn near_radius(&mut self, &ViewInput { bodies, focus, .. }: &ViewInput<'_>) -> f32 {
        // An odd stride avoids sampling in step with the rows of a formation.
        let stride = (bodies.len() / SAMPLES) | 1;
        self.distances.clear();
        self.distances.extend(bodies.iter().step_by(stride).filter_map(|it| distance(it, focus)));
        match NEAR_BODIES / stride {
            place if place >= self.distances.len() => f32::MAX,
            place => *self.distances.select_nth_unstable_by(place, f32::total_cmp).1,
        }
    }
}

impl BodyState {
    fn new(id: u64, at: [i32; 2]) -> Self {
        Self {
            id,
            at,
            velocity: [0; 2],
            steady: [0; 2],
            waited: 0,
            rank: 0,
            grain: None,
            row: None,
        }
    }

    /// A body in a crowd is pushed back and forth, and that motion should not be extrapolated.
    #[inline]
    fn moved(&self, at: [i32; 2], ticks: u32) -> Self {
        let ticks = ticks.cast_signed();
        let velocity = [0, 1].map(|axis| match ticks {
            1 => at[axis] - self.at[axis],
            2.. => (at[axis] - self.at[axis]) / ticks,
            _ => self.velocity[axis],
        });
        let steady = [0, 1].map(|axis| {
            let before = self.velocity[axis];
            velocity[axis].clamp(before.min(0), before.max(0))
        });
        Self { at, velocity, steady, ..*self }
    }

    #[inline]
    fn set_priority(
        &mut self,
        was: Option<&Track>,
        body: &Body,
        coarseness: f32,
        scene: &ViewInput<'_>,
    ) {
        let tolerance = (quanta(body.radius) as f32 * coarseness / 4.0).max(2.0);
        let grain = Some(((tolerance / 2.0) as u32).ilog2().min(MAX_GRAIN) as u8);
        let need = match was {
            None => {
                self.grain = grain;
                16.0
            }
            Some(was) => {
                let place = was.place(scene.tick);
                let [x, y] = [0, 1].map(|axis| place[axis].wrapping_sub(self.at[axis]) as f32);
                let error_squared = (x * x + y * y) / (tolerance * tolerance);
                self.grain = grain.filter(|_| error_squared >= 0.25);
                let of_place =
                    if error_squared >= 1.0 { 2.0 * error_squared.min(64.0) } else { 0.0 };
                let of_place = if coarseness == 1.0 { NEAR_PRIORITY * of_place } else { of_place };
                of_place + need_of_fields(was, body, coarseness, scene.policies)
            }
        };
        let priority = need * (1.0 + f32::from(self.waited) / 8.0) / coarseness;
        // The top bits of a float are its logarithm, here in eighths, from 2^-10 up.
        let logarithm = (priority.to_bits() >> 20).saturating_sub((127 - 10) << 3);
        self.rank = logarithm.min(u8::MAX.into()) as u8;
    }

    fn weight(&self) -> usize {
        if self.row.is_some() { 1 } else { NEW_TRACK_COST }
    }

    fn track(&self, was: Option<&Track>, body: &Body, tick: u32) -> Track {
        let kept = Track { id: self.id, fields: body.fields, ..was.copied().unwrap_or_default() };
        let Some(grain) = self.grain.map(u32::from) else { return kept };
        let at = self.at.map(|it| (it + (1 << grain >> 1)) >> grain << grain);
        // A drift that would take many ticks to matter is not worth its bits.
        let velocity = self.steady.map(|it| if it.abs() > 1 << grain >> 2 { it } else { 0 });
        Track { since: tick, grain, at, velocity, ..kept }
    }
}

#[inline]
fn need_of_fields(
    was: &Track,
    body: &Body,
    coarseness: f32,
    policies: &[SyncPolicy; FIELDS],
) -> f32 {
    if was.fields == body.fields {
        return 0.0;
    }
    let needs =
        policies.iter().zip(was.fields.iter().zip(body.fields)).map(|(policy, (&old, new))| {
            let out = old.abs_diff(new) as f32 / (GAUGE_TOLERANCE * coarseness);
            match policy {
                _ if old == new => 0.0,
                SyncPolicy::Exact => 8.0,
                // Whether it is empty matters more than how full it is.
                SyncPolicy::Gauge if out >= 1.0 || old == 0 || new == 0 => out.clamp(1.0, 8.0),
                SyncPolicy::Hint if coarseness == 1.0 => 0.5,
                SyncPolicy::Gauge | SyncPolicy::Hint => 0.0,
            }
        });
    needs.sum()
}

#[inline]
fn distance(body: &Body, focus: Focus) -> Option<f32> {
    let gap = |from: i32, to: crate::math::Fx| to.bits() as f32 - from as f32;
    let (x, y) = (gap(focus.at[0], body.at.x), gap(focus.at[1], body.at.y));
    (body.zone == focus.zone).then(|| (x * x + y * y).sqrt())
}
