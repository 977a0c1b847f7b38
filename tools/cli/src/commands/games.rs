//! `phalanx games`.

use std::time::Duration;

use phalanx_engine::Game;
use phalanx_netplay::PROTOCOL_VERSION;
use phalanx_netplay::transport::lan::{self, Listing, Scope};
use phalanx_netplay::transport::{Address, Kind};
use phalanx_sim::SpaceWar;
use serde_json::json;

use crate::args::Games;
use crate::exit::Exit;
use crate::terminal;

/// How long hosts have to answer.
const WAIT: Duration = Duration::from_secs(1);
const NONE: &str = "no game was found; a firewall may be in the way, or the host --unlisted";

pub(crate) fn games(args: &Games) -> Result<(), Exit> {
    let found = search(args.reach.scope())?;
    if !args.json {
        return terminal::say(if found.is_empty() { NONE.into() } else { table(&found) });
    }
    let describe = |(address, game): &(Address, Listing)| {
        json!({
            "address": address.to_string(),
            "name": game.name,
            "scenario": game.scenario,
            "players": game.players,
            "seats": game.seats,
            "in_progress": game.in_progress,
            "password": game.password,
            "transport": game.transport.to_string(),
        })
    };
    terminal::say_json(&json!({ "games": found.iter().map(describe).collect::<Vec<_>>() }))
}

/// The game to join when none is named.
pub(crate) fn the_only_one(scope: Scope) -> Result<(Address, Listing), Exit> {
    match <[_; 1]>::try_from(search(scope)?) {
        Ok([game]) => Ok(game),
        Err(found) if found.is_empty() => Err(Exit::Finding(format!("{NONE}. Give its address"))),
        Err(found) => Err(Exit::BadInput(format!(
            "there are several games; give an address:\n{}",
            table(&found)
        ))),
    }
}

fn search(scope: Scope) -> Result<Vec<(Address, Listing)>, Exit> {
    let mut found = lan::search(scope, WAIT)?;
    found.retain(|(_, listing)| listing.game == SpaceWar::NAME);
    Ok(found)
}

fn table(games: &[(Address, Listing)]) -> String {
    let row = |(address, game): &(Address, Listing)| {
        let notes = [
            (true, if game.in_progress { "playing" } else { "in the lobby" }),
            (game.password, "password"),
            (game.transport == Kind::Laminar, "--transport laminar"),
            (game.protocol != PROTOCOL_VERSION, "another release"),
        ];
        let notes: Vec<_> =
            notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect();
        let Listing { name, scenario, players, seats, .. } = game;
        format!(
            "{:<22} {name:<16} {scenario:<16} {players}/{seats}  {}",
            address.to_string(),
            notes.join(", ")
        )
    };
    games.iter().map(row).collect::<Vec<_>>().join("\n")
}
