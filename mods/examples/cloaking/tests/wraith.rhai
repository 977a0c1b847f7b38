fn lie_in_wait() {
    spawn(planet("middle"), "sentry", 1, #{ faction: faction("red") });
    let wraith = spawn(planet("middle"), "wraith", 1, #{ at: point(150, 0) })[0];
    order(wraith, hold());
    wait(3);
    wraith
}

fn test_a_wraith_is_safe_beside_a_sentry_until_it_fires() {
    let wraith = lie_in_wait();
    assert(wraith.is_cloaked, "it is visible");
    assert_eq([wraith.hull, threat_to(wraith.planet, faction("red"))], [wraith.max_hull, 0]);
    order(wraith, stop());
    wait(2);
    assert(!wraith.is_cloaked && wraith.hull < wraith.max_hull, "it was not fired on");
}

fn test_a_watchtower_reveals_it_until_the_tower_is_gone() {
    let wraith = lie_in_wait();
    spawn(wraith.planet, "watchtower", 1, #{ faction: faction("red"), at: point(900, 0) });
    wait_ticks(2);
    assert(!wraith.is_cloaked, "it is still cloaked");
    destroy(ships(#{ enemies: true }));
    wait(5);
    assert(wraith.is_cloaked, "its cloak has not returned");
}
