//! Implements [`Behaviour`] for a script.

use phalanx_engine::Refusal;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::state::Dynamic as Held;
use phalanx_sim::{
    Behaviour, BehaviourSpec, Command, FactionKey, Hit, Hook, PlanetKey, Rules, Selection,
    ShipEvent, ShipField, ShipView, World,
};
use rhai::Dynamic;

use super::args::ToScript;
use super::call::{HookContext, Invocation, ScriptEffect};
use super::scripted::Scripted;
use super::thing::Ship;

impl Behaviour for Scripted {
    const NAME: &'static str = "script";
    type Settings = Held;

    fn check(
        &self,
        rules: &Rules,
        behaviour_spec: &BehaviourSpec,
        settings: &Held,
    ) -> Result<(), Refusal> {
        let has = |hook| self.program.hook(hook).is_some();
        if behaviour_spec.ability.is_some() && !has("on_trigger") {
            return Err(Refusal::new("it has an `ability`, and its script no `on_trigger`"));
        } else if behaviour_spec.period_ticks.is_some() && !has("on_timer") {
            return Err(Refusal::new("it has `every`, and its script no `on_timer`"));
        }
        self.check_settings(rules, settings)
    }

    fn handles(&self, event: ShipEvent) -> bool {
        self.program.hook(hook_name(event)).is_some()
    }

    fn on_spawn(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, settings: &Held) {
        self.run_ship_hook(cx, ship, settings, ShipEvent::Spawn, Vec::new);
    }

    fn on_hit(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, hit: Hit, settings: &Held) {
        self.run_ship_hook(cx, ship, settings, ShipEvent::Hit, || {
            vec![hit.by.to_script(), hit.damage.to_script()]
        });
    }

    fn on_death(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, settings: &Held) {
        self.run_ship_hook(cx, ship, settings, ShipEvent::Death, Vec::new);
    }

    fn on_damage_dealt(
        &self,
        cx: &mut Hook<'_>,
        ship: ShipView<'_>,
        victim: ShipView<'_>,
        damage: Fx,
        settings: &Held,
    ) {
        self.run_ship_hook(cx, ship, settings, ShipEvent::DamageDealt, || {
            vec![victim.to_script(), damage.to_script()]
        });
    }

    fn on_kill(
        &self,
        cx: &mut Hook<'_>,
        ship: ShipView<'_>,
        victim: ShipView<'_>,
        settings: &Held,
    ) {
        self.run_ship_hook(cx, ship, settings, ShipEvent::Kill, || vec![victim.to_script()]);
    }

    fn on_arrival(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, from: PlanetKey, settings: &Held) {
        self.run_ship_hook(cx, ship, settings, ShipEvent::Arrival, || vec![from.to_script()]);
    }

    fn on_timer(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, settings: &Held) {
        self.run_ship_hook(cx, ship, settings, ShipEvent::Timer, Vec::new);
    }

    fn on_trigger(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, aim: Vec2, settings: &Held) {
        self.run_ship_hook(cx, ship, settings, ShipEvent::Trigger, || vec![aim.to_script()]);
    }
}

fn hook_name(event: ShipEvent) -> &'static str {
    match event {
        ShipEvent::Spawn => "on_spawn",
        ShipEvent::Hit => "on_hit",
        ShipEvent::Death => "on_death",
        ShipEvent::DamageDealt => "on_damage_dealt",
        ShipEvent::Kill => "on_kill",
        ShipEvent::Arrival => "on_arrival",
        ShipEvent::Timer => "on_timer",
        ShipEvent::Trigger => "on_trigger",
        _ => "",
    }
}

impl Scripted {
    fn run_ship_hook(
        &self,
        cx: &mut Hook<'_>,
        ship: ShipView<'_>,
        settings: &Held,
        event: ShipEvent,
        rest: impl FnOnce() -> Vec<Dynamic>,
    ) {
        let (fuel, hook) = (*cx.fuel(), hook_name(event));
        let invocation =
            Invocation { hook, me: ship.faction(), stores: [Some(settings), None, None, None] };
        let arguments = || Ok([ship.to_script()].into_iter().chain(rest()).collect());
        let context = &mut ShipContext { cx, planet: ship.planet().key() };
        let ran = self.run(context, &invocation, fuel, arguments);
        match ran.must_wait {
            true => cx.postpone(),
            false => *cx.fuel() = fuel - ran.spent,
        }
    }
}

struct ShipContext<'a, 'b> {
    cx: &'a mut Hook<'b>,
    planet: PlanetKey,
}

impl HookContext for ShipContext<'_, '_> {
    fn world(&self) -> Option<&World> {
        Some(self.cx.world())
    }

    fn time(&self) -> (u64, u64) {
        (self.cx.step(), self.cx.tick())
    }

    fn random_below(&mut self, bound: u32) -> u32 {
        self.cx.rng().below(bound)
    }

    fn perform(&mut self, script_effect: ScriptEffect) -> Result<Dynamic, Refusal> {
        let (world, cx) = (self.cx.world(), &mut *self.cx);
        match script_effect {
            ScriptEffect::Command(Command::Spawn { faction, blocks, .. }) => {
                blocks.into_iter().for_each(|block| cx.request_spawn(faction, block));
            }
            ScriptEffect::Order(Selection::Ships(planet, ships), orders) => {
                for ship in world.planet(planet).into_iter().flat_map(|it| it.ships_in(&ships)) {
                    cx.order(ship, orders.clone());
                }
            }
            ScriptEffect::Affect(ship, effect) => cx.affect(ship.view(world)?, effect),
            ScriptEffect::Edit(edit) => cx.edit(edit),
            ScriptEffect::Metal(to, metal) => cx.grant_metal(to, metal),
            ScriptEffect::Field(ship, name, value) => {
                cx.set_field(ship.view(world)?, ShipField::new(&name), value)
            }
            _ => return Err(ScriptEffect::wrong_hook_error()),
        }
        Ok(Dynamic::UNIT)
    }

    fn planet(&self) -> Option<PlanetKey> {
        Some(self.planet)
    }

    fn near(
        &mut self,
        at: Vec2,
        radius: Fx,
        count: usize,
        enemies_of: Option<FactionKey>,
    ) -> Vec<Ship> {
        let ships = match enemies_of {
            Some(faction) => self.cx.enemies_near(faction, at, radius, count),
            None => self.cx.ships_near(at, radius, count, |_| true),
        };
        ships.into_iter().map(Ship::from).collect()
    }

    fn blow(&self) -> Option<(Hit, PlanetKey)> {
        Some((self.cx.blow()?, self.planet))
    }

    fn locked_target(&self) -> Option<Ship> {
        self.cx.locked_target().map(Ship::from)
    }
}
