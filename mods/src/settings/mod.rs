//! The settings of behaviours and of kinds of faction, whose shape is that of a Rust type.

pub(crate) mod options;
pub(crate) mod player;

mod blame;
mod kinds;
mod overlay;

pub(crate) use kinds::Kinds;
use phalanx_engine::state::Dynamic;
use phalanx_text::{Source, Span};
pub use player::{Allowed, PlayerSetting};

use crate::LoadError;
use crate::tree::Entry;

/// The settings that one file gives, which override those from earlier layers.
#[derive(Clone)]
pub(crate) struct Layer<'a> {
    source: &'a Source,
    /// The span for errors about the layer as a whole.
    span: Span,
    entries: Vec<&'a Entry>,
}

impl<'a> Layer<'a> {
    pub(crate) fn new(
        source: &'a Source,
        span: Span,
        entries: impl IntoIterator<Item = &'a Entry>,
    ) -> Self {
        Self { source, span, entries: entries.into_iter().collect() }
    }

    /// Returns `below` with this layer's keys overridden.
    pub(crate) fn over(&self, below: &Dynamic) -> Result<Dynamic, LoadError> {
        let unfit = |error| {
            let cause = format!("the game cannot hold these settings: {error}");
            self.source.error(self.span.clone(), cause, "Make them smaller.")
        };
        let (schema, old) = (below.value_schema().map_err(unfit)?, below.value().map_err(unfit)?);
        let new = overlay::table(self.source, &self.span, &self.entries, &schema, old)?;
        below.with_value(&new).map_err(unfit)
    }
}
