//! Reporting a match's mods when the match loads and when they are reloaded.

use phalanx_netplay::Event;
use phalanx_sim::SpaceWar;

use super::cache;
use crate::{Status, script_log};

pub(crate) fn announce(event: &Event<SpaceWar>, status: &Status, log: fn(String)) {
    let (snapshot, before) = match event {
        Event::Loaded { snapshot, .. } => (snapshot, None),
        Event::Stepped(stepped) => (&stepped.snapshot, status.latest.as_ref()),
        _ => return,
    };
    let rules = snapshot.world().rules();
    let old = before.map(|before| before.world().rules());
    if rules.mods.packs.is_empty()
        || old.is_some_and(|old| std::ptr::eq(old, rules) || old.mods == rules.mods)
    {
        return;
    }
    script_log::forget_failures();
    let names = rules.mods.packs.iter().map(|pack| format!("{} {}", pack.name, pack.version));
    let names = Vec::from_iter(names).join(", ");
    match old {
        Some(_) => {
            script_log::announce(format!("step {}: reloaded {names}", snapshot.step()), false)
        }
        None => log(format!("mods: {names}")),
    }
    // A client keeps a copy of the host's mods. A streaming client cannot, because a view has only
    // their names.
    let is_view = matches!(event, Event::Loaded { is_view: true, .. });
    if !is_view && status.host_address.is_some() && status.listening.is_none() {
        match cache::keep(&rules.mods) {
            Ok(copies) if old.is_none() => copies.iter().for_each(|copy| {
                log(format!("a copy of the host's mod is in {}", copy.display()));
            }),
            Ok(_) => {}
            Err(error) => log(format!("no copy of the host's mods is kept: {error}")),
        }
    }
}
