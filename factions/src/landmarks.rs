//! Landmarks: the structures that make one planet worth more than another. A player learns of one by
//! seeing its planet, and then keeps a marker on it. The bot reads the same markers.

use std::ops::RangeInclusive;

use phalanx_engine::SimRng;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{
    Colour, Content, Edit, Faction, FactionKey, Marker, Place, PlanetKey, PlanetView, ShipKey,
    ShipView, Stage, World,
};

use crate::widgets;

/// The tag of the ship types that are landmarks. New ones go to planets that have the fewest.
pub const TAG: &str = "landmark";
/// A landmark stands this far from its planet's centre, which is outside the garrison.
const DISTANCE: Fx = Fx::int(2_700);
/// The name of the marker's value that holds the landmark's kind.
const KIND: &str = "landmark";

/// What a landmark is good for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Whoever takes its planet gets a flagship.
    Derelict,
    /// Whoever takes its planet gets an upgrade.
    Vault,
    /// Whoever takes its planet gets a factory.
    Factory,
    /// Destroying it lowers the alert level.
    Relay,
    /// Destroying it stops waves.
    WaveGate,
    /// Destroying it weakens the throne.
    Shield,
    /// Destroying it stops reinforcements.
    Muster,
    /// A ship line can be stolen from it.
    Archive,
    /// Destroying it pays a bounty.
    Convoy,
}

const PRIZE: u32 = 0xff_d0_50;
const TARGET: u32 = 0xff_70_60;
const SECRET: u32 = 0x70_e0_d0;

/// Each kind's name, its marker's colour, and its marker's label.
#[rustfmt::skip]
const KINDS: [(Kind, &str, u32, &str); 9] = [
    (Kind::Derelict, "derelict", PRIZE, "{name}: take the planet for a flagship and {detail}"),
    (Kind::Vault, "vault", PRIZE, "{name}: take the planet for {detail}"),
    (Kind::Factory, "factory", PRIZE, "{name}: take the planet for its metal and factory"),
    (Kind::Relay, "relay", TARGET, "{name}: destroy it to lower the alert ({detail})"),
    (Kind::WaveGate, "wave gate", TARGET, "{name}: destroy it to stop its waves (alert {detail})"),
    (Kind::Shield, "shield", TARGET, "{name}: destroy it to weaken the throne (alert {detail})"),
    (Kind::Muster, "muster", TARGET, "{name}: destroy it to stop its reinforcements (alert {detail})"),
    (Kind::Archive, "archive", SECRET, "{name}: hack it from next door to steal {detail}"),
    (Kind::Convoy, "convoy", SECRET, "convoy: destroy its haulers for a bounty"),
];

/// A landmark that a player knows of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Landmark {
    /// What it is good for.
    pub kind: Kind,
    /// Where it is.
    pub place: Place,
}

impl Kind {
    /// Whether it goes to whoever takes its planet.
    pub fn is_prize(self) -> bool {
        matches!(self, Self::Derelict | Self::Vault | Self::Factory)
    }
}

/// The landmarks that the player of `faction` knows of.
pub fn known(world: &World, faction: FactionKey) -> Vec<Landmark> {
    let markers = world.widgets_for(Some(faction)).filter_map(|widget| {
        let Content::Marker(marker) = &widget.content else { return None };
        let name = widget.values.get(KIND)?;
        Some(Landmark { kind: KINDS.iter().find(|it| it.1 == name)?.0, place: marker.place })
    });
    markers.collect()
}

/// Whether a player has been shown the faction's marker on this ship.
pub fn is_known<F: Faction>(cx: &Stage<'_, F>, ship: ShipKey, player: FactionKey) -> bool {
    widgets::find(cx, &id_of(ship), Some(player)).is_some()
}

/// Marks a ship for each player who has explored its planet. `detail` completes the label.
pub fn mark_if_explored<F: Faction>(
    cx: &mut Stage<'_, F>,
    ship: ShipView<'_>,
    kind: Kind,
    detail: impl Fn() -> String,
) {
    for player in widgets::players(cx.world()).map(|player| player.key()) {
        if ship.planet().intel(player).is_some() && !is_known(cx, ship.key(), player) {
            mark(cx, player, ship, kind, detail());
        }
    }
}

