//! Finds the events between two snapshots that the viewer may know of.

use std::collections::BTreeSet;

use egui::Context;
use phalanx_engine::state::Value;
use phalanx_factions::dominion::Dominion;
use phalanx_sim::{
    Content, Faction, FactionKey, FactionView, FleetKey, FleetView, ObjectiveStatus, PlanetView,
    ShipKey, Standing, Widget, World,
};

use super::{Kind, Moment};
use crate::assets;
use crate::live::verdict;
use crate::look::{faction_title, words};
use crate::units::float;

/// The name of the objective with which the dominion shows a player's hack.
const HACK_WIDGET: &str = "hack";

/// The fleets that have lost their flagship, and still had other ships.
pub(super) type Remnants = BTreeSet<FleetKey>;

#[derive(Clone, Copy)]
pub(super) struct Change<'a> {
    pub(super) before: &'a World,
    pub(super) after: &'a World,
    pub(super) viewer: Option<FactionKey>,
    pub(super) is_streamed: bool,
    pub(super) sees: &'a dyn Fn(PlanetView<'_>) -> bool,
}

impl Change<'_> {
    /// The events, with the end of the match last.
    pub(super) fn moments(self, ctx: &Context, remnants: &mut Remnants) -> Vec<Moment> {
        let mut found = Vec::from_iter(self.objectives(ctx));
        found.extend(self.before.fleets().filter_map(|fleet| self.fleet(fleet, remnants)));
        found.extend(self.after.planets().filter_map(|planet| self.planet(planet)));
        found.extend(self.after.factions().filter_map(|faction| self.elimination(faction)));
        found.extend(self.ending());
        found
    }

    /// Whether a faction's events get a banner. A spectator of all sides follows every player.
    fn is_followed(self, faction: FactionKey) -> bool {
        let is_player = || self.after.seats().any(|it| it.key() == faction);
        self.viewer.map_or_else(is_player, |own| own == faction)
    }

    fn is_friend(self, faction: FactionKey) -> bool {
        self.viewer.map_or(self.is_followed(faction), |own| self.after.are_allied(own, faction))
    }

    fn name(self, faction: FactionKey) -> String {
        self.after.faction(faction).map(|it| faction_title(it.name())).unwrap_or_default()
    }

    fn planet(self, now: PlanetView<'_>) -> Option<Moment> {
        let was = self.before.planet(now.key()).filter(|was| was.owner() != now.owner())?;
        let (loser, planet) = (was.owner(), now.name());
        // A side always knows of its own planets. A stream gives a planet under fog no owner.
        let is_watched = (self.sees)(was) && (self.sees)(now);
        let taker = now.owner().filter(|&it| is_watched || self.is_friend(it));
        let moment = |kind, text| Some(Moment::new(kind, text, Some(now.key())));
        match (loser, taker) {
            (_, Some(taker)) if Some(taker) == self.viewer => {
                moment(Kind::Capture, tr!("{planet} is yours", planet))
            }
            (Some(loser), _) if Some(loser) == self.viewer => {
                moment(Kind::PlanetLost, tr!("You have lost {planet}", planet))
            }
            (Some(loser), _) if self.is_friend(loser) => {
                let text = tr!("{side} has lost {planet}", side = self.name(loser), planet);
                Some(moment(Kind::PlanetLost, text)?.quiet_if(!self.is_followed(loser)))
            }
            (_, Some(taker)) => {
                let kind = if self.is_friend(taker) { Kind::Capture } else { Kind::News };
                let text = tr!("{side} has taken {planet}", side = self.name(taker), planet);
                Some(moment(kind, text)?.quiet_if(!self.is_followed(taker)))
            }
            (Some(loser), None) if is_watched => {
                let is_own_work = self.viewer.is_some_and(|own| {
                    self.after.are_hostile(own, loser) && now.strength_of(own) > 0
                });
                let kind = if is_own_work { Kind::Success } else { Kind::News };
                let text = tr!("{side} has lost {planet}", side = self.name(loser), planet);
                Some(moment(kind, text)?.quiet_if(!is_own_work))
            }
            _ => None,
        }
    }

    fn fleet(self, was: FleetView<'_>, remnants: &mut Remnants) -> Option<Moment> {
        let (key, owner) = (was.key(), Some(was.faction()).filter(|&it| self.is_friend(it))?);
        let now = self.after.fleet(key);
        let place = now.unwrap_or(was).flagship_place();
        let planet = self.after.planet(place.planet)?;
        let [led_by, is_led_by] = [Some(was), now].map(|fleet| fleet.and_then(stored_flagship));
        // A flagship that has been given away is no loss.
        let lost = |world: &World| world.faction(owner).map(FactionView::ships_lost);
        let has_suffered = lost(self.after) > lost(self.before) || planet.threat_to(owner) > 0;
        // Scrapping a flagship disbands its fleet, which is no news to whoever did it.
        let is_at_peace = |it: PlanetView<'_>| it.threat_to(owner) == 0;
        let is_disbanded =
            now.is_none() && self.before.planet(place.planet).is_some_and(is_at_peace);
        let has_lost_flagship =
            led_by.is_some() && led_by != is_led_by && has_suffered && !is_disbanded;
        if has_lost_flagship {
            remnants.insert(key);
        } else if is_led_by.is_some() {
            remnants.remove(&key);
        }
        let is_destroyed =
            remnants.contains(&key) && has_suffered && now.is_none_or(|it| self.is_empty(it));
        let (mut fleet, at) = (words::fleet(was.name()), planet.name());
        if Some(owner) != self.viewer {
            fleet = tr!("{fleet} ({side})", fleet, side = self.name(owner));
        }
        let text = match (is_destroyed, has_lost_flagship) {
            (true, true) => tr!("{fleet} was destroyed at {at}", fleet, at),
            (true, false) => tr!("{fleet} has lost its last ship", fleet),
            (false, true) => tr!("{fleet} lost its flagship at {at}", fleet, at),
            (false, false) => return None,
        };
        remnants.retain(|&it| it != key || !is_destroyed);
        let moment = Moment::new(Kind::FleetLost, text, Some(place.planet));
        Some(Moment { at: Some(float(place.at)), ..moment }.quiet_if(!self.is_followed(owner)))
    }

    /// Whether a fleet surely has no ships. A stream may leave some of a side's ships out.
    fn is_empty(self, fleet: FleetView<'_>) -> bool {
        let is_whole = |planet: PlanetView<'_>| {
            let own = planet.strengths().find(|it| it.faction == fleet.faction());
            own.is_none_or(|own| planet.ships_of(own.faction).count() >= own.ships as usize)
        };
        fleet.ships().next().is_none() && (!self.is_streamed || self.after.planets().all(is_whole))
    }

    /// The hacks and the other objectives that have been done or have failed.
    fn objectives(self, ctx: &Context) -> impl Iterator<Item = Moment> {
        let seats = self.after.seats().map(|it| Some(it.key()));
        let audiences = seats.filter(move |_| self.viewer.is_none()).chain([self.viewer]);
        let widgets = audiences.flat_map(move |reader| {
            let all = self.after.widgets_for(reader);
            all.filter(move |it| it.audience.is_some() || reader == self.viewer)
        });
        widgets.filter_map(move |widget| self.objective(ctx, widget))
    }

    fn objective(self, ctx: &Context, widget: &Widget) -> Option<Moment> {
        let Content::Objective(objective) = &widget.content else { return None };
        let was_active = |it: &Widget| {
            (it.owner, &it.id, it.audience) == (widget.owner, &widget.id, widget.audience)
                && matches!(&it.content, Content::Objective(it) if it.status == ObjectiveStatus::Active)
        };
        let is_done = match objective.status {
            ObjectiveStatus::Active => return None,
            status => status == ObjectiveStatus::Done,
        };
        self.before.widgets_for(widget.audience).find(|it| was_active(it))?;
        let is_hack =
            widget.id == HACK_WIDGET && self.after.faction(widget.owner)?.kind() == Dominion::KIND;
        let what = words::capital(widget.fill(&assets::translate(ctx, &objective.text)));
        let (kind, text) = match (is_hack, is_done) {
            (true, true) => (Kind::Hack, tr!("Hack finished: {what}", what)),
            (true, false) => (Kind::Setback, tr!("Hack failed: {what}", what)),
            (false, true) => (Kind::Success, tr!("Done: {what}", what)),
            (false, false) => (Kind::Setback, tr!("Failed: {what}", what)),
        };
        Some(Moment::new(kind, text, objective.planet).quiet_if(!is_hack))
    }

    /// Another faction's defeat, which is no secret from anybody.
    fn elimination(self, faction: FactionView<'_>) -> Option<Moment> {
        let was = self.before.faction(faction.key())?.standing();
        let is_new = faction.standing() == Standing::Defeated && was != Standing::Defeated;
        let is_other = Some(faction.key()) != self.viewer && !faction.is_hidden();
        (is_new && is_other && self.after.winner().is_none()).then(|| {
            let kind = if self.is_friend(faction.key()) { Kind::Setback } else { Kind::Success };
            Moment::new(kind, tr!("{side} is defeated", side = self.name(faction.key())), None)
        })
    }

    fn ending(self) -> Option<Moment> {
        let ending = |world: &World| match self.viewer.and_then(|it| world.faction(it)) {
            Some(own) if own.has_resigned() || own.standing() == Standing::Defeated => {
                Some(Kind::Defeat)
            }
            Some(own) if own.standing() == Standing::Victor => Some(Kind::Victory),
            Some(_) => world.winner().map(|_| Kind::Defeat),
            None => world.winner().map(|_| Kind::Victory),
        };
        let kind = ending(self.after).filter(|_| ending(self.before).is_none())?;
        Some(Moment::new(kind, verdict(self.after, self.viewer), None))
    }
}

/// The flagship that a fleet's record names. Unlike [`FleetView::flagship`], this does not depend
/// on whether a stream has sent the ship.
fn stored_flagship(fleet: FleetView<'_>) -> Option<Value> {
    let Value::Record(fields) = fleet.fields() else { return None };
    let (_, key) = fields.into_iter().find(|(name, _)| name == "flagship")?;
    (key != Value::of(&ShipKey::NONE)).then_some(key)
}
