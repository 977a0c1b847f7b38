fn on_kill(ship, victim) {
    let earned = ship_type(victim.type).strength;
    add_field(ship, "experience", earned);
    let per_rank = max(1, ship_type(ship.type).strength * settings.percent / 100);
    set_stacks(ship, "veteran", (field(ship, "experience") + earned) / per_rank);
}
