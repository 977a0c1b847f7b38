//! Making a match from settings, off the sim thread.
//!
//! Changes are tried one at a time, so that one which is refused takes no other with it.

use std::time::Duration;

use phalanx_engine::files::Save;
use phalanx_engine::{Authority, Game, Refusal};

use super::entry::Entry;
use super::errand::Errand;
use super::play::Play;
use super::{Hosting, Phase};
use crate::lobby::MemberId;
use crate::message::{Holding, Streams, ToClient};
use crate::{Control, Event, Settings};

/// The most controls that wait for a match to be made.
const MAX_DEFERRED: usize = 64;
/// The most options that the settings hold.
const MAX_OPTIONS: usize = 32;

/// A match that is being made.
pub(super) struct Opening<G: Game> {
    errand: Errand<Result<Save<G>, Refusal>>,
    settings: Settings,
    asked_by: Option<MemberId>,
}

impl<G: Game> Hosting<G> {
    /// Whether a control depends on the settings, and they are changing.
    pub(super) fn must_defer(&self, control: &Control) -> bool {
        matches!(
            control,
            Control::Team(..) | Control::Scenario(_) | Control::Set(..) | Control::Start
        ) && matches!(self.phase, Phase::Lobby)
            && self.programme.opening.is_some()
    }

    pub(super) fn defer(
        &mut self,
        from: Option<MemberId>,
        control: Control,
    ) -> Result<(), Refusal> {
        if self.programme.deferred.len() >= MAX_DEFERRED {
            return Err(Refusal::new("too many changes are already waiting"));
        }
        self.programme.deferred.push_back((from, control));
        Ok(())
    }

    pub(super) fn change_settings(
        &mut self,
        asked_by: Option<MemberId>,
        change: impl FnOnce(&mut Settings),
    ) -> Result<(), Refusal> {
        if !matches!(self.phase, Phase::Lobby) || self.programme.is_started {
            return Err(Refusal::new("the settings can change only in the lobby"));
        }
        let mut settings = self.programme.settings.clone();
        change(&mut settings);
        if settings.options.len() > MAX_OPTIONS {
            return Err(Refusal::new(format!("at most {MAX_OPTIONS} options can be set")));
        }
        self.open(settings, asked_by)
    }

    /// Takes up a change that is done, and goes on to those that have waited for it.
    pub(super) fn tend_settings(&mut self, now: Duration) {
        if let Some(Err((asked_by, reason))) = self.poll_opening() {
            // A start that follows a change is not meant for the match without it.
            self.programme.deferred.retain(|(_, control)| *control != Control::Start);
            self.deny(asked_by, reason);
        }
        while self.programme.opening.is_none()
            && let Some((from, control)) = self.programme.deferred.pop_front()
        {
            if let Err(reason) = self.obey(now, from, control) {
                self.deny(from, reason);
            }
        }
    }

    fn deny(&mut self, member: Option<MemberId>, reason: Refusal) {
        match member.filter(|_| member != self.local) {
            Some(id) => self.tell(id, &ToClient::Denied(reason.to_string())),
            None => self.station.events.push_back(Event::Denied { reason }),
        }
    }

    pub(super) fn open(
        &mut self,
        settings: Settings,
        asked_by: Option<MemberId>,
    ) -> Result<(), Refusal> {
        let (catalogue, asked) = (self.programme.catalogue()?.clone(), settings.clone());
        let number = self.programme.number + u32::from(!matches!(self.phase, Phase::Lobby));
        let errand =
            Errand::start(self.play.authority.pace(), move || catalogue.open(&asked, number));
        self.programme.opening = Some(Opening { errand, settings, asked_by });
        Ok(())
    }

    /// Takes up the match that was being made, once it is done.
    pub(super) fn poll_opening(&mut self) -> Option<Result<(), (Option<MemberId>, Refusal)>> {
        let Opening { errand, settings, asked_by } =
            self.programme.opening.take_if(|opening| opening.errand.is_done())?;
        let opened = errand.finish().unwrap_or_else(|| Err(Refusal::new("opening it panicked")));
        Some(opened.map(|save| self.take_up(save, settings)).map_err(|reason| (asked_by, reason)))
    }

    fn take_up(&mut self, save: Save<G>, settings: Settings) {
        let (old, pace) = (self.play.authority.simulation(), self.play.authority.pace());
        let mut authority = Authority::new(old.game().clone(), save, old.workers().clone(), pace);
        let planners = self.station.profile.staff.iter().flat_map(|staff| staff.planners());
        planners.for_each(|planner| authority.add_planner(planner));
        self.play = Play::new(authority);
        self.charter.went_on_alone = false;
        (self.programme.settings, self.programme.is_started) = (settings, false);
        for Entry { card, player, remote } in self.entries.values_mut() {
            // Nobody is held to a match that they did not agree to.
            card.is_ready = remote.as_ref().is_none_or(|remote| remote.is_always_ready);
            (*player, card.has_state) = (None, false);
            if let Some(remote) = remote {
                (remote.holding, remote.is_done, remote.was_desynced) =
                    (Holding::default(), false, false);
                remote.electorate = remote.electorate.map(|_| 0);
                remote.ward.forgive();
                card.is_streaming = remote.streams == Streams::Always || self.charter.streams_all;
            }
        }
        self.seat_afresh();
    }
}
