//! Random commands of every kind.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::state::Dynamic;
use phalanx_engine::{HostRng, Key, State};
use phalanx_sim::{
    Action, Block, Boost, Command, FactionKey, FireStance, FleetChange, FleetKey, Launch,
    MoveStance, NewFaction, NewPlanet, Order, Place, PlanetKey, PlanetView, QueueEdit, Quota,
    Selection, ShipKey, ShipSet, Site, Volley, World,
};

use crate::faction_api::ScribeCommand;
use crate::test_code::{Cast, Spell, WIZARDS};

/// Generates commands whose arguments are mostly valid, so that many get past the first check.
pub(super) struct CommandGenerator<'a> {
    pub(super) rng: &'a mut HostRng,
    pub(super) world: &'a World,
}

/// The faction, planet and ship that most of one command's arguments refer to.
#[derive(Clone, Copy)]
struct CommandContext {
    faction: FactionKey,
    planet: PlanetKey,
    ship: ShipKey,
}

impl CommandGenerator<'_> {
    pub(super) fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        self.rng.pick(items).unwrap().clone()
    }

    fn key<K>(&mut self, keys: impl Iterator<Item = Key<K>>) -> Key<K> {
        let key = self.rng.pick(&keys.collect::<Vec<_>>()).copied();
        key.filter(|_| self.rng.chance(19, 20)).unwrap_or(Key::NONE)
    }

    fn planet(&mut self) -> PlanetKey {
        self.key(self.world.planets().map(PlanetView::key))
    }

    fn faction(&mut self) -> FactionKey {
        self.key(self.world.factions().take(3).map(|faction| faction.key()))
    }

    fn fleet(&mut self, faction: FactionKey) -> FleetKey {
        let any = self.rng.chance(1, 8);
        self.key(self.world.fleets().filter(|it| any || it.faction() == faction).map(|it| it.key()))
    }

    fn number(&mut self) -> Fx {
        let extremes =
            [Fx::from_bits(i32::MIN), Fx::MAX, Fx::int(100_000), Fx::int(-100_000), Fx::ZERO];
        if self.rng.chance(1, 10) {
            self.pick(&extremes)
        } else {
            Fx::int(self.rng.between(-900..=900))
        }
    }

    fn point(&mut self) -> Vec2 {
        Vec2::new(self.number(), self.number())
    }

    fn count(&mut self) -> u32 {
        self.pick(&[0, 1, 1, 2, 2, 7, u32::MAX])
    }

    fn name(&mut self) -> &'static str {
        self.pick(&["", "red", "one", "two"])
    }

    fn ship_type(&mut self) -> String {
        let names = self.world.rules().ship_types.iter().map(|it| it.name.as_str());
        self.pick(&names.chain(["flag", "dart", "dart", "ghost"]).collect::<Vec<_>>()).into()
    }

    /// A random place, which is often at a wormhole so that journeys are short.
    fn place(&mut self, planet: PlanetKey) -> Place {
        let gates = self.world.planet(planet).map_or(&[][..], PlanetView::gates);
        let gate = self.rng.pick(gates).filter(|_| self.rng.chance(1, 3));
        Place { planet, at: gate.map_or_else(|| self.point(), |gate| gate.at) }
    }

    fn block(&mut self, planet: PlanetKey) -> Block {
        let mut block = Block::new(self.ship_type(), self.count(), self.place(planet).at);
        block.abreast = self.pick(&[None, None, None, None, Some(0), Some(1), Some(u32::MAX)]);
        block.spacing = self.rng.chance(1, 8).then(|| self.number());
        block.advance = self.rng.chance(1, 4).then(|| self.point());
        block.asleep = self.rng.chance(1, 4);
        block
    }

    pub(super) fn boost(&mut self) -> Boost {
        let mut it = Boost::default();
        for percent in [&mut it.hull, &mut it.armour, &mut it.speed, &mut it.range, &mut it.damage]
        {
            *percent = self.pick(&[-100, -99, 0, 50, 10_000]);
        }
        it
    }

    pub(super) fn spell(&mut self) -> Spell {
        let planet = self.planet();
        let spells = [
            Spell::Damage(self.number()),
            Spell::Destroy,
            Spell::Heal(self.number()),
            Spell::Teleport(self.place(planet)),
            Spell::Convert(self.faction()),
            Spell::Boost { boost: self.boost(), ticks: self.pick(&[0, 7, u16::MAX]) },
        ];
        self.pick(&spells)
    }

    fn ships(&mut self, CommandContext { faction, planet, ship }: CommandContext) -> ShipSet {
        let here = self.world.planet(planet).into_iter().flat_map(PlanetView::ships);
        let share = self.pick(&[0, 100, 200]);
        let odds = |own: bool| if own { share } else { 1 };
        let chosen = here.filter(|it| self.rng.chance(odds(it.faction() == faction), 200));
        chosen.map(|it| it.key()).chain([ship]).collect()
    }

    fn selection(&mut self, context: CommandContext) -> Selection {
        match self.rng.chance(1, 4) {
            true => Selection::Fleet(self.fleet(context.faction)),
            false => Selection::Ships(context.planet, self.ships(context)),
        }
    }

    fn order(&mut self, planet: PlanetKey) -> Order {
        let here = self.world.planet(planet).into_iter().flat_map(PlanetView::ships);
        let (at, to, attack_target) =
            (self.point(), self.planet(), self.key(here.map(|it| it.key())));
        let ships = self.world.planet(planet).into_iter().flat_map(PlanetView::ships);
        let transport = self.key(ships.filter(|it| it.ship_type().cargo > 0).map(|it| it.key()));
        let orders = [
            Order::Move(at),
            Order::AttackMove(at),
            Order::March(at),
            Order::Line(at, self.point()),
            Order::Patrol(at),
            Order::Attack(attack_target),
            Order::Sweep,
            Order::Stop,
            Order::Hold,
            Order::Sleep,
            Order::Travel(to),
            Order::TravelSafely(to),
            Order::Rally,
            Order::Guard(attack_target),
            Order::AttackArea(at, self.number()),
            Order::Gather(to),
            Order::Board(transport),
            Order::Board(transport),
            Order::Unload,
            Order::Repeat,
        ];
        self.pick(&orders)
    }

    fn orders(&mut self, planet: PlanetKey) -> Vec<Order> {
        (0..self.pick(&[0, 1, 1, 2, 3, 33])).map(|_| self.order(planet)).collect()
    }

    fn queue_edit(&mut self, planet: PlanetKey) -> QueueEdit {
        let at = self.pick(&[0, 0, 1, 2, u8::MAX]);
        match self.rng.chance(1, 2) {
            true => QueueEdit::Insert(at, self.orders(planet)),
            false => QueueEdit::Remove(at),
        }
    }

    fn fleet_change(&mut self, context: CommandContext) -> FleetChange {
        let planet = self.planet();
        let changes = [
            FleetChange::Complement(vec![Quota::new(self.ship_type(), self.count())]),
            FleetChange::Rally(self.rng.chance(3, 4).then(|| self.place(planet))),
            FleetChange::Refill(self.rng.chance(3, 4)),
            FleetChange::Enlist(self.selection(context)),
            FleetChange::Rename(self.name().into()),
        ];
        self.pick(&changes)
    }

    fn action(&mut self, context: CommandContext) -> Action {
        let (ships, to) = (self.selection(context), self.faction());
        match self.rng.below(16) {
            _ if self.rng.chance(1, 50) => Action::Resign,
            _ if self.rng.chance(1, 12) => Action::Stances {
                ships,
                fire: self.rng.pick(&FireStance::NAMES).map(|it| it.1),
                movement: self.rng.pick(&MoveStance::NAMES).map(|it| it.1),
            },
            0 | 1 => Action::Build { ship: self.ship_type(), place: self.place(context.planet) },
            2 => Action::Scrap(ships),
            3 => Action::Research(self.pick(&["plating", "optics", "magic"]).into()),
            4 => Action::Trigger { ships, ability: "strike".into(), aim: self.point() },
            5 | 6 => Action::Fleet(self.fleet(context.faction), self.fleet_change(context)),
            7 => Action::GiveShips { to, ships },
            8 => Action::GiveMetal { to, metal: self.count() },
            9 | 10 => Action::EditQueue(ships, self.queue_edit(context.planet)),
            11 => {
                let sites = 0..self.pick(&[0, 1, 3, 3, 65]);
                let sites = sites.map(|_| Site::new(self.ship_type(), self.point()));
                Action::BuildAll(context.planet, sites.collect())
            }
            _ => {
                let orders = self.orders(context.planet);
                Action::Orders { ships, orders, queue: self.rng.chance(1, 2) }
            }
        }
    }

    /// The fields of `Launch` are private, but a damaged save can hold a request with any values.
    fn launch(&mut self, context: CommandContext) -> Launch {
        let fields = [
            self.fleet(context.faction).to_bytes(),
            (self.rng.below(20) as u16).to_bytes(),
            self.count().to_bytes(),
            self.place(context.planet).to_bytes(),
        ];
        Launch::from_bytes(&fields.concat()).unwrap()
    }

    fn own_command(&mut self, CommandContext { planet, ship, .. }: CommandContext) -> Command {
        let scribe_command =
            ScribeCommand::Everything { keys: self.rng.below(6), fail: self.rng.chance(1, 2) };
        let cast = Dynamic::of(&Cast { planet, ship, spell: self.spell() });
        let (kind, payload) = self.pick(&[
            (WIZARDS, cast.clone()),
            (WIZARDS, cast.clone()),
            ("scribes", cast),
            ("scribes", Dynamic::of(&scribe_command)),
            ("scribes", Dynamic::of(&ScribeCommand::Mark)),
        ]);
        let factions = self.world.factions().filter(|faction| faction.kind() == kind);
        Command::Own { faction: self.key(factions.map(|faction| faction.key())), payload }
    }

    fn context(&mut self) -> CommandContext {
        let ships: Vec<_> = self.world.planets().flat_map(PlanetView::ships).collect();
        match self.rng.pick(&ships).filter(|_| self.rng.chance(9, 10)) {
            Some(it) => {
                CommandContext { faction: it.faction(), planet: it.planet().key(), ship: it.key() }
            }
            None => {
                CommandContext { faction: self.faction(), planet: self.planet(), ship: Key::NONE }
            }
        }
    }

    pub(super) fn command(&mut self) -> Command {
        let context @ CommandContext { faction, planet, ship } = self.context();
        let (ships, other) = (self.ships(context), self.planet());
        match self.rng.below(32) {
            0 => Command::Focus { planet: other, volleys: vec![Volley::new(ship, ships)] },
            1 => Command::Park { planet, ships, at: self.point() },
            2 => Command::CreateFaction(NewFaction::new(
                self.name(),
                self.pick(&["scribes", "ghosts"]),
            )),
            3 => {
                let mut new = NewPlanet::new(self.name()).with_ships(faction, self.block(planet));
                (new.links, new.at) =
                    (vec![planet, other], self.rng.chance(1, 2).then(|| self.point()));
                new.richness = self.pick(&[0, 100, 10_000, u16::MAX]);
                new.drift_seconds = self.pick(&[None, Some(0), Some(1), Some(u16::MAX)]);
                Command::CreatePlanet(new)
            }
            4 => {
                let gates = self.world.planet(planet).map_or(&[][..], PlanetView::gates);
                let wormhole = self.key(gates.iter().map(|gate| gate.wormhole));
                Command::MoveWormhole { planet, wormhole, to: other }
            }
            5 => Command::Launch(self.launch(context)),
            6 => Command::Deploy(self.faction()),
            7..=9 => self.own_command(context),
            10..=14 => {
                Command::Spawn { faction: self.faction(), planet, blocks: vec![self.block(planet)] }
            }
            15..=17 => Command::Order { faction, planet, ships, order: self.order(planet) },
            _ => Command::Act { faction, action: self.action(context) },
        }
    }
}
