//! Behaviours and a faction that exist only for tests.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::state::Dynamic;
use phalanx_engine::{Refusal, State};
use phalanx_sim::{
    Behaviour, BehaviourSpec, Block, Boost, Command, Effect, Execution, Faction, FactionKey, Hit,
    Hook, Place, PlanetKey, Rules, ShipField, ShipKey, ShipView, SpaceWar,
};

use crate::arena::{Arena, ISLAND};

pub(crate) const WIZARDS: &str = Wizards::KIND;

pub(crate) fn game() -> SpaceWar {
    crate::faction_api::game()
        .with_faction(Wizards)
        .with_behaviour(HookRecorder)
        .with_behaviour(Volatile)
        .with_behaviour(Splitter)
        .with_behaviour(TeleportAndHeal)
        .with_behaviour(Chaos)
}

pub(crate) fn behaviour_spec<B: Behaviour>(_: B, settings: B::Settings) -> BehaviourSpec {
    BehaviourSpec::new(B::NAME, Dynamic::of(&settings))
}

/// An [`Effect`] that a command or a behaviour spec can hold.
#[derive(State, Clone, Copy, Debug)]
pub(crate) enum Spell {
    Damage(Fx),
    Destroy,
    Heal(Fx),
    Teleport(Place),
    Convert(FactionKey),
    Boost { boost: Boost, ticks: u16 },
}

impl From<Spell> for Effect {
    fn from(spell: Spell) -> Self {
        match spell {
            Spell::Damage(damage) => Self::Damage(damage),
            Spell::Destroy => Self::Destroy,
            Spell::Heal(amount) => Self::Heal(amount),
            Spell::Teleport(place) => Self::Teleport(place),
            Spell::Convert(faction) => Self::Convert(faction),
            Spell::Boost { boost, ticks } => Self::Boost { boost, ticks },
        }
    }
}

/// A faction whose command applies an effect to any ship.
struct Wizards;

#[derive(State, Clone)]
pub(crate) struct Cast {
    pub(crate) planet: PlanetKey,
    pub(crate) ship: ShipKey,
    pub(crate) spell: Spell,
}

impl Faction for Wizards {
    const KIND: &'static str = "wizards";
    type Settings = ();
    type Data = ();
    type Shared = ();
    type Command = Cast;
    type Memory = ();

    fn execute(&self, cx: &mut Execution<'_, Self>, (): &mut (), it: Cast) -> Result<(), Refusal> {
        cx.affect(it.planet, it.ship, it.spell.into())
    }
}

impl Arena {
    pub(crate) fn cast(&mut self, ship: ShipKey, spell: Spell) -> Result<(), Refusal> {
        let faction = self.world().factions().find(|it| it.kind() == WIZARDS).unwrap().key();
        let cast = Cast { planet: self.ship(ship).planet().key(), ship, spell };
        self.command(&Command::Own { faction, payload: Dynamic::of(&cast) })
    }

    /// Destroys a ship, and runs the tick that removes it.
    pub(crate) fn destroy(&mut self, ship: ShipKey) {
        self.cast(ship, Spell::Destroy).unwrap();
        self.run(1);
    }
}

/// Counts each hook's calls as damage to one of the ships on the island. A field would not do:
/// two calls on one tick would both read its old value, and count as one.
pub(crate) struct HookRecorder;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Call {
    Spawn,
    Hit,
    Death,
    Arrival,
    Timer,
    Trigger,
}

impl HookRecorder {
    /// The argument of the last hook call: a hit's damage, a planet's key, or the distance to the
    /// aim point.
    pub(crate) const LAST_ARGUMENT: ShipField<'static> = ShipField::new("witness.told");

    fn note(cx: &mut Hook<'_>, call: Call, last_argument: i32) {
        let counter_ship =
            cx.world().planets().nth(ISLAND).and_then(|it| it.ships().nth(call as usize));
        if let Some(counter_ship) = counter_ship {
            cx.affect(counter_ship, Effect::Damage(Fx::ONE));
            cx.set_field(counter_ship, Self::LAST_ARGUMENT, last_argument);
        }
    }
}

impl Behaviour for HookRecorder {
    const NAME: &'static str = "witness";
    type Settings = ();

    fn on_spawn(&self, cx: &mut Hook<'_>, _: ShipView<'_>, (): &()) {
        Self::note(cx, Call::Spawn, 0);
    }

    fn on_hit(&self, cx: &mut Hook<'_>, _: ShipView<'_>, hit: Hit, (): &()) {
        Self::note(cx, Call::Hit, hit.damage.trunc());
    }

