//! Creating ships.

use phalanx_engine::math::Fx;
use phalanx_engine::{CommandCtx, Refusal};

use crate::limits::{MAX_FLEETS, check_count};
use crate::world::{Event, Fleet, Group, OrderKind, PendingHook, Ship, UNSTEERED, Variant};
use crate::{Block, FactionKey, FleetKey, Place, PlanetKey, ShipKey, World};

/// A block that has passed its checks.
pub(crate) struct CheckedBlock<'a> {
    block: &'a Block,
    ship_type: u16,
    faction: FactionKey,
    pub(crate) unfinished: bool,
    /// The fleet that its ships join. Without one, each flagship forms its own.
    pub(crate) fleet: Option<FleetKey>,
}

impl<'a> CheckedBlock<'a> {
    pub(crate) fn check(
        world: &World,
        faction: FactionKey,
        block: &'a Block,
    ) -> Result<Self, Refusal> {
        world.slot_of(faction)?;
        let ship_type = world.rules.place_of(&block.ship)?;
        block.check(&world.rules.ship_types[usize::from(ship_type)])?;
        Ok(Self { block, ship_type, faction, unfinished: false, fleet: None })
    }

    /// Refuses blocks whose flagships would form too many fleets.
    pub(crate) fn check_fleets(world: &World, checked_blocks: &[Self]) -> Result<(), Refusal> {
        let formed = checked_blocks.iter().filter(|it| it.forms_fleets(world));
        let formed: u64 = formed.map(|it| u64::from(it.block.count)).sum();
        check_count("fleets", world.fleets.len() as u64 + formed, MAX_FLEETS)
    }

    pub(crate) fn ship_count(&self) -> u64 {
        self.block.count.into()
    }

    pub(crate) fn keys_needed(&self, world: &World) -> u64 {
        self.ship_count() << u32::from(self.forms_fleets(world))
    }

    fn forms_fleets(&self, world: &World) -> bool {
        self.fleet.is_none() && world.type_of(self.ship_type).flagship.is_some()
    }

    /// Creates the ships, and returns their rows.
    pub(crate) fn create(
        &self,
        cx: &mut CommandCtx,
        world: &mut World,
        planet: PlanetKey,
    ) -> Group {
        let ships = self.ships(cx, world);
        let (rules, table) = (world.rules.clone(), world.planet_at(planet).edit_ships());
        let keys: Vec<ShipKey> = ships.iter().map(|ship| ship.key).collect();
        table.insert(ships);
        let rows = keys.iter().filter_map(|&key| table.find(key)).map(|row| row as u32).collect();
        let group = Group { planet, rows };
        world.register_ships(planet, &group.rows);

        let ship_type = &rules.ship_types[usize::from(self.ship_type)];
        if !ship_type.behaviour_specs.is_empty() && !self.unfinished {
            let due = keys.iter().map(|&ship| PendingHook::new(ship, Event::Spawn));
            world.planet_at(planet).pending_hooks.extend(due);
        }
        self.fleet.iter().for_each(|&fleet| world.enlist(&group, fleet));
        if ship_type.flagship.is_some() {
            group.rows.iter().for_each(|&row| self.assign_flagship(cx, world, planet, row));
        }
        group
    }

    fn ships(&self, cx: &mut CommandCtx, world: &mut World) -> Vec<Ship> {
        let flagship = self.fleet.and_then(|key| world.fleet(key)?.flagship());
        let (fire_stance, move_stance) = flagship.map_or((None, None), |flagship| {
            let variant = world.variant(flagship.kind());
            (variant.fire_stance, variant.move_stance)
        });
        let kind = world.kind_for(Variant {
            fire_stance,
            move_stance,
            upgrades: world.upgrades_of(self.faction, self.ship_type),
            unfinished: self.unfinished,
            ..Variant::plain(self.ship_type)
        });
        let (ship_type, ship_stats) = (world.type_of(kind), world.stats(kind));
        let faction = world.slot_of(self.faction).expect("it is checked");
        let advance = self.block.advance.filter(|_| ship_type.speed > Fx::ZERO);
        let order_kind = match advance {
            Some(_) => OrderKind::AttackMove,
            None if self.block.asleep => OrderKind::Sleep,
            None => OrderKind::Idle,
        };
        let ships = self.block.positions(ship_type).map(|at| {
            let goal = at + advance.unwrap_or_default();
            Ship {
                key: cx.grant().take(),
                kind,
                faction,
                x: at.x,
                y: at.y,
                velocity_x: UNSTEERED,
                velocity_y: Fx::ZERO,
                hull: ship_stats.hull,
                shield: ship_stats.shield,
                reload: 0,
                target: ShipKey::NONE,
                order_kind,
                goal_x: goal.x,
                goal_y: goal.y,
                stuck_ticks: 0,
                attack_target: ShipKey::NONE,
                destination: PlanetKey::NONE,
            }
        });
        ships.collect()
    }

    /// Makes a new flagship the leader of its fleet, and creates the fleet if there is none.
    fn assign_flagship(&self, cx: &mut CommandCtx, world: &mut World, planet: PlanetKey, row: u32) {
        let ships = &world.planets[planet].ships;
        let (flagship, at) = (ships.key[row as usize], ships.position(row as usize));
        let flagship_place = Place { planet, at };
        if let Some(fleet) = self.fleet.and_then(|key| world.fleets.get_mut(key)) {
            (fleet.flagship, fleet.flagship_place) = (flagship, flagship_place);
            return;
        }
        let formed = &mut world.faction_at(self.faction).fleets_formed;
        *formed = formed.saturating_add(1);
        let name = format!("Fleet {formed}");
        let leads = world.type_of(self.ship_type).flagship.as_ref();
        let fleet = Fleet {
            name,
            faction: self.faction,
            flagship_type: self.ship_type,
            flagship,
            flagship_place,
            rally: None,
            complement: leads.map(|it| it.complement.clone()).unwrap_or_default(),
            refills: true,
        };
        let key = world.fleets.create(cx.grant(), fleet);
        world.enlist(&Group { planet, rows: vec![row] }, key);
    }
}
