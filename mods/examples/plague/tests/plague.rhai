fn test_a_ship_that_a_blightship_destroys_rises_on_its_side() {
    spawn(planet("middle"), "blightship", 1);
    let scout = spawn(planet("middle"), "scout", 1, #{ faction: faction("red"), at: point(200, 0) })[0];
    wait(1);
    assert_eq(stacks(scout, "infected"), 1);
    wait(8);
    assert(!scout.exists, "the scout is still there");
    assert_eq(count_ships(#{ type: "scout" }), 1);
}

fn test_a_dear_ship_is_immune() {
    spawn(planet("middle"), "blightship", 3);
    spawn(planet("middle"), "tender", 1, #{ faction: faction("red"), at: point(200, 0) });
    wait(15);
    assert_eq(count_ships(#{ type: "tender", all: true }), 0);
}

fn test_darts_convert_only_the_infected() {
    spawn(planet("middle"), "dart", 20);
    let scouts = spawn(planet("middle"), "scout", 2, #{ faction: faction("red"), at: point(120, 0) });
    add_modifier(scouts[0], "infected");
    wait(10);
    assert_eq(count_ships(#{ type: "scout" }), 1);
    assert_eq(count_ships(#{ enemies: true }), 0);
}
