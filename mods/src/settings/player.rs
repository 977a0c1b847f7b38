//! The settings that players choose before a match.

use std::collections::BTreeMap;

use phalanx_engine::Refusal;
use phalanx_engine::state::{Dynamic, Value};
use phalanx_text::{Source, Span, advise, quote, shorten};

use super::overlay::snake_case;
use crate::LoadError;
use crate::canonical::quoted;
use crate::content::declarations::{check_long_form, long_form};
use crate::file::{File, optional};
use crate::names::ReadNames;
use crate::number::ReadNumbers;
use crate::spanned::Spanned;
use crate::tree::{Node, Table};

/// The most values that a setting's `choices` can list.
const MAX_CHOICES: u32 = 16;
/// What errors call the place where a player's choices come from.
const PLACE: &str = "the chosen settings";

/// Something that players can choose: a mod's setting whose declaration has a `label`, or a
/// scenario's `[[option]]`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlayerSetting {
    /// The kind of faction that has it, or `galaxy` for an option of the generated galaxy.
    pub kind: String,
    /// Its key among that kind's settings.
    pub key: String,
    /// The mod that declares it. It is empty for a scenario's option.
    pub pack: String,
    /// What a form calls it.
    pub label: String,
    /// What it does, in a line. It may be empty.
    pub description: String,
    /// The values that it can take.
    pub allowed: Allowed,
    /// Its value in the loaded scenario, written as a player would write it.
    pub value: String,
}

/// The values that a [`PlayerSetting`] can take.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Allowed {
    /// `true` or `false`.
    Flag,
    /// A whole number from the first to the second.
    Range(i64, i64),
    /// One of these numbers.
    Numbers(Vec<String>),
    /// One of these texts.
    Texts(Vec<String>),
    /// Any text.
    Text,
}

impl PlayerSetting {
    /// The name by which a player sets it, as in `hill.points`.
    pub fn id(&self) -> String {
        format!("{}.{}", self.kind, self.key)
    }

    /// Every name by which a player can set it: its [id](Self::id), its key after its mod's name,
    /// and its key alone. The last two work only if they mean no other setting. A scenario's option
    /// has only its id, so that it never makes the short name of a mod's setting ambiguous.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let short = [format!("{}.{}", self.pack, self.key), self.key.clone()];
        let short = (!self.pack.is_empty()).then_some(short);
        [self.id()].into_iter().chain(short.into_iter().flatten())
    }

    /// Returns its value among a faction's settings, as a player would write it.
    pub(crate) fn value_in(&self, settings: &Dynamic) -> Option<String> {
        let Value::Record(fields) = settings.value().ok()? else { return None };
        match fields.into_iter().find(|(key, _)| *key == self.key)?.1 {
            Value::Bool(flag) => Some(flag.to_string()),
            Value::Int(number) => Some(number.to_string()),
            Value::Text(text) => Some(text),
            Value::Variant(name, None) => Some(snake_case(&name)),
            _ => None,
        }
    }

    /// Refuses settings in which it has a value that is not allowed.
    pub(super) fn check(&self, settings: &Dynamic) -> Result<(), Refusal> {
        let value = self.value_in(settings).unwrap_or_default();
        let refuse = || Refusal::invalid(format!("{} is {value}, not {}", self.key, self.wanted()));
        self.as_toml(&value).map(drop).ok_or_else(refuse)
    }

    /// Converts a value that a player has written, if it is allowed.
    fn as_toml(&self, value: &str) -> Option<String> {
        let is_among = |all: &[String]| all.iter().any(|it| it == value);
        match &self.allowed {
            Allowed::Flag => value.parse::<bool>().ok().map(|it| it.to_string()),
            Allowed::Range(least, most) => value
                .parse()
                .ok()
                .filter(|it| (*least..=*most).contains(it))
                .map(|it: i64| it.to_string()),
            Allowed::Numbers(all) => is_among(all).then(|| value.into()),
            Allowed::Texts(all) => is_among(all).then(|| quoted(value)),
            Allowed::Text => Some(quoted(value)),
        }
    }

    /// Describes the allowed values, as in "true or false".
    pub fn wanted(&self) -> String {
        match &self.allowed {
            Allowed::Flag => "true or false".into(),
            Allowed::Range(i64::MIN, i64::MAX) => "a whole number".into(),
            Allowed::Range(least, i64::MAX) => format!("a whole number of at least {least}"),
            Allowed::Range(i64::MIN, most) => format!("a whole number of at most {most}"),
            Allowed::Range(least, most) => format!("a whole number from {least} to {most}"),
            Allowed::Numbers(all) | Allowed::Texts(all) => format!("one of {}", all.join(", ")),
            Allowed::Text => "a text".into(),
        }
    }
}

