//! The panel that shows who is winning at the planet in view, and what is killing what.

use egui::{
    Align2, Color32, Context, FontId, Painter, Pos2, Rect, Role, Sense, Ui, Vec2, WidgetInfo, pos2,
    vec2,
};
use phalanx_sim::{PlanetKey, World};

use super::{Camp, Count, SECOND, Tally};
use crate::assets;
use crate::look::{self, FAINT, TEXT, words};
use crate::play::Play;
use crate::play::hud::Region;

/// How long the panel of a finished battle stays up, each time that its planet comes into view.
const LINGER_SECONDS: f64 = 25.0;
/// A battle that ended more ticks ago than this is not shown.
const MAX_AGE_TICKS: u64 = 600 * SECOND;
const MAX_ROWS: usize = 3;
/// The most kinds of victim that are drawn beside a killer.
const MAX_VICTIMS: usize = 3;
const MAX_TOOLTIP_ROWS: usize = 6;
const HEAD_HEIGHT: f32 = 43.0;
const ROW_HEIGHT: f32 = 18.0;

#[derive(Default)]
pub(super) struct Panel {
    is_folded: bool,
    /// The finished battle that is in view, by its planet and its last tick, and since when.
    lingering: Option<((PlanetKey, u64), f64)>,
    /// It is kept until the next step, because most frames show the same step.
    summary: Option<Summary>,
}

/// What the panel says about one battle.
struct Summary {
    planet: PlanetKey,
    verdict: (String, Color32),
    columns: [Column; 2],
}

/// One camp's half of the panel.
struct Column {
    name: String,
    colour: Color32,
    counts: String,
    strength: f32,
    strength_lost: f32,
    rows: Vec<Row>,
}

/// One of a camp's deadliest types.
struct Row {
    killer: Count,
    text: String,
    victims: Vec<Count>,
}

impl Panel {
    pub(super) fn invalidate(&mut self) {
        self.summary = None;
    }

    fn is_due(&mut self, planet: PlanetKey, tally: &Tally, tick: u64, now: f64) -> bool {
        let battle = (planet, tally.last_fought);
        let since = self.lingering.filter(|it| it.0 == battle).map_or(now, |it| it.1);
        self.lingering = tally.is_over().then_some((battle, since));
        now < since + LINGER_SECONDS && tick < tally.last_fought + MAX_AGE_TICKS
    }
}

impl Play {
    pub(in crate::play) fn battle_panel(&mut self, ui: &Ui, world: &World) {
        let (planet, battles) = (self.planet, &mut self.battles);
        let is_shown = !self.galaxy.is_open && battles.viewer == self.viewer;
        let Some(tally) = battles.tallies.get(&planet).filter(|_| is_shown) else {
            battles.panel.lingering = None;
            return;
        };
        if !battles.panel.is_due(planet, tally, self.snapshot.tick(), self.now) {
            return;
        }
        let kept = battles.panel.summary.take().filter(|it| it.planet == planet);
        let Some(summary) = kept.or_else(|| self.summarise(ui, world)) else { return };
        self.panel(ui, Region::Top, "battle", |play, ui| play.show_summary(ui, &summary));
        self.battles.panel.summary = Some(summary);
    }

    fn summarise(&self, ctx: &Context, world: &World) -> Option<Summary> {
        let tally = self.battles.at(self.planet)?;
        let column = |camp: Camp, enemy: Camp| {
            let forces = &tally.camps[camp as usize];
            let leader = world.faction(forces.leader?)?;
            let row = |killer: Count| {
                let (ship, count) = (assets::title(ctx, &killer.ship), words::count(killer.ships));
                let victims = tally.victims_of(enemy, &killer);
                Row { text: tr!("{ship} killed {count}", ship, count), victims, killer }
            };
            let (left, lost) = (words::count(forces.ships), words::count(tally.lost(camp)));
            Some(Column {
                name: look::side_title(
                    look::faction_title(leader.name()),
                    self.viewer.is_some_and(|own| world.are_allied(own, leader.key())),
                ),
                colour: self.palette.of(leader.key()),
                counts: tr!("{left} left, {lost} lost", left, lost),
                strength: forces.strength as f32,
                strength_lost: forces.strength_lost as f32,
                rows: tally.killers(enemy).into_iter().take(MAX_ROWS).map(row).collect(),
            })
        };
        let columns = [column(Camp::Friends, Camp::Foes)?, column(Camp::Foes, Camp::Friends)?];
        let survivor = match tally.camps.each_ref().map(|it| it.ships > 0) {
            [true, false] => Some(Camp::Friends),
            [false, true] => Some(Camp::Foes),
            _ => None,
        };
        let winner = if tally.is_over() { survivor } else { tally.winner() };
        let winner = winner.map(|camp| (camp, &columns[camp as usize]));
        let text = match (winner, tally.is_over(), self.viewer == Some(tally.anchor)) {
            (None, false, _) => tr!("Evenly matched").into(),
            (None, true, _) if tally.is_in_sight => tr!("The firing has stopped").into(),
            (None, true, _) => tr!("Out of sight").into(),
            (Some((Camp::Friends, _)), false, true) => tr!("You are winning").into(),
            (Some((Camp::Foes, _)), false, true) => tr!("You are losing").into(),
            (Some((_, it)), false, false) => tr!("{side} is winning", side = it.name),
            (Some((_, it)), true, _) => tr!("{side} holds the field", side = it.name),
        };
        let verdict = (text, winner.map_or(TEXT, |it| it.1.colour));
        Some(Summary { planet: self.planet, verdict, columns })
    }

