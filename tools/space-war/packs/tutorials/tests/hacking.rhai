import "tests/player" as player;

const SCENARIO = "tutorial-hacking";

fn test_it_is_played_to_its_end() {
    player::press_at("hacking ciphers");
    player::idle_at("hacking start");
    choose(me, "Steal science", player::marked().planet);
    player::wait_until_done();
    player::idle_at("hacking survive");
    player::wait_until_done();
    player::idle_at("hacking line");
    choose(me, "Steal a ship line", player::marked().planet);
    player::wait_until_done();
    player::idle_at("hacking approach");
    order(player::army(), travel(player::marked().planet));
    player::wait_until_done();
    player::idle_at("hacking weaken");
    choose(me, "Weaken a garrison", player::marked().planet);
    player::wait_until_done();
    player::idle_at("hacking attack");
    player::invade("Gale");
    player::finish("hacking end");
}

fn test_a_planet_that_was_conquered_need_not_be_hacked() {
    player::skip_to("hacking start");
    player::invade("Brine");
    wait(4);
    player::idle_at("hacking approach");
}
