//! The list of the viewer's fleets, at the left.

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Button, Color32, FontId, Painter, Pos2, Rect, RichText, Ui, Vec2, vec2};
use phalanx_sim::{FactionKey, FleetKey, FleetView, Shortage, World};

use super::Region;
use crate::look::{self, widgets, words};
use crate::play::choice::Choice;
use crate::play::fleet_report::{FleetReport, Task};
use crate::play::{Cx, Play};
use crate::settings::GROUP_KEYS;

/// With more fleets than this, each gets one line in place of a card.
const MAX_CARDS: usize = 5;
const CARD_HEIGHT: f32 = 48.0;
const LINE_HEIGHT: f32 = 21.0;
/// Fleets of more ships than this in all are counted only every `RECOUNT_SECONDS`.
const MANY_SHIPS: u32 = 5_000;
const RECOUNT_SECONDS: f64 = 0.4;
/// A fleet is weak if it has less than this share of its ships, or of their hulls and shields.
const WEAK_SHARE: f32 = 0.7;

#[derive(Default)]
pub(in crate::play) struct FleetList {
    reports: Vec<FleetReport>,
    /// The viewer and the step that the reports are for, and when they were made.
    counted: Option<(Option<FactionKey>, u64, f64)>,
    shown: Shown,
    /// The fleet that was selected in the last frame, if exactly one was.
    selected: Option<FleetKey>,
}

/// Which fleets are listed.
#[derive(Clone, Copy, Default, PartialEq)]
enum Shown {
    #[default]
    All,
    Idle,
    Fighting,
    Weak,
    Here,
}

impl Shown {
    const ALL: [Self; 5] = [Self::All, Self::Idle, Self::Fighting, Self::Weak, Self::Here];

    fn label(self, count: usize) -> String {
        match self {
            Self::All => tr!("All fleets: {count}", count),
            Self::Idle => tr!("Idle fleets: {count}", count),
            Self::Fighting => tr!("Fighting fleets: {count}", count),
            Self::Weak => tr!("Weak fleets: {count}", count),
            Self::Here => tr!("Fleets here: {count}", count),
        }
    }
}

impl FleetList {
    pub(in crate::play) fn reports(&self) -> &[FleetReport] {
        &self.reports
    }
}

impl Play {
    fn count_fleets(&mut self, world: &World) {
        let (list, step) = (&self.hud.fleets, self.snapshot.step());
        let is_costly = list.reports.iter().map(|it| it.ships).sum::<u32>() > MANY_SHIPS;
        let is_fresh = list.counted.is_some_and(|(viewer, counted, when)| {
            viewer == self.viewer
                && (counted == step || is_costly && self.now < when + RECOUNT_SECONDS)
        });
        if !is_fresh {
            self.hud.fleets.reports =
                self.own_fleets(world).into_iter().map(FleetReport::of).collect();
            self.hud.fleets.counted = Some((self.viewer, step, self.now));
        }
    }

    pub(super) fn fleet_list(&mut self, ui: &Ui, cx: &Cx<'_>) {
        self.count_fleets(cx.world);
        let reports = self.hud.fleets.reports.iter();
        let mut rows = Vec::from_iter(reports.map(|it| (*it, self.fleet_task(cx.world, it))));
        let is_compact = rows.len() > MAX_CARDS;
        if rows.len() > 1 {
            self.panel(ui, Region::Left, "fleet filter", |play, ui| {
                play.fleet_filter(ui, cx, &rows)
            });
            rows.retain(|row| self.is_listed(self.hud.fleets.shown, row));
        }
        let selected = if let [only] = *self.chosen.choice.fleets() { Some(only) } else { None };
        let is_new = std::mem::replace(&mut self.hud.fleets.selected, selected) != selected;
        if rows.is_empty() {
            return;
        }
        self.panel(ui, Region::Left, "fleets", |play, ui| {
            ui.spacing_mut().item_spacing.y = if is_compact { 1.0 } else { 4.0 };
            for (report, task) in rows {
                let Some(fleet) = cx.world.fleet(report.fleet) else { continue };
                let rect = play.fleet_row(ui, cx, fleet, (&report, task), is_compact);
                if is_new && selected == Some(report.fleet) {
                    ui.scroll_to_rect(rect, None);
                }
            }
        });
    }

    fn is_listed(&self, shown: Shown, (report, task): &(FleetReport, Task)) -> bool {
        match shown {
            Shown::All => true,
            Shown::Idle => *task == Task::Idle,
            Shown::Fighting => *task == Task::Fighting,
            Shown::Weak => report.fill().min(report.health) < WEAK_SHARE,
            Shown::Here => report.planet == self.planet && report.ships > 0,
        }
    }

