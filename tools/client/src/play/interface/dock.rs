//! The column at the top right, which holds the score meters, the objectives and the panels.

use egui::collapsing_header::CollapsingState;
use egui::{Id, Label, Rect, RichText, Role, Sense, Ui, Vec2, WidgetInfo, vec2};
use phalanx_sim::{Content, Objective, ObjectiveStatus, World};

use super::guide::is_guide;
use super::{memory_id, rows};
use crate::look::{self, widgets, words};
use crate::play::Play;
use crate::play::hud::Region;

impl Play {
    pub(in crate::play) fn dock(&mut self, ui: &Ui, world: &World) {
        self.drop_stale_aim(world);
        let (mut meters, mut objectives, mut panels) = (Vec::new(), Vec::new(), Vec::new());
        for widget in world.widgets_for(self.viewer) {
            match &widget.content {
                Content::Meter(meter) => meters.push((widget, meter)),
                Content::Objective(objective) => objectives.push((widget, objective)),
                Content::Panel(panel) if !panel.is_dialog && !is_guide(widget) => {
                    panels.push((widget, panel))
                }
                _ => {}
            }
        }
        let goals = self.victory_goals(world);
        if meters.is_empty() && objectives.is_empty() && panels.is_empty() && goals.is_empty() {
            return;
        }
        objectives.sort_by_key(|(_, it)| it.status != ObjectiveStatus::Active);
        let contents = |play: &mut Self, ui: &mut Ui| {
            if !meters.is_empty() {
                section(ui, Id::unique("score"), tr!("Score"), None, |ui| {
                    meters.iter().for_each(|(widget, meter)| play.meter(ui, widget, meter));
                });
            }
            if !objectives.is_empty() || !goals.is_empty() {
                section(ui, Id::unique("objectives"), tr!("Objectives"), None, |ui| {
                    goals.iter().for_each(|it| play.objective(ui, it.text.clone(), it));
                    for (widget, it) in objectives {
                        play.objective(ui, play.text_of(ui, widget, &it.text), it);
                    }
                });
            }
            for (widget, panel) in panels {
                let title = play.text_of(ui, widget, &panel.title);
                let left = words::countdown(widget.expires_at, play.snapshot.tick());
                section(ui, memory_id(widget), &title, left, |ui| {
                    play.rows(ui, world, widget, panel)
                });
            }
        };
        self.panel(ui, Region::Right, "dock", contents);
    }

    fn objective(&mut self, ui: &mut Ui, text: String, objective: &Objective) {
        let Objective { status, progress, goal, planet, due, .. } = *objective;
        let text = words::capital(text);
        let (ink, name) = match status {
            ObjectiveStatus::Active => (look::TEXT, text.clone()),
            ObjectiveStatus::Done => (look::ORDER, tr!("{text} (done)", text)),
            ObjectiveStatus::Failed => (look::DANGER, tr!("{text} (failed)", text)),
        };
        let row = ui.horizontal_top(|ui| {
            ui.spacing_mut().item_spacing.x = 6.0;
            let (mark, _) = ui.allocate_exact_size(vec2(12.0, 17.0), Sense::hover());
            status_mark(ui, Rect::from_center_size(mark.center(), Vec2::splat(10.0)), status, ink);
            let column = ui.vertical(|ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                let label = Label::new(RichText::new(text).size(14.0).color(ink)).wrap();
                let response = ui.add(label.sense(Sense::click()));
                response.widget_info(|| WidgetInfo::labeled(Role::Label, true, &name));
                if status == ObjectiveStatus::Active {
                    let left = words::countdown(due, self.snapshot.tick());
                    progress_line(ui, progress, goal, left);
                }
                response
            });
            column.inner
        });
        if let Some(planet) = planet
            && row
                .inner
                .on_hover_cursor(egui::CursorIcon::PointingHand)
                .on_hover_text(tr!("Click to look."))
                .clicked()
        {
            self.look_at(planet, None);
        }
    }
}

/// Shows a framed section that a click on its title collapses.
pub(super) fn section(
    ui: &mut Ui,
    id: Id,
    title: &str,
    left: Option<String>,
    add: impl FnOnce(&mut Ui),
) {
    look::panel().show(ui, |ui| {
        ui.set_width(ui.available_width());
        let title = RichText::new(words::capital(title)).color(look::ACCENT);
        collapsible(ui, id, title, left, add);
    });
}

/// Shows a title with a countdown, and beneath it the contents unless they are collapsed.
pub(super) fn collapsible(
    ui: &mut Ui,
    id: Id,
    title: RichText,
    countdown: Option<String>,
    add: impl FnOnce(&mut Ui),
) {
    let mut state = CollapsingState::load_with_default_open(ui.ctx(), id, true);
    ui.scope(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().interact_size.y) = (2.0, 18.0);
        ui.horizontal(|ui| {
            let (name, is_open) = (title.text(), state.is_open());
            let toggle = state.show_toggle_button(ui, egui::collapsing_header::paint_default_icon);
            let name =
                if is_open { tr!("Collapse {name}", name) } else { tr!("Expand {name}", name) };
            toggle.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &name));
            widgets::rightmost(ui, |ui| {
                if let Some(left) = countdown {
                    ui.label(RichText::new(left).monospace().size(14.0).color(look::WARNING));
                }
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    if ui.add(Label::new(title).truncate().sense(Sense::click())).clicked() {
                        state.toggle(ui);
                    }
                });
            });
        });
    });
    state.store(ui.ctx());
    if state.is_open() {
        ui.push_id(id, add);
    }
}

/// Draws an empty box, a tick or a cross, so that colour is not the only sign of the status.
fn status_mark(ui: &Ui, rect: Rect, status: ObjectiveStatus, colour: egui::Color32) {
    let (painter, stroke) = (ui.painter(), (1.6, colour));
    match status {
        ObjectiveStatus::Active => {
            painter.rect_stroke(rect, 2, (1.2, look::FAINT), egui::StrokeKind::Middle);
        }
        ObjectiveStatus::Done => {
            let low = rect.lerp_inside([0.35, 0.95]);
            painter.line(vec![rect.left_center(), low, rect.right_top()], stroke);
        }
        ObjectiveStatus::Failed => {
            painter.line_segment([rect.left_top(), rect.right_bottom()], stroke);
            painter.line_segment([rect.left_bottom(), rect.right_top()], stroke);
        }
    }
}

fn progress_line(ui: &mut Ui, progress: i64, goal: i64, countdown: Option<String>) {
    if goal == 0 && countdown.is_none() {
        return;
    }
    ui.spacing_mut().interact_size.y = 14.0;
    ui.horizontal(|ui| {
        if goal != 0 {
            let (bar, _) = ui.allocate_exact_size(vec2(80.0, 6.0), Sense::hover());
            widgets::gauge(ui.painter(), bar, rows::share(progress, goal), look::ACCENT);
            ui.add(
                Label::new(RichText::new(words::out_of(progress, goal)).small().weak()).truncate(),
            );
        }
        if let Some(left) = countdown {
            ui.label(RichText::new(tr!("{left} left", left)).small().color(look::WARNING));
        }
    });
}
