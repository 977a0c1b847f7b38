//! The `replay dump` subcommand.

use phalanx_engine::state::Value;
use phalanx_engine::{Checksum, Frame};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::args::Dump;
use super::replay::{check_no_divergence, fog_on, open, seek};
use crate::app::{App, Fog};
use crate::error::Error;
use crate::{fog, terminal};

pub(crate) fn dump<A: App>(app: &A, args: &Dump) -> Result<(), Error> {
    let mut replay = open(app.game(), &args.replay.file)?;
    let fog = fog_on(app, &mut replay)?;
    let playback = seek(&mut replay, args.step, &args.replay)?;
    let (frame, checksum) = (playback.simulation().snapshot(), playback.simulation().checksum());
    let view = fog.map(|fog| fog::view(app.game(), fog, frame)).transpose()?;
    let state = Value::of(view.as_ref().unwrap_or(frame));
    terminal::say_json(&Step::<A> { frame, checksum, fog, state })?;
    check_no_divergence(&playback, &args.replay.file)
}

struct Step<'a, A: App> {
    frame: &'a Frame<A::Game>,
    checksum: Checksum,
    fog: Option<Fog>,
    /// Every field as it is stored. Under fog, it holds only what a streaming player would be sent.
    state: Value,
}

impl<A: App> Serialize for Step<'_, A> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut out = out.serialize_map(None)?;
        out.serialize_entry("step", &self.frame.step())?;
        out.serialize_entry("checksum", &self.checksum.to_string())?;
        out.serialize_entry("fogged", &self.fog.is_some())?;
        A::dump(self.frame.world(), self.fog, &mut out)?;
        out.serialize_entry("state", &self.state)?;
        out.end()
    }
}
