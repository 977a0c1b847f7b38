// Leads the player through a list of steps, and keeps them supplied so that no step becomes
// impossible. A step is a map of `panel`, and optionally `waits_for` and `points_at`. The script
// that imports this needs the `data` fields `number`, `step` and `without_flagship`.

const GOLD = "#f5cd5a";

// A factory replaces a lost flagship by itself. This is how long it is given to do so.
const FLAGSHIP_SECONDS = 20;

// Shows the next step, or after the last one ends the match. `data.step` is then the name of the
// step's panel, or empty.
fn advance(steps) {
    if data.step != "" {
        hide((), data.step);
        hide((), "marker");
    }
    if data.number >= steps.len() {
        data.step = "";
        declare_victory(pupil());
        return;
    }
    let step = steps[data.number];
    data.number += 1;
    data.step = step.panel;
    show_panel((), step.panel, #{
        guide_step: data.number,
        guide_steps: steps.len(),
        guide_marker: "marker",
        guide_waits_for: step.get("waits_for", ""),
        guide_points_at: step.get("points_at", ""),
    });
}

fn pupil() {
    factions()[0]
}

fn enemy() {
    factions()[1]
}

fn planet_named(name) {
    for place in planets() {
        if place.name == name {
            return place;
        }
    }
    throw `there is no planet ${name}`;
}

fn mark(place, at, radius, label) {
    set_marker((), "marker", place, at, #{ radius: radius, label: label, colour: GOLD });
}

// Marks the first of these ships, if there is one.
fn mark_ships(group, radius, label) {
    if !group.is_empty() {
        mark(group[0].planet, group[0].position, radius, label);
    }
}

fn own(type) {
    ships(#{ faction: pupil(), type: type })
}

fn enemies_at(place) {
    ships(#{ faction: enemy(), planet: place })
}

fn count_finished(group) {
    let count = 0;
    for ship in group {
        if ship.is_finished {
            count += 1;
        }
    }
    count
}

// Tops a resource up, so that the player can always pay for the step.
fn provide(name, amount) {
    let missing = amount - resource(pupil(), name);
    if missing > 0 {
        add_resource(pupil(), name, missing);
    }
}

// Sends ships to the player's home, and says so.
fn reinforce(type, count, at) {
    spawn(pupil().home, type, count, #{ faction: pupil(), at: at });
    set_objective((), "reinforcements", "Replacements have arrived at {planet}", #{
        status: "done",
        planet: pupil().home,
        values: #{ planet: pupil().home },
        seconds: 15,
    });
}

// Makes sure that the player has a flagship, and the metal to refill its fleet.
fn keep_fleet(metal) {
    provide("metal", metal);
    data.without_flagship = if own("herald").is_empty() { data.without_flagship + 1 } else { 0 };
    if data.without_flagship >= FLAGSHIP_SECONDS {
        data.without_flagship = 0;
        reinforce("herald", 1, point(-420, 0));
    }
}

// Sends enemies of one type from `at` towards the planet's centre.
fn attack_with(place, type, count, at) {
    spawn(place, type, count, #{ faction: enemy(), at: at, advance: point(0, 0) - at });
}
