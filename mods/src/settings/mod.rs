//! The settings of behaviours and of kinds of faction, whose shape is that of a Rust type.

mod blame;
mod kinds;
mod overlay;

pub(crate) use kinds::Kinds;
use phalanx_engine::Refusal;
use phalanx_engine::state::Dynamic;
use phalanx_sim::Rules;

use crate::LoadError;
use crate::source::{Source, Span};
use crate::tree::Entry;

/// Some settings as one file writes them, to be laid over those that came before.
#[derive(Clone)]
pub(crate) struct Layer<'a> {
    source: &'a Source,
    /// Where a fault of the layer as a whole is shown.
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

    /// `below`, with this layer's keys changed.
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

/// Lays each layer on `defaults` in turn, and has the game `check` the result.
///
/// A layer may leave a fault for a later one to mend, so only the result counts. Its fault is laid
/// to the layer that brought it in.
fn stack(
    defaults: Dynamic,
    layers: &[Layer<'_>],
    rules: &Rules,
    check: impl Fn(&Dynamic) -> Result<(), Refusal>,
) -> Result<Dynamic, LoadError> {
    let (mut settings, mut fault) = (defaults, None::<(&Layer<'_>, Refusal)>);
    for layer in layers {
        settings = layer.over(&settings)?;
        fault = check(&settings).err().map(|refusal| match fault {
            Some((earlier, same)) if same == refusal => (earlier, same),
            _ => (layer, refusal),
        });
    }
    fault.map_or(Ok(settings), |(layer, refusal)| Err(layer.blame(&refusal, rules)))
}
