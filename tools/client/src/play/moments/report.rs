//! Shows the report of a finished battle: who brought what, what was lost, and to what.

use egui::{Label, RichText, Sense, Ui, Vec2};
use phalanx_sim::{FactionKey, TICKS_PER_SECOND, World};

use crate::art::Icons;
use crate::assets;
use crate::look::{self, Palette, widgets, words};
use crate::play::hud::counters;
use crate::play::tally::{CampReport, Count, Outcome, Report};

/// The most types that are listed under one heading.
const MAX_ROWS: usize = 3;
/// How many of the enemy's deadliest types get advice.
const MAX_ADVISED: usize = 2;
/// A side that is stronger by this factor wins by numbers alone.
const DECISIVE_ODDS: f32 = 1.3;

#[derive(Clone, Copy)]
pub(super) struct Style<'a> {
    pub(super) palette: &'a Palette,
    pub(super) icons: &'a Icons,
}

/// Returns whether the player closed the report.
pub(super) fn show(
    ui: &mut Ui,
    report: &Report,
    world: &World,
    viewer: Option<FactionKey>,
    style: Style<'_>,
    can_close: bool,
) -> bool {
    ui.set_width(ui.available_width());
    (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (2.0, 16.0);
    let planet = world.planet(report.planet).map_or("", |it| it.name());
    let time = words::clock(report.began);
    let seconds = (report.ended - report.began).div_ceil(TICKS_PER_SECOND.into()).max(1);
    let title = ui.horizontal(|ui| {
        widgets::rightmost(ui, |ui| {
            let is_closed = can_close && ui.small_button(tr!("Close")).clicked();
            ui.label(small(tr!("{time}, for {seconds} s", time, seconds)).weak());
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                let title = RichText::new(tr!("Battle of {planet}", planet)).size(17.0).strong();
                ui.add(Label::new(title).truncate());
            });
            is_closed
        })
    });
    ui.label(small(explanation(report, world)));
    ui.separator();
    let loss_rows = report.camps.iter().map(|it| it.victims.len()).max().unwrap_or(0);
    ui.columns_const(|columns: &mut [Ui; 2]| {
        for (ui, camp) in columns.iter_mut().zip(&report.camps) {
            let is_own = viewer.zip(camp.leader).is_some_and(|(own, it)| world.are_allied(own, it));
            let title = look::side_title(camp.name(world), is_own);
            column(ui, title, camp, loss_rows.clamp(1, MAX_ROWS), style);
        }
    });
    // A player is advised against the enemy, and an onlooker against the winner.
    let is_own = viewer.is_some_and(|own| report.has_fought(world, own));
    let rival = &report.camps[usize::from(is_own || report.outcome != Outcome::Won)];
    let advice = rival.killers.iter().take(MAX_ADVISED).filter_map(|it| advice(ui, it, world));
    let advice = Vec::from_iter(advice);
    if !advice.is_empty() {
        ui.separator();
    }
    for line in advice {
        ui.label(small(line).color(look::ORDER));
    }
    let blamed = report.camps.iter().flat_map(|it| &it.killers).map(|it| it.ships).sum();
    let unexplained = report.camps.iter().map(CampReport::lost).sum::<u32>().saturating_sub(blamed);
    if unexplained > 0 {
        let count = words::count(unexplained);
        ui.label(
            small(tr!("Losses of both sides whose cause was not seen: {count}", count)).weak(),
        );
    }
    if report.is_estimate {
        ui.label(
            small(tr!("The stream showed this battle only in part, so the counts are estimates."))
                .weak(),
        );
    }
    title.inner
}

fn small(text: impl Into<String>) -> RichText {
    RichText::new(text).size(13.0)
}

/// Says whether the odds or the choice of ships decided the battle.
fn explanation(report: &Report, world: &World) -> String {
    let [friends, foes] = &report.camps;
    let (won, lost) = match report.outcome {
        Outcome::Won => (friends, foes),
        Outcome::Lost => (foes, friends),
        Outcome::Undecided => return tr!("Neither side was beaten.").into(),
    };
    let (winner, loser) = (won.name(world), lost.name(world));
    let ratio = won.peak_strength as f32 / lost.peak_strength.max(1) as f32;
    let odds = if ratio < 10.0 { format!("{ratio:.1}") } else { words::count(ratio as u64) };
    if ratio >= DECISIVE_ODDS {
        tr!("{winner} won, with {odds} times the strength.", winner, odds)
    } else if lost.strength_lost < lost.peak_strength / 2 {
        tr!(
            "{winner} held the planet. Most ships of {loser} left it, or passed through.",
            loser,
            winner
        )
    } else if lost.strength_lost as f32 >= DECISIVE_ODDS * lost.peak_strength as f32 {
        tr!("{winner} won, because {loser} arrived a few ships at a time.", winner, loser)
    } else if ratio * DECISIVE_ODDS <= 1.0 {
        tr!("{winner} won with less strength, so its ships suited the fight better.", winner)
    } else {
        tr!("The sides were about equal in strength, and {winner} won.", winner)
    }
}

/// `loss_rows` is the same for both camps, so that their headings line up.
fn column(ui: &mut Ui, title: String, camp: &CampReport, loss_rows: usize, style: Style<'_>) {
    let name = RichText::new(title).color(style.palette.of(camp.leader));
    ui.add(Label::new(name).truncate());
    let [first, peak, left] =
        [camp.first_strength, camp.peak_strength, camp.strength].map(words::short);
    ui.add(Label::new(small(tr!("Strength {first} at the start", first))).truncate());
    ui.add(
        Label::new(small(tr!("{peak} at most, {left} at the end", peak, left)).weak()).truncate(),
    );
    ui.add_space(3.0);
    widgets::caption(ui, &tr!("Lost {ships}", ships = words::count(camp.lost())));
    rows(ui, &camp.victims, loss_rows, style);
    ui.add_space(3.0);
    widgets::caption(ui, tr!("Kills by"));
    rows(ui, &camp.killers, camp.killers.len().clamp(1, MAX_ROWS), style);
}

/// Lists ship types in exactly `count` rows. The last row tells of those that do not fit.
fn rows(ui: &mut Ui, all: &[Count], count: usize, style: Style<'_>) {
    let line = |ui: &Ui, it: &Count| {
        tr!("{ship}: {count}", ship = assets::title(ui, &it.ship), count = words::count(it.ships))
    };
    for place in 0..count {
        ui.horizontal(|ui| {
            let (icon, _) = ui.allocate_exact_size(Vec2::splat(16.0), Sense::hover());
            let Some(row) = all.get(place) else { return };
            style.icons.paint(ui.painter(), &row.ship, icon, style.palette.of(row.faction));
            ui.label(small(line(ui, row)));
            if place + 1 == count && all.len() > count {
                let rest = Vec::from_iter(all[count..].iter().map(|it| line(ui, it)));
                let more = words::count(all[count..].iter().map(|it| it.ships).sum::<u32>());
                ui.label(small(tr!("and {more} more", more)).weak()).on_hover_text(rest.join("\n"));
            }
        });
    }
}

/// Names the types that beat a killer, if its stats show any.
fn advice(ui: &Ui, killer: &Count, world: &World) -> Option<String> {
    let (kind, ship) = (world.rules().ship_type(&killer.ship)?, assets::title(ui, &killer.ship));
    let [_, feared] = counters(world.rules(), kind);
    let types = Vec::from_iter(feared.into_iter().map(|it| assets::title(ui, it))).join(", ");
    (!types.is_empty()).then(|| tr!("To beat their {ship}, bring: {types}", ship, types))
}
