import "tests/player" as player;

const SCENARIO = "tutorial-economy";

fn test_it_is_played_to_its_end() {
    player::press_at("economy resources");
    player::idle_at("economy refinery");
    player::build_at_marker("refinery", point(0, -100));
    player::wait_until_done();
    player::press_at("economy speed");
    player::idle_at("economy reactor");
    player::build_at_marker("reactor", point(0, 0));
    player::wait_until_done();
    player::idle_at("economy laboratory");
    player::build_at_marker("laboratory", point(0, 100));
    player::wait_until_done();
    player::idle_at("economy research");
    research("guns 1");
    player::wait_until_done();
    player::idle_at("economy travel");
    order(player::army(), travel(player::marked().planet));
    player::wait_until_done();
    player::idle_at("economy outpost");
    player::build_at_marker("outpost", point(0, 0));
    player::wait_until_done();
    player::idle_at("economy foundry");
    player::build_at_marker("foundry", point(150, 0));
    player::wait_until_done();
    player::finish("economy end");
}

fn test_steps_that_were_done_early_are_passed_over() {
    build(me.home, "reactor", point(300, 0));
    build(me.home, "laboratory", point(300, 200));
    wait(15);
    player::skip_to("economy reactor");
    wait(4);
    player::idle_at("economy research");
}
