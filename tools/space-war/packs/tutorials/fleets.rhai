import "lib/guide" as guide;

fn steps() {
    [
        #{ panel: "fleets select", waits_for: "fleet", points_at: "fleets" },
        #{ panel: "fleets refill", points_at: "fleets" },
        #{ panel: "fleets complement", points_at: "menus" },
        #{ panel: "fleets flagship", points_at: "menus" },
        #{ panel: "fleets stance", points_at: "selection" },
        #{ panel: "fleets both", waits_for: "fleets", points_at: "fleets" },
        #{ panel: "fleets queue" },
        #{ panel: "fleets end" },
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
    point_out(data.step);
}

fn stage1() {
    guide::keep_fleet(1500);
    point_out(data.step);
    if is_done(data.step) {
        request("done", data.step);
    }
}

fn point_out(step) {
    if step == "fleets flagship" {
        guide::mark(guide::pupil().home, point(330, 0), 160, "Build here");
    } else if step == "fleets queue" && next_target() != () {
        guide::mark(next_target(), point(0, 0), 400, "Attack here");
    }
}

fn is_done(step) {
    if step == "fleets complement" {
        !guide::own("raider").is_empty()
    } else if step == "fleets flagship" {
        guide::count_finished(guide::own("herald")) >= 2
    } else if step == "fleets stance" {
        has_changed_a_stance()
    } else if step == "fleets queue" {
        next_target() == ()
    } else {
        false
    }
}

fn has_changed_a_stance() {
    for ship in guide::own("herald") {
        if ship.move_stance != "keep_range" {
            return true;
        }
    }
    false
}

fn next_target() {
    for name in ["Brine", "Gale"] {
        let place = guide::planet_named(name);
        if !guide::enemies_at(place).is_empty() {
            return place;
        }
    }
    ()
}
