fn on_join(player) {
    if player.home != () {
        spawn(player.home, "freighter", 1, #{ at: point(-900, 900) });
    }
    data.trust[player.name] = 0;
    show_market(player);
}

fn do_sell(choice) {
    add_resource(choice.player, "metal", 300);
    thank(choice.player);
}

// A command that is refused is undone, and the player gets the button's cost back.
fn do_hire(choice) {
    if choice.planet.owner != choice.player {
        refuse("the trader delivers only to your own planets");
    }
    spawn(choice.planet, "cutter", 5, #{ faction: choice.player, at: choice.point });
    thank(choice.player);
}

// If the quest mod is loaded too, the trader hears of a rescue.
fn on_event(name, hero) {
    if name == "quest.rescued" {
        thank(hero);
    }
}

fn thank(player) {
    data.trust[player.name] += 1;
    play_sound(player, "sounds/chime.wav");
    if data.trust[player.name] >= settings.friendship {
        set_stance(me, player, "allied");
    }
    show_market(player);
}

fn show_market(player) {
    let trust = data.trust[player.name];
    show_panel(player, "market", #{ trust: trust, friendship: settings.friendship, friend: trust >= settings.friendship });
}
