//! A ship type's `silhouette`.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::Silhouette;
use phalanx_text::Source;
use serde::Deserialize;
use toml::Spanned;

use crate::LoadError;
use crate::number::{Number, Pair, ReadNumbers};

/// A ship as it is seen from above, with its nose toward positive x.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with an `outline`")]
pub(super) struct SilhouetteTable {
    /// The corners of one side, from nose to tail. The other side is its mirror image.
    outline: Spanned<Vec<Pair>>,
    /// How many times the whole is repeated about its centre. By default once.
    spokes: Option<Spanned<Number>>,
}

impl SilhouetteTable {
    pub(super) fn load(&self, source: &Source) -> Result<Silhouette, LoadError> {
        let (corners, reach) = (self.outline.get_ref(), Silhouette::REACH);
        if !Silhouette::CORNERS.contains(&corners.len()) {
            let (least, most) = Silhouette::CORNERS.into_inner();
            let cause =
                format!("an outline has {least} to {most} corners, and this has {}", corners.len());
            return Err(source.error(
                self.outline.span(),
                cause,
                "List one side's, from nose to tail.",
            ));
        }
        let corner = |pair| {
            let [x, y] = source.two("outline", pair, "[[x, y], ...]")?;
            Ok(Vec2::new(
                source.fixed("outline", x, -reach..=reach)?,
                source.fixed("outline", y, Fx::ZERO..=reach)?,
            ))
        };
        let spokes = source.whole_or("spokes", &self.spokes, Silhouette::SPOKES, 1)?;
        Ok(Silhouette::new(corners.iter().map(corner).collect::<Result<_, LoadError>>()?, spokes))
    }
}
