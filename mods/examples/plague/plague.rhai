fn on_kill(ship, victim) {
    if stacks(victim, "infected") > 0 {
        spawn(ship.planet, victim.type, 1, #{ at: victim.position });
    }
}
