//! Pilgrims walk from planet to planet, and pay the owner of each for the night.

use phalanx_engine::math::Vec2;
use phalanx_engine::{Refusal, State};
use phalanx_factions::squad;
use phalanx_mods::{LoadError, Pack};
use phalanx_sim::{Block, Execution, Faction, Order, PlanetKey, Planning, Rules, Stage};

/// The `pilgrims` kind of faction.
pub struct Pilgrims;

/// What a pack or a scenario gives each faction.
#[derive(State, Clone, Default)]
pub struct Settings {
    ship: String,
    count: u32,
    toll: u32,
}

/// Synced, so every peer pays the same tolls.
#[derive(State, Clone, Default)]
pub struct Journey {
    /// Where the caravan last paid.
    pub lodging: Option<PlanetKey>,
    /// How many tolls it has paid.
    pub tolls: u32,
}

impl Faction for Pilgrims {
    const KIND: &'static str = "pilgrims";
    type Settings = Settings;
    type Data = Journey;
    type Shared = ();
    type Command = ();
    type Memory = ();

    fn check(&self, rules: &Rules, settings: &Settings) -> Result<(), Refusal> {
        rules.require(&settings.ship).map(drop)
    }

    fn found(&self, cx: &mut Execution<'_, Self>, _: &mut Journey) -> Result<(), Refusal> {
        let home = cx.world().faction(cx.faction()).and_then(|faction| faction.home());
        let home = home.ok_or_else(|| Refusal::new("pilgrims need a home to set out from"))?;
        let Settings { ship, count, .. } = cx.settings();
        cx.spawn(home, &[Block::new(ship, count, Vec2::int(0, 600))]).map(drop)
    }

    fn stage1(&self, cx: &mut Stage<'_, Self>, journey: &mut Journey) {
        let caravan = squad::mobile(cx.world(), cx.faction());
        let Some(planet) = caravan.first().map(|leader| leader.planet()) else { return };
        if let Some(owner) = planet.owner()
            && journey.lodging.replace(planet.key()) != Some(planet.key())
        {
            cx.grant_metal(owner, cx.settings().toll);
            journey.tolls += 1;
        }
    }

    /// Only the host chooses the way, so it may use a stream of its own.
    fn plan(&self, cx: &mut Planning<'_, Self>, (): &mut ()) {
        let caravan = squad::mobile(cx.world(), cx.faction());
        let Some(group) = squad::by_planet(&caravan).next() else { return };
        if caravan.iter().all(|&ship| squad::is_idle(ship))
            && let Some(gate) = cx.host_rng().pick(group[0].planet().gates())
            && let Some(ships) = squad::select(group, |_| true)
        {
            cx.order(ships, [Order::Travel(gate.to)]);
        }
    }
}

/// Its ship, its default settings and a scenario, built into the binary.
pub fn pack() -> Result<Pack, LoadError> {
    let files: [(&str, &[u8]); 3] = [
        ("mod.toml", include_bytes!("../pack/mod.toml")),
        ("pilgrims.toml", include_bytes!("../pack/pilgrims.toml")),
        ("scenarios/pilgrimage.toml", include_bytes!("../pack/scenarios/pilgrimage.toml")),
    ];
    Pack::from_files("pilgrims", files)
}
