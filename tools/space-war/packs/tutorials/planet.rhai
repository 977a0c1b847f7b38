import "lib/guide" as guide;

fn steps() {
    [
        #{ panel: "planet camera", waits_for: "zoom" },
        #{ panel: "planet select", waits_for: "selection" },
        #{ panel: "planet move" },
        #{ panel: "planet attack" },
        #{ panel: "planet pause", waits_for: "pause" },
        #{ panel: "planet encyclopedia", waits_for: "encyclopedia" },
        #{ panel: "planet ability", points_at: "selection" },
        #{ panel: "planet build", points_at: "menus" },
        #{ panel: "planet defend" },
        #{ panel: "planet end" },
    ]
}

fn found() {
    next_step();
}

fn do_next(choice) {
    next_step();
}

fn do_done(step) {
    if step == data.step {
        next_step();
    }
}

fn next_step() {
    guide::advance(steps());
    let home = guide::pupil().home;
    if data.step == "planet attack" {
        spawn(home, "sentry", 4, #{ faction: guide::enemy(), at: point(-1300, 150) });
    } else if data.step == "planet defend" {
        let wormhole = gate(home, guide::enemy().home);
        guide::attack_with(home, "dart", 50, wormhole);
        guide::attack_with(home, "cutter", 20, wormhole + point(0, 250));
    }
    point_out(data.step);
}

fn stage1() {
    guide::keep_fleet(500);
    point_out(data.step);
    if is_done(data.step) {
        request("done", data.step);
    }
}

fn point_out(step) {
    let home = guide::pupil().home;
    if step == "planet select" {
        guide::mark_ships(guide::own("herald"), 330, "Your ships");
    } else if step == "planet move" {
        guide::mark(home, point(330, 60), 220, "Move here");
    } else if step == "planet attack" || step == "planet defend" {
        guide::mark_ships(guide::enemies_at(home), 240, "Enemies");
    } else if step == "planet ability" {
        guide::mark_ships(guide::own("herald"), 80, "Your herald");
    } else if step == "planet build" {
        guide::mark(home, point(600, 0), 220, "Build here");
    }
}

fn is_done(step) {
    let home = guide::pupil().home;
    if step == "planet move" {
        count_ships(#{ faction: guide::pupil(), planet: home, mobile: true, near: point(330, 60), within: 220 }) > 0
    } else if step == "planet attack" || step == "planet defend" {
        guide::enemies_at(home).is_empty()
    } else if step == "planet ability" {
        has_used_an_ability()
    } else if step == "planet build" {
        guide::own("sentry").len() + guide::own("flak").len() >= 2
    } else {
        false
    }
}

fn has_used_an_ability() {
    for ship in guide::own("herald") {
        for ability in ["jump", "overdrive", "strike"] {
            if ship.is_finished && !is_ready(ship, ability) {
                return true;
            }
        }
    }
    false
}
