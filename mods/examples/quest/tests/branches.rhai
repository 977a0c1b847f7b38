fn test_salvage_pays_at_once_and_ends_the_quest() {
    seat_player(me);
    let metal = me.metal;
    choose(me, "salvage");
    assert_eq(me.metal, metal + 800);
    assert_eq(widget(me, "rescue").status, "failed");
    assert_eq(widgets(me, "dialog"), []);
}

fn test_a_rescue_leads_to_a_second_choice() {
    seat_player(me);
    choose(me, "defend");
    let pirates = ships(#{ enemies: true });
    destroy(pirates.take(5));
    wait_ticks(2);
    assert_eq(widget(me, "rescue").progress, 5);
    destroy(pirates);
    wait_ticks(2);
    assert_eq(widget(me, "rescue").status, "done");
    choose(me, "Join my fleet");
    assert_eq(count_ships(#{ type: "bulwark" }), 6);
}
