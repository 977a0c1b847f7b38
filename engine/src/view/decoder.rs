//! The viewer's end of a stream of views.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::track::Track;
use super::{Head, KeyDecoder, Packed, delta};
use crate::state::Reader;
use crate::{Frame, Game, Player, PlayerId, Refusal, State, codec};

/// The most views that are kept, in case the host uses one as the base of a later delta.
const MAX_KEPT: usize = 40;

/// Decodes the views that a [`ViewEncoder`](super::ViewEncoder) produces. Views may be lost,
/// duplicated or reordered.
pub struct ViewDecoder<G: Game> {
    game: G,
    /// Oldest first.
    kept: VecDeque<View<G>>,
    /// Whether the last view received was a delta against a view that is no longer kept.
    is_lost: bool,
}

/// What a viewer has been shown of one step. Clones share it.
#[derive(Clone)]
pub struct View<G: Game> {
    head: Head,
    tracks: Arc<Vec<Track>>,
    backdrop: Arc<Backdrop<G>>,
}

struct Backdrop<G: Game> {
    bytes: Vec<u8>,
    remarks: Arc<[u8]>,
    players: BTreeMap<PlayerId, Player>,
    world: G::World,
}

impl<G: Game> ViewDecoder<G> {
    /// Creates a decoder that has received no views.
    pub fn new(game: G) -> Self {
        Self { game, kept: VecDeque::new(), is_lost: false }
    }

    /// Decodes a view. Returns `None` if it is not newer than the last one, or if its base view is
    /// no longer kept.
    pub fn receive(&mut self, bytes: &[u8]) -> Result<Option<View<G>>, Refusal> {
        let Packed { head, base, backdrop, tracks } = codec::decode(bytes)?;
        if head.step.max(head.tick) > 1 << 48 {
            return Err(Refusal::invalid("a counter is larger than any match can reach"));
        }
        if self.kept.back().is_some_and(|last| last.head.number >= head.number) {
            return Ok(None);
        }
        let place = self.kept.iter().position(|view| Some(view.head.number) == base);
        self.is_lost = base.is_some() && place.is_none();
        if self.is_lost {
            return Ok(None);
        }
        let old = place.map(|place| &self.kept[place]);
        let backdrop = match (backdrop, old) {
            (Some(coded), _) => self.backdrop(old.map_or(&[], |it| &it.backdrop.bytes), &coded)?,
            (None, Some(old)) => old.backdrop.clone(),
            (None, None) => {
                return Err(Refusal::invalid(
                    "the view has no backdrop, and no base view to take one from",
                ));
            }
        };
        let tracks = delta::decode(old.map_or(&[], |it| &it.tracks), &tracks, head.tick as u32)?;
        let view = View { head, tracks: Arc::new(tracks), backdrop };
        self.kept.drain(..place.unwrap_or(0));
        if self.kept.len() >= MAX_KEPT {
            self.kept.remove(MAX_KEPT / 2);
        }
        self.kept.push_back(view.clone());
        Ok(Some(view))
    }

    /// The acknowledgement to send to the encoder: the number of the last view, or `None` to
    /// request a view without a base.
    pub fn acknowledgement(&self) -> Option<u32> {
        self.kept.back().filter(|_| !self.is_lost).map(|last| last.head.number)
    }

    fn backdrop(&self, earlier: &[u8], coded: &[u8]) -> Result<Arc<Backdrop<G>>, Refusal> {
        let bytes = codec::decompress_after(earlier, coded)?;
        // The same backdrop is sent with every view until it is acknowledged.
        if let Some(last) = self.kept.back().filter(|last| last.backdrop.bytes == bytes) {
            return Ok(last.backdrop.clone());
        }
        let (remarks, players, world) = Reader::whole(&bytes, |input| {
            Ok((input.blob()?.into(), State::decode(input)?, State::decode(input)?))
        })?;
        self.game.validate_backdrop(&world)?;
        Ok(Arc::new(Backdrop { bytes, remarks, players, world }))
    }
}

impl<G: Game> View<G> {
    /// The step that it shows.
    pub fn step(&self) -> u64 {
        self.head.step
    }

    /// The view's sequence number in its encoder's stream.
    pub fn number(&self) -> u32 {
        self.head.number
    }

    /// Whether bodies have recently appeared in or vanished from the view without doing so in the
    /// world, for example because the viewer switched to another zone.
    pub fn is_scope_changing(&self) -> bool {
        self.head.is_scope_changing
    }

    /// Game-specific data that the host sent with the backdrop. It has not been validated.
    pub fn remarks(&self) -> &Arc<[u8]> {
        &self.backdrop.remarks
    }

    /// Builds a frame from the view, extrapolated by `steps_on` steps with every body keeping its
    /// velocity. The frame has no seed, and must not be stepped.
    pub fn frame(&self, game: &G, steps_on: u64) -> Frame<G> {
        let Head { step, tick, is_paused, speed, commands_run, .. } = self.head;
        let tick = if is_paused { tick } else { tick + steps_on };
        let bodies = Vec::from_iter(self.tracks.iter().map(|track| track.body(tick as u32)));
        let world = game.embody(&self.backdrop.world, tick, &bodies, &KeyDecoder(()));
        let (step, players) = (step + steps_on, self.backdrop.players.clone());
        Frame { step, tick, paused: is_paused, speed, commands_run, players, ..Frame::of(world) }
    }
}
