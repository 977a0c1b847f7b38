//! The log of a match that is over, for the results screen.

use egui::{Context, ScrollArea, Ui};
use phalanx_engine::Snapshot;
use phalanx_sim::{FactionKey, SpaceWar, World};

use super::log::Log;
use super::report;
use crate::art::Icons;
use crate::look::Palette;
use crate::play::{Arrival, Play};
use crate::sound::Cue;

pub(crate) struct History {
    log: Log,
    picked: Option<u64>,
    viewer: Option<FactionKey>,
    palette: Palette,
    icons: Icons,
}

impl Play {
    /// Ends the screen at the match's `last` state, if that is known. Returns the log, and the
    /// sound of the last event.
    pub(crate) fn into_history(
        mut self,
        ctx: &Context,
        last: Option<Snapshot<SpaceWar>>,
    ) -> (History, Option<(Cue, f32)>) {
        let arrival = Arrival { repaired_step: self.moments.repaired_step, is_last: true };
        last.into_iter().for_each(|last| self.show(last, arrival, ctx.time()));
        self.cues.clear();
        self.follow_moments(ctx);
        let cue = self.cues.pop();
        for report in self.battles.take_reports(None) {
            self.log_battle(report);
        }
        let log = self.moments.log;
        let picked = log.entries().rfind(|it| it.moment.report.is_some()).map(|it| it.number);
        (
            History { log, picked, viewer: self.viewer, palette: self.palette, icons: self.icons },
            cue,
        )
    }
}

impl History {
    pub(crate) fn viewer(&self) -> Option<FactionKey> {
        self.viewer
    }

    /// Shows the log, and beside it the report of the picked entry.
    pub(crate) fn ui(&mut self, ui: &mut Ui, world: &World) {
        ui.columns_const(|[left, right]| {
            let list = ScrollArea::vertical().id_salt("log").auto_shrink(false);
            self.picked =
                list.show(left, |ui| self.log.list(ui, self.picked)).inner.or(self.picked);
            let picked = self.picked.and_then(|it| self.log.get(it)?.moment.report.as_ref());
            if let Some(report) = picked {
                let style = report::Style { palette: &self.palette, icons: &self.icons };
                ScrollArea::vertical()
                    .id_salt("report")
                    .show(right, |ui| report::show(ui, report, world, self.viewer, style, false));
            }
        });
    }
}
