//! Guides: panels that lead a player through steps. A guide can point at a part of the screen and at
//! a marker, and can wait for something that only the window knows of, such as a selection.

use egui::{
    Color32, Id, Label, LayerId, Order, Pos2, RichText, Shape, Stroke, StrokeKind, Ui, Vec2, vec2,
};
use phalanx_engine::Speed;
use phalanx_sim::{Button, Choice, Content, Marker, Panel, PanelRow, Widget, World};

use super::dialog::SETTLING_SECONDS;
use super::dock::collapsible;
use super::{Identity, identity, memory_id};
use crate::look::{self, widgets, words};
use crate::play::Play;
use crate::play::hud::Region;
use crate::sound::Cue;
use crate::units::{float, length};

/// The names of a panel's values that the window acts on. The first makes the panel a guide.
const STEP: &str = "guide_step";
const STEPS: &str = "guide_steps";
const MARKER: &str = "guide_marker";
const POINTS_AT: &str = "guide_points_at";
const WAITS_FOR: &str = "guide_waits_for";

/// The parts of the screen that a guide can point at, each with the name of its egui area.
const PARTS: [(&str, &str); 6] = [
    ("fleets", "fleets"),
    ("menus", "menus"),
    ("minimap", "minimap"),
    ("objectives", "dock"),
    ("selection", "selection"),
    ("top bar", "top bar"),
];

/// A step stays for this long after the player has done what it waits for, so that they can see
/// the effect.
const LINGER_SECONDS: f64 = 1.0;

#[derive(Default)]
pub(super) struct Guide {
    step: Option<Step>,
}

/// The step on the screen, and how things were when it appeared.
struct Step {
    identity: Identity,
    shown_at: f64,
    zoom: f32,
    speed: Speed,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Waiting,
    /// The player did what the step waits for at this time.
    Done(f64),
    Pressed,
}

pub(super) fn is_guide(widget: &Widget) -> bool {
    matches!(&widget.content, Content::Panel(it) if !it.is_dialog)
        && widget.values.contains_key(STEP)
}

fn value<'a>(widget: &'a Widget, name: &str) -> &'a str {
    widget.values.get(name).map_or("", String::as_str)
}

impl Play {
    /// Shows the oldest guide. Any others wait until it is hidden.
    pub(in crate::play) fn guide(&mut self, ui: &Ui, world: &World) {
        let found = world.widgets_for(self.viewer).find(|it| is_guide(it));
        let Some(widget @ Widget { content: Content::Panel(panel), .. }) = found else {
            return self.interface.guide.step = None;
        };
        self.begin_step(widget);
        self.watch_step(world, widget, panel);
        let marker = world.widgets_for(self.viewer).find_map(|it| match &it.content {
            Content::Marker(marker)
                if it.owner == widget.owner && it.id == value(widget, MARKER) =>
            {
                Some(marker)
            }
            _ => None,
        });
        let title = words::capital(self.text_of(ui, widget, &panel.title));
        let title = RichText::new(title).size(17.0).color(look::WARNING);
        let count = match (value(widget, STEP), value(widget, STEPS)) {
            (step, "") => step.to_owned(),
            (step, steps) => format!("{step}/{steps}"),
        };
        self.panel(ui, Region::Top, "guide", |play, ui| {
            look::panel().stroke((1.5, look::WARNING)).show(ui, |ui| {
                ui.set_width(ui.available_width());
                collapsible(ui, memory_id(widget), title, Some(count), |ui| {
                    play.guide_rows(ui, world, widget, panel, marker);
                });
            });
        });
        let stroke = Stroke::new(
            2.5,
            look::WARNING.gamma_multiply(0.7 + 0.3 * (self.now * 4.0).sin() as f32),
        );
        outline_part(ui, value(widget, POINTS_AT), stroke);
        marker.into_iter().for_each(|marker| self.point_at_marker(ui, marker, stroke));
    }

    fn begin_step(&mut self, widget: &Widget) {
        let (step, identity) = (&mut self.interface.guide.step, identity(widget));
        if step.as_ref().is_none_or(|it| it.identity != identity) {
            self.cues.extend(step.is_some().then_some((Cue::Message, 1.0)));
            let (zoom, speed) = (self.camera.zoom, self.snapshot.speed());
            *step = Some(Step {
                identity,
                shown_at: self.now,
                zoom,
                speed,
                progress: Progress::Waiting,
            });
        }
    }

    /// Presses the guide's first button once the player has done what it waits for.
    fn watch_step(&mut self, world: &World, widget: &Widget, panel: &Panel) {
        let Some(step) = &self.interface.guide.step else { return };
        let progress = match step.progress {
            Progress::Waiting if self.has_done(value(widget, WAITS_FOR), step) => {
                Progress::Done(self.now)
            }
            Progress::Done(at) if self.now >= at + LINGER_SECONDS => {
                panel.buttons().take(1).for_each(|it| self.press_guide_button(world, widget, it));
                Progress::Pressed
            }
            unchanged => unchanged,
        };
        self.interface.guide.step.iter_mut().for_each(|step| step.progress = progress);
    }

