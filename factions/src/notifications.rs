//! Notifications for a player. They are computed from a snapshot, off the sim thread.

use phalanx_engine::Frame;
use phalanx_sim::{
    FactionKey, FactionView, FleetView, Notification, PlanetView, Shortage, SpaceWar, World,
};

use crate::squad;

/// All notifications for the player of faction `reader` at this step. Those from factions, such as
/// wave warnings, come first. They are followed by planets under attack, idle fleets, a stalled
/// economy and resignations.
pub fn notifications(
    game: &SpaceWar,
    frame: &Frame<SpaceWar>,
    reader: FactionKey,
) -> Vec<Notification> {
    let world = frame.world();
    let mut all = game.notifications(frame, reader);
    all.extend(world.planets().filter_map(|planet| attack(world, planet, reader)));
    all.extend(world.fleets().filter(|fleet| fleet.faction() == reader).filter_map(idleness));
    all.extend(stall(world, reader));
    all.extend(world.factions().filter(|faction| faction.has_resigned()).map(resignation));
    all
}

fn resignation(faction: FactionView<'_>) -> Notification {
    let text = format!("{} has resigned", faction.name());
    Notification::new("resignation", faction.key().to_string(), text)
}

fn attack(world: &World, planet: PlanetView<'_>, reader: FactionKey) -> Option<Notification> {
    let threat = planet.armed_threat_to(reader);
    (threat > 0 && squad::is_friendly(world, planet, reader)).then(|| {
        let (name, defence) = (planet.name(), planet.team_strength(reader));
        let text = format!("{name} is under attack: strength {threat} against {defence}");
        Notification::new("planet under attack", planet.key().to_string(), text).at(planet.key())
    })
}

/// A fleet is not reported as idle if it has a hold order or there are enemies at its planet.
fn idleness(fleet: FleetView<'_>) -> Option<Notification> {
    let flagship = fleet.flagship().filter(|flagship| flagship.is_finished())?;
    let planet = flagship.planet();
    (planet.armed_threat_to(fleet.faction()) == 0 && fleet.ships().all(squad::is_idle)).then(|| {
        let text = format!("{} is idle at {}", fleet.name(), planet.name());
        Notification::new("fleet idle", fleet.key().to_string(), text).at(planet.key())
    })
}

fn stall(world: &World, reader: FactionKey) -> Option<Notification> {
    let treasury = world.faction(reader)?.treasury();
    let is_full = treasury.metal_income > 0 && treasury.metal >= world.rules().economy.max_metal;
    let (subject, text) = match treasury.shortage {
        Some(Shortage::Metal) => ("metal", "your factories are waiting for metal"),
        Some(Shortage::Energy) => ("energy", "there is no energy for more ships"),
        Some(Shortage::Factories) => ("factories", "you have no factory to refill your fleets"),
        _ if is_full => ("store", "your metal store is full, and income is being lost"),
        _ => return None,
    };
    Some(Notification::new("economy stalled", subject, text))
}
