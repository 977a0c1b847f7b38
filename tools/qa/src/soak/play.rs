//! Playing one plan out on the fake network.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use phalanx_engine::{
    Authority, Corruption, Frame, GameCommand, HostRng, Pace, Planner, Refusal, Speed, StepError,
    Workers,
};
use phalanx_netplay::fake::{HOST, Harness, Node};
use phalanx_netplay::transport::Address;
use phalanx_netplay::{Client, ClientOptions, Event, Failure, Host, HostOptions, Identity, Staff};

use super::disruptions::{Direction, Kind};
use super::record::Record;
use super::{Plan, SoakTarget};

/// How long the next step, or the end, may take in virtual time. It outlasts a client's search for
/// a host.
const MAX_WAIT: Duration = Duration::from_secs(900);
/// How often the disruptions are looked at.
const TICK: Duration = Duration::from_millis(50);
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
pub(super) struct MatchSetup<'a, S: SoakTarget> {
    pub(super) subject: &'a Arc<S>,
    pub(super) start: &'a Frame<S::Game>,
    pub(super) workers: &'a Workers,
    /// Rises for as long as the match moves.
    pub(super) pulse: &'a AtomicU64,
}

struct Match<'a, S: SoakTarget> {
    setup: &'a MatchSetup<'a, S>,
    plan: &'a Plan,
    net: Harness<S::Game>,
    rng: HostRng,
    cast: Rc<RefCell<Cast>>,
}

/// The peers that have come, by their places in the plan.
struct Cast {
    nodes: BTreeMap<usize, Node>,
    records: Vec<Record>,
    /// The one that has hosted last.
    host: Node,
}

impl<S: SoakTarget> MatchSetup<'_, S> {
    /// Returns a record for each of the plan's peers.
    pub(super) fn play(&self, plan: &Plan, seed: u64) -> Result<Vec<Record>, Stop> {
        let mut net = Harness::new(self.host(plan).map_err(Stop::Refused)?, seed);
        let records = vec![Record::default(); plan.peers.len()];
        let cast = Rc::new(RefCell::new(Cast { nodes: [(0, HOST)].into(), records, host: HOST }));
        let names: Vec<_> = plan.peers.iter().map(|peer| peer.name.clone()).collect();
        let watched = cast.clone();
        net.watch(move |node, event| {
            let Cast { nodes, records, host } = &mut *watched.borrow_mut();
            if matches!(event, Event::NewHost { is_local: true, .. }) {
                *host = node;
            }
            if let Some((&who, _)) = nodes.iter().find(|(_, known)| **known == node) {
                records[who].note(&names[who], event);
            }
        });
        Match { setup: self, plan, net, rng: HostRng::from_seed(!seed), cast }.play()
    }

    fn host(&self, plan: &Plan) -> Result<Host<S::Game>, Refusal> {
        let (subject, own) = (self.subject, &plan.peers[0]);
        let save = self.start.clone().into();
        let mut host = Authority::new(subject.game(), save, self.workers.clone(), Pace::Inline);
        subject.planners().into_iter().for_each(|planner| host.add_planner(planner));
        own.faults.iter().for_each(|fault| host.corrupt(fault.corruption()));
        let on_time = plan.peers[1..].iter().filter(|peer| peer.stay.start == 0).count();
        // The checkers compare states, and a client that streams has none.
        let mut options = HostOptions::new().wait(on_time).steps(plan.steps).no_stream();
        if own.plays {
            options = options.player(&own.name);
            options = self.bot().into_iter().fold(options, HostOptions::bot);
        }
        Host::new(host, options)
    }

    fn client(
        &self,
        plan: &Plan,
        who: usize,
        host: Vec<Address>,
    ) -> Result<Client<S::Game>, Refusal> {
        let own = &plan.peers[who];
        let identity = Identity::from_secret(&[own.restarts.unwrap_or(who) as u8; 32]);
        let mut options =
            ClientOptions::new(&own.name).identity(identity).staff(Crew(self.subject.clone()));
        if own.stay.end < plan.steps && !own.is_killed {
            options = options.steps(own.stay.end);
        }
        options = own.seat.into_iter().fold(options, ClientOptions::seat);
        options = match own.plays {
            true => self.bot().into_iter().fold(options, ClientOptions::bot),
            false => options.spectate(),
        };
        let options = own.faults.iter().fold(options, |all, it| all.corrupt(it.corruption()));
        Client::new(self.subject.game(), self.workers.clone(), Pace::Inline, host, options)
    }

    /// Makes the bot for a seat, if the game has bots.
    fn bot(&self) -> Option<impl Fn(&Frame<S::Game>, u16) -> Bot<S> + Send + use<S>> {
        let subject = self.subject.clone();
        subject.bot(0)?;
        Some(move |_: &_, seat| {
            subject.bot(seat).expect("a game has a bot for each seat or for none")
        })
    }
}

type Bot<S> = Box<dyn Planner<<S as SoakTarget>::Game>>;

/// Lets a client take over as host.
struct Crew<S>(Arc<S>);

impl<S: SoakTarget> Staff<S::Game> for Crew<S> {
    fn planners(&self) -> Vec<Bot<S>> {
        self.0.planners()
    }
}