    fn has_done(&self, awaited: &str, step: &Step) -> bool {
        match awaited {
            "zoom" => (self.camera.zoom / step.zoom).ln().abs() > 0.1,
            "selection" => !self.chosen.is_empty(),
            "fleet" => !self.chosen.choice.fleets().is_empty(),
            "fleets" => self.chosen.choice.fleets().len() > 1,
            "galaxy" => self.galaxy.is_open,
            "pause" => self.snapshot.is_paused(),
            "speed" => self.snapshot.speed() != step.speed,
            "encyclopedia" => self.interface.encyclopedia.is_open(),
            other => other
                .strip_prefix("selection:")
                .is_some_and(|name| matches!(&self.chosen.types[..], [only] if only.name == name)),
        }
    }

    fn may_press(&self, world: &World, button: &Button) -> bool {
        let own = self.viewer.filter(|_| self.seat.is_some() && !self.is_replay);
        own.is_some_and(|own| world.check_button(own, button).is_ok())
    }

    fn press_guide_button(&mut self, world: &World, widget: &Widget, button: &Button) {
        let choice = Choice::new(widget, button, None);
        if self.may_press(world, button) && self.pending.choices().all(|it| *it != choice) {
            self.make_choice(world, &choice, None);
        }
    }

    /// The first text says what to do, so it stands out. Plain buttons share one row.
    fn guide_rows(
        &mut self,
        ui: &mut Ui,
        world: &World,
        widget: &Widget,
        panel: &Panel,
        marker: Option<&Marker>,
    ) {
        let (mut buttons, mut is_first) = (Vec::new(), true);
        for row in &panel.rows {
            match row {
                PanelRow::Text(text) => {
                    let text = RichText::new(self.text_of(ui, widget, text));
                    let text = match std::mem::take(&mut is_first) {
                        true => text.color(Color32::WHITE),
                        false => text.size(13.5).color(look::FAINT),
                    };
                    ui.add(Label::new(text).wrap());
                }
                PanelRow::Button(it) if it.target.is_none() && it.cost.is_empty() => {
                    buttons.push(it)
                }
                other => self.row(ui, world, widget, other),
            }
        }
        let step = self.interface.guide.step.as_ref();
        let is_settled = step.is_some_and(|it| self.now >= it.shown_at + SETTLING_SECONDS);
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().button_padding.y = 2.0;
            for button in buttons {
                let face = egui::Button::new(self.text_of(ui, widget, &button.label));
                let mut response =
                    ui.add_enabled(self.may_press(world, button), face.min_size(vec2(70.0, 0.0)));
                if !button.description.is_empty() {
                    response =
                        response.on_hover_text(self.text_of(ui, widget, &button.description));
                }
                if response.clicked() && is_settled {
                    self.press_guide_button(world, widget, button);
                }
            }
            if let Some(marker) = marker
                && widgets::rightmost(ui, |ui| ui.button(tr!("Show me")).clicked())
            {
                self.visit_marker(world, marker);
            }
        });
    }

    /// A marker at a planet that is out of sight is shown on the galaxy map.
    fn visit_marker(&mut self, world: &World, marker: &Marker) {
        match world.planet(marker.place.planet).filter(|&it| self.sees(it)) {
            Some(planet) => {
                self.look_at(planet.key(), Some(float(marker.place.at)));
                let room = self.hud.regions.middle(self.camera.rect).height();
                let fit = 0.35 * room / length(marker.radius).max(1.0);
                self.camera.zoom = self.camera.zoom.min(fit);
            }
            None => self.galaxy.is_open = true,
        }
    }

    /// Points to the marker's planet on the galaxy map, or to a marker that is out of view.
    fn point_at_marker(&self, ui: &Ui, marker: &Marker, stroke: Stroke) {
        let free = self.hud.regions.free(self.camera.rect);
        if self.galaxy.is_open {
            if let Some(at) = self.galaxy.on_screen(marker.place.planet) {
                arrow(ui, at + vec2(-26.0, -22.0), vec2(0.8, 0.6), stroke.color);
            }
        } else if marker.place.planet == self.planet {
            let at = self.camera.on_screen(float(marker.place.at));
            let is_covered = ui.layer_id_at(at).is_some_and(|it| it.order == Order::Middle);
            if is_covered || !self.camera.rect.contains(at) {
                let way = (at - free.center()).normalized();
                let tip = free.shrink(24.0).intersects_ray_from_center(way);
                arrow(ui, tip, way, stroke.color);
            }
        }
    }
}

fn arrow(ui: &Ui, tip: Pos2, way: Vec2, colour: Color32) {
    let (back, side) = (tip - way * 30.0, way.rot90() * 14.0);
    let corners = vec![tip, back + side, back - side];
    ui.painter().add(Shape::convex_polygon(corners, colour, (1.5, look::INSET_BACKGROUND)));
}

fn outline_part(ui: &Ui, part: &str, stroke: Stroke) {
    let Some((_, area)) = PARTS.iter().find(|it| it.0 == part) else { return };
    let layer = LayerId::new(Order::Middle, Id::unique(area));
    let rect = ui.memory(|it| it.area_rect(layer.id).filter(|_| it.areas().is_visible(&layer)));
    if let Some(rect) = rect.filter(|_| ui.memory(|it| it.top_modal_layer().is_none())) {
        let above = LayerId::new(Order::Foreground, Id::unique("guide outline"));
        ui.layer_painter(above).rect_stroke(rect, 5, stroke, StrokeKind::Inside);
    }
}