    fn fleet_filter(&mut self, ui: &mut Ui, cx: &Cx<'_>, rows: &[(FleetReport, Task)]) {
        let listed = |shown| {
            Vec::from_iter(
                rows.iter().filter(|row| self.is_listed(shown, row)).map(|it| it.0.fleet),
            )
        };
        let (shown, labels) =
            (self.hud.fleets.shown, Shown::ALL.map(|it| (it, it.label(listed(it).len()))));
        let fleets = listed(shown);
        (ui.spacing_mut().button_padding, ui.spacing_mut().interact_size.y) =
            (vec2(6.0, 2.0), 20.0);
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            let menu = ui.menu_button(RichText::new(shown.label(fleets.len())).size(13.0), |ui| {
                for (value, label) in labels {
                    ui.selectable_value(&mut self.hud.fleets.shown, value, label);
                }
            });
            menu.response.on_hover_text(tr!("Choose which fleets are listed."));
            let all = Button::new(RichText::new(tr!("Select all")).size(13.0));
            let all = ui.add_enabled(!fleets.is_empty(), all);
            if all.on_hover_text(tr!("Select every listed fleet.")).clicked() {
                self.choose(cx.world, Choice::of(fleets, []));
            }
        });
    }

    /// Shows one fleet, and returns the part of the list that it takes.
    fn fleet_row(
        &mut self,
        ui: &mut Ui,
        cx: &Cx<'_>,
        fleet: FleetView<'_>,
        (report, task): (&FleetReport, Task),
        is_compact: bool,
    ) -> Rect {
        let (name, is_chosen) =
            (words::fleet(fleet.name()), self.chosen.choice.fleets().contains(&fleet.key()));
        let size = vec2(ui.available_width(), if is_compact { LINE_HEIGHT } else { CARD_HEIGHT });
        let tile = widgets::tile(ui, &name, size, is_chosen);
        let (rect, place) = (tile.rect, cx.world.planet(report.planet).map_or("", |it| it.name()));
        let doing =
            if task == Task::Lost { self.fate(fleet).into() } else { task.describe(cx.world) };
        let summary = tr!("At {place}: {doing}", place, doing);
        ui.ctx().accesskit_node_builder(tile.id, |node| node.set_description(summary));
        if ui.is_rect_visible(rect) {
            let painter = &ui.painter().with_clip_rect(rect);
            let row = Row { fleet, report, task, name: &name, place, doing: &doing };
            if is_compact {
                self.paint_line(painter, rect, &row)
            } else {
                self.paint_card(painter, rect, &row)
            }
        }
        if tile.on_hover_ui(|ui| describe(ui, report, &name, place, &doing)).clicked() {
            if ui.input(|input| input.modifiers.shift) {
                self.toggle_choice(cx.world, Choice::fleet(fleet.key()));
            } else {
                self.choose_or_visit(cx.world, Choice::fleet(fleet.key()));
            }
        }
        rect
    }

    /// What will become of a fleet that has no ships.
    fn fate(&self, fleet: FleetView<'_>) -> &'static str {
        let own = self.snapshot.world().faction(fleet.faction());
        let can_build = own.is_some_and(|own| own.require_blueprint(fleet.flagship_type()).is_ok());
        match own.and_then(|own| own.treasury().shortage) {
            _ if !can_build => tr!("Lost for good"),
            _ if !fleet.refills() => tr!("Refill is off"),
            Some(Shortage::Metal) => tr!("Needs metal"),
            Some(Shortage::Energy) => tr!("Needs energy"),
            _ => tr!("Awaits a factory"),
        }
    }

    fn paint_card(&self, painter: &Painter, rect: Rect, row: &Row<'_>) {
        let icon = Rect::from_center_size(rect.left_center() + vec2(21.0, 0.0), Vec2::splat(32.0));
        self.paint_flagship(painter, icon, row);
        let inside = Rect::from_min_max(rect.min + vec2(42.0, 3.0), rect.max - vec2(7.0, 5.0));
        let (first, second) = (inside.top() + 9.0, inside.top() + 25.0);
        let (count, place) = match row.task {
            Task::Lost => (tr!("Lost").into(), row.place.to_owned()),
            _ => (
                format!(
                    "{}/{}",
                    words::short(row.report.ships.into()),
                    words::short(row.report.full.into())
                ),
                row.place.to_owned(),
            ),
        };
        let ink = if row.task == Task::Lost { look::DANGER } else { look::FAINT };
        let write = |y, left: (&str, f32, Color32), right: (&str, Color32)| {
            let most = inside.width() * 0.6;
            let taken = text(
                painter,
                Pos2::new(inside.right(), y),
                Align2::RIGHT_CENTER,
                right.0,
                (12.0, right.1),
                most,
            );
            let room = inside.width() - taken - 6.0;
            text(
                painter,
                Pos2::new(inside.left(), y),
                Align2::LEFT_CENTER,
                left.0,
                (left.1, left.2),
                room,
            );
        };
        write(first, (row.name, 14.0, row.ink()), (&count, ink));
        write(second, (&place, 12.0, look::FAINT), (row.doing, row.task_ink()));
        gauge(painter, inside.with_min_y(inside.bottom() - 4.0), row.report);
    }

    fn paint_line(&self, painter: &Painter, rect: Rect, row: &Row<'_>) {
        let icon = Rect::from_center_size(rect.left_center() + vec2(11.0, 0.0), Vec2::splat(17.0));
        self.paint_flagship(painter, icon, row);
        let inside = Rect::from_min_max(rect.min + vec2(23.0, 0.0), rect.max - vec2(4.0, 2.0));
        let doing = if row.task == Task::Lost { tr!("Lost") } else { row.doing };
        let columns = [
            (row.name, row.ink(), 0.37),
            (row.place, look::FAINT, 0.29),
            (doing, row.task_ink(), 0.34),
        ];
        let mut at = inside.left_top() + vec2(0.0, 9.0);
        for (words, ink, share) in columns {
            text(
                painter,
                at,
                Align2::LEFT_CENTER,
                words,
                (11.5, ink),
                inside.width() * share - 3.0,
            );
            at.x += inside.width() * share;
        }
        gauge(painter, inside.with_min_y(inside.bottom() - 2.0), row.report);
    }

    /// Draws the flagship, which is crossed out if it is lost, and the fleet's first control group.
    fn paint_flagship(&self, painter: &Painter, rect: Rect, row: &Row<'_>) {
        let is_lost = !row.report.has_flagship;
        let tint =
            if is_lost { look::FAINT.gamma_multiply(0.5) } else { self.palette.of(self.viewer) };
        self.icons.paint(painter, &row.fleet.flagship_type().name, rect, tint);
        if is_lost {
            let cross = rect.shrink(rect.width() * 0.22);
            painter.line_segment([cross.left_top(), cross.right_bottom()], (1.8, look::DANGER));
            painter.line_segment([cross.left_bottom(), cross.right_top()], (1.8, look::DANGER));
        }
        if let Some(group) =
            self.groups.iter().position(|it| it.fleets().contains(&row.fleet.key()))
        {
            let chip =
                Align2::LEFT_TOP.anchor_size(rect.left_top() - Vec2::splat(1.0), vec2(9.0, 12.0));
            painter.rect_filled(chip, 2, look::INSET_BACKGROUND);
            text(
                painter,
                chip.center(),
                Align2::CENTER_CENTER,
                GROUP_KEYS[group].name(),
                (10.5, Color32::WHITE),
                20.0,
            );
        }
    }
}

