//! Convoys: haulers that load at a border planet, and then carry their freight to their side's home.

use phalanx_engine::math::Fx;
use phalanx_engine::state::Dynamic;
use phalanx_engine::{Refusal, State};
use phalanx_sim::{
    Action, Block, Command, Edit, Execution, Faction, FactionKey, Notification, Notifier, Order,
    PLAYER, PlanetKey, PlanetView, Rules, ShipKey, ShipView, Stage, Stance, TICKS_PER_SECOND,
    World, within,
};

use crate::landmarks::{self, Kind};
use crate::minor::{self, Side, Stances};
use crate::roster::{Force, Roster};
use crate::{dominion, squad, widgets};

/// How far the escort stands from the haulers.
const SCATTER: Fx = Fx::int(200);

/// The `convoys` kind of faction. It has one convoy at a time.
#[derive(Clone, Copy, Debug)]
pub struct Convoys;

/// A convoy faction's settings.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// A convoy has this many haulers.
    intensity: u8,
    side: Side,
    hauler: String,
    /// The strength of the escort at the usual intensity, and its ships.
    escort: u32,
    ships: Roster,
    /// The seconds from the end of one convoy to the start of the next, and that each takes to load.
    seconds: u16,
    loading: u16,
    /// What each hauler that arrives gives: `metal` to a player, and `alert` to a dominion.
    metal: u32,
    alert: u16,
}

/// A convoy faction's synced data.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConvoyData {
    /// The convoy that is loading or under way.
    pub convoy: Option<Convoy>,
    /// How many haulers have arrived.
    pub delivered: u32,
    /// The tick on which the last convoy ended.
    ended_at: u64,
}

/// One convoy.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Convoy {
    /// Where it loads.
    pub from: PlanetKey,
    /// Where it goes.
    pub to: PlanetKey,
    /// The tick on which it leaves.
    pub leaves_at: u64,
    /// The hauler that the players' markers are on.
    marked: ShipKey,
}

/// The command that creates a convoy.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct StartConvoy {
    from: PlanetKey,
    to: PlanetKey,
    /// The haulers come first.
    blocks: Vec<Block>,
}

impl Faction for Convoys {
    const KIND: &'static str = "convoys";
    type Settings = Settings;
    type Data = ConvoyData;
    type Shared = ();
    type Command = StartConvoy;
    type Memory = ();

    fn check(&self, rules: &Rules, settings: &Settings) -> Result<(), Refusal> {
        minor::check_intensity(settings.intensity)?;
        if !rules.require(&settings.hauler)?.can_be_carried() {
            return Err(Refusal::invalid(format!("a {} cannot be a hauler", settings.hauler)));
        }
        within("seconds", settings.seconds, 1..=36_000)?;
        settings.ships.check_mobile("ships", rules)
    }

    fn found(&self, cx: &mut Execution<'_, Self>, _: &mut ConvoyData) -> Result<(), Refusal> {
        let alone = Stances { players: Stance::Hostile, dominion: Stance::Neutral };
        cx.settings().side.stances(alone).apply(cx)
    }

    fn stage1(&self, cx: &mut Stage<'_, Self>, data: &mut ConvoyData) {
        let settings = cx.settings();
        match data.convoy {
            Some(convoy) => convoy.advance(cx, &settings, data),
            None if settings.intensity > 0
                && cx.tick() >= after(data.ended_at, settings.seconds) =>
            {
                data.ended_at = cx.tick();
                StartConvoy::plan(cx, &settings).iter().for_each(|start| cx.request_own(start));
            }
            None => {}
        }
    }

    fn keys_needed(&self, world: &World, _: FactionKey, start: &StartConvoy) -> u32 {
        Block::keys_needed(world.rules(), &start.blocks)
    }

    fn execute(
        &self,
        cx: &mut Execution<'_, Self>,
        data: &mut ConvoyData,
        StartConvoy { from, to, blocks }: StartConvoy,
    ) -> Result<(), Refusal> {
        let marked = cx.spawn(from, &blocks)?.first().copied().unwrap_or_default();
        let leaves_at = after(cx.tick(), cx.settings().loading);
        data.convoy = Some(Convoy { from, to, leaves_at, marked });
        Ok(())
    }

    fn notify(&self, cx: &mut Notifier<'_, Self>) {
        let Some(convoy) = cx.data().convoy.filter(|it| cx.tick() < it.leaves_at) else { return };
        let Some(planet) = cx.world().planet(convoy.from) else { return };
        let hauler = cx.settings().hauler;
        if !planet.ships_of(cx.faction()).any(|ship| ship.ship_type().name == hauler) {
            return;
        }
        let text = format!("a convoy is loading at {}", planet.name());
        let notification = Notification::new("convoy", convoy.marked.to_string(), text);
        cx.tell(notification.at(convoy.from).due(convoy.leaves_at));
    }
}

