//! Random player commands for a soak. Some are refused, as some of a person's would be.

use phalanx_engine::HostRng;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{
    Action, Choice, Command, Content, FactionKey, FireStance, FleetChange, FleetKey, MoveStance,
    Order, Place, PlanetView, QueueEdit, Quota, Selection, ShipSet, Site, Target, TargetKind,
    World,
};

const REACH: Fx = Fx::int(1500);

/// Returns a random command for `seat`, or `None` if the chosen kind of command has nothing to act
/// on.
pub(crate) fn random_command(world: &World, seat: u16, rng: &mut HostRng) -> Option<Command> {
    let faction = world.seats().nth(seat.into())?.key();
    let planet = any(world.planets().filter(|it| it.strength_of(faction) > 0), rng)?;
    let mut player = RandomPlayer { world, faction, planet, rng };
    if let Some(choice) = player.choice() {
        return Some(Command::Choose { faction, choice });
    }
    Some(if player.rng.chance(1, 4) {
        Command::Order {
            faction,
            planet: planet.key(),
            ships: player.ships(3),
            order: player.order()?,
        }
    } else {
        Command::Act { faction, action: player.action()? }
    })
}

fn any<T: Copy>(items: impl IntoIterator<Item = T>, rng: &mut HostRng) -> Option<T> {
    rng.pick(&Vec::from_iter(items)).copied()
}

/// A player who is looking at one planet where they have ships.
struct RandomPlayer<'a> {
    world: &'a World,
    faction: FactionKey,
    planet: PlanetView<'a>,
    rng: &'a mut HostRng,
}

