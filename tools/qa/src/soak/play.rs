//! Runs one plan on the fake network.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use phalanx_engine::{
    Authority, Corruption, Frame, Game, GameCommand, HostRng, Pace, Planner, Refusal, Speed,
    StepError, Stepped, Workers,
};
use phalanx_netplay::fake::{HOST, Harness, Node};
use phalanx_netplay::transport::Address;
use phalanx_netplay::{Client, ClientOptions, Event, Failure, Host, HostOptions, Identity, Staff};

use super::disruptions::Kind;
use super::plan::{Machine, PeerPlan, Plan};
use super::record::Record;
use super::target::SoakTarget;

/// The virtual time that the next step, or the end of the match, may take. It is longer than a
/// client's search for a host.
const MAX_WAIT: Duration = Duration::from_secs(900);
/// How often the schedule of disruptions is checked.
const TICK: Duration = Duration::from_millis(50);
/// More events than this at one virtual instant mean a livelock, with peers waking each other for
/// ever.
const MAX_AT_ONCE: u32 = 1_000_000;

/// Why a match has no record.
pub(super) enum Stop {
    /// This fault found nothing to alter.
    NothingToCorrupt(Corruption),
    /// The match was won on this step, before the plan was complete.
    Won(u64),
    Failed(String),
}

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Self::Failed(format!("it cannot be set up: {refusal}"))
    }
}

/// What a match is played with.
pub(super) struct MatchSetup<'a, S: SoakTarget> {
    pub(super) target: &'a Arc<S>,
    pub(super) start: &'a Frame<S::Game>,
    pub(super) workers: &'a Workers,
    /// A counter that rises while the match makes progress, so that a hang can be detected.
    pub(super) heartbeat: &'a AtomicU64,
}

struct RunningMatch<'a, S: SoakTarget> {
    setup: &'a MatchSetup<'a, S>,
    plan: &'a Plan,
    net: Harness<S::Game>,
    rng: HostRng,
    roster: Rc<RefCell<Roster>>,
}

/// The peers that have been started, by their indices in the plan.
struct Roster {
    nodes: BTreeMap<usize, Node>,
    records: Vec<Record>,
    /// The peer that most recently became host.
    host: Node,
    /// The highest step that any peer has run, and the first on which any has seen a winner.
    latest_step: u64,
    won_on: Option<u64>,
}

impl<S: SoakTarget> MatchSetup<'_, S> {
    /// Returns a record for each of the plan's peers.
    pub(super) fn play(&self, plan: &Plan, seed: u64) -> Result<Vec<Record>, Stop> {
        let mut net = Harness::new(self.host(plan)?, seed);
        let records = vec![Record::default(); plan.peers.len()];
        let nodes = [(0, HOST)].into();
        let roster = Roster { nodes, records, host: HOST, latest_step: 0, won_on: None };
        let roster = Rc::new(RefCell::new(roster));
        let names: Vec<_> = plan.peers.iter().map(|peer| peer.name.clone()).collect();
        let (watched, game) = (roster.clone(), self.target.game());
        net.watch(move |node, event| {
            let Roster { nodes, records, host, latest_step, won_on } = &mut *watched.borrow_mut();
            match event {
                Event::NewHost { is_local: true, .. } => *host = node,
                Event::Stepped(Stepped { snapshot, .. }) => {
                    *latest_step = snapshot.step().max(*latest_step);
                    *won_on = won_on.or(game.winner(snapshot.world()).map(|_| snapshot.step()));
                }
                _ => {}
            }
            if let Some((&who, _)) = nodes.iter().find(|(_, known)| **known == node) {
                records[who].note(&game, &names[who], event);
            }
        });
        RunningMatch { setup: self, plan, net, rng: HostRng::from_seed(!seed), roster }.play()
    }

    fn host(&self, plan: &Plan) -> Result<Host<S::Game>, Refusal> {
        let (target, own) = (self.target, &plan.peers[0]);
        let save = self.start.clone().into();
        let mut host = Authority::new(target.game(), save, self.workers(own), Pace::Inline);
        target.planners().into_iter().for_each(|planner| host.add_planner(planner));
        own.faults.iter().for_each(|fault| host.corrupt(fault.corruption()));
        let on_time = plan.peers[1..].iter().filter(|peer| peer.stay.start == 0).count();
        // The checkers compare states, and a client that streams has none.
        let mut options = HostOptions::new().wait(on_time).steps(plan.last_step).no_stream();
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
        let mut options = ClientOptions::new(&own.name)
            .identity(identity)
            .staff(ClientPlanners(self.target.clone()));
        if own.stay.end < plan.steps && !own.is_killed {
            options = options.steps(own.stay.end);
        }
        options = own.seat.into_iter().fold(options, ClientOptions::seat);
        options = match own.plays {
            true => self.bot().into_iter().fold(options, ClientOptions::bot),
            false => options.spectate(),
        };
        let options = own.faults.iter().fold(options, |all, it| all.corrupt(it.corruption()));
        Client::new(self.target.game(), self.workers(own), Pace::Inline, host, options)
    }

    fn workers(&self, peer: &PeerPlan) -> Workers {
        peer.machine.map_or_else(|| self.workers.clone(), Machine::workers)
    }

    /// Makes the bot for a seat, if the game has bots.
    fn bot(&self) -> Option<impl Fn(&Frame<S::Game>, u16) -> Bot<S> + Send + use<S>> {
        let target = self.target.clone();
        target.bot(0)?;
        Some(move |_: &_, seat| target.bot(seat).expect("seat 0 has a bot, so every seat must"))
    }
}