fn after(tick: u64, seconds: u16) -> u64 {
    tick.saturating_add(u64::from(seconds) * u64::from(TICKS_PER_SECOND))
}

impl StartConvoy {
    /// Picks a planet of the convoy's side that is next to, or else nearest to, the other side.
    fn plan(cx: &mut Stage<'_, Convoys>, settings: &Settings) -> Option<Self> {
        let (world, faction) = (cx.world(), cx.faction());
        let is_patron = |key: FactionKey| {
            world.faction(key).is_some_and(|it| match settings.side {
                Side::Players => it.kind() == PLAYER && !it.is_in_reserve(),
                Side::Nobody | Side::Dominion => minor::is_dominion(it),
            })
        };
        let to = world.factions().filter(|it| is_patron(it.key())).find_map(|it| it.home())?;
        let is_start = |it: PlanetView<'_>| {
            it.key() != to && it.owner().is_some_and(is_patron) && it.armed_threat_to(faction) == 0
        };
        let is_hostile =
            |it: PlanetView<'_>| it.owner().is_some_and(|it| world.are_hostile(faction, it));
        let border = world.planets().filter(|&it| is_start(it) && it.neighbours().any(is_hostile));
        let from = cx.rng().pick(&Vec::from_iter(border)).copied();
        let from = from.or_else(|| squad::nearest(world, to, is_start))?;

        let at = landmarks::free_spot(from, cx.rng());
        let strength = minor::at_intensity(settings.escort, settings.intensity);
        let force = Force::new(strength.into(), 0, at, SCATTER);
        let haulers = Block::new(&settings.hauler, settings.intensity.into(), at);
        let escort = settings.ships.mixed(world.rules(), cx.rng(), force);
        let blocks = [haulers].into_iter().chain(escort).map(Block::asleep).collect();
        Some(Self { from: from.key(), to, blocks })
    }
}

impl Convoy {
    fn advance(self, cx: &mut Stage<'_, Convoys>, settings: &Settings, data: &mut ConvoyData) {
        let (world, faction) = (cx.world(), cx.faction());
        let ships = squad::mobile(world, faction);
        let is_hauler = |ship: &ShipView<'_>| ship.ship_type().name == settings.hauler;
        let hauler = ships.iter().copied().find(is_hauler);
        if let Some(hauler) = hauler.filter(|_| cx.tick() < self.leaves_at) {
            let raiders = widgets::players(world).filter(|it| world.are_hostile(faction, it.key()));
            for player in raiders.filter(|_| hauler.key() == self.marked) {
                landmarks::mark(cx, player.key(), hauler, Kind::Convoy, String::new());
            }
            return;
        }
        if widgets::players(world).any(|it| landmarks::is_known(cx, self.marked, it.key())) {
            cx.edit(landmarks::unmark(self.marked));
        }
        for group in squad::by_planet(&ships) {
            let has_arrived = group[0].planet().key() == self.to;
            let is_astray = |it: ShipView<'_>| !matches!(it.order(), Some(Order::TravelSafely(_)));
            let Some(ships) = squad::select(group, is_astray) else { continue };
            if !has_arrived && (hauler.is_some() || cx.tick() >= self.leaves_at) {
                cx.order(ships, [Order::TravelSafely(self.to)]);
            } else if has_arrived {
                let haulers = group.iter().filter(|it| is_hauler(it) && is_astray(**it)).count();
                self.deliver(cx, settings, haulers as u32);
                data.delivered = data.delivered.saturating_add(haulers as u32);
                cx.request(Command::Act { faction, action: Action::Scrap(ships) });
            }
        }
        if ships.is_empty() {
            (data.convoy, data.ended_at) = (None, cx.tick());
        }
    }

    fn deliver(self, cx: &mut Stage<'_, Convoys>, settings: &Settings, haulers: u32) {
        let owner = cx.world().planet(self.to).and_then(PlanetView::owner);
        match (settings.side, owner) {
            (Side::Players, Some(owner)) if cx.world().are_allied(cx.faction(), owner) => {
                cx.grant_metal(owner, settings.metal.saturating_mul(haulers));
            }
            (Side::Dominion, _) if haulers > 0 => {
                let argument = Dynamic::of(&(i64::from(settings.alert) * i64::from(haulers)));
                cx.edit(Edit::Emit { name: dominion::ALERT_EVENT.into(), argument });
            }
            _ => {}
        }
    }
}
