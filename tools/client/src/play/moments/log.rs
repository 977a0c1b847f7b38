//! The list of the match's events.

use std::collections::VecDeque;
use std::sync::Arc;

use egui::{AtomExt, Button, RichText, Ui, vec2};

use super::{Kind, Moment};
use crate::look::{self, words};
use crate::play::tally::Report;

const MAX_ENTRIES: usize = 200;

#[derive(Default)]
pub(super) struct Log {
    /// Oldest first.
    entries: VecDeque<Entry>,
    added: u64,
    /// The number of the last entry that the player has seen in the list.
    read: u64,
}

pub(super) struct Entry {
    /// It counts up from 1, and is never used again.
    pub(super) number: u64,
    tick: u64,
    pub(super) moment: Moment,
}

impl Log {
    /// Adds an entry, and returns its number. A full log drops the oldest of its least important
    /// entries from its older half.
    pub(super) fn add(&mut self, tick: u64, moment: Moment) -> u64 {
        if self.entries.len() >= MAX_ENTRIES {
            let older = self.entries.iter().take(MAX_ENTRIES / 2).enumerate();
            let least = older.min_by_key(|(_, it)| (!it.moment.is_quiet, it.moment.kind));
            self.entries.remove(least.map_or(0, |(place, _)| place));
        }
        self.added += 1;
        self.entries.push_back(Entry { number: self.added, tick, moment });
        self.added
    }

    pub(super) fn entries(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter()
    }

    pub(super) fn get(&self, number: u64) -> Option<&Entry> {
        self.entries.get(self.entries.binary_search_by_key(&number, |it| it.number).ok()?)
    }

    pub(super) fn clear(&mut self) {
        self.entries.clear();
    }

    /// Forgets what happened after this tick, because a replay has gone back to it.
    pub(super) fn rewind(&mut self, tick: u64) {
        self.entries.retain(|entry| entry.tick <= tick);
    }

    /// Links a battle to the losses at its planet while it was fought. Returns whether the player
    /// has been alerted to any.
    pub(super) fn attach(&mut self, report: &Arc<Report>) -> bool {
        let mut has_alerted = false;
        for Entry { moment, .. } in self.entries.iter_mut().filter(|it| it.tick >= report.began) {
            let is_loss = matches!(moment.kind, Kind::FleetLost | Kind::PlanetLost);
            if is_loss && moment.planet == Some(report.planet) {
                moment.report = Some(report.clone());
                has_alerted |= !moment.is_quiet;
            }
        }
        has_alerted
    }

    /// The entry that a battle already has for itself.
    pub(super) fn battle_entry(&mut self, report: &Report) -> Option<&mut Moment> {
        let is_same = |it: &Arc<Report>| (it.planet, it.began) == (report.planet, report.began);
        let mut moments = self.entries.iter_mut().map(|entry| &mut entry.moment);
        moments.rfind(|it| it.kind <= Kind::Setback && it.report.as_ref().is_some_and(is_same))
    }

    pub(super) fn unread(&self) -> usize {
        self.entries.iter().rev().take_while(|entry| entry.number > self.read).count()
    }

    pub(super) fn mark_read(&mut self) {
        self.read = self.added;
    }

    /// Lists the entries, newest first. Returns the number of the one that was clicked.
    pub(super) fn list(&self, ui: &mut Ui, picked: Option<u64>) -> Option<u64> {
        ui.set_width(ui.available_width());
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().button_padding) = (1.0, vec2(4.0, 3.0));
        if self.entries.is_empty() {
            ui.weak(tr!("Battles, waves, hacks, captures and losses will be listed here."));
        }
        let mut clicked = None;
        for Entry { number, tick, moment } in self.entries.iter().rev() {
            let (time, text) = (words::clock(*tick), &moment.text);
            let is_picked = picked == Some(*number);
            let [faint, ink] =
                if is_picked { [look::TEXT; 2] } else { [look::FAINT, moment.kind.colour()] };
            let parts = (
                RichText::new(&time).monospace().size(12.0).color(faint),
                RichText::new(text).size(13.0).color(ink).atom_shrink(true),
            );
            let mut row = Button::selectable(is_picked, parts).wrap();
            if moment.report.is_some() {
                row = row.right_text(RichText::new(tr!("Report")).size(11.0).color(look::TEXT));
            }
            let row = ui.add(row.min_size(vec2(ui.available_width(), 22.0)));
            if row.accessible_name(tr!("{time}: {text}", time, text)).clicked() {
                clicked = Some(*number);
            }
        }
        clicked
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_log_keeps_an_old_loss_and_the_latest_news() {
        let mut log = Log::default();
        let loss = log.add(0, Moment::new(Kind::PlanetLost, "", None));
        let news = |tick| log.add(tick, Moment::new(Kind::News, "", None).quiet_if(true));
        let latest = (1..1000).map(news).fold(0, u64::max);
        assert_eq!(log.entries().count(), MAX_ENTRIES);
        assert!(log.get(loss).is_some() && log.get(latest).is_some());
    }
}
