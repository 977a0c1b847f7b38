// The first player to join gets the quest.
fn on_join(player) {
    if data.hero == () && player.home != () {
        data.hero = player;
        show_panel(player, "distress call", #{ home: player.home, salvage: settings.salvage, pirates: settings.pirates });
    }
}

fn do_salvage(choice) {
    add_resource(data.hero, "metal", settings.salvage);
    set_objective(data.hero, "rescue", "Defend the derelict", #{ status: "failed", seconds: 20 });
}

fn do_defend(choice) {
    let at = point(0, -2200);
    data.pirates = create_faction("pirates", "hunters");
    spawn(data.hero.home, "raider", settings.pirates, #{ faction: data.pirates, at: at, advance: point(0, 1500) });
    set_marker(data.hero, "derelict", data.hero.home, at, #{ radius: 300, label: "Pirates", colour: data.pirates });
    data.left = settings.pirates;
    show_progress();
}

fn on_ship_destroyed(ship) {
    if ship.faction != data.pirates || data.left == 0 {
        return;
    }
    data.left -= 1;
    show_progress();
    if data.left == 0 {
        hide(data.hero, "derelict");
        emit("rescued", data.hero);
        ask(data.hero, "The crew is safe, and asks how it can repay you.", [
            #{ label: "Join my fleet", command: "reward", value: "ships" },
            #{ label: "Share your research", command: "reward", value: "science" },
        ], #{ title: "Rescued", seconds: 120 });
    }
}

fn do_reward(choice) {
    if choice.value == "ships" {
        spawn(data.hero.home, "bulwark", 6, #{ faction: data.hero, at: point(0, -600) });
    } else {
        add_resource(data.hero, "science", 400);
    }
}

fn show_progress() {
    let options = #{ progress: settings.pirates - data.left, goal: settings.pirates, planet: data.hero.home };
    if data.left == 0 {
        options.status = "done";
        options.seconds = 20;
    }
    set_objective(data.hero, "rescue", "Destroy the pirates", options);
}
