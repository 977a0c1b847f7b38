//! Playing alone: a host with no socket.

use std::collections::BTreeSet;
use std::time::Duration;

use phalanx_engine::files::Save;
use phalanx_engine::{Frame, Occupant, Pace};
use phalanx_netplay::transport::{Input, Output, Transport};
use phalanx_netplay::{Control, Host, HostOptions, Peer};
use phalanx_sim::SpaceWar;

use super::{Session, Stage};
use crate::catalogue::{self, BaseStaff};
use crate::identity::{self, OwnName};
use crate::{Fault, Solo, mods, source};

impl Session {
    /// In a save, the player takes the seat that had their name, or else the first that was played.
    pub fn solo(plan: &Solo) -> Result<Self, Fault> {
        let save =
            source::load(&crate::live_game(), &plan.game, &plan.choices, |scenario| scenario.seed)?;
        // Only a fault matters here: the reloading planner brings the newer mods in.
        source::newer_mods(&save, &plan.game, &plan.choices)?;
        let people = save
            .frame
            .players()
            .values()
            .filter(|it| it.occupant != Occupant::Bot && it.seat.is_some());
        let seat =
            people.min_by_key(|it| Some(&it.name) != plan.name.as_ref()).and_then(|it| it.seat);
        Self::alone(save, seat.unwrap_or(0), plan)
    }

    /// Takes a match up from any step, in place of the plan's game.
    pub fn solo_from(frame: Frame<SpaceWar>, seat: u16, plan: &Solo) -> Result<Self, Fault> {
        Self::alone(frame.into(), seat, plan)
    }

    fn alone(save: Save<SpaceWar>, seat: u16, plan: &Solo) -> Result<Self, Fault> {
        let ((mut stage, workers), last) =
            (Stage::new(&plan.play)?, plan.steps.unwrap_or(u64::MAX));
        source::check_steps(save.frame.step(), last, &plan.play.corrupt)?;
        let (world, players) = (save.frame.world(), save.frame.players().values());
        // The bot plays each other seat that had a player, or that has a home to run.
        let settled =
            (0..).zip(world.seats()).filter(|(_, it)| it.home().is_some() && !it.is_in_reserve());
        let others: BTreeSet<u16> =
            settled.map(|it| it.0).chain(players.filter_map(|it| it.seat)).collect();
        let own =
            world.seats().next().map(|_| OwnName::take(plan.name.as_deref().unwrap_or("player")));

        let mut authority = source::take_up(crate::live_game(), save, workers, Pace::Threads)?;
        let staff = BaseStaff::new(mods::given(&plan.game, &plan.choices.mods)?);
        authority.add_planner(staff.reloader());
        plan.play.corrupt.iter().for_each(|corruption| authority.corrupt(corruption.clone()));
        let options =
            HostOptions::new().identity(identity::load()?).staff(staff).autosave(plan.autosave);
        let mut options = own
            .iter()
            .fold(options.steps(last).speed(plan.speed), |all, own| all.player(&own.name));
        if plan.play.bot {
            options = options.bot(catalogue::bot);
        }
        let mut host = Host::new(authority, options)?;
        let seating = own.iter().map(|own| Control::Place(own.name.clone(), Some(seat)));
        for control in
            seating.chain(others.into_iter().filter(|&other| other != seat).map(Control::Bot))
        {
            host.handle_control(Duration::ZERO, control);
        }
        stage.own_name = own;
        stage.go_live();
        Ok(Self::start(host, Offline, stage))
    }
}

struct Offline;

impl Transport for Offline {
    fn send(&mut self, _: Output) {}

    fn receive(&mut self, timeout: Duration) -> Option<Input> {
        std::thread::sleep(timeout);
        None
    }
}
