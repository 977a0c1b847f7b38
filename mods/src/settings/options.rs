//! `[[option]]`: what a scenario lets players choose about its galaxy and its factions.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use phalanx_engine::state::Schema;
use phalanx_sim::{Galaxy, Layout, SpaceWar};
use phalanx_text::{Source, quote};

use super::overlay::snake_case;
use super::player::written_choices;
use super::{Allowed, PlayerSetting};
use crate::LoadError;
use crate::file::File;
use crate::names::ReadNames;
use crate::number::ReadNumbers;
use crate::spanned::Spanned;
use crate::tables::OptionTable;
use crate::tree::Node;

const MAX_OPTIONS: u32 = 32;
/// What stands in place of a kind in the name of an option of the generated galaxy.
const GALAXY: &str = "galaxy";
const PLANETS: &str = "planets";
const LAYOUT: &str = "layout";

/// The values that the subject of an option can take, before the option narrows them.
enum Domain {
    Flag,
    Whole(RangeInclusive<i64>),
    Names(Vec<String>),
    Text,
}

impl PlayerSetting {
    /// Whether it is an option of the generated galaxy, and so belongs to no kind of faction.
    pub(crate) fn is_of_galaxy(&self) -> bool {
        self.pack.is_empty() && self.kind == GALAXY
    }
}

/// Reads a scenario's options, in the order of its file. Their values are left empty.
pub(crate) fn declared(
    game: &SpaceWar,
    file: &File,
    of_mods: &[PlayerSetting],
) -> Result<Vec<PlayerSetting>, LoadError> {
    let (source, mut all) = (&file.source, Vec::<PlayerSetting>::new());
    for table in &file.top.option {
        let (name, span) = (table.name.get_ref(), table.name.span());
        source.check_total(span.clone(), "options", all.len() as u64 + 1, MAX_OPTIONS)?;
        if let Some(other) = of_mods.iter().chain(&all).find(|it| it.id() == *name) {
            let by = match &*other.pack {
                "" => "an earlier [[option]]".into(),
                pack => format!("the mod {}", quote(pack)),
            };
            let cause = format!("{by} already offers {}", quote(name));
            return Err(source.error(span, cause, "Remove this option."));
        }
        let Some((kind, key)) = name.rsplit_once('.') else {
            let cause = format!("{} does not say whose setting it is", quote(name));
            let advice = "Write KIND.KEY, galaxy.planets or galaxy.layout.";
            return Err(source.error(span, cause, advice));
        };
        let [kind, key] = [kind, key].map(|it| Spanned::new(span.clone(), it.to_owned()));
        let domain = match kind.get_ref().as_str() {
            GALAXY => Domain::of_galaxy(file, &key)?,
            _ => Domain::of_kind(game, source, &kind, &key)?,
        };
        all.push(PlayerSetting {
            kind: kind.get_ref().clone(),
            key: key.get_ref().clone(),
            pack: String::new(),
            label: source.name(&table.label)?,
            description: source.description(&table.description)?,
            allowed: domain.narrowed(source, table)?,
            value: String::new(),
        });
    }
    Ok(all)
}

/// Applies the players' choices, which have been checked, and gives the galaxy's options their
/// values.
pub(crate) fn apply(
    galaxy: &mut Galaxy,
    chosen: &BTreeMap<String, String>,
    options: &mut [PlayerSetting],
) {
    let planets = chosen.get(PLANETS).and_then(|it| it.parse().ok());
    let layout =
        chosen.get(LAYOUT).and_then(|name| Layout::ALL.iter().find(|it| it.name() == name));
    galaxy.planets = planets.unwrap_or(galaxy.planets);
    galaxy.layout = layout.copied().unwrap_or(galaxy.layout);
    for option in options.iter_mut().filter(|it| it.is_of_galaxy()) {
        option.value = match &*option.key {
            PLANETS => galaxy.planets.to_string(),
            _ => galaxy.layout.name().into(),
        };
    }
}

