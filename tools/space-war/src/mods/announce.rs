//! Reporting a match's mods when the match loads and when they are reloaded.

use phalanx_netplay::Event;
use phalanx_sim::SpaceWar;

use super::{assets, cache};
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
        Some(_) => script_log::announce(
            format!("{}: reloaded {names}", crate::narration::clock(snapshot.tick())),
            false,
        ),
        None => log(format!("mods: {names}")),
    }
    // A client keeps a copy of the host's mods. A streaming client cannot, because a view has only
    // their names.
    let is_view = matches!(event, Event::Loaded { is_view: true, .. });
    let keeps_copy = !is_view && status.host_address.is_some() && status.listening.is_none();
    let (mods, is_first) = (keeps_copy.then(|| rules.mods.clone()), old.is_none());
    // A copy without its assets would not load, so it waits for them.
    assets::cache_all(&rules.mods.assets, move || match mods.as_ref().map(cache::keep) {
        Some(Ok(copies)) if is_first => copies.iter().for_each(|copy| {
            log(format!("a copy of the host's mod is in {}", copy.display()));
        }),
        Some(Err(error)) => log(format!("no copy of the host's mods is kept: {error}")),
        _ => {}
    });
}
