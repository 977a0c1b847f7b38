//! The legend and the buttons of the galaxy map, which take the place of the minimap.

use egui::{Align2, Button, Label, Painter, Pos2, RichText, Sense, Ui, Vec2, vec2};

use super::knowledge::Sight;
use super::symbols::{self, Symbol};
use crate::look::{self, Palette, widgets};
use crate::play::Play;
use crate::play::hud::{BOTTOM_PANEL_HEIGHT, MARGIN};

const ROW_HEIGHT: f32 = 19.0;

enum Sample {
    Planet(Sight),
    Symbol(Symbol),
    Ring,
}

impl Play {
    pub(in crate::play) fn map_legend(&mut self, ui: &Ui) {
        let side = BOTTOM_PANEL_HEIGHT - MARGIN - 18.0;
        widgets::pinned(ui, "legend", Align2::LEFT_BOTTOM, vec2(MARGIN, -MARGIN), |ui| {
            look::panel().show(ui, |ui| {
                ui.set_width(side);
                ui.set_height(side);
                ui.spacing_mut().item_spacing = vec2(0.0, 3.0);
                ui.spacing_mut().interact_size.y = ROW_HEIGHT;
                for pair in entries().chunks(2) {
                    ui.horizontal(|ui| pair.iter().for_each(|it| entry(ui, side / 2.0, it)));
                }
                ui.add_space(4.0);
                ui.horizontal(|ui| self.map_buttons(ui, side));
            });
        });
    }

    fn map_buttons(&mut self, ui: &mut Ui, width: f32) {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding) = (4.0, vec2(5.0, 2.0));
        let button = |text: &str| Button::new(RichText::new(text).size(13.0)).truncate();
        let safest = button(tr!("Safest route")).selected(self.galaxy.takes_safest_route);
        let tip = tr!(
            "Travel past the fewest known enemies, and not by the fewest wormholes. Holding Ctrl with an order does the opposite of this button."
        );
        self.galaxy.takes_safest_route ^=
            ui.add_sized([width - 54.0, 22.0], safest).on_hover_text(tip).clicked();
        let fit = ui.add_sized([50.0, 22.0], button(tr!("Fit")));
        if fit.on_hover_text(tr!("Show the whole galaxy.")).clicked() {
            self.galaxy.camera = None;
        }
    }
}

/// Each sample, with its name and its meaning.
#[rustfmt::skip]
fn entries() -> [(Sample, &'static str, &'static str); 12] {
    use Sample::{Planet, Ring};
    [
        (Planet(Sight::Seen), tr!("In sight"), tr!("It has its owner's colour. The numbers are the strengths of your side and of its enemies.")),
        (Planet(Sight::Remembered(0)), tr!("Last seen"), tr!("It is out of sight. The colour, and the number with a question mark, are what you last saw.")),
        (Planet(Sight::Unexplored), tr!("Unexplored"), tr!("Your side has never seen it.")),
        (Sample::Symbol(Symbol::Fleet), tr!("Fleet"), tr!("Click one of yours to select it, or drag a box round several.")),
        (Sample::Symbol(Symbol::Home), tr!("Home"), tr!("Your home, or an ally's.")),
        (Sample::Symbol(Symbol::OtherHome), tr!("Other home"), tr!("The home of an enemy, or of a neutral side.")),
        (Sample::Symbol(Symbol::Prize), tr!("Prize"), tr!("Take the planet to win what is there.")),
        (Sample::Symbol(Symbol::Target), tr!("Target"), tr!("An installation that is worth destroying.")),
        (Sample::Symbol(Symbol::Archive), tr!("Archive"), tr!("Hack it to steal a ship line.")),
        (Sample::Symbol(Symbol::Convoy), tr!("Convoy"), tr!("Raid it for a bounty.")),
        (Ring, tr!("Danger"), tr!("A yellow ring is a battle. A closing ring is an attack that has been announced.")),
        (Sample::Symbol(Symbol::Flag), tr!("Marker"), tr!("The scenario or a mod has marked a place there.")),
    ]
}

fn entry(ui: &mut Ui, width: f32, (sample, name, meaning): &(Sample, &str, &str)) {
    let (icon, _) = ui.allocate_exact_size(vec2(17.0, ROW_HEIGHT), Sense::hover());
    paint(ui.painter(), icon.center() - Vec2::X * 2.0, sample);
    let size = vec2(width - icon.width(), ROW_HEIGHT);
    ui.allocate_ui_with_layout(size, *ui.layout(), |ui| {
        ui.set_min_size(size);
        ui.add(Label::new(RichText::new(*name).size(11.5)).truncate()).on_hover_text(*meaning);
    });
}

fn paint(painter: &Painter, at: Pos2, sample: &Sample) {
    match *sample {
        Sample::Planet(sight) => symbols::planet(painter, at, 5.5, sight, Palette::foe(0)),
        Sample::Symbol(symbol) => symbol.paint(painter, at, 6.5, symbol.colour()),
        Sample::Ring => _ = painter.circle_stroke(at, 6.0, (1.5, look::WARNING)),
    }
}
