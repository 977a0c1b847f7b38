//! On a bad network all peers agree on every step, and each request runs exactly once.

use phalanx_engine::{Game, GameCommand, Issuer};
use phalanx_netplay::fake::{HOST, Node};
use phalanx_tests::{Lockstep, Subject};

for_both_games!(one_two_and_four_peers_agree);

fn one_two_and_four_peers_agree<G: Game>(subject: Subject<G>) {
    for peers in [1, 2, 4] {
        let mut game = Lockstep::of_bots(&subject, peers);
        game.finish_in_agreement();
        let last = game.latest(HOST);
        let players = last.players().values().filter(|player| player.last_seq > 0);
        assert_eq!(players.count(), peers, "every bot gives commands");
        game.net.nodes().into_iter().for_each(|node| assert_requests_ran_once(&game, node));
    }
}

#[test]
fn so_do_four_in_skirmish() {
    Lockstep::of_bots(&Subject::skirmish(), 4).finish_in_agreement();
}

fn assert_requests_ran_once<G: Game>(game: &Lockstep<G>, node: Node) {
    let (made, waiting) = game.latest(node).requests();
    let commands = game.net.log(node).turns.iter().flat_map(|turn| &turn.commands);
    let requests = commands.filter(|it| it.issuer == Issuer::Request);
    let ran: Vec<_> =
        requests.filter(|it| it.command != GameCommand::Void).map(|it| it.seq).collect();
    assert!(ran.len() >= 4, "{node:?} ran only {ran:?}");
    assert_eq!(ran, Vec::from_iter(0..made - waiting as u64), "{node:?}");
    let mut refused = game.refused_in_turns(node);
    refused.retain(|(_, rejected)| rejected.issuer == Issuer::Request);
    assert_eq!(refused, [], "{node:?}");
}
