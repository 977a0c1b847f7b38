//! The viewer's end of a stream of views.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::track::Track;
use super::{Head, Names, Packed, delta};
use crate::state::Reader;
use crate::{Frame, Game, Player, PlayerId, Refusal, State, codec};

/// The most views that are kept, in case the host codes a later one against them.
const MAX_KEPT: usize = 40;

/// Reads what a [`ViewEncoder`](super::ViewEncoder) has made. Views may be lost, repeated or reordered.
pub struct ViewDecoder<G: Game> {
    game: G,
    /// Oldest first.
    kept: VecDeque<View<G>>,
    /// Whether the last view was coded against one that is not kept.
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
    /// One that has seen nothing.
    pub fn new(game: G) -> Self {
        Self { game, kept: VecDeque::new(), is_lost: false }
    }

    /// Reads a view, unless it is no newer than the last, or its base is gone.
    pub fn receive(&mut self, bytes: &[u8]) -> Result<Option<View<G>>, Refusal> {
        let Packed { head, base, backdrop, tracks } = codec::decode(bytes)?;
        if head.step.max(head.tick) > 1 << 48 {
            return Err(Refusal::new("a counter is past anything that a match can reach"));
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
            (None, None) => return Err(Refusal::new("it has no backdrop")),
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

    /// What to tell the projector: the last view, or none to have it start again.
    pub fn acknowledgement(&self) -> Option<u32> {
        self.kept.back().filter(|_| !self.is_lost).map(|last| last.head.number)
    }

    fn backdrop(&self, earlier: &[u8], coded: &[u8]) -> Result<Arc<Backdrop<G>>, Refusal> {
        let bytes = codec::decompress_after(earlier, coded)?;
        // One backdrop comes with every view until it is acknowledged.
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

    /// Its place among all that its projector has made.
    pub fn number(&self) -> u32 {
        self.head.number
    }

    /// Whether bodies have lately come into it or gone from it that did not in the world, as when
    /// the viewer has turned to another zone.
    pub fn is_filling(&self) -> bool {
        self.head.is_filling
    }

    /// What the host has said with its backdrop. Nothing has checked it.
    pub fn remarks(&self) -> &Arc<[u8]> {
        &self.backdrop.remarks
    }

    /// What it shows, this many steps on, as if all bodies kept their courses. The frame has no seed,
    /// and must not be stepped.
    pub fn frame(&self, game: &G, steps_on: u64) -> Frame<G> {
        let Head { step, tick, is_paused, speed, commands_run, .. } = self.head;
        let tick = if is_paused { tick } else { tick + steps_on };
        let bodies = Vec::from_iter(self.tracks.iter().map(|track| track.body(tick as u32)));
        let world = game.embody(&self.backdrop.world, tick, &bodies, &Names(()));
        let (step, players) = (step + steps_on, self.backdrop.players.clone());
        Frame { step, tick, paused: is_paused, speed, commands_run, players, ..Frame::of(world) }
    }
}
