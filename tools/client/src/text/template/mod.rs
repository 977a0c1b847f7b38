//! The list of every source text, which translators start from. A test keeps it up to date.

#[cfg(test)]
mod extraction;

use std::sync::LazyLock;

pub(crate) const TEMPLATE: &str = include_str!("../../../locale/template.toml");
/// What starts the title of each of the template's parts.
const PART: &str = "# == ";

/// The source texts that the window looks up itself. Within each list, a text comes before any more
/// general one that would also match it.
pub(crate) struct Sources {
    interface: Vec<String>,
    pub(super) session: Vec<String>,
    pub(super) refusals: Vec<String>,
}

pub(crate) fn sources() -> &'static Sources {
    static SOURCES: LazyLock<Sources> = LazyLock::new(|| {
        let mut parts = TEMPLATE.split(PART).skip(1).map(|part| {
            let table = format!("# {part}").parse::<toml::Table>().expect("a test has written it");
            let mut sources = Vec::from_iter(table.into_iter().map(|(source, _)| source));
            sources.sort_by_cached_key(|source| std::cmp::Reverse(literal_len(source)));
            sources
        });
        let [interface, session, refusals] = [(); 3].map(|()| parts.next().unwrap_or_default());
        Sources { interface, session, refusals }
    });
    &SOURCES
}

impl Sources {
    pub(crate) fn has(&self, source: &str) -> bool {
        self.interface.iter().chain(&self.session).chain(&self.refusals).any(|it| it == source)
    }
}

/// The length of a source text without its placeholders.
fn literal_len(source: &str) -> usize {
    source.split(['{', '}']).step_by(2).map(str::len).sum()
}