/// Reads the settings that one file of the mod `pack` offers to players.
pub(crate) fn declared(pack: &str, file: &File) -> Result<Vec<PlayerSetting>, LoadError> {
    let (File { source, top, .. }, mut all) = (file, Vec::new());
    let of_kinds = top.scripted_kinds().flat_map(|it| [&it.data, &it.shared, &it.memory]);
    let others =
        of_kinds.chain(top.behaviour.iter().map(|it| &it.settings)).flat_map(|it| it.iter());
    if let Some(label) = others.filter_map(|it| long_form(it.1.get_ref())?.entry("label")).next() {
        let cause = "players can choose only the settings of a faction kind or a game script";
        return Err(source.error(label.span(), cause, "Give this field just its initial value."));
    }
    for kind in top.scripted_kinds() {
        for (key, node) in kind.settings.iter() {
            check_long_form(source, node.get_ref())?;
            let Some(table) = long_form(node.get_ref()) else { continue };
            let Some(label) = table.entry("label") else { continue };
            let description = optional(&table.entry("description"), |it| text(source, it))?;
            let mut setting = PlayerSetting {
                kind: kind.name.get_ref().clone(),
                key: key.get_ref().clone(),
                pack: pack.into(),
                label: source.name(&text(source, label)?)?,
                description: source.description(&description)?,
                allowed: allowed(source, node, table)?,
                value: String::new(),
            };
            let default = table.entry("default").unwrap_or(node);
            setting.value = written(source, default)?;
            if setting.as_toml(&setting.value).is_none() {
                let advice = format!("Write {}.", setting.wanted());
                return Err(source.error(default.span(), "the default is not allowed", advice));
            }
            all.push(setting);
        }
    }
    // A match stores its files with their keys sorted, so the file's own order is not kept.
    all.sort_by_key(PlayerSetting::id);
    Ok(all)
}

fn allowed(source: &Source, node: &Spanned<Node>, table: &Table) -> Result<Allowed, LoadError> {
    let refuse = |cause, advice| Err(source.error(node.span(), cause, advice));
    let bound = |key, default| match table.entry(key) {
        Some(node) => whole(source, key, node),
        None => Ok(default),
    };
    let has_range = table.get("min").or(table.get("max")).is_some();
    match (table.get("default"), table.entry("choices")) {
        (Some(Node::Number(_)), None) => {
            Ok(Allowed::Range(bound("min", i64::MIN)?, bound("max", i64::MAX)?))
        }
        (Some(Node::Text(text)), None) if has_range && text.parse::<i64>().is_ok() => refuse(
            "the default is a text, and `min` and `max` are for a number",
            "Remove its quotes.",
        ),
        _ if has_range => refuse(
            "`min` and `max` are only for a number that has no `choices`",
            "Remove `min` and `max`.",
        ),
        (Some(Node::Flag(_)), None) => Ok(Allowed::Flag),
        (Some(Node::Text(_)), None) => Ok(Allowed::Text),
        (Some(default @ (Node::Number(_) | Node::Text(_))), Some(choices)) => {
            let items = if let Node::List(items) = choices.get_ref() { &items[..] } else { &[] };
            if items.is_empty()
                || items.iter().any(|it| it.get_ref().type_name() != default.type_name())
            {
                return refuse(
                    "`choices` is not a list of values like the default",
                    "Make it one.",
                );
            }
            let all = written_choices(source, choices.span(), items)?;
            Ok(if default.text().is_some() { Allowed::Texts(all) } else { Allowed::Numbers(all) })
        }
        _ => refuse(
            "players can choose only a number, a flag or a text",
            "Give it such a `default`, or remove its `label`.",
        ),
    }
}

