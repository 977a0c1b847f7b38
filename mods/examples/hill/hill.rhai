// The hill is the most central planet among the players, if possible two wormholes from any home.
fn found() {
    let sites = [];
    for planet in planets() {
        sites.push(#{ planet: planet, rank: 0 });
    }
    for player in players() {
        for n in 0..sites.len() {
            let way = hops(player.home ?? sites[0].planet, sites[n].planet) ?? 1000;
            sites[n].rank += switch way { 0 => 1000, 1 => 50, _ => way * way };
        }
    }
    data.hill = sites.min_by("rank").planet;
    set_marker((), "hill", data.hill, point(0, 0), #{ radius: settings.radius, label: "The hill" });
    set_objective((), "goal", "Hold the hill at {hill} for {points} seconds", #{ planet: data.hill, values: #{ hill: data.hill, points: settings.points } });
}

// A side scores a point for each second in which it has ships on the hill, and no enemy has.
fn stage1() {
    let present = [];
    for faction in factions() {
        if strength_of(data.hill, faction) > 0 && count_ships(in_the_circle(faction)) > 0 {
            present.push(faction);
        }
    }
    for king in present {
        if king.is_player && !king.is_defeated && !has_enemy(king, present) {
            score(king);
            return;
        }
    }
}

fn in_the_circle(faction) {
    #{ planet: data.hill, faction: faction, near: point(0, 0), within: settings.radius, cloaked: false }
}

fn has_enemy(faction, others) {
    for other in others {
        if are_hostile(faction, other) {
            return true;
        }
    }
    false
}

fn score(king) {
    let side = king.team ?? king.name;
    let points = data.scores.get(side, 0) + 1;
    data.scores[side] = points;
    set_meter((), side, side, points, settings.points, #{ colour: king });
    if points >= settings.points {
        declare_victory(king);
    }
}
