//! Telling of a match's mods, when it loads and when they change.

use phalanx_netplay::Event;
use phalanx_sim::SpaceWar;

use super::event_logger::EventLogger;
use crate::{journal, mods};

impl EventLogger {
    /// It must see an event before the board does.
    pub(super) fn follow_mods(&self, event: &Event<SpaceWar>) {
        let (snapshot, before) = match event {
            Event::Loaded { snapshot, .. } => (snapshot, None),
            Event::Stepped(stepped) => (&stepped.snapshot, self.board.read().status.latest.clone()),
            _ => return,
        };
        let rules = snapshot.world().rules();
        let old = before.as_ref().map(|before| before.world().rules());
        if rules.mods.packs.is_empty()
            || old.is_some_and(|old| std::ptr::eq(old, rules) || old.mods == rules.mods)
        {
            return;
        }
        journal::forget_failures();
        let names = rules.mods.packs.iter().map(|pack| format!("{} {}", pack.name, pack.version));
        let names = Vec::from_iter(names).join(", ");
        match old {
            Some(_) => {
                journal::announce(format!("step {}: reloaded {names}", snapshot.step()), false)
            }
            None => (self.stage.tell)(format!("mods: {names}")),
        }
        // A view has only the names of the mods.
        let is_view = matches!(event, Event::Loaded { is_view: true, .. });
        if !is_view && self.stage.call.is_some() && self.stage.hosts_as.is_none() {
            match mods::keep(&rules.mods) {
                Ok(copies) if old.is_none() => copies.iter().for_each(|copy| {
                    (self.stage.tell)(format!("a copy of the host's mod is in {}", copy.display()));
                }),
                Ok(_) => {}
                Err(error) => {
                    (self.stage.tell)(format!("no copy of the host's mods is kept: {error}"))
                }
            }
        }
    }
}
