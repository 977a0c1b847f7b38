//! The last stand: when the throne is damaged, the garrisons around it leave their planets to save it.

use phalanx_sim::{Notification, Notifier, Order, PlanetView, Stage};

use super::personality::LastStand;
use super::{Dominion, DominionData, Settings, garrisons, waves};
use crate::roster::percent_of;
use crate::squad;

pub(super) fn make_if_due(
    cx: &mut Stage<'_, Dominion>,
    settings: &Settings,
    data: &mut DominionData,
) {
    let (world, faction) = (cx.world(), cx.faction());
    let plan @ LastStand { hops, guard } = settings.personality(data).last_stand;
    let home = world.faction(faction).and_then(|own| world.planet(own.home()?));
    let Some(home) = home.filter(|_| !data.makes_last_stand && plan != LastStand::default()) else {
        return;
    };
    let throne = Some(home).filter(|it| !it.is_dormant()).and_then(PlanetView::station);
    if throne.is_none_or(|throne| throne.hull() == throne.stats().hull) {
        return;
    }
    data.makes_last_stand = true;
    let routes = world.routes_to(home.key());
    let is_near = |it: &PlanetView<'_>| {
        it.key() != home.key() && routes.hops(it.key()).is_some_and(|it| it <= u32::from(hops))
    };
    for planet in world.planets().filter(is_near) {
        if let Some(ships) = squad::select(&squad::mobile_at(planet, faction), |_| true) {
            cx.order(ships, [Order::Travel(home.key()), Order::Sweep]);
        }
    }
    let quota = data.quotas.get(&home.key()).copied().unwrap_or(0);
    let strength = percent_of(garrisons::full_strength(cx, settings, data, quota), guard);
    waves::launch(cx, settings, data, home.key(), strength);
}

pub(super) fn warn(cx: &mut Notifier<'_, Dominion>, data: &DominionData) {
    let own = cx.world().faction(cx.faction()).filter(|_| data.makes_last_stand);
    let Some((own, home)) = own.and_then(|own| Some((own, cx.world().planet(own.home()?)?))) else {
        return;
    };
    if home.owner() == Some(own.key()) && home.team_strength(cx.reader()) > 0 {
        let text = format!("{} makes its last stand at {}", own.name(), home.name());
        cx.tell(Notification::new("last stand", own.name(), text).at(home.key()));
    }
}
