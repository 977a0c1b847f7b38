//! The files of a linked script, and the file that each line of its syntax tree comes from.

use phalanx_sim::Script;
use rhai::Position;

use super::without_prefixes;
use crate::LoadError;

/// A script's own file, or one of its libraries.
#[derive(Clone, Copy)]
pub(in crate::script) struct File<'a> {
    pub(in crate::script) pack: &'a str,
    pub(in crate::script) path: &'a str,
    pub(in crate::script) text: &'a str,
    /// The number of lines in the files before this one.
    pub(in crate::script) lines_before: usize,
}

/// Lists the script's own file, and then its libraries.
pub(in crate::script) fn files(script: &Script) -> impl Iterator<Item = File<'_>> {
    let libraries = script.libraries.iter().map(|(key, text)| {
        let (pack, path) = key.split_once('/').unwrap_or_default();
        (pack, path, &**text)
    });
    let all = [(&*script.pack, &*script.file, &*script.text)].into_iter().chain(libraries);
    all.scan(0, |lines, (pack, path, text)| {
        let file = File { pack, path, text, lines_before: *lines };
        *lines += file.line_count();
        Some(file)
    })
}

/// Returns the file that a position in the linked tree is in, and the position in that file.
pub(in crate::script) fn file_at(script: &Script, at: Position) -> (File<'_>, Position) {
    let line = at.line().unwrap_or(1);
    let file = files(script).take_while(|file| file.lines_before < line).last();
    let file = file.expect("the first file starts at the first line");
    (file, Position::new((line - file.lines_before) as u16, at.position().unwrap_or(0) as u16))
}

impl File<'_> {
    /// The key by which a script holds this file as a library.
    pub(in crate::script) fn key(&self) -> String {
        format!("{}/{}", self.pack, self.path)
    }

    /// Returns the position in the linked tree of a position in this file.
    pub(in crate::script) fn linked(&self, at: Position) -> Position {
        let line = self.lines_before + at.line().unwrap_or(1);
        Position::new(line as u16, at.position().unwrap_or(0) as u16)
    }

    pub(super) fn line_count(&self) -> usize {
        self.text.matches('\n').count() + 1
    }

    /// Builds an error at a position in this file.
    pub(in crate::script) fn error(
        &self,
        at: Position,
        cause: impl AsRef<str>,
        advice: impl AsRef<str>,
    ) -> LoadError {
        let [cause, advice] = [cause.as_ref(), advice.as_ref()].map(without_prefixes);
        LoadError::new(&self.key(), cause, advice).at(self.text, self.offset_of(at))
    }

    pub(in crate::script) fn offset_of(&self, at: Position) -> usize {
        let lines = self.text.split_inclusive('\n').take(at.line().unwrap_or(1) - 1);
        let start: usize = lines.map(str::len).sum();
        let before = self.text[start..].chars().take(at.position().unwrap_or(1) - 1);
        start + before.map(char::len_utf8).sum::<usize>()
    }
}

/// Finds the file of a line without counting lines again, for the log.
pub(in crate::script) struct LineMap(Vec<(usize, String, String)>);

impl LineMap {
    pub(in crate::script) fn of(script: &Script) -> Self {
        Self(files(script).map(|it| (it.lines_before, it.pack.into(), it.path.into())).collect())
    }

    /// Returns the mod, the path and the line that a line of the linked tree comes from.
    pub(in crate::script) fn locate(&self, line: usize) -> (&str, &str, usize) {
        let (before, pack, path) = self.0.iter().rfind(|it| it.0 < line).unwrap_or(&self.0[0]);
        (pack, path, line - before)
    }
}
