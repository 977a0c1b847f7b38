//! Reads one patch's table, and checks what can be checked without applying it.

use phalanx_text::quote;

use super::definition::Kind;
use super::files::Files;
use super::output;
use super::value::{Key, Origin, Value, dotted};
use crate::LoadError;

pub(super) struct Patch<'a> {
    pub(super) kind: Kind,
    pub(super) selector: Selector,
    /// Where its `name` or its `tags` are.
    pub(super) origin: Origin,
    /// The keys that replace the definition's.
    pub(super) set: Value<'a>,
    pub(super) edits: Vec<Edit<'a>>,
}

pub(super) enum Selector {
    Name(String),
    Tags { all: Vec<String>, none: Vec<String> },
}

/// One key under `remove`, `add` or `scale`.
pub(super) struct Edit<'a> {
    pub(super) step: Step,
    pub(super) path: Vec<Key>,
    pub(super) operand: Value<'a>,
}

/// The parts of a patch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Set,
    Remove,
    Add,
    Scale,
}

impl Step {
    /// In the order in which they apply.
    pub(super) const ALL: [Self; 4] = [Self::Set, Self::Remove, Self::Add, Self::Scale];

    pub(super) fn key(self) -> &'static str {
        ["set", "remove", "add", "scale"][self as usize]
    }
}

impl<'a> Patch<'a> {
    pub(super) fn parse(
        kind: Kind,
        mut table: Value<'a>,
        files: &Files<'_>,
    ) -> Result<Self, LoadError> {
        let (selector, origin) = selector(kind, &mut table, files)?;
        let mut edits = Vec::new();
        for step in [Step::Remove, Step::Add, Step::Scale] {
            let Some(written) = table.take(step.key()) else { continue };
            for (path, operand) in written.leaves() {
                let edit = Edit { step, path, operand: operand.clone() };
                edit.check(files)?;
                check_keys(kind, &operand.clone().under(&edit.path), files)?;
                edits.push(edit);
            }
        }
        if let Some(renamed) = table.get("renamed_from") {
            let advice = "Put `renamed_from` in the definition.";
            return Err(files.error(&renamed.origin, "a patch cannot rename anything", advice));
        }
        check_keys(kind, &table, files)?;
        Ok(Self { kind, selector, origin, set: table, edits })
    }

    /// How many values it holds.
    pub(super) fn size(&self) -> u64 {
        self.set.size() + self.edits.iter().map(|edit| edit.operand.size()).sum::<u64>()
    }
}

impl Edit<'_> {
    fn check(&self, files: &Files<'_>) -> Result<(), LoadError> {
        let (number, is_list) = (self.operand.number(), self.operand.is_list());
        let (fits, wanted, example) = match self.step {
            Step::Scale => {
                let fits = number.is_some_and(|it| it.is_finite() && it >= 0.0);
                (fits, "a number that is not negative", "scale.hull = 1.2")
            }
            Step::Add => {
                let fits = is_list || number.is_some_and(f64::is_finite);
                (fits, "a list or a number", "add.behaviours = [{ name = \"volatile\" }]")
            }
            _ => (is_list, "a list", "remove.behaviours = [\"volatile\"]"),
        };
        let cause = match self.step.key() {
            key if self.path.is_empty() => format!("`{key}` does not say which key it changes"),
            key if !fits => format!("`{key}.{}` takes {wanted}", dotted(&self.path)),
            _ => return Ok(()),
        };
        Err(files.error(&self.operand.origin, cause, format!("Write it as in `{example}`.")))
    }
}

/// Takes the keys that say what the patch applies to out of its table.
fn selector(
    kind: Kind,
    table: &mut Value<'_>,
    files: &Files<'_>,
) -> Result<(Selector, Origin), LoadError> {
    if let Some(name) = table.take("name") {
        let advice = "Write one name in quotes. To change several, select them by `tags`.";
        let text = name.text().map(String::from);
        let text = text.ok_or_else(|| files.error(&name.origin, "this is not a name", advice))?;
        return Ok((Selector::Name(text), name.origin));
    }
    let (all, none) = (table.take("tags"), table.take("without_tags"));
    let Some(origin) = all.as_ref().or(none.as_ref()).map(|it| it.origin.clone()) else {
        let advice = format!("Add the `name` or the `tags` of the {} that it changes.", kind.what);
        return Err(files.error(&table.origin, "a patch has no `name` and no `tags`", advice));
    };
    let words = |list: Option<Value<'_>>| {
        let Some(list) = list else { return Ok(Vec::new()) };
        let words = list.items().iter().map(|it| it.text().map(String::from));
        words.collect::<Option<Vec<_>>>().filter(|_| list.is_list()).ok_or_else(|| {
            let advice = format!("Write them as in [{}].", quote("armed"));
            files.error(&list.origin, "tags are a list of names in quotes", advice)
        })
    };
    Ok((Selector::Tags { all: words(all)?, none: words(none)? }, origin))
}

/// Refuses a misspelt key, even in a patch that turns out to select nothing.
fn check_keys(kind: Kind, part: &Value<'_>, files: &Files<'_>) -> Result<(), LoadError> {
    match output::shape_error(kind, part) {
        Some((error, at)) if error.cause().starts_with("unknown key") => {
            Err(files.error(&at, error.cause(), error.advice()))
        }
        _ => Ok(()),
    }
}