impl RandomPlayer<'_> {
    /// Sometimes presses one of the buttons that mods show, if there are any.
    fn choice(&mut self) -> Option<Choice> {
        let buttons = self.world.widgets_for(Some(self.faction)).filter_map(|widget| {
            let Content::Panel(panel) = &widget.content else { return None };
            Some(panel.buttons().map(move |button| (widget, button)))
        });
        let buttons = Vec::from_iter(buttons.flatten());
        if buttons.is_empty() || !self.rng.chance(1, 4) {
            return None;
        }
        let ((widget, button), planet) = (any(buttons, self.rng)?, self.planet.key());
        let ship = any(self.planet.ships(), self.rng)?;
        let target = button.target.map(|kind| match kind {
            TargetKind::Planet => Target::Planet(planet),
            TargetKind::Point => Target::Point(Place { planet, at: ship.position() }),
            TargetKind::Ship => Target::Ship(planet, ship.key()),
        });
        Some(Choice::new(widget, button, target))
    }

    fn action(&mut self) -> Option<Action> {
        let rules = self.world.rules();
        Some(match self.rng.below(16) {
            0..=2 => Action::Orders {
                ships: self.selection(3),
                orders: self.orders(),
                queue: self.rng.chance(1, 2),
            },
            3 | 4 => {
                let types = rules.ship_types.iter().filter(|it| it.blueprint.is_some());
                Action::Build { ship: any(types, self.rng)?.name.clone(), place: self.place() }
            }
            5 => Action::Scrap(self.selection(20)),
            6 => Action::Research(self.rng.pick(&rules.upgrades)?.name.clone()),
            7 => self.trigger()?,
            8 | 9 => Action::Fleet(self.fleet()?, self.fleet_change()?),
            10 => Action::GiveShips { to: self.any_seat()?, ships: self.selection(10) },
            11 => Action::Stances {
                ships: self.selection(10),
                fire: self.rng.pick(&FireStance::NAMES).map(|it| it.1),
                movement: self.rng.pick(&MoveStance::NAMES).map(|it| it.1),
            },
            12 => {
                let edit = QueueEdit::Insert(self.rng.below(3) as u8, self.orders());
                Action::EditQueue(self.selection(3), edit)
            }
            13 => Action::EditQueue(self.selection(3), QueueEdit::Remove(self.rng.below(3) as u8)),
            14 => {
                let types = rules.ship_types.iter().filter(|it| it.blueprint.is_some());
                let ship = &any(types, self.rng)?.name;
                let sites = (0..=self.rng.below(4)).map(|_| Site::new(ship, self.point()));
                let sites = sites.collect();
                Action::BuildAll(self.planet.key(), sites)
            }
            _ => Action::GiveMetal { to: self.any_seat()?, metal: self.rng.below(500) },
        })
    }

    fn orders(&mut self) -> Vec<Order> {
        (0..=self.rng.below(3)).filter_map(|_| self.order()).collect()
    }

    fn order(&mut self) -> Option<Order> {
        Some(match self.rng.below(19) {
            0 => Order::Move(self.point()),
            1 => Order::AttackMove(self.point()),
            2 => Order::March(self.point()),
            3 => Order::Line(self.point(), self.point()),
            4 => Order::Patrol(self.point()),
            5 => Order::Attack(any(self.planet.ships(), self.rng)?.key()),
            6 => Order::Sweep,
            7 => Order::Stop,
            8 => Order::Hold,
            9 => Order::Sleep,
            10 => Order::Travel(any(self.world.planets(), self.rng)?.key()),
            11 => Order::TravelSafely(any(self.world.planets(), self.rng)?.key()),
            12 => Order::Guard(any(self.planet.ships(), self.rng)?.key()),
            13 => Order::AttackArea(self.point(), Fx::int(self.rng.between(100..=1500))),
            14 => Order::Gather(any(self.world.planets(), self.rng)?.key()),
            15 => {
                let ships = self.planet.ships_of(self.faction);
                Order::Board(any(ships.filter(|it| it.ship_type().cargo > 0), self.rng)?.key())
            }
            16 => Order::Unload,
            17 => Order::Repeat,
            _ => Order::Rally,
        })
    }

    fn trigger(&mut self) -> Option<Action> {
        let abilities = self.planet.ships_of(self.faction).flat_map(|ship| {
            let specs = ship.ship_type().behaviour_specs.iter();
            specs.filter_map(move |it| Some((ship, it.ability.as_ref()?)))
        });
        let (ship, ability) = any(abilities, self.rng)?;
        let ships = Selection::Ships(self.planet.key(), [ship.key()].into_iter().collect());
        let aim = ship.position() + self.rng.in_disc(ability.range.unwrap_or(REACH));
        Some(match ability.lock {
            Some(_) => {
                let mark = any(self.planet.ships(), self.rng)?.position();
                let aim = if self.rng.chance(1, 2) { mark } else { aim };
                Action::strike(ships, &ability.name, aim, self.rng.below(2000).into())
            }
            None => Action::Trigger { ships, ability: ability.name.clone(), aim },
        })
    }

    fn fleet_change(&mut self) -> Option<FleetChange> {
        Some(match self.rng.below(5) {
            0 => {
                let types = self.world.rules().ship_types.iter().filter(|it| it.speed > Fx::ZERO);
                let ship = &any(types, self.rng)?.name;
                FleetChange::Complement(vec![Quota::new(ship, self.rng.below(60))])
            }
            1 => FleetChange::Rally(self.rng.chance(3, 4).then(|| self.place())),
            2 => FleetChange::Refill(self.rng.chance(1, 2)),
            3 => FleetChange::Enlist(self.selection(10)),
            _ => FleetChange::Rename(format!("Fleet {}", self.rng.below(100))),
        })
    }

    /// Selects one in `share` of the player's ships at the planet, or with a chance of one in
    /// `share` a whole fleet.
    fn selection(&mut self, share: u32) -> Selection {
        match self.fleet().filter(|_| self.rng.chance(1, share)) {
            Some(fleet) => Selection::Fleet(fleet),
            None if self.rng.chance(1, 8) => {
                Selection::Scattered([(self.planet.key(), self.ships(share))].into())
            }
            None => Selection::Ships(self.planet.key(), self.ships(share)),
        }
    }

    fn ships(&mut self, share: u32) -> ShipSet {
        let ships = self.planet.ships_of(self.faction);
        ships.filter(|_| self.rng.chance(1, share)).map(|ship| ship.key()).collect()
    }

    fn fleet(&mut self) -> Option<FleetKey> {
        let own = self.world.fleets().filter(|fleet| fleet.faction() == self.faction);
        any(own.map(|fleet| fleet.key()), self.rng)
    }

    fn any_seat(&mut self) -> Option<FactionKey> {
        any(self.world.seats().map(|seat| seat.key()), self.rng)
    }

    fn place(&mut self) -> Place {
        Place { planet: self.planet.key(), at: self.point() }
    }

    fn point(&mut self) -> Vec2 {
        self.rng.in_disc(REACH)
    }
}