/// What a row of the list shows.
struct Row<'a> {
    fleet: FleetView<'a>,
    report: &'a FleetReport,
    task: Task,
    name: &'a str,
    place: &'a str,
    doing: &'a str,
}

impl Row<'_> {
    fn ink(&self) -> Color32 {
        if self.task == Task::Lost { look::FAINT } else { look::TEXT }
    }

    fn task_ink(&self) -> Color32 {
        match self.task {
            Task::Idle => look::WARNING,
            Task::Fighting | Task::Lost => look::DANGER,
            Task::Doing(_) | Task::Building => look::ORDER,
        }
    }
}

/// Draws a bar whose length is how full the fleet is. The end that is red stands for its damage.
fn gauge(painter: &Painter, rect: Rect, report: &FleetReport) {
    widgets::gauge(painter, rect, report.fill(), look::DANGER);
    let sound = rect.width() * report.fill() * report.health;
    painter.rect_filled(rect.with_max_x(rect.left() + sound), 1, look::ACCENT);
}

/// Writes a text, cut to the width `room`. Returns the width that it takes.
fn text(
    painter: &Painter,
    at: Pos2,
    align: Align2,
    text: &str,
    (size, ink): (f32, Color32),
    room: f32,
) -> f32 {
    let mut job = LayoutJob::simple_singleline(text.into(), FontId::proportional(size), ink);
    job.wrap = TextWrapping::truncate_at_width(room);
    let galley = painter.layout_job(job);
    let rect = align.anchor_size(at, galley.size());
    painter.galley(rect.min, galley, ink);
    rect.width()
}

fn describe(ui: &mut Ui, report: &FleetReport, name: &str, place: &str, doing: &str) {
    ui.spacing_mut().item_spacing.y = 3.0;
    ui.label(RichText::new(name).size(16.0).color(Color32::WHITE));
    if report.ships == 0 {
        ui.colored_label(
            look::DANGER,
            tr!("It has no ships. Its flagship was lost at {place}.", place),
        );
        ui.label(doing);
    } else {
        ui.label(tr!("At {place}: {doing}", place, doing));
        ui.label(tr!(
            "{ships} of {full} ships, at {health}% health. Strength {strength}",
            ships = words::count(report.ships),
            full = words::count(report.full),
            health = (report.health * 100.0).round(),
            strength = words::count(report.strength)
        ));
        if report.elsewhere > 0 {
            ui.label(tr!(
                "Ships at other planets: {count}",
                count = words::count(report.elsewhere)
            ));
        }
        if !report.has_flagship {
            ui.colored_label(
                look::DANGER,
                tr!("Its flagship is lost. Your factories replace that first."),
            );
        }
    }
    ui.weak(tr!("Click to select it, and again to look at it. Shift-click to add it to the selection, or to take it out."));
}
