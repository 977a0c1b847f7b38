//! The freehold: a minor faction that the players can befriend. Its militia then defends their
//! planets.

use phalanx_engine::{Refusal, State};
use phalanx_sim::limits::check_name;
use phalanx_sim::{
    Button, Choice, Content, Edit, Execution, Faction, FactionKey, Meter, Panel, PanelRow,
    PlanetKey, Planning, Resource, Rules, Stage, Stance, World, within,
};

use crate::brood::{SpawnData, SpawnSettings};
use crate::fireteams::{Doctrine, Fireteams};
use crate::minor::{self, Side, Stances};
use crate::wardens::Wardens;
use crate::{squad, widgets};

/// The goodwill at which it joins the players.
pub const FRIENDSHIP: u32 = 100;
/// The name of the command of its panel's button.
pub const GIFT: &str = "gift";
const PANEL: &str = "freehold";

/// The `freehold` kind of faction.
#[derive(Clone, Copy, Debug)]
pub struct Freehold;

/// A freehold's settings.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    intensity: u8,
    side: Side,
    /// The name of its planet, and the type of its station.
    planet: String,
    station: String,
    /// The metal of one gift, and the goodwill that it earns.
    gift: u32,
    per_gift: u16,
    /// The goodwill that the players earn in a minute while they own a planet next to its own.
    per_minute: u16,
    brood: SpawnSettings,
    doctrine: Doctrine,
}

/// A freehold's synced data.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FreeholdData {
    /// Its planet, unless it stays out of the match.
    pub planet: Option<PlanetKey>,
    /// The goodwill that gifts have earned. It starts below zero on the dominion's side.
    gifts: i32,
    /// The seconds for which the players have been its neighbours.
    neighbourly_seconds: u32,
    /// Whether it is on the players' side.
    pub is_friend: bool,
    militia: SpawnData,
}

impl Faction for Freehold {
    const KIND: &'static str = "freehold";
    type Settings = Settings;
    type Data = FreeholdData;
    type Shared = ();
    type Command = ();
    type Memory = Fireteams;

    fn check(&self, rules: &Rules, settings: &Settings) -> Result<(), Refusal> {
        minor::check_intensity(settings.intensity).and(check_name(&settings.planet))?;
        if !rules.require(&settings.station)?.station {
            return Err(Refusal::invalid(format!("a {} is not a station", settings.station)));
        }
        within("per_gift", settings.per_gift, 1..=FRIENDSHIP as u16)?;
        settings.brood.check(rules).and(settings.doctrine.check())
    }

    fn found(&self, cx: &mut Execution<'_, Self>, data: &mut FreeholdData) -> Result<(), Refusal> {
        let settings = cx.settings();
        if settings.intensity > 0 {
            settings.side.stances(Stances::both(Stance::Neutral)).apply(cx)?;
            data.planet = minor::create_home(cx, &settings.planet, &settings.station, 0..=30)?;
            data.is_friend = settings.side == Side::Players;
            data.gifts = if settings.side == Side::Dominion { -(FRIENDSHIP as i32) } else { 0 };
        }
        Ok(())
    }

    fn stage1(&self, cx: &mut Stage<'_, Self>, data: &mut FreeholdData) {
        let (world, faction) = (cx.world(), cx.faction());
        let Some(planet) = data.planet.and_then(|key| world.planet(key)) else { return };
        let (settings, is_standing) = (cx.settings(), planet.owner() == Some(faction));
        if is_standing {
            settings.brood.at_intensity(settings.intensity).request_spawn_at(
                cx,
                &mut data.militia,
                planet.key(),
            );
        }
        let players = || widgets::players(world).map(|player| player.key());
        if data.is_friend || !is_standing {
            return players().for_each(|player| widgets::hide(cx, PANEL, player));
        }
        let mut owners = planet.neighbours().filter_map(|it| it.owner());
        let has_neighbour = owners.any(|owner| players().any(|player| player == owner));
        data.neighbourly_seconds = data.neighbourly_seconds.saturating_add(has_neighbour.into());
        let goodwill = data.goodwill(&settings);
        if goodwill >= i64::from(FRIENDSHIP) {
            data.is_friend = true;
            let stances = Side::Players.stances(Stances::both(Stance::Neutral));
            return stances.edits(world, faction).into_iter().for_each(|edit: Edit| cx.edit(edit));
        }
        for player in players().filter(|&player| planet.intel(player).is_some()) {
            let (content, name) =
                (Content::Panel(panel(&settings, goodwill)), planet.name().into());
            widgets::show(cx, widgets::widget(PANEL, player, content, [("planet", name)]));
        }
    }

    fn choose(
        &self,
        cx: &mut Execution<'_, Self>,
        data: &mut FreeholdData,
        _: FactionKey,
        _: &Choice,
    ) -> Result<(), Refusal> {
        let settings = cx.settings();
        if data.goodwill(&settings) >= i64::from(FRIENDSHIP) {
            return Err(Refusal::unavailable("they need no more gifts"));
        }
        data.gifts = data.gifts.saturating_add(settings.per_gift.into());
        Ok(())
    }

    fn plan(&self, cx: &mut Planning<'_, Self>, fireteams: &mut Fireteams) {
        if has_ships(cx.world(), cx.faction()) && fireteams.is_due(cx.tick()) {
            fireteams.lead(cx, cx.settings().doctrine, &Wardens);
        }
    }
}

fn has_ships(world: &World, faction: FactionKey) -> bool {
    squad::total_strength(world, faction) > 0
}

impl FreeholdData {
    fn goodwill(&self, settings: &Settings) -> i64 {
        i64::from(self.gifts)
            + i64::from(self.neighbourly_seconds) * i64::from(settings.per_minute) / 60
    }
}

fn panel(settings: &Settings, goodwill: i64) -> Panel {
    let mut meter = Meter::default();
    (meter.label, meter.value, meter.max) = ("goodwill".into(), goodwill, FRIENDSHIP.into());
    let mut gift = Button::new("Send a gift", GIFT);
    gift.description =
        "Gifts earn goodwill, and so does owning a planet next to theirs. At 100 they \
                        join you, and their militia defends your planets."
            .into();
    gift.cost.insert(Resource::METAL.into(), settings.gift);
    let mut panel = Panel::default();
    panel.title = "The people of {planet}".into();
    panel.rows = vec![PanelRow::Meter(meter), PanelRow::Button(gift)];
    panel
}
