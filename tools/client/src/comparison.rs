//! Two states of one match side by side, with the ships that differ marked.

use std::collections::{BTreeMap, BTreeSet};

use egui::{Align2, Panel, Rect, ScrollArea, TextStyle, Ui, vec2};
use phalanx_app::App;
use phalanx_engine::repair::{Difference, Differences, differences};
use phalanx_engine::{KeyKind, Snapshot};
use phalanx_sim::{PlanetKey, ShipKey, SpaceWar, kinds};

use crate::Play;
use crate::app::Shell;
use crate::look::widgets::shadowed_text;
use crate::look::{self, words};
use crate::play::Camera;

/// The most differences that are listed and marked.
const MAX_DIFFERENCES: usize = 20_000;

pub(crate) struct ComparisonScreen {
    sides: [(String, Snapshot<SpaceWar>); 2],
    found: Differences,
    /// The planets and the ships that either state has, by their numbers.
    planets: BTreeMap<u32, PlanetKey>,
    marked: BTreeMap<u32, ShipKey>,
    /// They are created on the first frame.
    panes: Option<[Play; 2]>,
    /// The difference that the camera last went to.
    chosen: Option<usize>,
}

impl ComparisonScreen {
    pub(crate) fn new(sides: [(String, Snapshot<SpaceWar>); 2]) -> Self {
        let found = differences(&*sides[0].1, &*sides[1].1, MAX_DIFFERENCES);
        let numbers = BTreeSet::from_iter(found.first.iter().filter_map(key_in::<kinds::Ship>));
        let all = || sides.iter().flat_map(|(_, state)| state.world().planets());
        let planets = all().map(|it| (it.key().number(), it.key())).collect();
        let ships = all().flat_map(|it| it.ships()).map(|it| (it.key().number(), it.key()));
        let marked = ships.filter(|(number, _)| numbers.contains(number)).collect();
        Self { sides, found, planets, marked, panes: None, chosen: None }
    }

    #[cfg(test)]
    pub(crate) fn cameras(&self) -> Option<[Camera; 2]> {
        self.panes.as_ref().map(|panes| panes.each_ref().map(Play::camera))
    }

    pub(crate) fn ui(&mut self, ui: &mut Ui, shell: &Shell) {
        let panel = Panel::bottom("differences").resizable(true).default_size(190.0);
        let mut clicked = panel.show(ui, |ui| self.list(ui)).inner;
        let (left, right) = ui.available_rect_before_wrap().split_left_right_at_fraction(0.5);
        let rects = [left.with_max_x(left.max.x - 2.0), right.with_min_x(right.min.x + 2.0)];
        if self.panes.is_none() {
            let new = |at: usize| Play::new(ui, shell.app.game(), self.sides[at].1.clone(), None);
            self.panes = new(0).zip(new(1)).map(Into::into);
            clicked = self.found.first.iter().position(|it| key_in::<kinds::Ship>(it).is_some());
        }
        if let Some(place) = clicked {
            self.go_to(place, rects);
        }
        let Some(panes) = &mut self.panes else { return };
        // The pane under the pointer leads, and the other shows the same view.
        let lead = usize::from(ui.pointer_hover_pos().is_some_and(|at| rects[1].contains(at)));
        panes[lead].steer(ui, &shell.settings, rects[lead]);
        let (camera, marked) =
            (panes[lead].camera(), Vec::from_iter(self.marked.values().copied()));
        for ((pane, rect), (name, _)) in panes.iter_mut().zip(rects).zip(&self.sides) {
            pane.draw_pane(ui, Camera { rect, ..camera }, &marked);
            let (painter, at) = (ui.painter_at(rect), rect.center_top() + vec2(0.0, 8.0));
            shadowed_text(&painter, at, Align2::CENTER_TOP, name, 14.0, look::TEXT);
        }
    }

    /// Lists the differences. Returns the place of the one that was clicked.
    fn list(&self, ui: &mut Ui) -> Option<usize> {
        let Differences { first, count, .. } = &self.found;
        let (step, ships) = (self.sides[0].1.step(), self.marked.len());
        let count = words::count(*count);
        ui.strong(tr!(
            "Step {step}. Values that differ: {count}. Ships marked: {ships}.",
            step,
            count,
            ships
        ));
        ui.weak(tr!("Click a row to see its ship or planet. The left value is the left state's."));
        let height = ui.text_style_height(&TextStyle::Button) + 2.0 * ui.spacing().button_padding.y;
        let mut clicked = None;
        ScrollArea::both().auto_shrink(false).show_rows(ui, height, first.len(), |ui, rows| {
            for row in rows {
                let label = ui.selectable_label(self.chosen == Some(row), first[row].to_string());
                clicked = clicked.or(label.clicked().then_some(row));
            }
        });
        clicked
    }

    /// Shows a difference's planet in both panes, centred on its ship if either state has that.
    fn go_to(&mut self, place: usize, rects: [Rect; 2]) -> Option<()> {
        self.chosen = Some(place);
        let difference = &self.found.first[place];
        let planet = *self.planets.get(&key_in::<kinds::Planet>(difference)?)?;
        let ship = key_in::<kinds::Ship>(difference).and_then(|it| self.marked.get(&it).copied());
        let [left, right] = self.panes.as_mut()?;
        let has_ship = left.visit(planet, ship, rects[0]);
        right.visit(planet, ship, rects[1]);
        let camera = if has_ship { left.camera() } else { right.camera() };
        [left, right].into_iter().for_each(|pane| pane.set_camera(camera));
        Some(())
    }
}

/// Returns the number of the entity of this kind that a difference lies in.
fn key_in<K: KeyKind>(difference: &Difference) -> Option<u32> {
    difference.path.keys().find(|(kind, _)| *kind == K::NAME).map(|(_, number)| number)
}