/// Marks a ship for one player, whether or not they have explored its planet.
pub fn mark<F: Faction>(
    cx: &mut Stage<'_, F>,
    player: FactionKey,
    ship: ShipView<'_>,
    kind: Kind,
    detail: String,
) {
    let (_, name, colour, label) = KINDS[kind as usize];
    let mut marker = Marker::new(Place { planet: ship.planet().key(), at: ship.position() });
    (marker.label, marker.colour) = (label.into(), Some(Colour::Rgb(colour)));
    marker.radius = ship.ship_type().radius * 2;
    let values = [(KIND, name.into()), ("name", ship.ship_type().name.clone()), ("detail", detail)];
    widgets::show(cx, widgets::widget(id_of(ship.key()), player, Content::Marker(marker), values));
}

/// The edit that takes the marker on a ship away from all players.
pub fn unmark(ship: ShipKey) -> Edit {
    Edit::Hide { id: id_of(ship), audience: None }
}

fn id_of(ship: ShipKey) -> String {
    format!("landmark {}", ship.number())
}

/// Picks a place for a new landmark, at a planet that is `wanted` and is nobody's home.
///
/// The planets are ranked by their distance from the players' homes, and `depth` is the part of
/// that ranking to pick from, in percent.
pub fn pick_place(
    world: &World,
    rng: &mut SimRng,
    depth: RangeInclusive<u8>,
    wanted: impl Fn(PlanetView<'_>) -> bool,
) -> Option<Place> {
    let mut planets = by_distance(world, rng);
    planets.retain(|&planet| wanted(planet));
    let rank = |percent: &u8| planets.len().saturating_sub(1) * usize::from(*percent) / 100;
    let (first, last) = (rank(depth.start()), rank(depth.end()));
    let planets = planets.get_mut(first..=last)?;
    rng.shuffle(planets);
    let planet = *planets.iter().min_by_key(|&&planet| landmarks_at(planet).count())?;
    Some(Place { planet: planet.key(), at: free_spot(planet, rng) })
}

/// The planets that are nobody's home, the nearest to a player's home first. The seed breaks ties.
fn by_distance<'a>(world: &'a World, rng: &mut SimRng) -> Vec<PlanetView<'a>> {
    let homes = world.seats().take(1).chain(widgets::players(world)).filter_map(|it| it.home());
    let routes = Vec::from_iter(homes.map(|home| world.routes_to(home)));
    let hops = |key: PlanetKey| routes.iter().filter_map(|it| it.hops(key)).min();
    let is_free = |it: &PlanetView<'_>| world.factions().all(|own| own.home() != Some(it.key()));
    let mut planets = Vec::from_iter(world.planets().filter(is_free));
    rng.shuffle(&mut planets);
    planets.sort_by_cached_key(|planet| hops(planet.key()).unwrap_or(u32::MAX));
    planets
}

fn landmarks_at(planet: PlanetView<'_>) -> impl Iterator<Item = ShipView<'_>> {
    let runs =
        planet.ship_runs().filter(|it| it.first().ship_type().tags.iter().any(|it| it == TAG));
    runs.flat_map(|run| run.ships())
}

/// A point near the edge of a planet, as far as possible from its wormholes and landmarks.
pub fn free_spot(planet: PlanetView<'_>, rng: &mut SimRng) -> Vec2 {
    let distance = planet.radius().map_or(DISTANCE, |radius| DISTANCE.min(radius - radius / 8));
    let gates = planet.gates().iter().map(|gate| gate.at);
    let taken = Vec::from_iter(gates.chain(landmarks_at(planet).map(ShipView::position)));
    let spots = [(); 3].map(|()| rng.angle().at(distance));
    let room = |spot: &Vec2| taken.iter().map(|&it| (it - *spot).length_squared()).min();
    spots.into_iter().max_by_key(room).unwrap_or_default()
}
