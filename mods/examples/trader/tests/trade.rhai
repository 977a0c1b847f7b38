fn test_the_freighter_is_left_alone() {
    seat_player(me);
    spawn(me.home, "cutter", 5, #{ at: point(-800, 800) });
    wait(5);
    let freighter = ships(#{ type: "freighter", all: true })[0];
    assert_eq([freighter.hull, stance(me, freighter.faction)], [freighter.max_hull, "neutral"]);
}

fn test_five_trades_make_an_ally_who_shares_its_sight() {
    seat_player(me);
    assert_refused(me, "sell");
    add_resource(me, "spice", 250);
    for n in 0..5 {
        choose(me, "sell");
    }
    assert_eq([resource(me, "spice"), stance(me, faction("trader"))], [0, "allied"]);
    assert(widget(me, "market").text.contains("friend. My charts"), "it does not greet a friend");
    wait(1);
    assert(sees(me, planet("middle")), "the freighter's sensors are not shared");
}

fn test_a_delivery_to_another_planet_is_refunded() {
    seat_player(me);
    let metal = me.metal;
    assert_refused(me, "hire", planet("middle"), point(0, 0));
    assert_eq(me.metal, metal);
    choose(me, "hire", me.home, point(0, 0));
    assert_eq([me.metal, count_ships(#{ type: "cutter" })], [metal - 200, 5]);
}
