//! A flagship leads a fleet, which takes orders as one.

use phalanx_engine::Refusal;
use phalanx_engine::math::Vec2;
use phalanx_sim::{Action, Block, FleetChange, FleetKey, Order, Quota, Selection, ShipKey};

use crate::arena::{Arena, BLUE, ISLAND, PINK, RED, assert_refused, ship_type};
use crate::campaign::{campaign, campaign_with};

impl Arena {
    /// Creates a flagship at the first planet, with some darts in its fleet.
    pub(crate) fn form_fleet(&mut self, darts: u32) -> (FleetKey, ShipKey) {
        let flag = self.one(RED, "flag", 0, 0);
        let fleet = self.ship(flag).led_fleet().unwrap();
        if darts > 0 {
            let darts = self.spawn(RED, Block::new("dart", darts, Vec2::int(200, 0)));
            self.change(fleet, FleetChange::Enlist(self.select(&darts))).unwrap();
        }
        (fleet, flag)
    }

    pub(crate) fn change(&mut self, fleet: FleetKey, change: FleetChange) -> Result<(), Refusal> {
        self.act(Action::Fleet(fleet, change))
    }

    pub(crate) fn members(&self, fleet: FleetKey) -> Vec<ShipKey> {
        self.world().fleet(fleet).unwrap().ships().map(|ship| ship.key()).collect()
    }
}

/// A fleet with one dart that is two planets away.
fn scattered(arena: &mut Arena) -> (FleetKey, ShipKey) {
    let (fleet, _) = arena.form_fleet(3);
    let straggler = arena.spawn_at(2, RED, Block::new("dart", 1, Vec2::ZERO))[0];
    arena.change(fleet, FleetChange::Enlist(arena.select(&[straggler]))).unwrap();
    (fleet, straggler)
}

#[test]
fn each_flagship_has_its_own_fleet_and_a_ship_is_in_one() {
    let mut arena = campaign();
    let fleets: Vec<_> = (0..7).map(|_| arena.form_fleet(1)).collect();
    for (&(fleet, flag), dart) in fleets.iter().zip(arena.all("dart")) {
        assert_eq!(arena.members(fleet), [flag, dart]);
        assert_eq!((arena.ship(dart).fleet(), arena.ship(dart).led_fleet()), (Some(fleet), None));
    }
    let (first, last) = (fleets[0].0, fleets[6].0);
    arena.change(last, FleetChange::Enlist(arena.select(&arena.all("dart")))).unwrap();
    arena.change(last, FleetChange::Rename("Vanguard".into())).unwrap();
    assert_eq!([first, last].map(|fleet| arena.members(fleet).len()), [1, 8]);
    assert_eq!(arena.world().fleet(last).unwrap().name(), "Vanguard");
}

#[test]
fn an_order_to_a_fleet_reaches_its_ships_wherever_they_are() {
    let mut arena = campaign();
    let (fleet, _) = scattered(&mut arena);
    let orders = [Order::Travel(arena.planet(2)), Order::Move(Vec2::int(0, 700))];
    arena.act(Action::orders(Selection::Fleet(fleet), orders)).unwrap();
    let ships = arena.members(fleet);
    arena.run_until(400, |arena| arena.are_idle(&ships));
    assert!(ships.iter().all(|&it| arena.planet_of(it) == 2));
    assert!(ships.iter().all(|&it| arena.is_near(it, 60, Vec2::int(0, 700))));
}

#[test]
fn a_fleet_attacks_with_the_ships_that_are_at_its_target_s_planet() {
    let mut arena = campaign();
    let (fleet, straggler) = scattered(&mut arena);
    let (post, goal) = (arena.one(BLUE, "post", 900, 0), Order::Move(Vec2::int(9000, 0)));
    arena.orders(&[straggler], &[goal]).unwrap();
    arena.act(Action::orders(Selection::Fleet(fleet), [Order::Attack(post)])).unwrap();
    arena.run_until(60, |arena| arena.is_gone(post));
    assert_eq!(arena.ship(straggler).order(), Some(goal));
}

#[test]
fn a_rally_gathers_a_fleet_on_its_flagship_or_is_refused_for_want_of_a_route() {
    let mut arena = campaign();
    let (fleet, straggler) = scattered(&mut arena);
    let rally = Action::orders(Selection::Fleet(fleet), [Order::Rally]);
    arena.act(rally.clone()).unwrap();
    assert_eq!(arena.follow(straggler), [2, 1, 0]);
    assert!(arena.is_near(straggler, 60, Vec2::ZERO));
    arena.change(fleet, FleetChange::Rally(Some(arena.place(ISLAND, 0, 0)))).unwrap();
    assert_refused(arena.act(rally), "no route from p0 to p4");
}

#[test]
fn scrapping_a_flagship_frees_its_ships() {
    let mut arena = campaign();
    let [(scrapped, flag), (kept, _)] = [2, 1].map(|darts| arena.form_fleet(darts));
    arena.act(Action::Scrap(arena.select(&[flag]))).unwrap();
    let fleets = arena.all("dart").into_iter().map(|dart| arena.ship(dart).fleet());
    assert!(fleets.eq([None, None, Some(kept)]) && arena.world().fleet(scrapped).is_none());
}

#[test]
fn a_fleet_whose_flagship_nobody_can_build_ends_with_its_last_ship() {
    let mut arena = campaign_with(|setup| ship_type(setup, "flag").blueprint = None);
    let (fleet, flag) = arena.form_fleet(1);
    for (ship, lasts) in [(flag, true), (arena.all("dart")[0], false)] {
        arena.destroy(ship);
        arena.run(30);
        assert_eq!(arena.world().fleet(fleet).is_some(), lasts);
    }
}

#[test]
fn a_change_that_a_fleet_cannot_take_is_refused() {
    let mut arena = campaign();
    let [(fleet, _), (_, other_flag)] = [0, 0].map(|darts| arena.form_fleet(darts));
    let [post, allied] = [arena.one(RED, "post", 0, 99), arena.one(PINK, "dart", 99, 0)];
    let complement = |quotas: &[(&str, u32)]| {
        FleetChange::Complement(quotas.iter().map(|it| Quota::new(it.0, it.1)).collect())
    };
    for (change, words) in [
        (complement(&[("dart", 21)]), "it takes 21 berths, and the fleet has 20"),
        (complement(&[("dart", 1), ("dart", 1)]), "twice"),
        (complement(&[("lance", 1)]), "needs the upgrade \"plating\""),
        (complement(&[("yard", 1)]), "no factory makes a yard"),
        (complement(&[("flag", 1)]), "no factory makes a flag"),
        (complement(&[("ghost", 1)]), "no ship type"),
        (FleetChange::Rally(Some(arena.place(0, 100_001, 0))), "±100000"),
        (FleetChange::Enlist(arena.select(&[post])), "a post cannot join"),
        (FleetChange::Enlist(arena.select(&[other_flag])), "a flag cannot join"),
        (FleetChange::Enlist(arena.select(&[allied])), "not yours"),
        (FleetChange::Rename(" ".into()), "empty"),
    ] {
        assert_refused(arena.change(fleet, change), words);
    }
    assert_refused(arena.change(FleetKey::NONE, FleetChange::Refill(false)), "no fleet");
    for action in
        [Action::Fleet(fleet, FleetChange::Refill(false)), Action::Scrap(Selection::Fleet(fleet))]
    {
        assert_refused(arena.act_for(PINK, action), "not yours");
    }
}