    fn on_death(&self, cx: &mut Hook<'_>, _: ShipView<'_>, (): &()) {
        Self::note(cx, Call::Death, 0);
    }

    fn on_arrival(&self, cx: &mut Hook<'_>, _: ShipView<'_>, from: PlanetKey, (): &()) {
        Self::note(cx, Call::Arrival, from.number().cast_signed());
    }

    fn on_timer(&self, cx: &mut Hook<'_>, _: ShipView<'_>, (): &()) {
        Self::note(cx, Call::Timer, 0);
    }

    fn on_trigger(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, aim: Vec2, (): &()) {
        Self::note(cx, Call::Trigger, (aim - ship.position()).length().trunc());
    }
}

/// When it dies, it destroys every ship within this distance.
pub(crate) struct Volatile;

impl Behaviour for Volatile {
    const NAME: &'static str = "volatile";
    type Settings = Fx;

    fn on_death(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, radius: &Fx) {
        for victim in cx.ships_near(ship.position(), *radius, usize::MAX, |_| true) {
            cx.affect(victim, Effect::Destroy);
        }
    }
}

/// When it dies, it asks for two ships of this type.
pub(crate) struct Splitter;

impl Behaviour for Splitter {
    const NAME: &'static str = "splitter";
    type Settings = String;

    fn check(
        &self,
        rules: &Rules,
        _: &phalanx_sim::BehaviourSpec,
        ship: &String,
    ) -> Result<(), Refusal> {
        rules.require(ship).map(drop)
    }

    fn on_death(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, offspring: &String) {
        cx.request_spawn(ship.faction(), Block::new(offspring, 2, ship.position()));
    }
}

/// When it is triggered, it teleports to the island and then heals by this much.
pub(crate) struct TeleportAndHeal;

impl Behaviour for TeleportAndHeal {
    const NAME: &'static str = "charm";
    type Settings = Fx;

    fn on_trigger(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, at: Vec2, amount: &Fx) {
        if let Some(island) = cx.world().planets().nth(ISLAND) {
            cx.affect(ship, Effect::Teleport(Place { planet: island.key(), at }));
            cx.affect(ship, Effect::Heal(*amount));
        }
    }
}

/// On every hook, it applies some of these effects to near and distant ships, and may request
/// another ship.
pub(crate) struct Chaos;

impl Chaos {
    /// It asks for no ships once there are this many, so that a test stays quick.
    const CROWD: u64 = 150;

    fn strike(cx: &mut Hook<'_>, ship: ShipView<'_>, at: Vec2, spells: &[Spell]) {
        let radius = *cx.rng().pick(&[-Fx::ONE, Fx::int(300), Fx::MAX]).unwrap();
        let mut victims = cx.enemies_near(ship.faction(), at, radius, 2);
        victims.extend(cx.world().planets().filter_map(|planet| planet.ships().last()));
        for victim in victims.into_iter().chain([ship, ship]) {
            if let Some(&spell) = cx.rng().pick(spells).filter(|_| cx.rng().chance(1, 12)) {
                cx.affect(victim, spell.into());
            }
        }
        if cx.world().ship_count() < Self::CROWD && cx.rng().chance(1, 8) {
            cx.request_spawn(ship.faction(), Block::new(&ship.ship_type().name, 1, at));
        }
    }
}

impl Behaviour for Chaos {
    const NAME: &'static str = "chaos";
    type Settings = Vec<Spell>;

    fn on_spawn(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, spells: &Vec<Spell>) {
        Self::strike(cx, ship, ship.position(), spells);
    }

    fn on_hit(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, hit: Hit, spells: &Vec<Spell>) {
        assert!(cx.world().faction(hit.by).is_some());
        Self::strike(cx, ship, ship.position(), spells);
    }

    fn on_death(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, spells: &Vec<Spell>) {
        assert_eq!(ship.hull(), Fx::ZERO);
        Self::strike(cx, ship, ship.position(), spells);
    }

    fn on_arrival(
        &self,
        cx: &mut Hook<'_>,
        ship: ShipView<'_>,
        from: PlanetKey,
        spells: &Vec<Spell>,
    ) {
        assert!(cx.world().planet(from).is_some());
        Self::strike(cx, ship, ship.position(), spells);
    }

    fn on_timer(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, spells: &Vec<Spell>) {
        Self::strike(cx, ship, ship.position(), spells);
    }

    fn on_trigger(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, aim: Vec2, spells: &Vec<Spell>) {
        Self::strike(cx, ship, aim, spells);
    }
}
