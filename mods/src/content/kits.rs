//! `[[kit]]`.

use phalanx_sim::{Block, Rules};
use phalanx_text::Source;

use super::definitions::{Defined, Definitions};
use crate::LoadError;
use crate::file::File;
use crate::spanned::Spanned;
use crate::tables::KitTable;

/// The most kits that all files together may define.
const MAX_KITS: u32 = 1024;

/// The blocks of ships of every kit.
pub(crate) struct Kits<'a> {
    definitions: Definitions<'a, KitTable>,
    blocks: Vec<Vec<Block>>,
}

impl<'a> Kits<'a> {
    pub(super) fn load(files: &[&'a File], rules: &Rules) -> Result<Self, LoadError> {
        let definitions = Definitions::<KitTable>::gather(files, MAX_KITS)?;
        let blocks = definitions.list().iter().map(|Defined { table, source, .. }| {
            table.fleet.iter().map(|fleet| fleet.load_unowned(source, rules)).collect()
        });
        Ok(Self { blocks: blocks.collect::<Result<_, _>>()?, definitions })
    }

    /// Returns the blocks of the kit called `name`.
    pub(crate) fn find(
        &self,
        source: &Source,
        name: &Spanned<String>,
    ) -> Result<&[Block], LoadError> {
        Ok(&self.blocks[self.definitions.find(source, name)?])
    }
}
