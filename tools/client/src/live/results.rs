//! The results screen, with a table and graphs of each faction's stats.

use egui::{Align2, Color32, Grid, Rect, ScrollArea, Sense, Ui, pos2, remap, vec2};
use phalanx_engine::Snapshot;
use phalanx_sim::{FactionKey, FactionView, SpaceWar, Standing, World};
use phalanx_space_war::Ended;

use crate::look::widgets::shadowed_text;
use crate::look::{self, Palette, widgets, words};
use crate::menus;
use crate::play::{History, draw_banner};

const MEASURES: [&str; 5] = [
    tr_noop!("Strength"),
    tr_noop!("Ships"),
    tr_noop!("Planets"),
    tr_noop!("Income"),
    tr_noop!("Losses"),
];

/// A tick, and the value of each of [`MEASURES`] at that tick.
type Reading = (u64, [u64; MEASURES.len()]);

pub(crate) struct Results {
    verdict: (String, Color32),
    has_totals: bool,
    last: Snapshot<SpaceWar>,
    /// Each faction that took part: its name, its colour and its readings.
    lines: Vec<(String, Color32, Vec<Reading>)>,
    /// The measure whose graph is shown. With none, the log is.
    measure: Option<usize>,
    history: Option<History>,
}

impl Results {
    /// Builds the results screen. It shows only the viewer's side if the match `can_go_on`, or if
    /// the host sent only that side.
    pub(super) fn of(ended: &Ended, history: Option<History>, can_go_on: bool) -> Option<Self> {
        let (last, viewer) =
            (ended.outcome.shown()?.clone(), history.as_ref().and_then(History::viewer));
        let (world, palette) = (last.world(), Palette::new(last.world(), viewer));
        let verdict = match viewer.and_then(|it| world.faction(it)).map(FactionView::standing) {
            _ if ended.outcome.failure.is_some() => (tr!("No result").into(), look::WARNING),
            Some(Standing::Defeated) => (verdict(world, viewer), look::DANGER),
            Some(Standing::Victor) => (verdict(world, viewer), look::ACCENT),
            _ => (verdict(world, viewer), look::FAINT),
        };
        let is_fogged = can_go_on || ended.outcome.is_fogged;
        let is_secret = |it: &FactionView<'_>| {
            is_fogged && viewer.is_some_and(|own| !world.are_allied(own, it.key()))
        };
        let line = |it: FactionView<'_>| {
            (look::faction_title(it.name()), palette.of(it.key()), readings(&last, it))
        };
        let lines = world.factions().filter(|it| !it.is_hidden() && !is_secret(it)).map(line);
        let lines =
            lines.filter(|line| line.2.iter().any(|(_, [_, ships, ..])| *ships > 0)).collect();
        Some(Self { verdict, has_totals: !is_fogged, last, lines, measure: Some(0), history })
    }

    /// Draws the results. Returns whether the player dismissed them.
    pub(super) fn ui(&mut self, ui: &mut Ui, button_text: &str) -> bool {
        menus::backdrop(ui);
        let last = self.last.clone();
        let (world, time) = (last.world(), words::clock(last.tick()));
        let title =
            tr!("{scenario}, after {time}", scenario = crate::text::term(world.name()), time);
        widgets::page(ui, &title, vec2(1060.0, 690.0), |ui| {
            let is_done =
                widgets::footer(ui, |ui| widgets::main_button(ui, button_text, true).clicked());
            let [shots, lost] = [world.shots_fired(), world.ships_destroyed()].map(words::count);
            let totals = match self.has_totals {
                true => tr!("Shots fired: {shots}. Ships destroyed: {lost}.", shots, lost),
                false => tr!("The other sides are under fog.").into(),
            };
            draw_banner(ui, &self.verdict.0, "", 32.0, self.verdict.1);
            ui.horizontal(|ui| {
                for (place, name) in MEASURES.into_iter().enumerate() {
                    ui.selectable_value(&mut self.measure, Some(place), tr!(name));
                }
                if self.history.is_some() {
                    ui.selectable_value(&mut self.measure, None, tr!("Log"));
                }
                widgets::rightmost(ui, |ui| ui.weak(totals));
            });
            if let Some(measure) = self.measure {
                let table = ScrollArea::vertical().max_height(140.0).auto_shrink([false, true]);
                table.show(ui, |ui| self.table(ui));
                self.graph(ui, measure);
            } else if let Some(history) = &mut self.history {
                history.ui(ui, world);
            }
            is_done
        })
    }

    fn table(&self, ui: &mut Ui) {
        let grid = Grid::new("factions").striped(true).min_col_width(120.0).min_row_height(18.0);
        grid.show(ui, |ui| {
            let titles = [tr!("Faction")].into_iter().chain(MEASURES.map(|it| tr!(it)));
            titles.for_each(|title| widgets::caption(ui, title));
            ui.end_row();
            for (name, colour, samples) in &self.lines {
                ui.colored_label(*colour, name);
                for value in samples.last().into_iter().flat_map(|it| it.1) {
                    ui.label(words::count(value));
                }
                ui.end_row();
            }
        });
    }

    /// Draws the graph. Each line is labelled at its end, so that colour is not the only way to
    /// tell the lines apart.
    fn graph(&self, ui: &mut Ui, measure: usize) {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::hover());
        let of = |reading: &Reading| reading.1[measure];
        let all = self.lines.iter().flat_map(|line| &line.2);
        painter.rect_filled(response.rect, 4, look::INSET_BACKGROUND);
        let plot = Rect::from_min_max(
            response.rect.min + vec2(56.0, 16.0),
            response.rect.max - vec2(110.0, 26.0),
        );
        let end = all.clone().map(|it| it.0).max().unwrap_or(0).max(1);
        let interval = round_up(all.map(of).max().unwrap_or(0).div_ceil(4));
        let x = |tick: u64| remap(tick as f32, 0.0..=end as f32, plot.x_range());
        let y = |value: u64| {
            remap(value as f32, 0.0..=4.0 * interval as f32, plot.bottom()..=plot.top())
        };
        let label =
            |at, align, text: String| shadowed_text(&painter, at, align, &text, 12.0, look::FAINT);
        for mark in 0..=4 {
            let (value, tick) = (interval.saturating_mul(mark), end * mark / 4);
            painter.hline(plot.x_range(), y(value), (1.0, look::LINE.gamma_multiply(0.6)));
            label(pos2(plot.left() - 8.0, y(value)), Align2::RIGHT_CENTER, words::short(value));
            label(pos2(x(tick), plot.bottom() + 6.0), Align2::CENTER_TOP, words::clock(tick));
        }
        let mut lines: Vec<_> = self.lines.iter().collect();
        lines.sort_by_key(|line| line.2.last().map(of));
        let mut floor = f32::MAX;
        for (name, colour, samples) in lines {
            painter
                .line(samples.iter().map(|it| pos2(x(it.0), y(of(it)))).collect(), (2.0, *colour));
            floor = y(samples.last().map_or(0, of)).min(floor - 14.0);
            let at = pos2(plot.right() + 8.0, floor);
            shadowed_text(&painter, at, Align2::LEFT_CENTER, name, 13.0, *colour);
        }
    }
}

