//! A match on the fake network, with a record of what every peer made of each step.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use phalanx_engine::{Frame, Game, Pace, Planner, Rejected, Snapshot, Workers};
use phalanx_netplay::fake::{Conditions, HOST, Harness, Node};
use phalanx_netplay::{Client, ClientOptions, Event, Host, HostOptions, Staff};

use crate::{Subject, Trace};

/// A link that is quick and loses nothing.
pub fn lan() -> Conditions {
    Conditions::new().delay_ms(1)
}

/// A link that loses, repeats, delays and reorders.
pub fn lossy() -> Conditions {
    Conditions::new().loss_percent(15).duplicate_percent(5).delay_ms(60).jitter_ms(40).mtu(1200)
}

/// What a client of a [`Subject`] needs to take over as its host.
pub struct Crew<G: Game> {
    game: G,
    planners: fn(&G) -> Vec<Box<dyn Planner<G>>>,
    bot: fn(u16) -> Box<dyn Planner<G>>,
}

impl<G: Game> Crew<G> {
    /// The subject's own planners and bot.
    pub fn of(subject: &Subject<G>) -> Self {
        Self { game: subject.game.clone(), planners: subject.planners, bot: subject.bot }
    }

    /// A player for whom the bot plays, and who can take over.
    pub fn heir(self, name: &str) -> ClientOptions<G> {
        let bot = self.bot;
        ClientOptions::new(name).bot(move |_, seat| bot(seat)).staff(self)
    }
}

impl<G: Game> Staff<G> for Crew<G> {
    fn planners(&self) -> Vec<Box<dyn Planner<G>>> {
        (self.planners)(&self.game)
    }

    fn bot(&self, _: &Frame<G>, seat: u16) -> Option<Box<dyn Planner<G>>> {
        Some((self.bot)(seat))
    }
}

/// A host and its clients, in virtual time.
pub struct Lockstep<G: Game> {
    /// The peers and their links.
    pub net: Harness<G>,
    game: G,
    steps: u64,
    seen: Rc<RefCell<BTreeMap<Node, Seen>>>,
}

#[derive(Default)]
struct Seen {
    trace: Trace,
    refused: Vec<(u64, Rejected)>,
}

impl<G: Game> Lockstep<G> {
    /// Hosts `subject` up to its last step.
    pub fn host(subject: &Subject<G>, options: HostOptions<G>) -> Self {
        let authority = subject.host(subject.start(), Workers::inline(), Pace::Inline);
        let host = Host::new(authority, options.steps(subject.steps));
        let mut net = Harness::new(host.expect("the options are sound"), subject.seed);
        let seen = Rc::<RefCell<BTreeMap<Node, Seen>>>::default();
        let record = seen.clone();
        net.watch(move |node, event| {
            if let Event::Stepped(stepped) = event {
                let mut record = record.borrow_mut();
                let Seen { trace, refused } = record.entry(node).or_default();
                trace.note_frame(&stepped.snapshot);
                refused.extend(stepped.rejected.iter().map(|it| (stepped.turn.step, it.clone())));
            }
        });
        Self { net, game: subject.game.clone(), steps: subject.steps, seen }
    }

    /// A match of `peers` bots, of which the host is one, on [`lossy`] links.
    pub fn of_bots(subject: &Subject<G>, peers: usize) -> Self {
        let bot = subject.bot;
        let options = HostOptions::new().player("host").bot(move |_, seat| bot(seat));
        let mut game = Self::host(subject, options.wait(peers - 1));
        for number in 1..peers {
            let options = ClientOptions::new(format!("bot {number}"));
            game.join(options.bot(move |_, seat| bot(seat)), lossy());
        }
        game
    }

    /// Connects a client.
    pub fn join(&mut self, options: ClientOptions<G>, link: Conditions) -> Node {
        let host = self.net.address(HOST);
        let client = Client::new(self.game.clone(), Workers::inline(), Pace::Inline, host, options);
        self.net.add(client.expect("the options are sound"), link)
    }

    /// Plays until a peer has run `step`, and returns its state.
    pub fn run_to(&mut self, node: Node, step: u64) -> Snapshot<G> {
        self.net.run_until(|net| net.step(node) >= step);
        self.latest(node)
    }

    /// A peer's latest state.
    pub fn latest(&self, node: Node) -> Snapshot<G> {
        self.net.log(node).snapshot.clone().expect("the peer has a state")
    }

    /// The commands that reached a turn and that this peer then refused, each with its step.
    pub fn refused_in_turns(&self, node: Node) -> Vec<(u64, Rejected)> {
        self.seen.borrow()[&node].refused.clone()
    }

    /// The reasons that a peer was given for its own commands that did not run.
    pub fn told(&self, node: Node) -> Vec<String> {
        let reasons = self.net.log(node).events.iter().filter_map(|event| match event {
            Event::Rejected { reason, .. } => Some(reason.to_string()),
            _ => None,
        });
        reasons.collect()
    }

    /// Plays to the end, and checks that every peer got there with the host's state on every
    /// step and no desync.
    #[track_caller]
    pub fn finish_in_agreement(&mut self) {
        self.net.finish();
        self.assert_agreement();
        for node in self.net.nodes() {
            assert_eq!(self.net.log(node).checksums.len() as u64, self.steps, "{node:?}");
        }
    }

    /// Checks that every peer had the host's state on each step that it ran, and needed no repair.
    #[track_caller]
    pub fn assert_agreement(&self) {
        let seen = self.seen.borrow();
        for node in self.net.nodes() {
            let outcome = self.net.outcome(node);
            assert!(outcome.failure.is_none(), "{node:?}: {:?}", outcome.failure);
            if node != HOST {
                seen[&node].trace.assert_follows(&seen[&HOST].trace, format!("{node:?}"));
            }
        }
        // After the traces, whose failure says more.
        for node in self.net.nodes() {
            let stats = self.net.outcome(node).stats;
            assert_eq!((stats.desyncs, stats.repairs), (0, 0), "{node:?}");
        }
    }
}
