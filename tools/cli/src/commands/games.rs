//! `phalanx games`.

use phalanx_netplay::transport::Address;
use phalanx_netplay::transport::lan::Listing;
use phalanx_session::{Fault, find_games, games_table, terminal};
use serde_json::json;

use crate::args::Games;

pub(crate) fn games(args: &Games) -> Result<(), Fault> {
    let found = find_games(args.reach.scope())?;
    if !args.json {
        return terminal::say(games_table(&found));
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
