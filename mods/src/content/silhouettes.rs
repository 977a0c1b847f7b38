//! A ship type's `silhouette`.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::Silhouette;
use phalanx_text::Source;

use crate::LoadError;
use crate::number::ReadNumbers;
use crate::tables::SilhouetteTable;

impl SilhouetteTable {
    pub(crate) fn load(&self, source: &Source) -> Result<Silhouette, LoadError> {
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
