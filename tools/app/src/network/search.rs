//! Finding games on the local network.

use std::time::Duration;

use phalanx_engine::Game;
use phalanx_netplay::PROTOCOL_VERSION;
use phalanx_netplay::transport::lan::{self, Listing, Scope};
use phalanx_netplay::transport::{Address, Kind};

use crate::Error;

/// How long hosts have to answer.
const WAIT: Duration = Duration::from_secs(1);
const NONE: &str = "no game was found; a firewall may be in the way, or the host --unlisted";

/// Finds the game to join when the user gave no address. Fails unless there is exactly one.
pub(crate) fn find_only_game<G: Game>(scope: Scope) -> Result<(Address, Listing), Error> {
    match <[_; 1]>::try_from(find_games::<G>(scope)?) {
        Ok([game]) => Ok(game),
        Err(found) if found.is_empty() => Err(Error::Failed(format!("{NONE}. Give its address"))),
        Err(found) => Err(Error::BadInput(format!(
            "there are several games; give an address:\n{}",
            games_table(&found)
        ))),
    }
}

/// Lists the matches of this game that hosts on the local network announce.
pub fn find_games<G: Game>(scope: Scope) -> Result<Vec<(Address, Listing)>, Error> {
    let mut found = lan::search(scope, WAIT)?;
    found.retain(|(_, listing)| listing.game == G::NAME);
    Ok(found)
}

pub(crate) fn games_table(games: &[(Address, Listing)]) -> String {
    if games.is_empty() {
        return NONE.into();
    }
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
        let (address, notes) = (address.to_string(), notes.join(", "));
        format!("{address:<22} {name:<16} {scenario:<16} {players}/{seats}  {notes}")
    };
    games.iter().map(row).collect::<Vec<_>>().join("\n")
}
