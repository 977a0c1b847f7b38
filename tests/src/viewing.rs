//! How near the truth a streaming client's picture is.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::view::Focus;
use phalanx_engine::{Pace, Workers};
use phalanx_netplay::fake::{Conditions, Harness};
use phalanx_netplay::{Client, ClientOptions, Control, Event, Host, HostOptions, Stats};
use phalanx_sim::{PlanetKey, ShipKey, SpaceWar, TICKS_PER_SECOND, World};

use crate::Subject;

/// How many of the ships nearest the camera are looked at.
const NEAREST: usize = 1000;
/// The steps that the picture is given to fill in.
const SETTLING_STEPS: u64 = 20;

/// What a client made of a match that it watched from the first seat.
pub struct Viewing {
    /// Its own figures.
    pub stats: Stats,
    /// What it received, without the transport's headers.
    pub bytes_per_second: u64,
    /// The step on which it first had every ship of the planet.
    pub filled_at: Option<u64>,
    /// For each near ship on each step that it drew: how many radii out it was, in order. One that
    /// it did not have is infinitely far.
    errors: Vec<f64>,
}

#[derive(Default)]
struct Record {
    nearest: BTreeMap<u64, Vec<(ShipKey, Vec2, Fx)>>,
    errors: Vec<f64>,
    filled_at: Option<u64>,
}

impl Viewing {
    /// Plays `subject`, with the camera on a point of its first planet.
    pub fn of(
        subject: &Subject<SpaceWar>,
        camera: Vec2,
        link: Conditions,
        workers: Workers,
    ) -> Self {
        let authority = subject.host(subject.start(), workers, Pace::Inline);
        let planet = authority.simulation().snapshot().world().planets().next();
        let planet = planet.expect("it has a planet").key();
        let host = Host::new(authority, HostOptions::new().wait(1).steps(subject.steps));
        let mut net = Harness::new(host.expect("the options are sound"), subject.seed);
        let record = Rc::new(RefCell::new(Record::default()));
        let theirs = record.clone();
        net.watch(move |_, event| theirs.borrow_mut().note(event, planet, camera));

        let (host, options) = (net.address(net.nodes()[0]), ClientOptions::new("viewer").stream());
        let client =
            Client::new(subject.game.clone(), Workers::inline(), Pace::Inline, host, options);
        let node = net.add(client.expect("the options are sound"), link);
        net.run_for(Duration::from_millis(1));
        net.control(node, Control::Look(Focus::new(planet, camera)));
        net.finish();

        let (outcome, Record { mut errors, filled_at, .. }) = (net.outcome(node), record.take());
        assert!(outcome.failure.is_none(), "{:?}", outcome.failure);
        errors.sort_by(f64::total_cmp);
        let bytes_per_second = outcome.stats.bytes_in * u64::from(TICKS_PER_SECOND) / subject.steps;
        Self { stats: outcome.stats, bytes_per_second, filled_at, errors }
    }

    /// The error, in radii, that this many thousandths of the near ships were within.
    pub fn error(&self, thousandths: usize) -> f64 {
        self.errors[(self.errors.len() - 1) * thousandths / 1000]
    }
}

impl Record {
    fn note(&mut self, event: &Event<SpaceWar>, planet: PlanetKey, camera: Vec2) {
        match event {
            Event::Stepped(stepped) => {
                self.nearest
                    .insert(stepped.turn.step, nearest(stepped.snapshot.world(), planet, camera));
            }
            Event::Viewed { snapshot, is_scope_changing, .. } => {
                let (step, shown) = (snapshot.step(), snapshot.world().planet(planet));
                self.filled_at = self.filled_at.or((!is_scope_changing).then_some(step));
                let truth = self.nearest.get(&step).filter(|_| step >= SETTLING_STEPS);
                self.errors.extend(truth.into_iter().flatten().map(|&(key, at, radius)| {
                    let gap =
                        shown.and_then(|it| it.ship(key)).map(|it| (it.position() - at).length());
                    gap.map_or(f64::INFINITY, |gap| {
                        f64::from(gap.bits()) / f64::from(radius.bits())
                    })
                }));
            }
            _ => {}
        }
    }
}

fn nearest(world: &World, planet: PlanetKey, camera: Vec2) -> Vec<(ShipKey, Vec2, Fx)> {
    let ships = world.planet(planet).into_iter().flat_map(|it| it.ships());
    let mut all = Vec::from_iter(ships.map(|it| (it.key(), it.position(), it.ship_type().radius)));
    all.sort_by_cached_key(|&(_, at, _)| (at - camera).length_squared());
    all.truncate(NEAREST);
    all
}
