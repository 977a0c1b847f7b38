//! Panels that mods declare as data.

use std::collections::BTreeMap;

use phalanx_engine::{Refusal, State};

use crate::limits::{MAX_PANEL_ROWS, check_count, check_name, check_text};
use crate::{Panel, PanelRow};

/// A [`Panel`] whose rows depend on named values, which are given when it is shown.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PanelLayout {
    /// What scripts call it.
    pub name: String,
    /// Its heading.
    pub title: String,
    /// Whether it is a [dialog](Panel::is_dialog).
    pub is_dialog: bool,
    /// Its rows.
    pub rows: Vec<RowLayout>,
}

/// One row of a [`PanelLayout`]. Each field but `row` is the name of a value. A value is true
/// unless it is empty, `0`, `false` or `()`.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RowLayout {
    /// What the row shows.
    pub row: PanelRow,
    /// The row is shown only if this value is true.
    pub when: Option<String>,
    /// The row is shown only if this value is not true.
    pub unless: Option<String>,
    /// A button is greyed out unless this value is true.
    pub enabled: Option<String>,
    /// The number that a meter shows.
    pub value: Option<String>,
    /// The number at which a meter is full, in place of the row's own.
    pub max: Option<String>,
}

impl RowLayout {
    /// A row that depends on no value.
    pub fn new(row: PanelRow) -> Self {
        Self { row, when: None, unless: None, enabled: None, value: None, max: None }
    }
}

impl PanelLayout {
    /// The panel for these values. It is refused if a row needs a value that is not among them.
    pub fn fill(&self, values: &BTreeMap<String, String>) -> Result<Panel, Refusal> {
        let text = |name: &String| {
            let missing = || Refusal::not_found(format!("the panel needs the value {name:?}"));
            values.get(name).map(String::as_str).ok_or_else(missing)
        };
        let flag = |name: &Option<String>, default| {
            let is_true = |text| !["", "0", "false", "()"].contains(&text);
            name.as_ref().map_or(Ok(default), |name| text(name).map(is_true))
        };
        let number = |name: &Option<String>, default: i64| {
            let Some(name) = name else { return Ok(default) };
            let wrong = |_| Refusal::invalid(format!("the value {name:?} must be a number"));
            text(name)?.parse().map_err(wrong)
        };
        let mut rows = Vec::new();
        for layout in &self.rows {
            if !flag(&layout.when, true)? || flag(&layout.unless, false)? {
                continue;
            }
            let mut row = layout.row.clone();
            let template = match &mut row {
                PanelRow::Text(text) => text.as_str(),
                PanelRow::Image(_) => "",
                PanelRow::Meter(meter) => {
                    meter.value = number(&layout.value, meter.value)?;
                    meter.max = number(&layout.max, meter.max)?;
                    &meter.label
                }
                PanelRow::Button(button) => {
                    button.is_disabled = !flag(&layout.enabled, true)?;
                    &button.label
                }
            };
            placeholders(template).try_for_each(|name| text(&name.into()).map(drop))?;
            rows.push(row);
        }
        Ok(Panel { title: self.title.clone(), is_dialog: self.is_dialog, rows })
    }

    pub(super) fn check(&self) -> Result<(), Refusal> {
        check_name(&self.name).and(check_text(&self.title))?;
        check_count("rows in a panel", self.rows.len() as u64, MAX_PANEL_ROWS)?;
        self.rows.iter().try_for_each(|layout| layout.row.check())
    }
}

/// The names in braces.
fn placeholders(template: &str) -> impl Iterator<Item = &str> {
    let names = template.split('{').skip(1).filter_map(|part| Some(part.split_once('}')?.0));
    names.filter(|name| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_'))
}
