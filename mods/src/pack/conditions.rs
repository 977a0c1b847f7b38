//! `if_mod`, which makes a file or a patch apply only when another mod is in the match.

use phalanx_text::{Source, Span, quote};

use super::Pack;
use crate::LoadError;

/// What decides the `if_mod` keys of one file.
#[derive(Clone, Copy)]
pub(crate) struct Conditions<'a> {
    /// The mod that has the file, unless it is a scenario.
    pub(crate) own: Option<&'a Pack>,
    pub(crate) loaded: &'a [Pack],
}

impl Conditions<'_> {
    /// Whether the mod called `name` is loaded. A mod must list it in its manifest, which also puts
    /// the two in order, and catches a misspelling.
    pub(crate) fn hold(
        self,
        source: &Source,
        name: Option<&str>,
        span: Span,
    ) -> Result<bool, LoadError> {
        let Some(name) = name.map(str::to_ascii_lowercase) else {
            return Err(source.error(span, "`if_mod` takes a name", "Write one name in quotes."));
        };
        if self.own.is_some_and(|own| own.loads_after().all(|it| it != name)) {
            let cause = format!("the manifest does not list the mod {}", quote(&name));
            return Err(source.error(
                span,
                cause,
                "Add it to `optional_dependencies` in mod.toml.",
            ));
        }
        Ok(self.loaded.iter().any(|pack| pack.name() == name))
    }
}
