// A hurt ship mends itself between fights.
fn on_timer(ship) {
    if ship.hull < ship.max_hull && ship.target == () {
        heal(ship, settings.hull);
    }
}
