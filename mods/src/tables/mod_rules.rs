//! The tables for modifiers, resources and panels.

use serde::Deserialize;

use super::BoostTable;
use crate::number::Number;
use crate::spanned::Spanned;
use crate::tree::Entries;

/// A named condition that scripts can give to ships, such as a rank or an infection.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Modifier"))]
#[serde(deny_unknown_fields, expecting = "a [[modifier]] table")]
pub(crate) struct ModifierTable {
    /// The name that scripts use, and that tooltips show. No other mod may use it.
    pub(crate) name: Spanned<String>,
    /// A one-line description.
    pub(crate) description: Option<Spanned<String>>,
    /// What each stack adds to the ship's stats. By default it adds nothing.
    pub(crate) boost: Option<BoostTable>,
    /// The most stacks that one ship can have. The default is 1.
    pub(crate) max_stacks: Option<Spanned<Number>>,
    /// A cloak that the ship has while it has the modifier.
    pub(crate) cloak: Option<CloakTable>,
    /// The distance within which the ship reveals cloaked enemies while it has the modifier.
    pub(crate) detector: Option<Spanned<Number>>,
    /// What is drawn beside the ship, once for each stack. By default nothing is.
    pub(crate) badge: Option<BadgeTable>,
}

/// Hides a ship from all but its allies, until it fires or is detected.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Cloak"))]
#[serde(deny_unknown_fields, expecting = "a table such as { reveal = 3 }")]
pub(crate) struct CloakTable {
    /// The seconds for which the ship stays visible after it has last had a target or been
    /// detected.
    pub(crate) reveal: Spanned<Number>,
}

/// A small sign beside a ship.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Badge"))]
#[serde(deny_unknown_fields, expecting = "a table of shape, colour and image")]
pub(crate) struct BadgeTable {
    /// `dot`, `chevron`, `star`, `diamond` or `cross`. The default is `dot`.
    pub(crate) shape: Option<Spanned<String>>,
    /// The shape's colour, such as `#ffd040`. The default is white.
    pub(crate) colour: Option<Spanned<String>>,
    /// The path of an image to draw in place of the shape.
    pub(crate) image: Option<Spanned<String>>,
}

/// A resource that each faction stores, besides metal and science.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Resource"))]
#[serde(deny_unknown_fields, expecting = "a [[resource]] table")]
pub(crate) struct ResourceTable {
    /// The name that costs and scripts use. No other mod may use it.
    pub(crate) name: Spanned<String>,
    /// A one-line description.
    pub(crate) description: Option<Spanned<String>>,
    /// The amount that each faction starts with. The default is 0.
    pub(crate) start: Option<Spanned<Number>>,
    /// The most that a faction can store. The default is 1,000,000.
    pub(crate) max: Option<Spanned<Number>>,
    /// Whether a player is shown the resource only once they have earned some.
    #[serde(default)]
    pub(crate) hide_until_earned: bool,
    /// The path of its icon.
    pub(crate) image: Option<Spanned<String>>,
}

/// A panel or a dialog that a script can show with `show_panel`. `{name}` in a text stands for one
/// of the values that the script gives.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Panel"))]
#[serde(deny_unknown_fields, expecting = "a [[panel]] table")]
pub(crate) struct PanelTable {
    /// The name that scripts use. No other mod may use it.
    pub(crate) name: Spanned<String>,
    /// The heading.
    pub(crate) title: Option<Spanned<String>>,
    /// Whether the panel is a question, which closes when a button is pressed.
    #[serde(default)]
    pub(crate) dialog: bool,
    /// The rows, from the top down.
    pub(crate) rows: Vec<Spanned<RowTable>>,
}

/// One row of a panel. It has exactly one of `text`, `image`, `meter` and `button`.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "PanelRow"))]
#[serde(deny_unknown_fields, expecting = "a table with a text, an image, a meter or a button")]
pub(crate) struct RowTable {
    /// A paragraph.
    pub(crate) text: Option<Spanned<String>>,
    /// The path of an image.
    pub(crate) image: Option<Spanned<String>>,
    /// A meter's label.
    pub(crate) meter: Option<Spanned<String>>,
    /// A button's label.
    pub(crate) button: Option<Spanned<String>>,
    /// The row is shown only if the value of this name is true.
    pub(crate) when: Option<Spanned<String>>,
    /// The row is shown only if the value of this name is not true.
    pub(crate) unless: Option<Spanned<String>>,
    /// For a meter, the name of the value that it shows. For a button, a text that its command gets
    /// as `value`.
    pub(crate) value: Option<Spanned<String>>,
    /// The number at which a meter is full, or the name of that value. The default is 100.
    pub(crate) max: Option<Spanned<MeterMax>>,
    /// A meter's colour, such as `#ffd040`.
    pub(crate) colour: Option<Spanned<String>>,
    /// The command that a button runs: `buy` calls `do_buy(choice)`.
    pub(crate) command: Option<Spanned<String>>,
    /// A button's tooltip.
    pub(crate) description: Option<Spanned<String>>,
    /// What a press of the button costs, such as `{ metal = 200 }`.
    #[serde(default)]
    pub(crate) cost: Entries<Spanned<Number>>,
    /// What the player must pick after pressing the button: `planet`, `point` or `ship`.
    pub(crate) target: Option<Spanned<String>>,
    /// A button is greyed out unless the value of this name is true.
    pub(crate) enabled: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
#[serde(untagged, expecting = "a whole number, or the name of a value in quotes")]
pub(crate) enum MeterMax {
    Number(i64),
    Value(String),
}
