//! The life of a match before and after its play: lobby, loading and results.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use phalanx_engine::{Game, GameCommand, Refusal, Speed, StepClock};

use super::entry::Entry;
use super::opening::Opening;
use super::{Hosting, MAX_PEERS, Phase};
use crate::lobby::MemberId;
use crate::text::printable;
use crate::{Catalogue, Control, Event, Failure, Settings};

/// How long a start waits for players who are still loading. They join later.
const LOADING_PATIENCE: Duration = Duration::from_secs(60);

/// Which matches a host plays, and when each starts.
pub(crate) struct Programme<G: Game> {
    pub(crate) catalogue: Option<Arc<dyn Catalogue<G>>>,
    /// Of the match that is open.
    pub(crate) settings: Settings,
    pub(crate) rotation: Vec<String>,
    pub(crate) matches: u32,
    pub(crate) wait: usize,
    pub(crate) is_led: bool,
    pub(crate) speed: Option<Speed>,
    /// How many matches came before this one.
    pub(super) number: u32,
    /// Whether the leader has given the word.
    pub(super) is_started: bool,
    pub(super) opening: Option<Opening<G>>,
    /// What has been asked for meanwhile, in order, and by whom.
    pub(super) deferred: VecDeque<(Option<MemberId>, Control)>,
}

impl<G: Game> Programme<G> {
    pub(crate) fn single() -> Self {
        Self {
            catalogue: None,
            settings: Settings::default(),
            rotation: Vec::new(),
            matches: 1,
            wait: 0,
            is_led: false,
            speed: None,
            number: 0,
            is_started: false,
            opening: None,
            deferred: VecDeque::new(),
        }
    }

    /// Checks it, and has any rotation come round to the first scenario again.
    pub(super) fn complete(&mut self) -> Result<(), Refusal> {
        if self.wait > MAX_PEERS {
            return Err(Refusal::new(format!("a host can wait for at most {MAX_PEERS} peers")));
        }
        if self.matches > 1 {
            self.check_scenario(&self.settings.scenario)?;
        }
        self.rotation.iter().try_for_each(|name| self.check_scenario(name))?;
        if !self.rotation.is_empty() {
            self.rotation.push(self.settings.scenario.clone());
        }
        Ok(())
    }

    pub(super) fn check_scenario(&self, name: &str) -> Result<(), Refusal> {
        let known = self.catalogue()?.scenarios();
        if known.iter().any(|known| known == name) {
            return Ok(());
        }
        let (name, known) = (printable(name), known.join(", "));
        Err(Refusal::new(format!("this host has no scenario {name}; it has {known}")))
    }

    pub(super) fn has_next(&self) -> bool {
        self.number.saturating_add(1) < self.matches
    }

    pub(super) fn catalogue(&self) -> Result<&Arc<dyn Catalogue<G>>, Refusal> {
        self.catalogue.as_ref().ok_or_else(|| Refusal::new("this host's match cannot be changed"))
    }
}

impl<G: Game> Hosting<G> {
    pub(super) fn tend_lobby(&mut self, now: Duration) {
        self.tend_settings(now);
        let Programme { wait, is_led, is_started, ref opening, .. } = self.programme;
        let ready = self.entries.values().filter(|it| it.link().is_some() && it.card.is_ready);
        let is_time = is_started || !is_led && ready.count() >= wait;
        // A first match that is over before it starts has nobody to wait for.
        let is_void = self.programme.number == 0 && self.has_reached_its_end();
        if opening.is_none() && (is_time || is_void) {
            self.start_loading(now);
        }
    }

    fn start_loading(&mut self, now: Duration) {
        (self.phase, self.finished) = (Phase::Loading { since: now }, None);
        let snapshot = self.play.latest().clone();
        if let Some(speed) = self.programme.speed.filter(|&speed| speed != snapshot.speed()) {
            // Only a save whose queue is full can refuse it, and that then keeps its own speed.
            let _ = self.play.authority.issue_at_once(GameCommand::Speed(speed));
        }
        let seat = self.local.and_then(|id| self.entries[&id].card.seat);
        self.station.start_match();
        self.publish();
        self.station.events.push_back(Event::Loaded { snapshot, seat, is_view: false });
        for id in self.ids() {
            self.enrol(id);
            self.start_bot(id);
            self.serve(now, id);
        }
        self.tend_loading(now, now);
    }

    pub(super) fn tend_loading(&mut self, now: Duration, since: Duration) {
        let Programme { wait, is_started, .. } = self.programme;
        let loaded = self.entries.values().filter(|entry| entry.is_following()).count();
        let is_loading = |entry: &Entry<G>| {
            entry.link().is_some() && entry.card.seat.is_some() && !entry.is_following()
        };
        let is_awaited = now < since + LOADING_PATIENCE && self.entries.values().any(is_loading);
        if self.has_reached_its_end() {
            self.end(now);
        } else if (is_started || loaded >= wait) && !is_awaited {
            self.seal(now, StepClock::starting_at(now));
            self.publish();
        }
    }

    /// Starts to open the next match.
    pub(super) fn open_next(&mut self) -> Result<(), Refusal> {
        let programme = &self.programme;
        let mut settings = programme.settings.clone();
        if let Some(place) = (programme.number as usize).checked_rem(programme.rotation.len()) {
            settings.choose(programme.rotation[place].clone());
        }
        self.open(settings, None)
    }

    pub(super) fn tend_results(&mut self, now: Duration, until: Duration) {
        match (now >= until).then(|| self.poll_opening()).flatten() {
            Some(Ok(())) => {
                self.programme.number += 1;
                self.phase = Phase::Lobby;
                self.publish();
            }
            // What a leader chose for one scenario may not fit the next, and must not end the host.
            Some(Err(_)) if !self.programme.settings.options.is_empty() => {
                self.programme.settings.options.clear();
                self.open_next()
                    .unwrap_or_else(|why| self.fail(now, Failure::NoMatch(why.to_string())));
            }
            Some(Err((_, reason))) => self.fail(now, Failure::NoMatch(reason.to_string())),
            None => {}
        }
    }
}
