import "lib/guide" as guide;

fn steps() {
    [
        #{ panel: "economy resources", points_at: "top bar" },
        #{ panel: "economy refinery", points_at: "menus" },
        #{ panel: "economy speed", waits_for: "speed", points_at: "top bar" },
        #{ panel: "economy reactor", points_at: "menus" },
        #{ panel: "economy laboratory", points_at: "menus" },
        #{ panel: "economy research", points_at: "menus" },
        #{ panel: "economy travel", points_at: "fleets" },
        #{ panel: "economy outpost", points_at: "menus" },
        #{ panel: "economy foundry", points_at: "menus" },
        #{ panel: "economy end" },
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
    guide::keep_fleet(450);
    if data.step == "economy research" && !data.has_researched {
        guide::provide("science", 400);
    }
    // A player who has spent all the energy could not build what the step asks for.
    if every(5) && guide::pupil().energy < 20 && data.step != "economy reactor" {
        guide::reinforce("reactor", 1, polar(data.gifts * 40, 700));
        data.gifts += 1;
    }
    point_out(data.step);
    if is_done(data.step) {
        request("done", data.step);
    }
}

fn point_out(step) {
    let brine = guide::planet_named("Brine");
    if step == "economy refinery" || step == "economy reactor" || step == "economy laboratory" {
        guide::mark(guide::pupil().home, point(330, 0), 220, "Build here");
    } else if step == "economy travel" {
        guide::mark(brine, point(0, 0), 0, "Travel here");
    } else if step == "economy outpost" || step == "economy foundry" {
        guide::mark(brine, point(0, 0), 300, "Build here");
    }
}

fn is_done(step) {
    let brine = guide::planet_named("Brine");
    if step == "economy refinery" {
        !guide::own("refinery").is_empty()
    } else if step == "economy reactor" {
        guide::count_finished(guide::own("reactor")) > 0
    } else if step == "economy laboratory" {
        !guide::own("laboratory").is_empty()
    } else if step == "economy research" {
        data.has_researched
    } else if step == "economy travel" {
        brine.owner == guide::pupil() || count_ships(#{ faction: guide::pupil(), type: "herald", planet: brine }) > 0
    } else if step == "economy outpost" {
        brine.owner == guide::pupil()
    } else if step == "economy foundry" {
        !guide::own("foundry").is_empty()
    } else {
        false
    }
}

fn on_research(faction, upgrade) {
    data.has_researched = true;
}