/// Writes the items of a `choices` list as a player would, and checks that a lobby can carry them.
pub(super) fn written_choices(
    source: &Source,
    list: Span,
    items: &[Spanned<Node>],
) -> Result<Vec<String>, LoadError> {
    source.check_total(list, "choices", items.len() as u64, MAX_CHOICES)?;
    let check = |item: &Spanned<Node>| {
        let choice = source.name(&Spanned::new(item.span(), written(source, item)?))?;
        if choice.contains(',') || choice.trim() != choice {
            let cause = "a choice has a comma, or a space at one end";
            let advice = "Remove it: the lobby separates settings with commas.";
            return Err(source.error(item.span(), cause, advice));
        }
        Ok(choice)
    };
    items.iter().map(check).collect()
}

fn text(source: &Source, node: &Spanned<Node>) -> Result<Spanned<String>, LoadError> {
    let text = node.get_ref().text().map(|text| Spanned::new(node.span(), text.into()));
    text.ok_or_else(|| source.error(node.span(), "this is not a text", "Write it in quotes."))
}

fn whole(source: &Source, key: &str, node: &Spanned<Node>) -> Result<i64, LoadError> {
    let Node::Number(number) = node.get_ref() else {
        return Err(source.error(node.span(), "this is not a number", "Write a whole number."));
    };
    source.whole(key, &Spanned::new(node.span(), *number), i64::MIN..=i64::MAX)
}

/// Writes a value as a player would.
fn written(source: &Source, node: &Spanned<Node>) -> Result<String, LoadError> {
    match node.get_ref() {
        Node::Flag(flag) => Ok(flag.to_string()),
        Node::Text(text) => Ok(text.clone()),
        _ => whole(source, "default", node).map(|it| it.to_string()),
    }
}

/// What the players have chosen.
pub(crate) struct Chosen {
    /// The settings of kinds of faction, as a scenario's `chosen_settings`.
    pub(crate) settings: Source,
    /// The values for the generated galaxy, by key.
    pub(crate) galaxy: BTreeMap<String, String>,
}

/// Checks the players' choices, each written `KIND.KEY=VALUE`.
pub(crate) fn chosen(offered: &[PlayerSetting], choices: &[String]) -> Result<Chosen, LoadError> {
    let mut galaxy = BTreeMap::new();
    let (ids, mut values) =
        (Vec::from_iter(offered.iter().map(PlayerSetting::id)), BTreeMap::new());
    for choice in choices {
        let refuse = |cause: String, advice: String| LoadError::new(PLACE, cause, advice);
        let (name, value) = choice.split_once('=').unwrap_or((choice, ""));
        let (name, value) = (name.trim(), value.trim());
        let exact = offered.iter().find(|it| it.id() == name).map(|it| vec![it]);
        let named = exact.unwrap_or_else(|| {
            Vec::from_iter(offered.iter().filter(|it| it.names().any(|it| it == name)))
        });
        let [setting] = named[..] else {
            let advice = match &named[..] {
                [] if ids.is_empty() => "Load a mod or a scenario that has one.".into(),
                [] => advise(name, ids.iter().map(String::as_str)),
                _ => format!("Several kinds have it. Name one, as in {}.", named[0].id()),
            };
            return Err(refuse(format!("{} is not a setting to choose", quote(name)), advice));
        };
        let toml = setting.as_toml(value).filter(|_| choice.contains('=')).ok_or_else(|| {
            let cause = format!("{} cannot be {}", setting.id(), quote(&shorten(value, 40)));
            refuse(cause, format!("Write {}=VALUE, with {}.", setting.id(), setting.wanted()))
        })?;
        if setting.is_of_galaxy() {
            galaxy.insert(setting.key.clone(), value.to_owned());
        } else {
            values.insert((&setting.kind, &setting.key), toml);
        }
    }
    let lines = values.iter().map(|((kind, key), value)| {
        format!("chosen_settings.{}.{} = {value}\n", quoted(kind), quoted(key))
    });
    Ok(Chosen { settings: Source::new(String::from_iter(lines).as_bytes(), PLACE)?, galaxy })
}
