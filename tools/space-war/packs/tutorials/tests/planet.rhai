import "tests/player" as player;

const SCENARIO = "tutorial-planet";

fn test_it_is_played_to_its_end() {
    player::press_at("planet camera");
    player::press_at("planet select");
    player::idle_at("planet move");
    order(player::army(), move_to(player::marked().point));
    player::wait_until_done();
    player::idle_at("planet attack");
    order(player::army(), attack_move(player::marked().point));
    player::wait_until_done();
    player::press_at("planet pause");
    player::press_at("planet encyclopedia");
    player::idle_at("planet ability");
    trigger(ships(#{ type: "herald" }), "overdrive", point(0, 0));
    player::wait_until_done();
    player::idle_at("planet build");
    player::build_at_marker("sentry", point(0, -60));
    player::build_at_marker("sentry", point(0, 60));
    player::wait_until_done();
    player::idle_at("planet defend");
    order(player::army(), sweep());
    player::wait_until_done();
    player::finish("planet end");
}

fn test_a_player_who_scraps_everything_gets_a_new_fleet() {
    player::skip_to("planet attack");
    scrap(player::army());
    wait(60);
    player::idle_at("planet attack");
    order(player::army(), sweep());
    player::wait_until_done();
}
