//! Checks the arguments of the API's functions, and the maps of options among them.
//!
//! The keys that a function takes, and the words that it takes for some of them, are read from its
//! documentation. A key that works but is not documented is therefore reported too.

use phalanx_text::{advise, quote};
use rhai::Expr;

use super::Review;
use super::flow::Literal;
use crate::script::api::{self, Function};

/// The parameters that are maps of options.
const OPTIONS: [&str; 4] = ["filter", "options", "percentages", "doctrine"];
/// The parameters that are lists of such maps.
const LISTS_OF_OPTIONS: [&str; 1] = ["choices"];
/// The parameters and the options that are maps whose keys are names, with the kind of name.
const KEYED: [(&str, &str); 3] = [("ships", "type"), ("counts", "type"), ("cost", "resource")];
/// The parameters and the options that take one of the quoted words in the documentation.
const WORDS: [&str; 3] = ["measure", "status", "target"];

impl Review<'_> {
    /// Checks the expression that is passed to `function` as a parameter or as an option.
    pub(super) fn check_argument(
        &mut self,
        function: &Function,
        parameter: &str,
        within: usize,
        argument: &Expr,
    ) {
        let literals = match LISTS_OF_OPTIONS.contains(&parameter) {
            true => self.flow.items(within, argument, 0),
            false => self.flow.literals(within, argument),
        };
        for literal in literals {
            let Expr::Map(parts, _) = &literal.expr else {
                match WORDS.contains(&parameter) {
                    true => {
                        let known = marked(function.doc, '"').collect();
                        self.check_among(parameter, known, &literal, literal.is_indirect);
                    }
                    false => self.check_name(parameter, &literal),
                }
                continue;
            };
            for (key, value) in &parts.0 {
                if let Some((_, kind)) = KEYED.iter().find(|it| it.0 == parameter) {
                    let expr = Expr::StringConstant(key.name.clone(), key.pos);
                    self.check_name(
                        kind,
                        &Literal { within, expr, holder: None, is_indirect: false },
                    );
                } else if OPTIONS.contains(&parameter) || LISTS_OF_OPTIONS.contains(&parameter) {
                    let known = keys_of(function, parameter);
                    if known.contains(&key.as_str()) {
                        self.check_argument(function, key.as_str(), literal.within, value);
                    } else {
                        let cause =
                            format!("`{}` has no key {}", function.name(), quote(&key.name));
                        self.warn(key.pos, cause, advise(&key.name, known));
                    }
                }
            }
        }
    }
}

/// Returns the names in the documentation of a function. All functions that take the filter of
/// `ships` say so, and do not list its keys again.
fn keys_of(function: &Function, parameter: &str) -> Vec<&'static str> {
    let lists_keys = parameter != "filter" || function.doc.contains("filter is");
    let doc =
        api::functions().find(|it| !lists_keys && it.name() == "ships").unwrap_or(function).doc;
    let is_key = |name: &&str| name.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    marked(doc, '`')
        .filter(is_key)
        .filter(|name| !OPTIONS.contains(name) && *name != "choices")
        .collect()
}

/// Returns the parts of a text that are between two marks.
fn marked(text: &str, mark: char) -> impl Iterator<Item = &str> {
    text.split(mark).skip(1).step_by(2)
}
