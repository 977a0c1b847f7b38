//! The options of a host.

use std::sync::Arc;

use phalanx_engine::{Frame, Game, Planner, Speed};

use super::profile_methods;
use crate::lobby::PlaylistOptions;
use crate::shared::{HostPolicy, Profile};
use crate::{Catalogue, Settings};

/// The options of a [`Host`](crate::Host). The first match's workers, pace, planners and
/// corruptions are set on its [`Authority`](phalanx_engine::Authority).
#[must_use]
pub struct HostOptions<G: Game> {
    pub(crate) profile: Profile<G>,
    pub(crate) policy: HostPolicy,
    pub(crate) playlist: PlaylistOptions<G>,
    pub(crate) bot_seats: Vec<u16>,
}

impl<G: Game> HostOptions<G> {
    /// A host that takes no seat, starts at once, and plays one match with no step limit.
    pub fn new() -> Self {
        Self {
            profile: Profile::new(None),
            policy: HostPolicy {
                last_step: u64::MAX,
                repair: true,
                migrates: true,
                rewinds: true,
                may_stream: true,
                ..HostPolicy::default()
            },
            playlist: PlaylistOptions::single(Settings::default()),
            bot_seats: Vec::new(),
        }
    }

    profile_methods!();

    /// Puts a local player in the seat that they last had, or else the first that is free.
    pub fn player(mut self, name: impl Into<String>) -> Self {
        self.profile.name = Some(name.into());
        self
    }

    /// Admits anybody, from any address. Otherwise a host with no password admits only callers on
    /// [private networks](phalanx_transport::Contact::is_private), and those who have its invite code.
    pub fn public(mut self) -> Self {
        self.policy.is_public = true;
        self
    }

    /// Starts once this many remote peers are ready, and have loaded the match.
    pub fn wait(mut self, peers: usize) -> Self {
        self.playlist.wait = peers;
        self
    }

    /// Starts a match only when the leader asks. With no local player, the leader is the player who
    /// has been there longest.
    pub fn wait_for_leader(mut self) -> Self {
        self.playlist.waits_for_leader = true;
        self
    }

    /// Lets the settings change, and later matches be opened. `settings` are the first match's.
    pub fn catalogue(mut self, catalogue: impl Catalogue<G>, settings: Settings) -> Self {
        self.playlist.catalogue = Some(Arc::new(catalogue));
        self.playlist.settings = settings;
        self
    }

    /// Goes back to the lobby after a match, until it has played this many.
    pub fn matches(mut self, count: u32) -> Self {
        self.playlist.matches = count;
        self
    }

    /// Plays these scenarios after the first, and then all of them again.
    pub fn rotate(mut self, scenarios: Vec<String>) -> Self {
        self.playlist.rotation = scenarios;
        self
    }

    /// Ends each match for everyone after this step.
    pub fn steps(mut self, last: u64) -> Self {
        self.policy.last_step = last;
        self
    }

    /// Sets the speed with the first turn.
    pub fn speed(mut self, speed: Speed) -> Self {
        self.playlist.speed = Some(speed);
        self
    }

    /// Gives a seat to the [`Staff`](crate::Staff)'s bot, until a player takes it.
    pub fn bot_seat(mut self, seat: u16) -> Self {
        self.bot_seats.push(seat);
        self
    }

    /// Gives the bot each seat whose players drop out or leave, until one is back.
    pub fn stand_in(mut self) -> Self {
        self.policy.bot_stands_in = true;
        self
    }

    /// Slows the game to the pace of its slowest player, by ten times at most. Otherwise one who
    /// falls far behind skips ahead.
    pub fn wait_for_slow(mut self) -> Self {
        self.policy.waits_for_slow = true;
        self
    }

    /// Shows spectators the match this much later than its players.
    pub fn spectator_delay(mut self, seconds: u16) -> Self {
        self.policy.spectator_delay_s = seconds;
        self
    }

    /// Lets no client take over. Clients wait for this host to come back, and learn no addresses.
    pub fn no_migration(mut self) -> Self {
        self.policy.migrates = false;
        self
    }

    /// Streams the match to every client, so that none holds what its player may not see. The host
    /// then takes no spectators, and no client can take over.
    pub fn stream_only(mut self) -> Self {
        self.policy.streams_all = true;
        self.no_migration()
    }

    /// Streams only to the clients that ask for it, and not to clients that fall behind or keep
    /// diverging.
    pub fn no_stream(mut self) -> Self {
        self.policy.may_stream = false;
        self
    }

    /// Turns off lag compensation. Aim is checked against the latest step, and not against the step
    /// that the player was seeing.
    pub fn no_rewind(mut self) -> Self {
        self.policy.rewinds = false;
        self
    }

    /// Reports desyncs, and repairs no client.
    pub fn no_repair(mut self) -> Self {
        self.policy.repair = false;
        self
    }
}

impl<G: Game> Default for HostOptions<G> {
    fn default() -> Self {
        Self::new()
    }
}
