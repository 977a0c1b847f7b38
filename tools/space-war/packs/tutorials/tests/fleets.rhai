import "tests/player" as player;

const SCENARIO = "tutorial-fleets";

fn test_it_is_played_to_its_end() {
    player::press_at("fleets select");
    player::press_at("fleets refill");
    player::idle_at("fleets complement");
    set_complement(fleets(me)[0], #{ dart: 60, cutter: 40, raider: 5, bulwark: 12, lancer: 20, mortar: 10 });
    player::wait_until_done();
    player::idle_at("fleets flagship");
    player::build_at_marker("herald", point(0, 0));
    player::wait_until_done();
    player::idle_at("fleets stance");
    set_move_stance(fleets(me)[0].ships, "charge");
    player::wait_until_done();
    player::press_at("fleets both");
    player::idle_at("fleets queue");
    order(player::army(), [travel(planet("Brine")), sweep()]);
    queue(player::army(), [travel(planet("Gale")), sweep()]);
    player::wait_until_done();
    player::finish("fleets end");
}

fn test_the_complement_can_be_changed_after_the_fleet_has_filled() {
    player::skip_to("fleets complement");
    wait(80);
    set_complement(fleets(me)[0], #{ dart: 60, cutter: 40, raider: 5, bulwark: 12, lancer: 20, mortar: 10 });
    player::wait_until_done();
}
