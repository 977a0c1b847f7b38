import "tests/player" as player;

const SCENARIO = "tutorial-galaxy";

fn test_it_is_played_to_its_end() {
    player::press_at("galaxy map");
    player::press_at("galaxy select");
    player::idle_at("galaxy scout");
    order(ships(#{ type: "scout" }), travel(player::marked().planet));
    player::wait_until_done();
    player::idle_at("galaxy attack");
    player::invade("Brine");
    player::idle_at("galaxy claim");
    player::build_at_marker("outpost", point(0, 0));
    player::wait_until_done();
    player::press_at("galaxy alert");
    player::idle_at("galaxy defend");
    order(player::army(), sweep());
    player::wait_until_done();
    player::idle_at("galaxy throne");
    player::invade("Tarn");
    player::finish("galaxy end");
}
