fn on_damage_dealt(ship, victim, damage) {
    if has_tag(victim, "mobile") && ship_type(victim.type).cost <= settings.most_cost {
        add_modifier(victim, "infected", settings.seconds);
    }
}