type Bot<S> = Box<dyn Planner<<S as SoakTarget>::Game>>;

/// Lets a client take over as host.
struct ClientPlanners<S>(Arc<S>);

impl<S: SoakTarget> Staff<S::Game> for ClientPlanners<S> {
    fn planners(&self) -> Vec<Bot<S>> {
        self.0.planners()
    }
}

impl<S: SoakTarget> RunningMatch<'_, S> {
    fn play(mut self) -> Result<Vec<Record>, Stop> {
        if self.plan.disruptions.is_empty() {
            self.play_by_steps()?
        } else {
            self.play_by_clock()?
        }
        self.run_until(is_over)?;
        self.net.nodes().into_iter().try_for_each(|node| self.check_injected(node))?;
        let Roster { nodes, records, .. } = &mut *self.roster.borrow_mut();
        nodes.iter().for_each(|(&who, &node)| records[who].close(&self.net, node));
        Ok(std::mem::take(records))
    }

    fn play_by_steps(&mut self) -> Result<(), Stop> {
        for step in 0..self.plan.steps {
            let is_first_hosts = step <= self.plan.peers[0].stay.end;
            let has_failed = |net: &Harness<_>| is_first_hosts && net.has_ended(HOST);
            let roster = self.roster.clone();
            self.run_until(|net| net.step(roster.borrow().host) >= step || has_failed(net))?;
            if has_failed(&self.net) {
                break;
            }
            (0..self.plan.peers.len()).try_for_each(|who| self.apply_plan(who, step))?;
        }
        Ok(())
    }

    /// Runs a plan with disruptions. All peers start at once, so each peer's node number is its
    /// index in the plan.
    fn play_by_clock(&mut self) -> Result<(), Stop> {
        (0..self.plan.peers.len()).try_for_each(|who| self.apply_plan(who, 0))?;
        self.run_until(|net| net.step(HOST) > 0 || net.has_ended(HOST))?;
        let (start, nodes, disruptions) =
            (self.net.now(), self.net.nodes(), &self.plan.disruptions);
        let last_ms = disruptions.iter().map(|it| it.time_ms.end).max().unwrap_or(0);
        // For each disruption, the peer that was host when it began.
        let mut victims = vec![None; disruptions.len()];
        while !is_over(&self.net) {
            let now_ms = (self.net.now() - start).as_millis() as u64;
            for (it, victim) in disruptions.iter().zip(&mut victims) {
                if victim.is_none() && now_ms >= it.time_ms.start {
                    let host = *victim.insert(self.roster.borrow().host);
                    self.begin(&it.kind, host, it.time_ms.end - it.time_ms.start);
                }
            }
            for (from, to) in nodes.iter().flat_map(|&a| nodes.iter().map(move |&b| (a, b))) {
                let mut current =
                    disruptions.iter().zip(&victims).filter(|it| now_ms < it.0.time_ms.end);
                let is_cut =
                    current.any(|(it, host)| host.is_some_and(|host| it.blocks(host, from, to)));
                self.net.block(from, to, is_cut);
            }
            if now_ms >= last_ms {
                break;
            }
            let next = self.net.now() + TICK;
            self.run_until(|net| net.now() >= next || is_over(net))?;
        }
        Ok(())
    }

    fn begin(&mut self, kind: &Kind, host: Node, length_ms: u64) {
        match *kind {
            Kind::Split { .. } => {}
            Kind::FreezeHost => self.net.freeze(host, Duration::from_millis(length_ms)),
            Kind::KillHost => self.end_peer(host.0 as usize, host, true),
            Kind::StopHost => self.end_peer(host.0 as usize, host, false),
            Kind::Kill(who) => self.end_peer(who, Node(who as u32), true),
        }
    }

    /// Kills a peer, or asks it to quit.
    fn end_peer(&mut self, who: usize, node: Node, is_killed: bool) {
        self.roster.borrow_mut().records[who].was_stopped |= !self.net.has_ended(node);
        if is_killed { self.net.kill(node) } else { self.net.stop(node) }
    }

    /// Applies what the plan schedules for one peer on this step of the host.
    fn apply_plan(&mut self, who: usize, step: u64) -> Result<(), Stop> {
        let own = &self.plan.peers[who];
        if who > 0 && own.stay.start == step {
            let client = self.setup.client(self.plan, who, self.net.address(HOST))?;
            let node = self.net.add(client, own.link.conditions());
            self.roster.borrow_mut().nodes.insert(who, node);
        }
        let Some(node) = self.roster.borrow().nodes.get(&who).copied() else { return Ok(()) };
        if self.net.has_ended(node) {
            return self.check_injected(node);
        }
        if own.stay.end == step && (own.is_killed || who == 0) {
            self.end_peer(who, node, own.is_killed);
        }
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
                self.issue_tracer(who, node, GameCommand::Pause);
            } else if pause.end == step {
                self.issue_tracer(who, node, GameCommand::Resume);
            }
        }
        let seat = self.roster.borrow().records[who].seat.filter(|_| own.active.contains(&step));
        let Some((seat, state)) = seat.zip(self.net.log(node).snapshot.clone()) else {
            return Ok(());
        };
        if self.rng.chance(1, 20) {
            self.issue_tracer(who, node, GameCommand::Speed(Speed::NORMAL));
        }
        if self.rng.chance(1, 60)
            && let Some(command) = self.setup.target.command(state.world(), seat, &mut self.rng)
        {
            self.net.issue(node, GameCommand::play(&command));
        }
        Ok(())
    }

    fn issue_tracer(&mut self, who: usize, node: Node, command: GameCommand) {
        self.roster.borrow_mut().records[who].tracers.push(command.clone());
        self.net.issue(node, command);
    }

    fn check_injected(&self, node: Node) -> Result<(), Stop> {
        if let Some(Failure::Step(error)) = self.net.outcome(node).failure
            && let StepError::Corruption { corruption, .. } = &*error
        {
            return Err(Stop::NothingToCorrupt(corruption.clone()));
        }
        Ok(())
    }

    /// Runs until `done` holds. The match hangs if it goes for [`MAX_WAIT`] without a new step.
    fn run_until(&mut self, done: impl Fn(&Harness<S::Game>) -> bool) -> Result<(), Stop> {
        let latest_step = || self.roster.borrow().latest_step;
        while !done(&self.net) {
            let (step, deadline) = (latest_step(), self.net.now() + MAX_WAIT);
            let (mut instant, mut at_once) = (self.net.now(), 0);
            self.net.run_until(|net| {
                self.setup.heartbeat.fetch_add(1, Ordering::Relaxed);
                at_once = if net.now() == instant { at_once + 1 } else { 0 };
                instant = net.now();
                done(net) || latest_step() > step || instant > deadline || at_once > MAX_AT_ONCE
            });
            if let Some(won) = self.roster.borrow().won_on.filter(|&won| won < self.plan.steps) {
                return Err(Stop::Won(won));
            } else if latest_step() == step && !done(&self.net) {
                return Err(Stop::Failed(format!("the match hangs after step {step}")));
            }
        }
        Ok(())
    }
}

fn is_over<G: Game>(net: &Harness<G>) -> bool {
    net.nodes().into_iter().all(|node| net.has_ended(node))
}
