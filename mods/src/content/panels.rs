//! `[[panel]]`.

use phalanx_engine::state::Dynamic;
use phalanx_sim::limits::MAX_PANEL_ROWS;
use phalanx_sim::{Button, Colour, Meter, PanelLayout, PanelRow, RowLayout, Rules, TargetKind};
use phalanx_text::{Source, Span};

use super::mod_rules::{amounts, rgb};
use crate::LoadError;
use crate::file::optional;
use crate::names::ReadNames;
use crate::spanned::Spanned;
use crate::tables::{MeterMax, PanelTable, RowTable};

const DEFAULT_MAX: i64 = 100;

impl PanelTable {
    pub(super) fn load(&self, source: &Source, rules: &Rules) -> Result<PanelLayout, LoadError> {
        let mut new = PanelLayout::default();
        new.name.clone_from(self.name.get_ref());
        (new.title, new.is_dialog) = (source.description(&self.title)?, self.dialog);
        for (row, count) in self.rows.iter().zip(1..) {
            source.check_total(row.span(), "rows", count, MAX_PANEL_ROWS)?;
            new.rows.push(row.get_ref().load(source, row.span(), rules)?);
        }
        if self.dialog && !new.rows.iter().any(|it| matches!(it.row, PanelRow::Button(_))) {
            let cause = "this dialog has no button, so a player could never close it";
            return Err(source.error(self.name.span(), cause, "Add a row with a `button`."));
        }
        Ok(new)
    }
}

impl RowTable {
    fn load(&self, source: &Source, span: Span, rules: &Rules) -> Result<RowLayout, LoadError> {
        let name = |value| optional(value, |it| source.name(it));
        let (kind, mut layout) = match (&self.text, &self.image, &self.meter, &self.button) {
            (Some(_), None, None, None) => {
                ("text", RowLayout::new(PanelRow::Text(source.description(&self.text)?)))
            }
            (None, Some(path), None, None) => {
                ("image", RowLayout::new(PanelRow::Image(path.get_ref().clone())))
            }
            (None, None, Some(_), None) => ("meter", self.meter(source, span)?),
            (None, None, None, Some(_)) => ("button", self.button(source, span, rules)?),
            _ => {
                let cause = "a row needs exactly one of `text`, `image`, `meter` and `button`";
                return Err(source.error(span, cause, "Give each of them a row of its own."));
            }
        };
        self.check_keys(source, kind)?;
        (layout.when, layout.unless) = (name(&self.when)?, name(&self.unless)?);
        layout.enabled = name(&self.enabled)?;
        Ok(layout)
    }

    /// Refuses a key that does nothing in a row of this kind.
    fn check_keys(&self, source: &Source, kind: &str) -> Result<(), LoadError> {
        let span = |value: &Option<Spanned<String>>| value.as_ref().map(|it| it.span());
        let keys: [(_, _, &[&str]); 8] = [
            ("value", span(&self.value), &["meter", "button"]),
            ("max", self.max.as_ref().map(|it| it.span()), &["meter"]),
            ("colour", span(&self.colour), &["meter"]),
            ("command", span(&self.command), &["button"]),
            ("description", span(&self.description), &["button"]),
            ("cost", self.cost.first().map(|it| it.0.span()), &["button"]),
            ("target", span(&self.target), &["button"]),
            ("enabled", span(&self.enabled), &["button"]),
        ];
        match keys.into_iter().find(|(_, span, kinds)| span.is_some() && !kinds.contains(&kind)) {
            Some((key, Some(span), kinds)) => {
                let cause = format!("`{key}` is only for a {}", kinds.join(" or a "));
                Err(source.error(span, cause, "Remove it."))
            }
            _ => Ok(()),
        }
    }

    fn meter(&self, source: &Source, span: Span) -> Result<RowLayout, LoadError> {
        let advice = "Add `value = \"NAME\"`, with the name of a value that the script gives.";
        let value = self
            .value
            .as_ref()
            .ok_or_else(|| source.error(span, "a meter needs a `value`", advice))?;
        let (max, max_name) = match self.max.as_ref().map(|it| it.get_ref()) {
            Some(MeterMax::Number(max)) => (*max, None),
            Some(MeterMax::Value(name)) => (DEFAULT_MAX, Some(name.clone())),
            None => (DEFAULT_MAX, None),
        };
        let mut meter = Meter::default();
        (meter.label, meter.max) = (source.description(&self.meter)?, max);
        meter.colour = optional(&self.colour, |it| rgb(source, it))?.map(Colour::Rgb);
        let mut layout = RowLayout::new(PanelRow::Meter(meter));
        (layout.value, layout.max) = (Some(source.name(value)?), max_name);
        Ok(layout)
    }

    fn button(&self, source: &Source, span: Span, rules: &Rules) -> Result<RowLayout, LoadError> {
        let advice = "Add `command = \"NAME\"`, and `fn do_NAME(choice)` to the script.";
        let command = self
            .command
            .as_ref()
            .ok_or_else(|| source.error(span, "a button needs a `command`", advice))?;
        let mut button = Button::new(source.description(&self.button)?, source.name(command)?);
        button.description = source.description(&self.description)?;
        button.value = optional(&self.value, |it| source.name(it))?.as_ref().map(Dynamic::of);
        button.cost = amounts(source, &self.cost, rules.resource_names())?;
        button.target =
            optional(&self.target, |it| source.choose("target", it, TargetKind::NAMES))?;
        Ok(RowLayout::new(PanelRow::Button(button)))
    }
}
