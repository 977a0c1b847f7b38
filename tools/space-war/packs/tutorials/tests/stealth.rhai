import "tests/player" as player;

const SCENARIO = "tutorial-stealth";

fn test_it_is_played_to_its_end() {
    let prowlers = ships(#{ type: "prowler" });
    let smuggler = ships(#{ type: "smuggler" })[0];
    player::press_at("stealth select");
    player::idle_at("stealth enter");
    order(prowlers, travel(player::marked().planet));
    player::wait_until_done();
    player::press_at("stealth detectors");
    player::idle_at("stealth raid");
    order(prowlers, attack(ships(#{ enemies: true, type: "signal relay" })[0]));
    player::wait_until_done();
    player::idle_at("stealth escape");
    order(ships(#{ type: "prowler" }), travel(player::marked().planet));
    player::wait_until_done();
    assert_eq(count_ships(#{ type: "prowler" }), 20, "the raid is meant to cost nothing");
    player::idle_at("stealth board");
    order(ships(#{ type: "cutter" }), board(smuggler));
    player::wait_until_done();
    player::idle_at("stealth land");
    order(smuggler, [travel(player::marked().planet), unload(), sweep()]);
    player::wait_until_done();
    player::idle_at("stealth detect");
    player::build_at_marker("spotter", point(0, 100));
    player::wait_until_done();
    player::finish("stealth end");
}
