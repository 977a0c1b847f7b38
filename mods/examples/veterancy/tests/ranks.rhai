fn test_kills_earn_ranks_up_to_the_third() {
    let bulwark = spawn(planet("middle"), "bulwark", 1)[0];
    let damage = bulwark.damage;
    let ranks = [];
    // A bulwark's strength is 60, so a rank takes 120. That is 12 darts.
    for darts in [11, 1, 12, 30] {
        for n in 0..darts {
            hurt(spawn(bulwark.planet, "dart", 1, #{ faction: faction("red"), at: point(250, 0) }), 105);
            wait(2);
            heal(bulwark, 1000);
        }
        ranks.push(stacks(bulwark, "veteran"));
    }
    assert_eq(ranks, [0, 1, 2, 3]);
    assert_eq(field(bulwark, "experience"), 540);
    assert_eq(bulwark.damage, damage * 145 / 100);
}
