//! Tests of the match screen as a whole: its layout, and that the mouse can do what the keys do.

use egui::{Order as Layer, Rect};
use egui_kittest::kittest::NodeT;

use super::*;
use crate::settings::Hotkey;

#[test]
fn every_hotkey_has_a_button_whose_tooltip_names_its_key() {
    let mut rig = Rig::with_rules(|rules| {
        let herald = rules.ship_types.iter_mut().find(|it| it.name == "herald").unwrap();
        let mut third =
            herald.behaviour_specs.iter().rfind(|it| it.ability.is_some()).unwrap().clone();
        third.ability.as_mut().unwrap().name = "third".into();
        herald.behaviour_specs.push(third);
        herald.cargo = 100;
    });
    rig.harness.ctx.all_styles_mut(|style| {
        style.interaction.tooltip_delay = 0.0;
        style.interaction.show_tooltips_only_when_still = false;
    });
    rig.press(PLAIN, Key::Z);
    rig.press(PLAIN, Key::H);
    rig.press(Modifiers::SHIFT, Key::W);
    let (keys, mut missing) = (Settings::default().keys, Hotkey::ALL.to_vec());
    for menu in [None, Some("Select"), Some("Places"), Some("Tools")] {
        menu.into_iter().for_each(|menu| rig.push(menu));
        // No tooltip opens just after a click.
        rig.harness.run_steps(5);
        missing.retain(|&hotkey| {
            let is_pan = [Hotkey::PanLeft, Hotkey::PanRight, Hotkey::PanUp, Hotkey::PanDown]
                .contains(&hotkey);
            let (key, label) = (keys.name(hotkey), if is_pan { "Minimap" } else { hotkey.label() });
            let button = rig
                .harness
                .query_all_by(|node| {
                    node.data().keyboard_shortcut() == Some(key)
                        || node.label().as_deref() == Some(label)
                })
                .next();
            let Some(at) = button.map(|it| it.rect().center()) else { return true };
            // The last tooltip may cover the button, and closes once the pointer has left it.
            rig.harness.hover_at(Pos2::new(900.0, 400.0));
            rig.harness.run_steps(2);
            rig.harness.hover_at(at);
            rig.harness.run_steps(2);
            let names_key = |text: &str| {
                text.contains("Key") && text.split([' ', ',', '.']).any(|it| it == key)
            };
            let mut texts = rig.harness.query_all_by_role(egui::Role::Label);
            !texts.any(|it| it.accesskit_node().value().is_some_and(|it| names_key(&it)))
        });
    }
    assert_eq!(missing, []);
}

#[test]
fn no_panels_overlap_at_any_window_size_or_scale() {
    let heralds =
        r#"{ faction = "red", ship = "herald", count = 29, at = [600, 900], spacing = 150 },"#;
    let mut rig = Rig::reinforced(heralds, "");
    while rig.play().hud.notices.all().is_empty() {
        rig.harness.step();
    }
    rig.press(PLAIN, Key::Z);
    rig.press(PLAIN, Key::F2);
    rig.press(PLAIN, Key::Delete);
    rig.press(PLAIN, Key::Enter);
    let windows =
        [[800.0, 600.0], [1280.0, 720.0], [1920.0, 1080.0], [3440.0, 1440.0], [3840.0, 2160.0]];
    for (window, ui_scale) in
        windows.into_iter().flat_map(|it| [0.6, 1.0, 2.5].map(|scale| (it, scale)))
    {
        let size = egui::Vec2::from(window) / crate::app::zoom_factor(window.into(), ui_scale);
        rig.harness.set_size(size);
        rig.play().galaxy.is_open ^= true;
        rig.harness.run_steps(3);
        rig.assert_no_overlap();
    }
}

impl Rig {
    #[track_caller]
    pub(super) fn assert_no_overlap(&self) {
        let screen = self.harness.ctx.content_rect();
        let panels: Vec<Rect> = self.harness.ctx.memory(|memory| {
            let layers = memory.areas().visible_layer_ids().into_iter();
            layers
                .filter(|it| it.order == Layer::Middle)
                .filter_map(|it| memory.area_rect(it.id))
                .collect()
        });
        assert!(panels.len() >= 5);
        for (number, panel) in panels.iter().enumerate() {
            assert!(screen.expand(1.0).contains_rect(*panel), "{panel} leaves {screen}");
            let other = panels[..number].iter().find(|it| it.intersects(panel.shrink(0.6)));
            assert_eq!(other, None, "{panel} is covered in {screen}");
        }
    }
}
