//! Turning what the player does into commands.

use egui::Pos2;
use phalanx_engine::{GameCommand, State};
use phalanx_netplay::Control;
use phalanx_sim::{
    Ability, Action, Choice, Command, FleetChange, FleetKey, Order, Place, PlanetKey, ShipView,
    Target, TargetKind, World,
};

use super::choice::Part;
use super::hints::HintAction;
use super::pending::Intent;
use super::scene::Goal;
use super::{Play, UiRequest, trails};
use crate::look;
use crate::sound::Cue;
use crate::units::{exact, float};

/// What the next click on the world will do.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Aim {
    AttackMove,
    March,
    Patrol,
    Build(String),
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
            Self::AttackMove => "Click where to attack".into(),
            Self::March => "Click where to march".into(),
            Self::Patrol => "Click where to patrol to".into(),
            Self::Build(ship) => format!("Click where to build the {ship}"),
            Self::Ability(name) => format!("Click where to aim {name}"),
            Self::RallyPoint(_) => "Click where new ships should gather".into(),
            Self::Ping => "Click what to show your team".into(),
            Self::Inspect => "Click a ship, or else its planet".into(),
            Self::Choice(choice, label) => {
                let what = match choice.button.target {
                    Some(TargetKind::Planet) => "a planet",
                    Some(TargetKind::Ship) => "a ship",
                    _ => "a place",
                };
                format!("{label}: click {what}, or press Escape")
            }
        }
    }
}

impl Play {
    /// Carries out an aim at a point of the planet in view. If `is_repeated` is set, orders are
    /// queued and the aim stays active.
    pub(super) fn fire(&mut self, world: &World, aim: Aim, at: Pos2, is_repeated: bool) {
        let place = Place { planet: self.planet, at: exact(at) };
        match &aim {
            Aim::AttackMove => self.order_here(world, Order::AttackMove(place.at), is_repeated),
            Aim::March => self.order_here(world, Order::March(place.at), is_repeated),
            Aim::Patrol => self.order_here(world, Order::Patrol(place.at), is_repeated),
            Aim::Build(ship) => {
                if let Some(Err(why)) = self.viewer.map(|own| world.check_build(own, ship, place)) {
                    self.aim = Some(aim);
                    return self.refuse(why.to_string());
                }
                let is_station = world.rules().ship_type(ship).is_some_and(|it| it.station);
                self.hints.note(if is_station { HintAction::Claim } else { HintAction::Build });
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
                        return self.refuse("there is no ship there".into());
                    }
                    _ => Target::Point(place),
                };
                self.make_choice(world, choice, Some(target));
            }
        }
        self.aim = Some(aim).filter(|_| is_repeated);
    }

    fn aim_ability(&mut self, world: &World, name: &str, at: Pos2) {
        let mut all = self.abilities(world).into_iter().map(|(_, ability)| ability);
        let Some(ability) = all.find(|it| it.name == name) else {
            return self.refuse(format!("none of the selected ships has {name}"));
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
            None => self.refuse("none of the selected ships is at this planet".into()),
        }
    }

    /// Gives an order that targets a point or a ship at the planet in view. Selected ships at other
    /// planets travel here first.
    pub(super) fn order_here(&mut self, world: &World, order: Order, queue: bool) {
        self.order(world, Some(self.planet), &[order], queue);
        self.hints.note(HintAction::Order);
    }

    /// Gives orders to the selected ships. If `at` names a planet, they travel there first.
    pub(super) fn order(
        &mut self,
        world: &World,
        at: Option<PlanetKey>,
        orders: &[Order],
        queue: bool,
    ) {
        for (ships, parts) in self.chosen.selections() {
            let is_elsewhere =
                |&at: &PlanetKey| parts.iter().any(|it| self.end_of(world, it, queue) != at);
            let travel = at.filter(is_elsewhere).map(Order::Travel);
            let orders = travel.into_iter().chain(orders.iter().copied()).collect();
            self.give(Intent::Act(Action::Orders { ships, orders, queue }), parts);
            self.predict(world, self.pending.all().len().saturating_sub(1));
        }
        if orders.iter().any(|order| matches!(order, Order::Travel(_) | Order::TravelSafely(_))) {
            self.hints.note(HintAction::Travel);
        }
    }

    /// The planet at which the ships of `part` will be when a new order begins.
    fn end_of(&self, world: &World, part: &Part, queue: bool) -> PlanetKey {
        let orders =
            part.sample(world, 1).filter(|_| queue).flat_map(|ship| self.pending.orders_of(ship));
        orders.filter_map(destination).last().unwrap_or(part.planet)
    }

    pub(super) fn act(&mut self, action: Action) {
        self.give(Intent::Act(action), Vec::new());
    }

    pub(super) fn give(&mut self, intent: Intent, parts: Vec<Part>) {
        let (Some(faction), Some(seat)) = (self.viewer, self.seat) else {
            return self.refuse("you are only watching".into());
        };
        self.cues.push((if parts.is_empty() { Cue::Build } else { Cue::Order }, 1.0));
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
            let Some(Action::Orders { orders, queue: false, .. }) = awaited.action() else {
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
                Order::Attack(ship) => {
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
        self.banner = Some((look::words::capital(why), self.now));
        self.cues.push((Cue::Refusal, 1.0));
    }

    pub(super) fn control(&mut self, control: Control) {
        self.requests.push(UiRequest::Control(control));
    }
}

/// The planet that an order leads to.
pub(super) fn destination(order: Order) -> Option<PlanetKey> {
    match order {
        Order::Travel(to) | Order::TravelSafely(to) => Some(to),
        _ => None,
    }
}
