//! The host's end of a stream of views.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::delta::Encoder;
use super::prioritizer::{Prioritizer, ViewInput};
use super::track::{Track, id_of};
use super::{Body, Head, MAX_BODIES, Packed, Viewer};
use crate::state::write_blob;
use crate::{Frame, Game, State, codec};

/// The most views that are kept while they wait to be acknowledged.
const MAX_WAITING: usize = 32;
/// However small the budget, a view has room for this many updates.
const MIN_QUOTA: usize = 16;
/// A view's tracks may reach `MAX_BUDGET_FACTOR` times the budget before unacknowledged updates are
/// withdrawn. For this check, the budget counts as at least `MIN_BUDGET`.
const MAX_BUDGET_FACTOR: usize = 2;
const MIN_BUDGET: usize = 1000;
/// A backdrop is rebuilt twice a second. A large one is rebuilt less often, to average about this
/// many bytes per step.
const BACKDROP_BYTES_PER_STEP: usize = 16 << 10;

/// Encodes the stream of views for one viewer. Each view is a delta against the last one that the
/// viewer acknowledged, so any view can be lost.
#[derive(Default)]
pub struct ViewEncoder {
    /// The viewer's state after each view, starting with the last acknowledged one.
    sent_views: VecDeque<SentView>,
    has_base: bool,
    count: u32,
    /// The viewer and zone of the last view, and the step and tick of the current backdrop.
    viewer: Viewer,
    zone: u32,
    backdrop_made: Option<(u64, u64)>,
    /// The last view in which bodies appeared or vanished without doing so in the world.
    filled_until: u32,
    /// The encoded size of the last view's tracks, and the recent average size of an update.
    tracks_bytes: usize,
    bytes_per_update: Option<f32>,
    prioritizer: Prioritizer,
    encoder: Encoder,
    bodies: Vec<Body>,
    spare: Vec<Track>,
    /// A cache of the last backdrop delta: the old and new backdrops, and the encoded result.
    coded: Option<([Backdrop; 2], Vec<u8>)>,
}

type Backdrop = Arc<[u8]>;

#[derive(Default)]
struct SentView {
    number: u32,
    tracks: Vec<Track>,
    backdrop: Backdrop,
    /// The number of updates that this view added, or `None` if they were withdrawn.
    updates: Option<usize>,
}

impl ViewEncoder {
    /// Encodes the next view in about `budget` bytes or fewer, not counting any new backdrop.
    /// `remarks` supplies game-specific data to send with each backdrop.
    pub fn encode<G: Game>(
        &mut self,
        game: &G,
        frame: &Frame<G>,
        viewer: &Viewer,
        budget: usize,
        remarks: impl FnOnce() -> Vec<u8>,
    ) -> Vec<u8> {
        self.count += 1;
        self.bodies.clear();
        let focus = game.bodies(&frame.world, frame.tick, viewer, &mut self.bodies);
        self.bodies.truncate(MAX_BODIES);
        debug_assert!(self.bodies.is_sorted_by(|a, b| id_of(a) < id_of(b)));
        let whose = |it: &Viewer| (it.seat, it.sees_all, it.is_last);
        if (whose(viewer), focus.zone) != (whose(&self.viewer), self.zone) {
            (self.viewer, self.zone, self.filled_until) = (*viewer, focus.zone, self.count);
            self.renew_backdrop();
        }
        let backdrop = self.backdrop(game, frame, viewer, remarks);

        // An update is resent with every view until one of those views is acknowledged. If the
        // resent updates exceed what the link can carry, they are all withdrawn and chosen again.
        let is_restart =
            self.has_base && self.tracks_bytes > MAX_BUDGET_FACTOR * budget.max(MIN_BUDGET);
        if is_restart {
            self.sent_views.iter_mut().for_each(|sent| sent.updates = None);
            self.filled_until = self.count;
        }
        let repeats = 1 + self.waiting().filter_map(|sent| sent.updates).count();
        let quota = budget as f32 / self.bytes_per_update.unwrap_or(6.0) / repeats as f32;
        let (tick, mut tracks) = (frame.tick as u32, std::mem::take(&mut self.spare));
        let scene = ViewInput { bodies: &self.bodies, focus, tick, policies: &G::SYNC_POLICIES };
        let old = if is_restart { self.sent_views.front() } else { self.sent_views.back() };
        let old = old.map_or(&[][..], |sent| &sent.tracks);
        let spent =
            self.prioritizer.update(&scene, old, MIN_QUOTA.max(quota as usize), &mut tracks);
        if spent.lacks_bodies {
            self.filled_until = self.count + 1;
        }
        // Both the oldest and the newest may yet be acknowledged, however long the round trip.
        if self.sent_views.len() > MAX_WAITING {
            self.sent_views.remove(MAX_WAITING / 2);
        }
        self.sent_views.push_back(SentView {
            number: self.count,
            tracks,
            backdrop,
            updates: Some(spent.updates),
        });
        self.pack(frame)
    }

