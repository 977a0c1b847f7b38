// What the tests share. They act only as a player can.

// The step that the player is shown, or "won".
fn step() {
    for panel in widgets(me, "panel") {
        if panel.owner == faction("tutor") {
            return panel.id;
        }
    }
    if winner() == "cadet" { "won" } else { "nothing" }
}

// Checks that the tutorial is at `name`, and does not go on while the player does nothing.
fn idle_at(name) {
    assert_eq(step(), name);
    wait(3);
    assert_eq(step(), name, "it went on by itself");
}

// Presses the step's button, as the window does for a step that waits for something on the screen.
fn press_at(name) {
    idle_at(name);
    choose(me, "next");
}

// Waits until the tutorial has noticed that the present step is done.
fn wait_until_done() {
    let before = step();
    let waited = 0;
    while step() == before {
        assert(waited < 150, `"${before}" was never done`);
        wait(1);
        waited += 1;
    }
}

// Presses the button of each step up to `name`.
fn skip_to(name) {
    while step() != name {
        choose(me, "next");
    }
}

fn finish(name) {
    press_at(name);
    wait(1);
    assert_eq(step(), "won");
}

fn marked() {
    widget(me, "marker")
}

fn army() {
    let all = [];
    for fleet in fleets(me) {
        for ship in fleet.ships {
            all.push(ship);
        }
    }
    all
}

fn invade(name) {
    order(army(), [travel(planet(name)), sweep()]);
    wait_until_done();
}

fn build_at_marker(type, offset) {
    build(marked().planet, type, marked().point + offset);
}
