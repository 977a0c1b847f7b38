//! Turning what the player does into commands.

use egui::Pos2;
use phalanx_engine::math::Fx;
use phalanx_engine::{GameCommand, State};
use phalanx_netplay::Control;
use phalanx_sim::limits::MAX_COORDINATE;
use phalanx_sim::{
    Ability, Action, Choice, Command, FactionKey, FleetChange, FleetKey, Order, Place, PlanetKey,
    QueueEdit, ShipView, Target, TargetKind, World,
};

use super::choice::Part;
use super::pending::Intent;
use super::queue::Queueing;
use super::scene::Goal;
use super::{Play, UiRequest, sites, trails};
use crate::look;
use crate::settings::Layout;
use crate::sound::Cue;
use crate::units::{exact, float};

/// The radius of an area to attack that is clicked, and not dragged.
pub(super) const AREA_RADIUS: f32 = 500.0;

/// What the next click on the world will do.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Aim {
    AttackMove,
    March,
    Patrol,
    AttackArea,
    Guard,
    Gather,
    Board,
    Build(String),
    /// A saved layout, and its name.
    Layout(String, Layout),
    Ability(String),
    RallyPoint(FleetKey),
    Ping,
    Inspect,
    /// A mod's button that needs a target, and its label.
    Choice(Box<Choice>, String),
}

impl Aim {
    pub(super) fn prompt(&self) -> String {
        match self {
            Self::AttackMove => tr!("Click where to attack").into(),
            Self::March => tr!("Click where to march").into(),
            Self::Patrol => tr!("Click where to patrol to").into(),
            Self::AttackArea => {
                tr!("Drag from the centre of the area to attack to its edge").into()
            }
            Self::Guard => tr!("Click the ship to guard").into(),
            Self::Gather => {
                tr!("Click the wormhole, or the planet on the map, to enter together").into()
            }
            Self::Board => tr!("Click the transport to board").into(),
            Self::Build(ship) => tr!("Click where to build the {ship}, or drag a row", ship),
            Self::Layout(name, _) => tr!("Click where to build {name}, or drag to turn it", name),
            Self::Ability(name) => tr!("Click where to aim {name}", name),
            Self::RallyPoint(_) => tr!("Click where new ships should gather").into(),
            Self::Ping => tr!("Click what to show your team").into(),
            Self::Inspect => tr!("Click a ship, or else its planet").into(),
            Self::Choice(choice, label) => match choice.button.target {
                Some(TargetKind::Planet) => tr!("{label}: click a planet, or press Escape", label),
                Some(TargetKind::Ship) => tr!("{label}: click a ship, or press Escape", label),
                _ => tr!("{label}: click a place, or press Escape", label),
            },
        }
    }
}

impl Play {
    /// Carries out an aim at a point of the planet in view. If orders are being added to the end of
    /// the queue, the aim stays active.
    pub(super) fn fire(&mut self, world: &World, aim: Aim, at: Pos2, queueing: Queueing) {
        let place = Place { planet: self.planet, at: exact(at) };
        match &aim {
            Aim::AttackMove => self.order_here(world, Order::AttackMove(place.at), queueing),
            Aim::March => self.order_here(world, Order::March(place.at), queueing),
            Aim::Patrol => self.order_here(world, Order::Patrol(place.at), queueing),
            Aim::AttackArea => self.order_here(world, attack_area(at, AREA_RADIUS), queueing),
            Aim::Guard | Aim::Gather | Aim::Board => match self.aimed_order(world, &aim, at) {
                Ok(order) => self.order(world, None, &[order], queueing),
                Err(why) => {
                    self.aim = Some(aim);
                    return self.refuse(why);
                }
            },
            Aim::Layout(_, layout) => {
                if !self.build_all(world, layout.sites(at, 0.0)) {
                    self.aim = Some(aim);
                    return;
                }
            }
            Aim::Build(ship) => {
                if let Some(Err(why)) = self.viewer.map(|own| world.check_build(own, ship, place)) {
                    self.aim = Some(aim);
                    return self.refuse(why.to_string());
                }
                self.act(Action::Build { ship: ship.clone(), place });
            }
            Aim::Ability(name) => self.aim_ability(world, name, at),
            Aim::RallyPoint(fleet) => {
                self.act(Action::Fleet(*fleet, FleetChange::Rally(Some(place))))
            }
            Aim::Ping => self.control(Control::Signal(place.to_bytes())),
            Aim::Inspect => self.inspect(at),
            Aim::Choice(choice, _) => {
                let ship = world.planet(self.planet).and_then(|planet| self.ship_at(planet, at));
                let target = match (choice.button.target, ship) {
                    (Some(TargetKind::Planet), _) => Target::Planet(self.planet),
                    (Some(TargetKind::Ship), Some(ship)) => Target::Ship(self.planet, ship.key()),
                    (Some(TargetKind::Ship), None) => {
                        self.aim = Some(aim);
                        return self.refuse(tr!("there is no ship there").into());
                    }
                    _ => Target::Point(place),
                };
                self.make_choice(world, choice, Some(target));
            }
        }
        self.aim = Some(aim).filter(|_| queueing == Queueing::Last);
    }