    fn show_summary(&mut self, ui: &mut Ui, Summary { verdict, columns, .. }: &Summary) {
        let rows = columns.iter().map(|it| it.rows.len()).max().unwrap_or(0);
        let rows = if self.battles.panel.is_folded { 0 } else { rows };
        let size = vec2(ui.available_width(), HEAD_HEIGHT + ROW_HEIGHT * rows as f32 + 10.0);
        let (outer, response) = ui.allocate_exact_size(size, Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &verdict.0));
        self.battles.panel.is_folded ^= response.clicked();
        let (painter, rect) = (ui.painter(), outer.shrink2(vec2(9.0, 5.0)));
        painter.add(look::panel().inner_margin(0).paint(outer.shrink(1.0)));
        write(painter, rect.center_top(), Align2::CENTER_TOP, &verdict.0, 14.0, verdict.1);
        let bar = Rect::from_min_size(rect.min + vec2(0.0, 19.0), vec2(rect.width(), 7.0));
        draw_balance(painter, bar, columns);
        let halves = rect.split_left_right_at_fraction(0.5);
        let halves = [
            halves.0.with_max_x(halves.0.right() - 6.0),
            halves.1.with_min_x(halves.1.left() + 6.0),
        ];
        for ((column, half), align) in
            columns.iter().zip(halves).zip([Align2::LEFT_TOP, Align2::RIGHT_TOP])
        {
            let corner = align.pos_in_rect(&half);
            let room = align.align_size_within_rect(vec2(0.27 * rect.width(), 19.0), half);
            write(&painter.with_clip_rect(room), corner, align, &column.name, 14.0, column.colour);
            write(painter, corner + vec2(0.0, 28.0), align, &column.counts, 12.0, FAINT);
            for (place, row) in column.rows.iter().take(rows).enumerate() {
                let top = half.top() + HEAD_HEIGHT + ROW_HEIGHT * place as f32;
                self.draw_row(painter, half.with_min_y(top).with_max_y(top + ROW_HEIGHT), row);
            }
        }
        response.on_hover_ui(|ui| self.explain_losses(ui, columns));
    }

    /// Draws a killer at the left of `rect`, and the icons of its victims at the right.
    fn draw_row(&self, painter: &Painter, mut rect: Rect, Row { killer, text, victims }: &Row) {
        let icon = |count: &Count, left: f32, top: f32| {
            let square = Rect::from_min_size(pos2(left, top), Vec2::splat(ROW_HEIGHT));
            self.icons.paint(painter, &count.ship, square, self.palette.of(count.faction));
        };
        icon(killer, rect.left(), rect.top());
        rect.min.x += ROW_HEIGHT + 3.0;
        let clipped = painter.with_clip_rect(rect);
        let written = write(&clipped, rect.left_center(), Align2::LEFT_CENTER, text, 12.0, TEXT);
        let lefts =
            (0..MAX_VICTIMS).map(|it| written.right() + 4.0 + it as f32 * (ROW_HEIGHT - 1.0));
        for (victim, left) in victims.iter().zip(lefts.filter(|it| it + ROW_HEIGHT <= rect.right()))
        {
            icon(victim, left, rect.top());
        }
    }

    fn explain_losses(&self, ui: &mut Ui, columns: &[Column; 2]) {
        let Some(tally) = self.battles.at(self.planet) else { return };
        let ctx = ui.ctx().clone();
        let list = |counts: Vec<Count>| {
            let entries = counts.iter().take(MAX_TOOLTIP_ROWS).map(|it| {
                let (count, ship) = (words::count(it.ships), assets::title(&ctx, &it.ship));
                tr!("{count} {ship}", count, ship)
            });
            Vec::from_iter(entries).join(", ")
        };
        for (column, camp) in columns.iter().zip([Camp::Friends, Camp::Foes]) {
            let (killers, lost) = (tally.killers(camp), tally.lost(camp));
            if lost == 0 {
                continue;
            }
            let ships = list(tally.victims(camp));
            ui.colored_label(column.colour, tr!("{side} lost {ships}", side = column.name, ships));
            for killer in killers.iter().take(MAX_TOOLTIP_ROWS) {
                let ship = assets::title(&ctx, &killer.ship);
                let victims = list(tally.victims_of(camp, killer));
                ui.small(tr!("{ship} killed {victims}", ship, victims));
            }
            let others = lost - killers.iter().map(|it| it.ships).sum::<u32>();
            if others > 0 {
                let count = words::count(others);
                ui.small(tr!("Mines, auras and other causes killed {count}", count));
            }
            ui.separator();
        }
        let help = tr!(
            "The bar shows each side's strength. Its dim ends are what they have lost. Click to show or hide the kills."
        );
        ui.label(egui::RichText::new(help).small().color(FAINT));
    }
}

/// Draws the strengths of the two camps, which meet in the middle, with their losses at the ends.
fn draw_balance(painter: &Painter, bar: Rect, [friends, foes]: &[Column; 2]) {
    let parts = [
        (friends.strength_lost, friends.colour.gamma_multiply(0.25)),
        (friends.strength, friends.colour),
        (foes.strength, foes.colour),
        (foes.strength_lost, foes.colour.gamma_multiply(0.25)),
    ];
    let scale = bar.width() / parts.iter().map(|it| it.0).sum::<f32>().max(1.0);
    let mut left = bar.left();
    for (strength, colour) in parts {
        let right = left + strength * scale;
        painter.rect_filled(bar.with_min_x(left).with_max_x(right), 0, colour);
        left = right;
    }
    let front = bar.left() + (friends.strength_lost + friends.strength) * scale;
    painter.vline(front, bar.y_range().expand(2.0), (2.0, Color32::WHITE));
}

fn write(painter: &Painter, at: Pos2, align: Align2, text: &str, size: f32, ink: Color32) -> Rect {
    painter.text(at, align, text, FontId::proportional(size), ink)
}