impl<S: SoakTarget> Match<'_, S> {
    fn play(mut self) -> Result<Vec<Record>, Stop> {
        if self.plan.disruptions.is_empty() {
            self.play_by_steps()?
        } else {
            self.play_by_clock()?
        }
        let nodes = self.net.nodes();
        self.run_until(|net| nodes.iter().all(|&node| net.has_ended(node)))?;
        nodes.iter().try_for_each(|&node| self.check_planted(node))?;
        let Cast { nodes, records, .. } = &mut *self.cast.borrow_mut();
        nodes.iter().for_each(|(&who, &node)| records[who].close(&self.net, node));
        Ok(std::mem::take(records))
    }

    fn play_by_steps(&mut self) -> Result<(), Stop> {
        for step in 0..self.plan.steps {
            let is_first_hosts = step <= self.plan.peers[0].stay.end;
            let is_over = |net: &Harness<_>| is_first_hosts && net.has_ended(HOST);
            let cast = self.cast.clone();
            self.run_until(|net| net.step(cast.borrow().host) >= step || is_over(net))?;
            if is_over(&self.net) {
                break;
            }
            (0..self.plan.peers.len()).try_for_each(|who| self.direct(who, step))?;
        }
        Ok(())
    }

    /// Every peer comes at once, so each one's node is its place in the plan.
    fn play_by_clock(&mut self) -> Result<(), Stop> {
        (0..self.plan.peers.len()).try_for_each(|who| self.direct(who, 0))?;
        self.run_until(|net| net.step(HOST) > 0 || net.has_ended(HOST))?;
        let (start, nodes, disruptions) =
            (self.net.now(), self.net.nodes(), &self.plan.disruptions);
        let last_ms = disruptions.iter().map(|it| it.time_ms.end).max().unwrap_or(0);
        // Who was the host when each began.
        let mut victims = vec![None; disruptions.len()];
        while !nodes.iter().all(|&node| self.net.has_ended(node)) {
            let now_ms = (self.net.now() - start).as_millis() as u64;
            let mut cuts = BTreeSet::new();
            for (it, victim) in disruptions.iter().zip(&mut victims) {
                if victim.is_none() && now_ms >= it.time_ms.start {
                    let host = *victim.insert(self.cast.borrow().host);
                    self.begin(&it.kind, host, it.time_ms.end - it.time_ms.start);
                }
                if let (Kind::Split { with_host, direction }, Some(host)) = (&it.kind, *victim)
                    && now_ms < it.time_ms.end
                {
                    let is_near =
                        |node: &Node| *node == host || with_host.contains(&(node.0 as usize));
                    let (near, far): (Vec<_>, Vec<_>) = nodes.iter().copied().partition(is_near);
                    for (a, b) in near.iter().flat_map(|&a| far.iter().map(move |&b| (a, b))) {
                        cuts.extend((*direction != Direction::ToHost).then_some((a, b)));
                        cuts.extend((*direction != Direction::FromHost).then_some((b, a)));
                    }
                }
            }
            for (from, to) in nodes.iter().flat_map(|&a| nodes.iter().map(move |&b| (a, b))) {
                self.net.block(from, to, cuts.contains(&(from, to)));
            }
            if now_ms >= last_ms {
                break;
            }
            let next = self.net.now() + TICK;
            self.run_until(|net| {
                net.now() >= next || nodes.iter().all(|&node| net.has_ended(node))
            })?;
        }
        Ok(())
    }

    fn begin(&mut self, kind: &Kind, host: Node, length_ms: u64) {
        let victim = match *kind {
            Kind::Split { .. } => return,
            Kind::FreezeHost => return self.net.freeze(host, Duration::from_millis(length_ms)),
            Kind::KillHost | Kind::StopHost => host,
            Kind::Kill(who) => Node(who as u32),
        };
        self.cast.borrow_mut().records[victim.0 as usize].was_stopped |=
            !self.net.has_ended(victim);
        if *kind == Kind::StopHost { self.net.stop(victim) } else { self.net.kill(victim) }
    }

    /// Does what the plan has for one peer on this step of the host's.
    fn direct(&mut self, who: usize, step: u64) -> Result<(), Stop> {
        let own = &self.plan.peers[who];
        if who > 0 && own.stay.start == step {
            let client =
                self.setup.client(self.plan, who, self.net.address(HOST)).map_err(Stop::Refused)?;
            let node = self.net.add(client, own.link.conditions());
            self.cast.borrow_mut().nodes.insert(who, node);
        }
        let Some(node) = self.cast.borrow().nodes.get(&who).copied() else { return Ok(()) };
        if self.net.has_ended(node) {
            return self.check_planted(node);
        }
        if own.stay.end == step && own.is_killed {
            self.net.kill(node);
        } else if own.stay.end == step && who == 0 {
            self.net.stop(node);
        }
        self.cast.borrow_mut().records[who].was_stopped |=
            own.stay.end == step && (own.is_killed || who == 0);
        if let Some((_, links_follow)) = own.port_change.filter(|&(at, _)| at == step) {
            self.net.change_port(node, links_follow);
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
            && let Some(command) = self.setup.subject.command(state.world(), seat, &mut self.rng)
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
            self.setup.pulse.fetch_add(1, Ordering::Relaxed);
            at_once = if net.now() == instant { at_once + 1 } else { 0 };
            instant = net.now();
            done(net) || instant > deadline || at_once > MAX_AT_ONCE
        });
        if done(&self.net) {
            return Ok(());
        }
        Err(Stop::Hung(format!("the match hangs after step {}", self.net.step(HOST))))
    }
}
