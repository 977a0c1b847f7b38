//! Settings that could only fail during play are rejected before the match starts.

use phalanx_engine::Frame;
use phalanx_factions::base_game;
use phalanx_mods::Scenario;

#[track_caller]
fn assert_refused(text: &str, words: &str) {
    let text = format!("{text}\n[[faction]]\nname = 'me'\nkind = 'player'\n[[planet]]\nname = 'p'");
    let refusal = match Scenario::parse(text.as_bytes(), "test.toml", &base_game()) {
        Ok(loaded) => Frame::create(&base_game(), &loaded.setup, 1).err().map(|it| it.to_string()),
        Err(error) => Some(error.to_string()),
    };
    assert!(refusal.as_ref().is_some_and(|it| it.contains(words)), "{refusal:?} lacks {words:?}");
}

#[test]
fn a_behaviour_that_could_never_act_or_never_stop() {
    for (behaviour, words) in [
        ("name = 'mine', settings = { radius = 9, ships = 1 }", "needs `every`"),
        ("name = 'jump', every = 1", "needs an `ability`"),
        ("name = 'boost', every = 1, settings = { seconds = 1 }", "needs an `ability`"),
        ("name = 'aura', every = 1", "must give `radius`"),
        ("name = 'split', settings = { ship = 'x', count = 2 }", "goes on splitting"),
        ("name = 'split', settings = { ship = 'citadel', count = 2 }", "split into a citadel"),
    ] {
        let ship = "[[ship_type]]\nname = 'x'\nhull = 1\nspeed = 1\nradius = 1";
        assert_refused(&format!("{ship}\nbehaviours = [{{ {behaviour} }}]"), words);
    }
}

#[test]
fn a_faction_that_could_not_play() {
    for (kind, keys, words) in [
        ("hunters", "settings.brood.ships = [{ ship = 'sentry', share = 1 }]", "does not move"),
        (
            "dominion",
            "settings.guards = [{ ship = 'throne', share = 1 }]",
            "cannot include a throne",
        ),
        (
            "dominion",
            "settings.guards = [{ ship = 'dart' }]",
            "guards must give the dart a `share`",
        ),
        ("dominion", "settings.waves.first = 1", "no time for a `warning`"),
        ("dominion", "home = false", "needs a home planet"),
    ] {
        assert_refused(&format!("[[faction]]\nname = 'it'\nkind = '{kind}'\n{keys}"), words);
    }
}
