//! Playing one plan out on the fake network.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use phalanx_engine::{
    Authority, Corruption, Frame, Game, GameCommand, HostRng, Pace, Refusal, Speed, StepError,
    Workers,
};
use phalanx_netplay::fake::{Harness, Node};
use phalanx_netplay::{Client, ClientOptions, Failure, Host, HostOptions};

use super::record::Record;
use super::{Plan, Subject};

/// How long the next step, or the end, may take in virtual time.
const MAX_WAIT: Duration = Duration::from_secs(300);
/// More things than this at one instant are peers that wake each other for ever.
const MAX_AT_ONCE: u32 = 1_000_000;

/// Why a match has no record.
pub(super) enum Stop {
    /// This fault found nothing to alter.
    Barren(Corruption),
    Hung(String),
    Refused(Refusal),
}

/// What a match is played with.
pub(super) struct Stage<'a, S: Subject> {
    pub(super) subject: &'a S,
    pub(super) start: &'a Frame<S::Game>,
    pub(super) workers: &'a Workers,
    /// Rises for as long as the match moves.
    pub(super) pulse: &'a AtomicU64,
}

struct Match<'a, S: Subject> {
    stage: &'a Stage<'a, S>,
    plan: &'a Plan,
    net: Harness<S::Game>,
    rng: HostRng,
    cast: Rc<RefCell<Cast>>,
}

/// The peers that have come, by their places in the plan.
struct Cast {
    nodes: BTreeMap<usize, Node>,
    records: Vec<Record>,
}

impl<S: Subject> Stage<'_, S> {
    /// Returns a record for each of the plan's peers.
    pub(super) fn play(&self, plan: &Plan, seed: u64) -> Result<Vec<Record>, Stop> {
        let mut net = Harness::new(self.host(plan).map_err(Stop::Refused)?, seed);
        let records = vec![Record::default(); plan.peers.len()];
        let cast = Rc::new(RefCell::new(Cast { nodes: [(0, Node::Host)].into(), records }));
        let names: Vec<_> = plan.peers.iter().map(|peer| peer.name.clone()).collect();
        let watched = cast.clone();
        net.watch(move |node, event| {
            let Cast { nodes, records } = &mut *watched.borrow_mut();
            if let Some((&who, _)) = nodes.iter().find(|(_, known)| **known == node) {
                records[who].note(&names[who], event);
            }
        });
        Match { stage: self, plan, net, rng: HostRng::from_seed(!seed), cast }.play()
    }

    fn host(&self, plan: &Plan) -> Result<Host<S::Game>, Refusal> {
        let (subject, own) = (self.subject, &plan.peers[0]);
        let save = self.start.clone().into();
        let mut host = Authority::new(subject.game(), save, self.workers.clone(), Pace::Inline);
        subject.planners().into_iter().for_each(|planner| host.add_planner(planner));
        own.faults.iter().for_each(|fault| host.corrupt(fault.corruption()));
        let on_time = plan.peers[1..].iter().filter(|peer| peer.stay.start == 0).count();
        let mut options = HostOptions::new().wait(on_time).steps(plan.steps);
        if own.plays {
            options = options.player(&own.name);
            if let Some(bot) = subject.bot(0) {
                options = options.bot(|_, _| bot);
            }
        }
        Host::new(host, options)
    }

    fn client(&self, plan: &Plan, who: usize) -> Result<Client<S::Game>, Refusal> {
        let (own, game) = (&plan.peers[who], self.subject.game());
        let mut options = ClientOptions::new(&own.name);
        if own.stay.end < plan.steps {
            options = options.steps(own.stay.end);
        }
        // Its seat depends on who is heard first, so a bot is made for each that it could get.
        let seats = game.seats(self.start.world()).len().min(plan.peers.len()) as u16;
        let bots: Option<Vec<_>> = (0..seats).map(|seat| self.subject.bot(seat)).collect();
        options = match bots {
            _ if !own.plays => options.spectate(),
            Some(mut bots) => options.bot(move |_, seat| bots.swap_remove(seat.into())),
            None => options,
        };
        let options = own.faults.iter().fold(options, |all, it| all.corrupt(it.corruption()));
        Client::new(game, self.workers.clone(), Pace::Inline, options)
    }
}

