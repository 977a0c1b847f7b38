fn test_kills_earn_ranks_up_to_the_third() {
    let cutter = spawn(planet("middle"), "cutter", 1)[0];
    let damage = cutter.damage;
    let ranks = [];
    for n in 0..3 {
        // A tender is unarmed, and its strength is 20. A rank takes 50.
        hurt(spawn(planet("middle"), "tender", 4, #{ faction: faction("red"), at: point(200, 0) }), 395);
        wait(10);
        ranks.push(stacks(cutter, "veteran"));
    }
    assert_eq(ranks, [1, 3, 3]);
    assert_eq(field(cutter, "experience"), 240);
    assert_eq(cutter.damage, damage * 145 / 100);
}