    /// Carries out an aim for a drag. One that has no use for a drag takes it as a click at its end.
    pub(super) fn fire_drag(
        &mut self,
        world: &World,
        aim: Aim,
        [from, to]: [Pos2; 2],
        queueing: Queueing,
    ) {
        let is_done = match sites::planned(world, &aim, Some(from), to) {
            Some(sites) => self.build_all(world, sites),
            None if aim == Aim::AttackArea => {
                self.order_here(world, attack_area(from, from.distance(to)), queueing);
                true
            }
            None => return self.fire(world, aim, to, queueing),
        };
        self.aim = Some(aim).filter(|_| !is_done || queueing == Queueing::Last);
    }

    /// The order that an aim at a ship or a wormhole gives for a click at this point.
    pub(super) fn aimed_order(&self, world: &World, aim: &Aim, at: Pos2) -> Result<Order, String> {
        let planet = world.planet(self.planet);
        let ship = planet.and_then(|planet| self.ship_at(planet, at));
        match aim {
            Aim::Guard => {
                let is_ally = |it: &ShipView<'_>| {
                    self.viewer.is_some_and(|own| world.are_allied(own, it.faction()))
                };
                let ward =
                    ship.filter(is_ally).ok_or(tr!("click a ship of yours or of an ally's"))?;
                Ok(Order::Guard(ward.key()))
            }
            Aim::Board => self.boarding(world, ship),
            _ => {
                let gate = planet.and_then(|planet| self.gate_at(planet, at));
                Ok(Order::Gather(
                    gate.ok_or(tr!("click a wormhole, or a planet on the galaxy map"))?.to,
                ))
            }
        }
    }

    /// The order to board `ship`, or the reason that none of the selected ships can.
    pub(super) fn boarding(
        &self,
        world: &World,
        ship: Option<ShipView<'_>>,
    ) -> Result<Order, String> {
        let transport = ship
            .filter(|it| Some(it.faction()) == self.viewer && it.ship_type().cargo > 0)
            .ok_or(tr!("click a transport of yours"))?;
        let carried = self.chosen.kinds(world).filter(|it| it.can_be_carried());
        match carried.map(|it| it.berths()).min() {
            None => Err(tr!("none of the selected ships can be carried").into()),
            Some(_) if !transport.is_finished() => Err(tr!("that transport is being built").into()),
            Some(least) if least > transport.free_berths() => {
                Err(tr!("that transport is full").into())
            }
            Some(_) => Ok(Order::Board(transport.key())),
        }
    }

    fn aim_ability(&mut self, world: &World, name: &str, at: Pos2) {
        let mut all = self.abilities(world).into_iter().map(|(_, ability)| ability);
        let Some(ability) = all.find(|it| it.name == name) else {
            return self.refuse(tr!("none of the selected ships has {name}", name));
        };
        // Use the ship's simulated position. The drawn position is interpolated between two steps,
        // and the host can look up only whole steps.
        let picked = world.planet(self.planet).and_then(|planet| self.ship_at(planet, at));
        let at = picked.filter(|_| ability.lock.is_some()).map_or(exact(at), ShipView::position);
        self.trigger(ability, Place { planet: self.planet, at });
    }

    /// Triggers an ability. It is aimed at one planet, so only the selected ships there use it.
    pub(super) fn trigger(&mut self, ability: &Ability, Place { planet, at: aim }: Place) {
        let name = ability.name.clone();
        match self.chosen.parts.iter().find(|part| part.planet == planet).map(Part::selection) {
            Some(ships) if ability.lock.is_some() => {
                self.act(Action::strike(ships, name, aim, self.snapshot.step()))
            }
            Some(ships) => self.act(Action::Trigger { ships, ability: name, aim }),
            None => self.refuse(tr!("none of the selected ships is at this planet").into()),
        }
    }

    /// Gives an order that targets a point or a ship at the planet in view. Selected ships at other
    /// planets travel here first.
    pub(super) fn order_here(&mut self, world: &World, order: Order, queueing: Queueing) {
        self.order(world, Some(self.planet), &[order], queueing);
    }

    /// Gives orders to the selected ships. If `at` names a planet, they travel there first.
    pub(super) fn order(
        &mut self,
        world: &World,
        at: Option<PlanetKey>,
        orders: &[Order],
        queueing: Queueing,
    ) {
        let queueing =
            if orders == [Order::Stop] { Queueing::Replace } else { self.queueing_for(queueing) };
        let queue = match queueing {
            Queueing::First => return self.insert_orders(world, at, orders),
            other => other == Queueing::Last,
        };
        if let [Order::Board(key)] = *orders
            && let Some(transport) = world.ship(key)
            && self.chosen.at(transport.planet().key()).contains(&key)
        {
            return self.board_together(world, transport, queue);
        }
        let mut selections = self.chosen.selections();
        let is_several = selections.len() > 1;
        // Each command makes a formation of its own, and several would stand on the same ground.
        if is_several && orders.iter().any(|&it| trails::point(it).is_some()) {
            let parts = self.chosen.parts.clone();
            selections = vec![(Part::joint_selection(&parts), parts)];
        }
        for (ships, parts) in selections {
            let is_elsewhere =
                |&at: &PlanetKey| parts.iter().any(|it| self.end_of(world, it, queue) != at);
            let travel = at.filter(is_elsewhere).map(Order::Travel);
            let mut orders = Vec::from_iter(travel.into_iter().chain(orders.iter().copied()));
            // The host would refuse this journey, and these ships would go on with their old one.
            if let [Order::Travel(to) | Order::TravelSafely(to)] = orders[..]
                && is_several
                && !queue
                && !is_elsewhere(&to)
            {
                orders = vec![Order::Stop];
            }
            self.give_orders(world, Action::Orders { ships, orders, queue }, parts);
        }
    }

    /// Gives orders to some of the selected ships, as one formation.
    pub(super) fn order_parts(
        &mut self,
        world: &World,
        parts: Vec<Part>,
        orders: Vec<Order>,
        queue: bool,
    ) {
        let ships = Part::joint_selection(&parts);
        self.give_orders(world, Action::Orders { ships, orders, queue }, parts);
    }

    /// Sends an action that changes the orders of `parts`, and starts their sprites moving.
    pub(super) fn give_orders(&mut self, world: &World, action: Action, parts: Vec<Part>) {
        let first = self.pending.all().len();
        self.give(Intent::Act(action), parts);
        self.predict(world, first);
    }

    /// The planet at which the ships of `part` will be when a new order begins.
    fn end_of(&self, world: &World, part: &Part, queue: bool) -> PlanetKey {
        let orders =
            part.sample(world, 1).filter(|_| queue).flat_map(|ship| self.pending.orders_of(ship));
        orders
            .filter_map(|order| final_planet(world, self.viewer, order))
            .last()
            .unwrap_or(part.planet)
    }

    pub(super) fn act(&mut self, action: Action) {
        self.give(Intent::Act(action), Vec::new());
    }

    pub(super) fn give(&mut self, intent: Intent, parts: Vec<Part>) {
        let (Some(faction), Some(seat)) = (self.viewer, self.seat) else {
            return self.refuse(tr!("you are only watching").into());
        };
        // One click can make a command for each selected fleet.
        let cue = (if parts.is_empty() { Cue::Build } else { Cue::Order }, 1.0);
        if !self.cues.contains(&cue) {
            self.cues.push(cue);
        }
        let act = match &intent {
            Intent::Act(action) => Command::Act { faction, action: action.clone() },
            Intent::Choose(choice) => Command::Choose { faction, choice: (**choice).clone() },
        };
        let command = if seat.is_lent {
            GameCommand::play_for(seat.number, &act)
        } else {
            GameCommand::play(&act)
        };
        self.pending.add(command.clone(), intent, parts, self.now);
        self.requests.push(UiRequest::Command(command));
    }

    /// Starts the visible ships' sprites moving on their pending orders, from pending command
    /// `first` onward.
    pub(super) fn predict(&mut self, world: &World, first: usize) {
        let Some(planet) = world.planet(self.planet).filter(|_| !self.snapshot.is_paused()) else {
            return;
        };
        for awaited in &self.pending.all()[first..] {
            let Some(
                Action::Orders { orders, queue: false, .. }
                | Action::EditQueue(_, QueueEdit::Insert(0, orders)),
            ) = awaited.action()
            else {
                continue;
            };
            let Some(part) = awaited.parts.iter().find(|part| part.planet == self.planet) else {
                continue;
            };
            let Some(&order) = orders.iter().find(|&&it| destination(it) != Some(self.planet))
            else {
                continue;
            };
            let goal = match order {
                Order::Line(a, b) => Some(Goal::Line(float(a), float(b))),
                Order::Attack(ship) | Order::Guard(ship) | Order::Board(ship) => {
                    let seen = planet.ship(ship).filter(|&it| self.sees_ship(it));
                    seen.map(|it| Goal::point(float(it.position())))
                }
                Order::Stop | Order::Hold => Some(Goal::Stay),
                _ => {
                    let exit = || trails::exit(planet, self.viewer, order).map(|it| float(it.at));
                    trails::point(order).or_else(exit).map(Goal::point)
                }
            };
            goal.into_iter().for_each(|goal| self.scene.steer(&part.ships, goal, self.now));
        }
    }

    pub(super) fn refuse(&mut self, why: String) {
        self.banner = Some((look::words::capital(crate::text::refusal(&why)), self.now));
        self.cues.push((Cue::Refusal, 1.0));
    }

    pub(super) fn control(&mut self, control: Control) {
        self.requests.push(UiRequest::Control(control));
    }
}

fn attack_area(centre: Pos2, radius: f32) -> Order {
    Order::AttackArea(
        exact(centre),
        Fx::int((radius.round() as i32).clamp(1, MAX_COORDINATE.trunc())),
    )
}

/// The planet that an order leads to.
pub(super) fn destination(order: Order) -> Option<PlanetKey> {
    match order {
        Order::Travel(to) | Order::TravelSafely(to) | Order::Gather(to) => Some(to),
        _ => None,
    }
}

/// Like [`destination`], but an order to go to a ship leads to the planet where that ship is now.
pub(super) fn final_planet(
    world: &World,
    viewer: Option<FactionKey>,
    order: Order,
) -> Option<PlanetKey> {
    match order {
        Order::Guard(ship) | Order::Board(ship) => {
            Some(world.ship(ship).filter(|&it| is_followable(it, viewer))?.planet().key())
        }
        _ => destination(order),
    }
}

/// Whether the viewer may see where the subject of an order to guard or board is. It can turn hostile
/// while the order waits in a queue.
pub(super) fn is_followable(ship: ShipView<'_>, viewer: Option<FactionKey>) -> bool {
    viewer.is_none_or(|own| ship.planet().world().are_allied(own, ship.faction()))
}
