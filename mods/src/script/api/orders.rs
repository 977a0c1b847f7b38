//! Orders to ships.

use std::sync::Arc;

use phalanx_engine::math::Vec2;
use phalanx_factions::squad;
use phalanx_sim::limits::{MAX_QUEUED_ORDERS, check_point};
use phalanx_sim::{Order, Selection};

use super::function::{Function, function, message_of};
use crate::script::args::{Args, Outcome, give};
use crate::script::call::{Call, ScriptEffect};
use crate::script::hooks::{IN_PLAY, PLAN, SHIP, SYNCED};
use crate::script::meter::{ErrorMessage, charge};
use crate::script::thing::Ship;

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    function("order(ships, orders)", SYNCED | PLAN, "Gives a ship, a group or a list of ships one of the orders below, or a list of them to carry out in turn. Only a ship hook can order ships that do not belong to `me`.", order),
    function("move_to(point)", IN_PLAY, "Go there, and do not stop for enemies.", |_, args| give(Order::Move(place(args, 0)?))),
    function("attack_move(point)", IN_PLAY, "Go there, and fight on the way.", |_, args| give(Order::AttackMove(place(args, 0)?))),
    function("march(point)", IN_PLAY, "Attack-move there at the speed of the slowest ship.", |_, args| give(Order::March(place(args, 0)?))),
    function("line(from, to)", IN_PLAY, "Attack-move to places along a line.", |_, args| give(Order::Line(place(args, 0)?, place(args, 1)?))),
    function("patrol(point)", IN_PLAY, "Attack-move there and back, for ever.", |_, args| give(Order::Patrol(place(args, 0)?))),
    function("attack(ship)", IN_PLAY, "Chase that ship.", |_, args| give(Order::Attack(args.get::<Ship>(0)?.key))),
    function("sweep()", IN_PLAY, "Seek out enemies until the planet has none.", |_, _| give(Order::Sweep)),
    function("stop()", IN_PLAY, "Cancel the current order.", |_, _| give(Order::Stop)),
    function("hold()", IN_PLAY, "Stay exactly here.", |_, _| give(Order::Hold)),
    function("doze()", IN_PLAY, "Do nothing, at almost no cost, until an armed enemy is at the planet.", |_, _| give(Order::Sleep)),
    function("travel(planet)", IN_PLAY, "Go there by the fewest wormholes.", |_, args| give(Order::Travel(args.get(0)?))),
    function("travel_safely(planet)", IN_PLAY, "Go there by the safest route.", |_, args| give(Order::TravelSafely(args.get(0)?))),
    function("rally()", IN_PLAY, "Go to the fleet's rally point, or else its flagship.", |_, _| give(Order::Rally)),
    function("guard(ship)", IN_PLAY, "Stay with that allied ship, and fight whatever comes near.", |_, args| give(Order::Guard(args.get::<Ship>(0)?.key))),
    function("attack_area(point, radius)", IN_PLAY, "Attack every enemy in that circle.", |_, args| give(Order::AttackArea(place(args, 0)?, args.get(1)?))),
    function("gather(planet)", IN_PLAY, "Wait at the last wormhole on the way there for the other ships that have this order, and then go through together.", |_, args| give(Order::Gather(args.get(0)?))),
    function("board(ship)", IN_PLAY, "Go to that transport, and board it if it has room.", |_, args| give(Order::Board(args.get::<Ship>(0)?.key))),
    function("unload()", IN_PLAY, "Put out the passengers, which take the orders after this one.", |_, _| give(Order::Unload)),
    function("repeat_orders()", IN_PLAY, "Start the list of orders again, for ever. It must be the last.", |_, _| give(Order::Repeat)),
];

/// Reads an argument as a point, and checks that a ship can be there.
pub(super) fn place(args: &Args<'_, '_>, place: usize) -> Result<Vec2, ErrorMessage> {
    let point = args.get(place)?;
    check_point(point).map(|()| point).map_err(message_of)
}

/// Reads an argument as ships, and returns one selection for each planet that they are at. Charges
/// `each` per selection, in addition to the cost of changing the ships.
pub(super) fn selections(
    call: &Call<'_>,
    args: &Args<'_, '_>,
    place: usize,
    each: usize,
) -> Result<Vec<Selection>, ErrorMessage> {
    let mut ships = call.find_all(&args.get::<Arc<[Ship]>>(place)?)?;
    if let Some(ship) = ships.iter().find(|ship| ship.faction() != call.me() && call.phase != SHIP)
    {
        return Err(format!("{} is not one of this faction's", ship.key()));
    }
    // A ship hook's orders are carried out one by one.
    let times = |ships: usize| if call.phase == SHIP { ships } else { 1 };
    ships.sort_by_key(|ship| ship.planet().key());
    let selections = squad::by_planet(&ships).map(|group| {
        let planet = group[0].planet();
        charge(
            2 * group.len() + (each + planet.ships().len() / 64).saturating_mul(times(group.len())),
        )?;
        Ok(Selection::Ships(planet.key(), squad::keys(group)))
    });
    selections.collect()
}

/// Reads the ships from the first argument, and the orders from the second.
pub(super) fn ordered(
    call: &Call<'_>,
    args: &Args<'_, '_>,
) -> Result<(Vec<Selection>, Vec<Order>), ErrorMessage> {
    let orders: Vec<Order> = args.get(1)?;
    if !(1..=MAX_QUEUED_ORDERS as usize).contains(&orders.len()) {
        return Err(format!("it takes 1 to {MAX_QUEUED_ORDERS} orders"));
    }
    let travels = orders.iter().filter(|order| {
        matches!(
            order,
            Order::Travel(_)
                | Order::TravelSafely(_)
                | Order::Rally
                | Order::Gather(_)
                | Order::Guard(_)
                | Order::Board(_)
        )
    });
    // A route is worked out once to check the order, and once to begin it.
    let each = 40 + 2 * travels.count() * call.route_cost()?;
    Ok((selections(call, args, 0, each)?, orders))
}

fn order(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let (selections, orders) = ordered(call, args)?;
    for ships in selections {
        // The game rejects a single travel order for ships that are already at the destination.
        // That is not the script's mistake, so they are told to stop instead.
        let is_there = matches!((&ships, &orders[..]),
            (Selection::Ships(here, _), [Order::Travel(to) | Order::TravelSafely(to)]) if here == to);
        _ = call.perform(ScriptEffect::Order(
            ships,
            if is_there { vec![Order::Stop] } else { orders.clone() },
        ))?;
    }
    give(())
}
