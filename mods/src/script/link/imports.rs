//! Reads what one file imports, and what it defines.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use phalanx_text::quote;
use rhai::Position;

use super::{File, Token, tokens};
use crate::LoadError;
use crate::pack::path;

/// A file, with the declarations at its top level.
pub(super) struct Unit<'a> {
    pub(super) file: File<'a>,
    pub(super) tokens: Vec<(Token, Position)>,
    /// By the name that follows `as`.
    pub(super) imports: BTreeMap<String, Import>,
    /// Each function's name, and whether it is `private`.
    pub(super) functions: BTreeMap<String, bool>,
    pub(super) constants: BTreeSet<String>,
    /// The `import` statements and `export` keywords, which the parser must not see.
    pub(super) hidden: Vec<RangeInclusive<Position>>,
}

pub(super) struct Import {
    pub(super) pack: String,
    pub(super) path: String,
    pub(super) at: Position,
}

impl Import {
    /// The key by which a script holds the library.
    pub(super) fn key(&self) -> String {
        format!("{}/{}", self.pack, self.path)
    }
}

impl<'a> Unit<'a> {
    pub(super) fn read(file: File<'a>) -> Result<Self, LoadError> {
        let (imports, functions, constants, hidden) = Default::default();
        let mut unit = Self { file, tokens: Vec::new(), imports, functions, constants, hidden };
        let (tokens, mut depth) = (tokens(file.text), 0);
        for (place, (token, at)) in tokens.iter().enumerate() {
            depth += i32::from(token.is("{") || token.is("#{")) - i32::from(token.is("}"));
            match tokens.get(place + 1) {
                _ if depth != 0 => {}
                _ if token.is("import") => unit.add_import(&tokens[place..])?,
                Some((Token::Name(name), _)) if token.is("fn") => {
                    let is_private = tokens[..place].last().is_some_and(|it| it.0.is("private"));
                    unit.functions.insert(name.clone(), is_private);
                }
                Some((Token::Name(name), _)) if token.is("const") => {
                    unit.constants.insert(name.clone());
                }
                Some((next, end)) if token.is("export") && next.is("const") => {
                    unit.hidden.push(*at..=just_before(*end));
                }
                _ => {}
            }
        }
        Ok(Self { tokens, ..unit })
    }

    fn add_import(&mut self, tokens: &[(Token, Position)]) -> Result<(), LoadError> {
        let (written, at, alias, end) = match tokens {
            [
                _,
                (Token::Text(written), at),
                (word, _),
                (Token::Name(alias), _),
                (last, end),
                ..,
            ] if word.is("as") && last.is(";") => (written, *at, alias, *end),
            _ => {
                let advice = "Write `import \"lib/util\" as util;`.";
                return Err(self.file.error(tokens[0].1, "this import is malformed", advice));
            }
        };
        let (pack, inside) = written.split_once(':').unwrap_or((self.file.pack, written));
        let ending = if inside.to_lowercase().ends_with(".rhai") { "" } else { ".rhai" };
        let path = path::fold(&format!("{inside}{ending}")).map_err(|cause| {
            let advice = "Give the path from the mod's folder, or `MOD:PATH` for another mod's.";
            self.file.error(at, cause, advice)
        })?;
        if self.imports.insert(alias.clone(), Import { pack: pack.into(), path, at }).is_some() {
            let cause = format!("two imports are called {}", quote(alias));
            return Err(self.file.error(at, cause, "Rename one of the two."));
        }
        self.hidden.push(tokens[0].1..=end);
        Ok(())
    }
}

pub(super) fn just_before(at: Position) -> Position {
    let column = at.position().unwrap_or(1) - 1;
    Position::new(at.line().unwrap_or(1) as u16, column as u16)
}
