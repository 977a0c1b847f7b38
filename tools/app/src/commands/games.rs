//! The `games` subcommand, which lists the matches on the local network.

use crate::commands::args::Games;
use crate::error::Error;
use crate::network::search::{find_games, games_table};
use crate::terminal;
use phalanx_engine::Game;
use phalanx_netplay::transport::Address;
use phalanx_netplay::transport::lan::Listing;
use serde_json::json;

pub(crate) fn games<G: Game>(args: &Games) -> Result<(), Error> {
    let found = find_games::<G>(args.search.scope())?;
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
