//! Players who keep giving commands, and the check that each ran once.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::setup::*;

const PERIOD: Duration = Duration::from_millis(250);

/// How many trees each peer has planted.
pub(crate) struct Planters(BTreeMap<Node, u64>);

impl Planters {
    pub(crate) fn new(nodes: &[Node]) -> Self {
        Self(nodes.iter().map(|&node| (node, 0)).collect())
    }

    /// Lets about this much time pass, while each plants four trees a second.
    pub(crate) fn run_for(&mut self, net: &mut Net, time: Duration) {
        for _ in 0..time.as_millis() / PERIOD.as_millis() {
            for (&node, planted) in &mut self.0 {
                net.issue(node, plant(seat(net, node).unwrap()));
                *planted += 1;
            }
            net.run_for(PERIOD);
        }
    }

    /// Checks, in the turns of a peer that has seen the whole match, that each of those commands
    /// and each request ran once and in order, and that no key was granted twice.
    #[track_caller]
    pub(crate) fn assert_each_ran_once(&self, net: &Net, witness: Node) {
        let (turns, frame) = (&net.log(witness).turns, net.log(witness).snapshot.as_ref().unwrap());
        assert!(turns.iter().map(|turn| turn.step).eq(1..=frame.step()), "the log is broken");
        let commands = || turns.iter().flat_map(|turn| &turn.commands);
        let seqs = |issuer| commands().filter(move |it| it.issuer == issuer).map(|it| it.seq);
        for (&node, &planted) in &self.0 {
            let joins = commands().filter_map(|it| match &it.command {
                GameCommand::Join { player, name: who, .. } if who == name(net, node) => {
                    Some(*player)
                }
                _ => None,
            });
            let [player] = joins.collect::<Vec<_>>()[..] else { panic!("{node:?} joined twice") };
            let ran: Vec<_> = seqs(Issuer::Player(player)).collect();
            assert_eq!(ran, Vec::from_iter(1..=planted), "{node:?}");
            assert_eq!(rejections(net, node), [""; 0], "{node:?}");
        }
        let (made, pending) = frame.requests();
        assert!(seqs(Issuer::Request).eq(0..made - pending as u64), "requests ran out of turn");
        let grants: Vec<_> = commands().map(|it| it.keys).filter(|keys| keys.count > 0).collect();
        assert!(grants.is_sorted_by(|a, b| a.first + a.count <= b.first), "a key was reused");
        let plots = &frame.world().plots;
        let trees: usize = plots.iter().map(|plot| plot.trees.len()).sum();
        assert_eq!(trees, plots.len() + grants.len());
    }
}