    /// Takes the viewer's [acknowledgement](super::ViewDecoder::acknowledgement).
    pub fn acknowledge(&mut self, seen: Option<u32>) {
        self.has_base &= seen.is_some();
        if let Some(place) = self.sent_views.iter().position(|sent| Some(sent.number) == seen) {
            self.sent_views.drain(..place).take(1).for_each(|old| self.spare = old.tracks);
            self.has_base = true;
        }
    }

    /// Makes the next view include a new backdrop, for example after one of the viewer's commands.
    pub fn renew_backdrop(&mut self) {
        self.backdrop_made = None;
    }

    /// Whether the next view will be coded against an earlier one.
    pub fn has_base(&self) -> bool {
        self.has_base
    }

    /// The number of the last view. The first is 1.
    pub fn count(&self) -> u32 {
        self.count
    }

    fn waiting(&self) -> impl Iterator<Item = &SentView> {
        self.sent_views.iter().skip(self.has_base.into())
    }

    fn backdrop<G: Game>(
        &mut self,
        game: &G,
        frame: &Frame<G>,
        viewer: &Viewer,
        remarks: impl FnOnce() -> Vec<u8>,
    ) -> Backdrop {
        if let Some(((step, tick), last)) = self.backdrop_made.zip(self.sent_views.back()) {
            let usual = u64::from(G::STEPS_PER_SECOND / 2).max(1);
            let period =
                usual * (1 + (last.backdrop.len() / BACKDROP_BYTES_PER_STEP) as u64 / usual);
            // The tick is checked too, so that a new backdrop coincides with whatever the game does
            // once a second.
            if frame.step < step + period && frame.tick / period == tick / period {
                return last.backdrop.clone();
            }
        }
        self.backdrop_made = Some((frame.step, frame.tick));
        let viewer =
            Viewer { focus: Some(super::Focus { zone: self.zone, at: [0; 2] }), ..*viewer };
        let mut bytes = Vec::new();
        write_blob(&mut bytes, &remarks());
        // The sequence numbers would reveal when another player issues a command.
        let mut players = frame.players.clone();
        players.values_mut().for_each(|player| player.last_seq = 0);
        BTreeMap::encode(&players, &mut bytes);
        game.backdrop(&frame.world, &viewer).encode(&mut bytes);
        bytes.into()
    }

    fn pack<G: Game>(&mut self, frame: &Frame<G>) -> Vec<u8> {
        let (nothing, updates) =
            (SentView::default(), self.waiting().filter_map(|it| it.updates).sum::<usize>());
        let base = self.sent_views.front().filter(|_| self.has_base);
        let (old, new) = (base.unwrap_or(&nothing), &self.sent_views[self.sent_views.len() - 1]);
        let tracks = self.encoder.encode(&old.tracks, &new.tracks, frame.tick as u32);
        self.tracks_bytes = tracks.len();
        if updates > 4 * MIN_QUOTA {
            let cost = (tracks.len() as f32 / updates as f32).max(2.0);
            self.bytes_per_update =
                Some(self.bytes_per_update.map_or(cost, |it| it.midpoint(cost)));
        }
        let pair = [old.backdrop.clone(), new.backdrop.clone()];
        let backdrop = (pair[0] != pair[1]).then(|| {
            self.coded.take_if(|(known, _)| *known != pair);
            let code = || (pair.clone(), codec::compress_after(&pair[0], &pair[1]));
            self.coded.get_or_insert_with(code).1.clone()
        });
        let head = Head {
            number: new.number,
            step: frame.step,
            tick: frame.tick,
            is_paused: frame.paused,
            speed: frame.speed,
            commands_run: if self.viewer.sees_totals() { frame.commands_run } else { 0 },
            is_scope_changing: old.number < self.filled_until,
        };
        codec::encode(&Packed { head, base: base.map(|it| it.number), backdrop, tracks })
    }
}