impl Domain {
    fn of_galaxy(
        File { source, top, .. }: &File,
        key: &Spanned<String>,
    ) -> Result<Self, LoadError> {
        if top.galaxy.is_none() {
            let cause = "this option needs a generated galaxy, and the scenario has none";
            return Err(source.error(key.span(), cause, "Add a [galaxy], or remove the option."));
        }
        match key.get_ref().as_str() {
            PLANETS => {
                let (least, most) = Galaxy::PLANETS.into_inner();
                Ok(Self::Whole(least.into()..=most.into()))
            }
            LAYOUT => Ok(Self::Names(Layout::ALL.iter().map(|it| it.name().into()).collect())),
            _ => Err(source.unknown("galaxy option", key, [PLANETS, LAYOUT])),
        }
    }

    fn of_kind(
        game: &SpaceWar,
        source: &Source,
        kind: &Spanned<String>,
        key: &Spanned<String>,
    ) -> Result<Self, LoadError> {
        let settings = game.faction_settings(kind.get_ref()).ok_or_else(|| {
            let known = game.kinds().filter(|it| game.faction_settings(it).is_some());
            source.unknown("kind", kind, known.chain([GALAXY]))
        })?;
        let fields = match settings.value_schema() {
            Ok(Schema::Record(fields)) => fields,
            _ => Vec::new(),
        };
        let greatest = |bits: u32| i64::MAX >> 63_u32.saturating_sub(bits);
        match source.choose("key", key, fields.iter().map(|(name, it)| (&**name, it)))? {
            Schema::Bool => Ok(Self::Flag),
            Schema::Text => Ok(Self::Text),
            &Schema::Unsigned(bytes) => Ok(Self::Whole(0..=greatest(8 * u32::from(bytes)))),
            &Schema::Signed(bytes) => {
                let most = greatest(8 * u32::from(bytes) - 1);
                Ok(Self::Whole(-most - 1..=most))
            }
            Schema::Enum(variants) if variants.iter().all(|(_, payload)| payload.is_none()) => {
                Ok(Self::Names(variants.iter().map(|(name, _)| snake_case(name)).collect()))
            }
            _ => {
                let cause = "players can choose only a whole number, a flag, a text or a name";
                Err(source.error(key.span(), cause, "Remove this option."))
            }
        }
    }

    /// Returns the values that are left by the option's `min` and `max`, or by its `choices`.
    fn narrowed(self, source: &Source, table: &OptionTable) -> Result<Allowed, LoadError> {
        let takes_bounds = matches!(self, Self::Whole(_)) && table.choices.is_none();
        if let Some(bound) = table.min.as_ref().or(table.max.as_ref()).filter(|_| !takes_bounds) {
            let cause = "`min` and `max` are only for a number that has no `choices`";
            return Err(source.error(bound.span(), cause, "Remove `min` and `max`."));
        }
        let Some(list) = &table.choices else {
            return Ok(match self {
                Self::Flag => Allowed::Flag,
                Self::Text => Allowed::Text,
                Self::Names(all) => Allowed::Texts(all),
                Self::Whole(range) => {
                    let (least, most) = range.into_inner();
                    let least = source.whole_or("min", &table.min, least..=most, least)?;
                    Allowed::Range(least, source.whole_or("max", &table.max, least..=most, most)?)
                }
            });
        };
        if list.get_ref().is_empty() {
            return Err(source.error(
                list.span(),
                "`choices` is empty",
                "List some, or remove it.",
            ));
        }
        list.get_ref().iter().try_for_each(|item| self.check_choice(source, item))?;
        let all = written_choices(source, list.span(), list.get_ref())?;
        Ok(if let Self::Whole(_) = self { Allowed::Numbers(all) } else { Allowed::Texts(all) })
    }

    fn check_choice(&self, source: &Source, item: &Spanned<Node>) -> Result<(), LoadError> {
        let advice = match (self, item.get_ref()) {
            (Self::Text, Node::Text(_)) => return Ok(()),
            (Self::Whole(range), Node::Number(number)) => {
                let number = Spanned::new(item.span(), *number);
                return source.whole("choices", &number, range.clone()).map(drop);
            }
            (Self::Names(all), Node::Text(name)) => {
                let name = Spanned::new(item.span(), name.clone());
                return source.choose("choice", &name, all.iter().map(|it| (it.as_str(), ())));
            }
            (Self::Flag, _) => "Remove `choices`: the option is true or false.",
            (Self::Whole(_), _) => "Write a whole number.",
            _ => "Write a name in quotes.",
        };
        let cause = format!("`choices` cannot take {} here", item.get_ref().type_name());
        Err(source.error(item.span(), cause, advice))
    }
}
