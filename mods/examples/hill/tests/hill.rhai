const SETTINGS = "hill.points=20";

fn test_holding_the_hill_alone_wins() {
    assert_eq(widget(me, "hill").planet, planet("middle"));
    spawn(planet("middle"), "scout", 1);
    wait(19);
    assert_eq(widget(me, "blue").value, 19);
    assert(!faction("red").is_defeated, "it has ended early");
    wait(1);
    assert(faction("red").is_defeated, "red plays on");
}

fn test_an_enemy_on_the_hill_stops_the_score_and_one_beside_it_does_not() {
    spawn(planet("middle"), "scout", 1);
    let rival = spawn(planet("middle"), "scout", 1, #{ faction: faction("red"), at: point(900, 0) });
    wait(3);
    teleport(rival, planet("middle"), point(300, 0));
    wait(3);
    assert_eq(widget(me, "blue").value, 3);
}
