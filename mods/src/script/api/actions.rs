//! Script functions for the actions that a player has too, at the same prices.

use phalanx_sim::{Action, Command, FireStance, FleetChange, MoveStance, Place, Quota, Selection};
use rhai::Map;

use super::function::{Function, function, message_of, named, ship_type};
use super::orders::{ordered, place, selections};
use crate::script::args::{Args, FromScript, Outcome, give};
use crate::script::call::{Call, ScriptEffect};
use crate::script::hooks::{COMMAND, PLAN, Phases, STAGE};
use crate::script::meter::{ErrorMessage, charge};

const ACTING: Phases = STAGE | COMMAND | PLAN;

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    function("queue(ships, orders)", ACTING, "Like `order`, but adds the orders after those that the ships already have.", queue),
    function("build(planet, type, point)", ACTING, "Pays for one ship, and starts to build it there.", build),
    function("research(upgrade)", ACTING, "Buys an upgrade.", research),
    function("scrap(ships)", ACTING, "Removes ships, and refunds some of their metal.", |call, args| with_ships(call, args, 0, Action::Scrap)),
    function("set_fire_stance(ships, fire_stance)", ACTING, "Sets when ships fire without an order: \"at_will\", \"return_fire\" or \"hold_fire\".", set_fire_stance),
    function("set_move_stance(ships, move_stance)", ACTING, "Sets how ships move in a fight: \"keep_range\", \"charge\" or \"stand_ground\".", set_move_stance),
    function("trigger(ships, ability, point)", ACTING, "Uses an ability, aimed at a point.", trigger),
    function("give_ships(ships, faction)", ACTING, "Gives ships to an ally, who needs the upgrades, the energy and the room to build them.", give_ships),
    function("give_metal(faction, amount)", ACTING, "Gives metal to an ally.", |call, args| act(call, Action::GiveMetal { to: args.get(0)?, metal: args.get(1)? })),
    function("set_complement(fleet, counts)", ACTING, "Sets what factories fill a fleet with, as a map of types to counts.", set_complement),
    function("set_rally(fleet, planet?, point?)", ACTING, "Sets where the fleet's new ships go. With no planet, they go to its flagship.", set_rally),
    function("set_refill(fleet, flag)", ACTING, "Starts or stops the building of replacement ships for the fleet.", |call, args| change(call, args, FleetChange::Refill(args.get(1)?))),
    function("rename(fleet, name)", ACTING, "Renames the fleet.", |call, args| change(call, args, FleetChange::Rename(args.get(1)?))),
    function("enlist(fleet, ships)", ACTING, "Moves ships into the fleet.", enlist),
];

/// Performs an action. The charge grows with the world, because most actions scan every planet, and
/// some scan every ship.
fn act(call: &mut Call<'_>, action: Action) -> Outcome {
    let world = call.world()?;
    charge(200 + world.planets().len() as u64 + world.ship_count() / 256)?;
    call.perform(ScriptEffect::Command(Command::Act { faction: call.me(), action }))
}

fn with_ships(
    call: &mut Call<'_>,
    args: &Args<'_, '_>,
    place: usize,
    action: impl Fn(Selection) -> Action,
) -> Outcome {
    selections(call, args, place, 0)?
        .into_iter()
        .try_for_each(|it| act(call, action(it)).map(drop))?;
    give(())
}

fn change(call: &mut Call<'_>, args: &Args<'_, '_>, change: FleetChange) -> Outcome {
    act(call, Action::Fleet(args.get(0)?, change))
}

fn queue(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let (selections, orders) = ordered(call, args)?;
    for ships in selections {
        _ = act(call, Action::Orders { ships, orders: orders.clone(), queue: true })?;
    }
    give(())
}

fn build(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let ship = ship_type(call, &args.get::<String>(1)?)?.1.name.clone();
    act(call, Action::Build { ship, place: Place { planet: args.get(0)?, at: place(args, 2)? } })
}

fn research(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let name: String = args.get(0)?;
    call.context.rules().upgrade(&name).map_err(message_of)?;
    act(call, Action::Research(name))
}

fn set_fire_stance(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let fire = Some(named("fire stance", &args.get::<String>(1)?, &FireStance::NAMES)?);
    with_ships(call, args, 0, |ships| Action::Stances { ships, fire, movement: None })
}

fn set_move_stance(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let movement = Some(named("move stance", &args.get::<String>(1)?, &MoveStance::NAMES)?);
    with_ships(call, args, 0, |ships| Action::Stances { ships, fire: None, movement })
}

fn trigger(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let (ability, aim) = (args.get::<String>(1)?, place(args, 2)?);
    with_ships(call, args, 0, |ships| Action::Trigger { ships, ability: ability.clone(), aim })
}

fn give_ships(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let to = args.get(1)?;
    with_ships(call, args, 0, |ships| Action::GiveShips { to, ships })
}

fn enlist(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let fleet = args.get(0)?;
    with_ships(call, args, 1, |ships| Action::Fleet(fleet, FleetChange::Enlist(ships)))
}

fn set_complement(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let quotas = args.get::<Map>(1)?.into_iter().map(|(name, count)| {
        Ok(Quota::new(&ship_type(call, &name)?.1.name, u32::convert(&name, &count)?))
    });
    let quotas = quotas.collect::<Result<_, ErrorMessage>>()?;
    change(call, args, FleetChange::Complement(quotas))
}

fn set_rally(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let at = args.get::<Option<_>>(2)?.unwrap_or_default();
    change(
        call,
        args,
        FleetChange::Rally(args.get::<Option<_>>(1)?.map(|planet| Place { planet, at })),
    )
}