impl<S: Subject> Match<'_, S> {
    fn play(mut self) -> Result<Vec<Record>, Stop> {
        for step in 0..self.plan.steps {
            self.run_until(|net| net.step(Node::Host) >= step || net.has_ended(Node::Host))?;
            if self.net.has_ended(Node::Host) {
                break;
            }
            (0..self.plan.peers.len()).try_for_each(|who| self.direct(who, step))?;
        }
        let nodes = self.net.nodes();
        self.run_until(|net| nodes.iter().all(|&node| net.has_ended(node)))?;
        nodes.iter().try_for_each(|&node| self.check_planted(node))?;
        let Cast { nodes, records } = &mut *self.cast.borrow_mut();
        nodes.iter().for_each(|(&who, &node)| records[who].close(&self.net, node));
        Ok(std::mem::take(records))
    }

    /// Does what the plan has for one peer on this step of the host's.
    fn direct(&mut self, who: usize, step: u64) -> Result<(), Stop> {
        let own = &self.plan.peers[who];
        if who > 0 && own.stay.start == step {
            let client = self.stage.client(self.plan, who).map_err(Stop::Refused)?;
            let node = self.net.add(client, own.link.conditions());
            self.cast.borrow_mut().nodes.insert(who, node);
        }
        let Some(node) = self.cast.borrow().nodes.get(&who).copied() else { return Ok(()) };
        if self.net.has_ended(node) {
            return self.check_planted(node);
        }
        match &own.partition {
            Some(cut) if cut.start == step => self.net.set(node, own.link.conditions().cut()),
            Some(cut) if cut.end == step => self.net.set(node, own.link.conditions()),
            _ => {}
        }
        for (_, pause) in self.plan.pauses.iter().filter(|pause| pause.0 == who) {
            if pause.start == step {
                self.trace(who, node, GameCommand::Pause);
            } else if pause.end == step {
                self.trace(who, node, GameCommand::Resume);
            }
        }
        let seat = self.cast.borrow().records[who].seat.filter(|_| own.active.contains(&step));
        let Some((seat, state)) = seat.zip(self.net.log(node).snapshot.clone()) else {
            return Ok(());
        };
        if self.rng.chance(1, 20) {
            self.trace(who, node, GameCommand::Speed(Speed::NORMAL));
        }
        if self.rng.chance(1, 60)
            && let Some(command) = self.stage.subject.command(state.world(), seat, &mut self.rng)
        {
            self.net.issue(node, GameCommand::play(&command));
        }
        Ok(())
    }

    fn trace(&mut self, who: usize, node: Node, command: GameCommand) {
        self.cast.borrow_mut().records[who].tracers.push(command.clone());
        self.net.issue(node, command);
    }

    fn check_planted(&self, node: Node) -> Result<(), Stop> {
        if let Some(Failure::Step(error)) = self.net.outcome(node).failure
            && let StepError::Corruption { corruption, .. } = &*error
        {
            return Err(Stop::Barren(corruption.clone()));
        }
        Ok(())
    }

    fn run_until(&mut self, done: impl Fn(&Harness<S::Game>) -> bool) -> Result<(), Stop> {
        let deadline = self.net.now() + MAX_WAIT;
        let (mut instant, mut at_once) = (self.net.now(), 0);
        self.net.run_until(|net| {
            self.stage.pulse.fetch_add(1, Ordering::Relaxed);
            at_once = if net.now() == instant { at_once + 1 } else { 0 };
            instant = net.now();
            done(net) || instant > deadline || at_once > MAX_AT_ONCE
        });
        if done(&self.net) {
            return Ok(());
        }
        Err(Stop::Hung(format!("the match hangs after step {}", self.net.step(Node::Host))))
    }
}
