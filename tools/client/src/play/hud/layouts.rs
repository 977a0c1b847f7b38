//! The menu that saves layouts of structures, and builds them.

use std::collections::BTreeMap;

use egui::{Button, RichText, TextEdit, Ui, vec2};

use crate::look::{self, widgets, words};
use crate::play::orders::Aim;
use crate::play::{Cx, Play};
use crate::settings::Layout;
use crate::{Settings, assets};

const MAX_NAME_LENGTH: usize = 32;

#[derive(Default)]
pub(in crate::play) struct Layouts {
    name: String,
    /// The layout that the player has asked once to delete. A second request confirms it.
    asked_to_delete: Option<String>,
    /// The layout to store under a name, or `None` to delete the one of that name.
    change: Option<(String, Option<Layout>)>,
}

impl Layouts {
    /// Puts this frame's change into the settings, which are read-only while the panels are drawn.
    pub(in crate::play) fn store_change(&mut self, settings: &mut Settings) {
        match self.change.take() {
            Some((name, Some(layout))) => _ = settings.layouts.insert(name, layout),
            Some((name, None)) => _ = settings.layouts.remove(&name),
            None => {}
        }
    }
}

impl Play {
    pub(super) fn layout_menu(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        ui.horizontal(|ui| self.layout_saver(ui, cx));
        for (name, layout) in &cx.settings.layouts {
            ui.horizontal(|ui| self.layout_entry(ui, cx, name, layout));
        }
        if cx.settings.layouts.is_empty() {
            ui.weak(tr!("Save the selected structures, or all of yours at this planet, to build them again elsewhere."));
        }
    }

    fn layout_saver(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        let saved = &cx.settings.layouts;
        let mut names = (1..=saved.len() + 1).map(|number| tr!("Layout {number}", number));
        let unused = names.find(|name| !saved.contains_key(name)).unwrap_or_default();
        let edit = TextEdit::singleline(&mut self.hud.layouts.name)
            .id(widgets::text_field_id("Layout name"))
            .char_limit(MAX_NAME_LENGTH)
            .hint_text(&unused);
        let field = ui
            .add_sized([240.0, 26.0], crate::text::TextBox(edit))
            .accessible_name(tr!("Layout name"));
        let name = match self.hud.layouts.name.trim() {
            "" => unused,
            typed => typed.to_owned(),
        };
        let text =
            if saved.contains_key(&name) { tr!("Replace layout") } else { tr!("Save layout") };
        let tip = tr!(
            "Saves the selected structures at this planet. If none is selected, it saves all of yours."
        );
        if ui.button(text).on_hover_text(tip).clicked() || widgets::is_entered(&field) {
            match self.layout_in_view(cx.world) {
                Ok(layout) => {
                    self.hud.layouts =
                        Layouts { change: Some((name, Some(layout))), ..Layouts::default() }
                }
                Err(why) => self.refuse(why),
            }
        }
    }

    fn layout_entry(&mut self, ui: &mut Ui, cx: &Cx<'_>, name: &str, layout: &Layout) {
        let kinds = layout.ships().filter_map(|ship| cx.world.rules().ship_type(ship));
        let metal = words::count(kinds.map(|it| u64::from(it.cost)).sum::<u64>());
        let button = Button::new(name)
            .truncate()
            .right_text(RichText::new(tr!("{metal} metal", metal)).small().color(look::FAINT))
            .selected(matches!(&self.aim, Some(Aim::Layout(aimed, _)) if aimed == name));
        let response =
            ui.add_sized(vec2(290.0, 26.0), button).accessible_name(tr!("Build {name}", name));
        if response.on_hover_ui(|ui| list_structures(ui, layout)).clicked() {
            (self.aim, self.galaxy.is_open) =
                (Some(Aim::Layout(name.into(), layout.clone())), false);
        }
        let menu = &mut self.hud.layouts;
        let is_asked = menu.asked_to_delete.as_deref() == Some(name);
        let button =
            Button::new(if is_asked { tr!("Confirm") } else { tr!("Delete") }).selected(is_asked);
        let response = ui.add(button).accessible_name(tr!("Delete {name}", name));
        if response.clicked() {
            menu.asked_to_delete = (!is_asked).then(|| name.into());
            menu.change = is_asked.then(|| (name.into(), None));
        } else if is_asked && response.clicked_elsewhere() {
            menu.asked_to_delete = None;
        }
    }
}

fn list_structures(ui: &mut Ui, layout: &Layout) {
    let mut counts = BTreeMap::<&str, u32>::new();
    layout.ships().for_each(|ship| *counts.entry(ship).or_default() += 1);
    for (ship, count) in counts {
        ui.label(format!("{count} × {}", assets::title(ui, ship)));
    }
}
