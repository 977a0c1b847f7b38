//! A queue of orders can be edited, and made to repeat.

use phalanx_engine::Refusal;
use phalanx_engine::math::Vec2;
use phalanx_sim::limits::MAX_QUEUED_ORDERS;
use phalanx_sim::{Action, Block, Order, QueueEdit, ShipKey};

use crate::arena::{Arena, ISLAND, RED, assert_refused};
use crate::campaign::campaign;
use crate::queues::{assert_visits, go};

fn edit(arena: &mut Arena, ships: &[ShipKey], edit: QueueEdit) -> Result<(), Refusal> {
    arena.act(Action::EditQueue(arena.select(ships), edit))
}

#[test]
fn orders_are_inserted_and_removed_by_their_number() {
    let mut arena = campaign();
    let dart = arena.one(RED, "dart", 0, 0);
    let [a, b, c, d] = [go(900, 0), go(900, 900), go(0, 900), go(-900, 0)];
    arena.orders(&[dart], &[a, c]).unwrap();
    arena.run(3);
    for (change, expected) in [
        (QueueEdit::Insert(1, vec![b]), &[a, b, c][..]),
        (QueueEdit::Insert(200, vec![d]), &[a, b, c, d]),
        (QueueEdit::Remove(2), &[a, b, d]),
        (QueueEdit::Remove(0), &[b, d]),
        (QueueEdit::Insert(0, vec![c]), &[c, b, d]),
    ] {
        edit(&mut arena, &[dart], change).unwrap();
        assert_eq!(arena.ship(dart).orders(), expected);
    }
    assert_visits(&mut arena, dart, &[(0, 900), (900, 900)]);
    arena.run(3);
    edit(&mut arena, &[dart], QueueEdit::Remove(0)).unwrap();
    assert!(arena.are_idle(&[dart]));
}

#[test]
fn a_formation_resumes_its_move_after_a_detour() {
    let (mut arena, goal) = (campaign(), Vec2::int(900, 0));
    let darts = arena.spawn(RED, Block::new("dart", 9, Vec2::ZERO));
    arena.orders(&darts, &[Order::Move(goal)]).unwrap();
    edit(&mut arena, &darts, QueueEdit::Insert(0, vec![go(0, 900)])).unwrap();
    arena.run_until(40, |arena| arena.is_near(darts[0], 60, Vec2::int(0, 900)));
    arena.run_until(100, |arena| arena.are_idle(&darts));
    assert!(darts.iter().all(|&dart| arena.is_near(dart, 60, goal)));
    assert!(arena.least_gap(&darts) >= 14);
}

#[test]
fn an_edit_of_later_orders_leaves_each_ship_on_its_own_way() {
    let mut arena = campaign();
    let ships @ [west, east] = [-100, 100].map(|x| arena.one(RED, "dart", x, 0));
    arena.order(&[west], go(-900, 0)).unwrap();
    arena.order(&[east], go(900, 0)).unwrap();
    edit(&mut arena, &ships, QueueEdit::Insert(1, vec![go(0, 900)])).unwrap();
    assert_eq!(arena.ship(west).orders(), [go(-900, 0), go(0, 900)]);
    edit(&mut arena, &ships, QueueEdit::Remove(1)).unwrap();
    arena.run(60);
    assert!(
        arena.is_near(west, 1, Vec2::int(-900, 0)) && arena.is_near(east, 1, Vec2::int(900, 0))
    );
}

#[test]
fn an_inserted_patrol_goes_there_and_back() {
    let mut arena = campaign();
    let [idle, busy] = [0, -900].map(|y| arena.one(RED, "dart", 0, y));
    arena.order(&[busy], go(-400, -900)).unwrap();
    for (ship, start, end) in [(busy, (-400, -900), (400, -900)), (idle, (0, 0), (400, 0))] {
        let patrol = Order::Patrol(Vec2::int(end.0, end.1));
        edit(&mut arena, &[ship], QueueEdit::Insert(1, vec![patrol])).unwrap();
        assert_visits(&mut arena, ship, &[end, start, end, start]);
    }
}

#[test]
fn a_queue_repeats_takes_more_orders_and_ends_when_the_repeat_is_removed() {
    let mut arena = campaign();
    let dart = arena.one(RED, "dart", 0, 0);
    arena.orders(&[dart], &[go(400, 0), go(400, 400)]).unwrap();
    arena.run(2);
    arena.queue(&[dart], &[Order::Repeat]).unwrap();
    assert_visits(&mut arena, dart, &[(400, 0), (400, 400)].repeat(2));
    arena.queue(&[dart], &[go(0, 400)]).unwrap();
    assert_visits(&mut arena, dart, &[(400, 0), (400, 400), (0, 400)].repeat(2));

    arena.run(2);
    assert_eq!(arena.ship(dart).orders(), [go(400, 0), go(400, 400), go(0, 400), Order::Repeat]);
    edit(&mut arena, &[dart], QueueEdit::Remove(3)).unwrap();
    arena.run(100);
    assert!(arena.are_idle(&[dart]) && arena.is_near(dart, 1, Vec2::int(0, 400)));
}

#[test]
fn a_loop_of_orders_that_take_no_time_does_not_hang_a_tick() {
    let mut arena = campaign();
    let dart = arena.one(RED, "dart", 0, 0);
    let orders = [Order::Stop, Order::Unload, Order::Guard(dart), Order::Repeat];
    arena.orders(&[dart], &orders).unwrap();
    arena.run(20);
    assert_eq!((arena.ship(dart).orders().len(), arena.ship(dart).position()), (4, Vec2::ZERO));
}

#[test]
fn an_edit_or_a_repeat_that_cannot_be_made_is_refused_whole() {
    let mut arena = campaign();
    let ships @ [full, idle] = [0, 100].map(|x| arena.one(RED, "dart", x, 0));
    arena.orders(&[full], &[go(900, 0); MAX_QUEUED_ORDERS as usize]).unwrap();
    for (change, words) in [
        (QueueEdit::Insert(0, vec![]), "list of orders is empty"),
        (QueueEdit::Insert(0, vec![Order::Stop]), "past the limit of 32"),
        (QueueEdit::Insert(0, vec![Order::Travel(arena.planet(ISLAND))]), "no route"),
        (QueueEdit::Remove(32), "none of those ships has such an order"),
    ] {
        assert_refused(edit(&mut arena, &ships, change), words);
    }
    assert_refused(arena.orders(&[idle], &[Order::Repeat]), "no orders to repeat");
    assert_refused(arena.queue(&[idle], &[Order::Repeat]), "such an order");
    assert_refused(arena.orders(&[idle], &[Order::Repeat, go(0, 0)]), "must be the last");
}
