//! The menus at the top left: ways to select, control groups, places to look at, and tools.

use egui::{Button, Grid, Label, Modifiers, RichText, TextStyle, Ui, vec2};

use super::{Region, keyed};
use crate::look::{self, words};
use crate::play::bookmarks::BOOKMARK_KEYS;
use crate::play::choice::{Choice, Chosen};
use crate::play::filters::Filter;
use crate::play::{Cx, Play};
use crate::settings::{GROUP_KEYS, Hotkey};

impl Play {
    pub(super) fn toolbar(&mut self, ui: &Ui, cx: &Cx<'_>) {
        self.panel(ui, Region::Left, "toolbar", |play, ui| {
            let style = ui.style_mut();
            style.text_styles.extend(
                [TextStyle::Body, TextStyle::Button]
                    .map(|it| (it, egui::FontId::proportional(13.5))),
            );
            style.spacing.button_padding = vec2(6.0, 3.0);
            style.spacing.item_spacing = vec2(3.0, 3.0);
            ui.horizontal_wrapped(|ui| {
                if play.viewer.is_some() {
                    ui.menu_button(tr!("Select"), |ui| play.select_menu(ui, cx));
                    ui.menu_button(tr!("Groups"), |ui| play.groups_menu(ui, cx));
                }
                ui.menu_button(tr!("Places"), |ui| play.places_menu(ui, cx));
                ui.menu_button(tr!("Tools"), |ui| play.tools_menu(ui, cx));
            });
        });
    }

    fn select_menu(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        let entries = [
            (Hotkey::SelectAll, tr!("Select your armed ships at the planet in view.")),
            (Hotkey::NextFleet, tr!("Select the next fleet, and look at it.")),
            (Hotkey::NextIdleFleet, tr!("Select the next fleet that has nothing to do.")),
        ];
        entries
            .into_iter()
            .for_each(|(hotkey, tip)| self.hotkey_button(ui, cx, hotkey, false, tip));
        ui.separator();
        let heading = match self.chosen.is_empty() {
            true => tr!("Of your ships at this planet, select:"),
            false => tr!("Of the selected ships, keep:"),
        };
        ui.add(Label::new(RichText::new(heading).small().weak()).extend());
        for filter in Filter::ALL {
            let meaning = filter.meaning(cx.world.rules());
            let tip = format!("{meaning}\n{}", tr!("Hold Shift to leave them out instead."));
            let response = match filter.hotkey() {
                Some(hotkey) => {
                    let button = ui.add(keyed::button(cx, filter.label(), hotkey));
                    keyed::with_key(button.accessible_name(filter.label()), cx, hotkey, &tip)
                }
                None => ui.button(filter.label()).on_hover_text(tip),
            };
            if response.clicked() {
                self.filter_selection(cx.world, filter, ui.input(|input| input.modifiers.shift));
            }
        }
    }

    fn groups_menu(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        Grid::new("groups").spacing([4.0, 2.0]).show(ui, |ui| {
            for (group, key) in GROUP_KEYS.map(|it| it.name()).into_iter().enumerate() {
                let members = self.describe_group(cx, &self.groups[group]);
                let text = format!("{key}   {}", members.as_deref().unwrap_or(tr!("Empty")));
                let held = ui.input(|input| Modifiers { shift: input.modifiers.shift, ..Modifiers::NONE });
                let has_selection = self.chosen.choice != Choice::Nothing;
                let buttons = [
                    (text.as_str(), tr!("Group {key}", key), members.is_some(), held,
                        tr!("Select this group, or look at it if it is selected. Hold Shift to add it to the selection.\nKey: {key}", key)),
                    (tr!("Set"), tr!("Set group {key}", key), has_selection, Modifiers::COMMAND,
                        tr!("Make the selection this group.\nKey: Ctrl+{key}", key)),
                    (tr!("Add"), tr!("Add to group {key}", key), has_selection, Modifiers::COMMAND | Modifiers::SHIFT,
                        tr!("Add the selection to this group.\nKey: Ctrl+Shift+{key}", key)),
                ];
                for (text, name, is_enabled, modifiers, tip) in buttons {
                    let button = Button::new(text).wrap_mode(egui::TextWrapMode::Extend);
                    let response = ui.add_enabled(is_enabled, button).accessible_name(name);
                    if response.on_hover_text(&tip).on_disabled_hover_text(&tip).clicked() {
                        self.press_group(cx.world, group, modifiers);
                    }
                }
                ui.end_row();
            }
        });
    }

    /// What a control group holds, or `None` if it is empty.
    fn describe_group(&self, cx: &Cx<'_>, group: &Choice) -> Option<String> {
        let ships = || words::count(Chosen::new(group.clone(), cx.world, self.viewer).len());
        Some(match *group.fleets() {
            _ if *group == Choice::Nothing => return None,
            [] => tr!("{ships} ships", ships = ships()),
            [only] => words::fleet(cx.world.fleet(only)?.name()),
            ref several => tr!("{count} fleets", count = several.len()),
        })
    }

    fn places_menu(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        self.hotkey_button(ui, cx, Hotkey::Home, false, tr!("Look at your home planet."));
        ui.separator();
        Grid::new("bookmarks").spacing([4.0, 2.0]).show(ui, |ui| {
            for (number, hotkey) in BOOKMARK_KEYS.into_iter().enumerate() {
                let planet = self.bookmarks[number].and_then(|it| cx.world.planet(it.planet));
                let text = planet.map_or(tr!("No bookmark"), |it| it.name());
                let button = keyed::button(cx, text, hotkey).wrap_mode(egui::TextWrapMode::Extend);
                let go = ui.add_enabled(planet.is_some(), button).accessible_name(hotkey.label());
                if keyed::with_key(go, cx, hotkey, tr!("Look at this bookmark.")).clicked() {
                    self.go_to_bookmark(cx.world, number);
                }
                let name = tr!("Set bookmark {number}", number = number + 1);
                let key = cx.settings.keys.name(hotkey);
                let tip = tr!("Remember where the camera is now.\nKey: Ctrl+{key}", key);
                if ui.button(tr!("Set")).accessible_name(name).on_hover_text(tip).clicked() {
                    self.set_bookmark(number);
                }
                ui.end_row();
            }
        });
        let hint = tr!("To pan, drag on the minimap or with the middle button.");
        ui.add(Label::new(RichText::new(hint).small().color(look::FAINT)).wrap());
    }

    fn tools_menu(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        if !self.is_replay {
            let entries = [
                (Hotkey::Chat, tr!("Write to everyone. Hold Shift to write to your team.")),
                (Hotkey::Ping, tr!("Show your team a place.")),
                (Hotkey::QuickSave, tr!("Save the match.")),
            ];
            entries
                .into_iter()
                .for_each(|(hotkey, tip)| self.hotkey_button(ui, cx, hotkey, false, tip));
            ui.separator();
        }
        let tip = tr!("Show what the simulation and the network are doing.");
        self.hotkey_button(ui, cx, Hotkey::Overlay, self.overlay.is_open, tip);
        self.hotkey_button(ui, cx, Hotkey::Inspect, false, tr!("Show a ship's stored fields."));
    }
}