/// Whether a player whose session has ended may yet go back to its match, by joining it again or by
/// loading it.
pub(super) fn can_go_on(ended: &Ended, is_solo: bool) -> bool {
    let Some(world) = ended.outcome.shown().map(|last| last.world()) else { return false };
    let is_decided = world.winner().is_some() && ended.outcome.failure.is_none();
    let own = world.seats().find(|it| Some(it.name()) == ended.seat.as_deref());
    let is_out = own.is_some_and(|it| it.standing() == Standing::Defeated);
    ended.seat.is_some() && !(is_decided || is_solo && is_out)
}

/// How the match ended for the viewer. For a spectator, it names each side that has won.
pub(crate) fn verdict(world: &World, viewer: Option<FactionKey>) -> String {
    let mut victors = Vec::new();
    for faction in world.factions().filter(|it| it.standing() == Standing::Victor) {
        if !faction.is_hidden() && !victors.contains(&faction.side()) {
            victors.push(faction.side());
        }
    }
    let victors = Vec::from_iter(victors.into_iter().map(look::faction_title));
    let is_decided = world.winner().is_some();
    match (viewer.and_then(|it| world.faction(it)), &victors[..]) {
        (Some(own), _) if own.has_resigned() || own.standing() == Standing::Defeated => {
            tr!("Defeat").into()
        }
        (Some(own), _) if own.standing() == Standing::Victor => tr!("Victory").into(),
        _ if !is_decided => tr!("The war is undecided").into(),
        (Some(_), _) => tr!("Defeat").into(),
        (None, []) => tr!("Nobody has won").into(),
        (None, [only]) => tr!("Victory for {only}", only),
        (None, [rest @ .., last]) => {
            tr!("Victory for {rest} and {last}", rest = crate::text::list(rest), last)
        }
    }
}

/// The least of 1, 2, 5, 10, 20 and so on that is at least `value`.
fn round_up(value: u64) -> u64 {
    let power = 10_u64.pow(value.max(1).ilog10());
    let rounds = [1, 2, 5, 10].map(|times| power.saturating_mul(times));
    rounds.into_iter().find(|&it| it >= value).unwrap_or(value)
}

/// A faction's recorded history, followed by its current values.
fn readings(last: &Snapshot<SpaceWar>, faction: FactionView<'_>) -> Vec<Reading> {
    let (world, key) = (last.world(), faction.key());
    let past = world.history().filter(|it| it.faction == key && it.tick < last.tick());
    let past = past.map(|it| {
        let [ships, planets, income] = [it.ships, it.planets, it.metal_income].map(u64::from);
        (it.tick, [it.strength, ships, planets, income, it.ships_lost])
    });
    let forces = world.planets().flat_map(|it| it.strengths()).filter(|it| it.faction == key);
    let (strength, ships) =
        forces.fold((0, 0), |sum, it| (sum.0 + it.strength, sum.1 + u64::from(it.ships)));
    let planets = world.planets().filter(|it| it.owner() == Some(key)).count() as u64;
    let now =
        [strength, ships, planets, faction.treasury().metal_income.into(), faction.ships_lost()];
    past.chain([(last.tick(), now)]).collect()
}
