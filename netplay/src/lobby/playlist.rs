//! Which matches a host plays, and when each one starts.
//!
//! A match is opened off the sim thread. Changes to its settings are tried one at a time, so a
//! change that is refused does not undo another.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use phalanx_engine::files::Save;
use phalanx_engine::{Game, Refusal, Speed};

use super::seating::Seating;
use crate::api::MemberId;
use crate::names::check_name;
use crate::shared::{BackgroundTask, HostCtx, MAX_PEERS, Phase};
use crate::text::{check, printable};
use crate::{Catalogue, Control, Lobby, MAX_TEXT_CHARS, Settings, Stage};

/// The most controls that may wait for a match to be opened.
const MAX_DEFERRED: usize = 64;
/// The most options that the settings hold.
const MAX_OPTIONS: usize = 32;
const MAX_PREVIEW_BYTES: usize = 16 << 10;

/// The part of a host's options that its playlist is made from.
pub(crate) struct PlaylistOptions<G: Game> {
    pub(crate) catalogue: Option<Arc<dyn Catalogue<G>>>,
    /// The settings of the match that is open.
    pub(crate) settings: Settings,
    pub(crate) rotation: Vec<String>,
    pub(crate) matches: u32,
    /// How many remote peers a match waits for.
    pub(crate) wait: usize,
    /// Whether a match waits for the leader to start it.
    pub(crate) waits_for_leader: bool,
    pub(crate) speed: Option<Speed>,
}

pub(crate) struct Playlist<G: Game> {
    options: PlaylistOptions<G>,
    /// How many matches came before this one.
    number: u32,
    /// Whether the leader has started this one.
    is_started: bool,
    preview: OnceLock<Vec<u8>>,
    opening: Option<Opening<G>>,
    /// The controls that have come while a match was being opened, each with its sender.
    deferred: VecDeque<(Option<MemberId>, Control)>,
}

struct Opening<G: Game> {
    task: BackgroundTask<Result<Save<G>, Refusal>>,
    settings: Settings,
    number: u32,
    asked_by: Option<MemberId>,
}

/// Why a match could not be opened, and the member who asked for its settings.
type Refused = (Refusal, Option<MemberId>);

impl<G: Game> PlaylistOptions<G> {
    /// The options for one match, which starts at once.
    pub(crate) fn single(settings: Settings) -> Self {
        let (catalogue, rotation, wait, waits_for_leader, speed) = Default::default();
        Self { catalogue, settings, rotation, matches: 1, wait, waits_for_leader, speed }
    }

    /// Refuses options that could never be met.
    pub(crate) fn check(&self) -> Result<(), Refusal> {
        if self.wait > MAX_PEERS {
            return Err(Refusal::new(format!("a host can wait for at most {MAX_PEERS} peers")));
        }
        let first = (self.matches > 1).then_some(&self.settings.scenario);
        first.into_iter().chain(&self.rotation).try_for_each(|name| self.check_scenario(name))
    }

    fn check_scenario(&self, name: &str) -> Result<(), Refusal> {
        let known = self.catalogue()?.scenarios();
        if known.iter().any(|known| known == name) {
            return Ok(());
        }
        let (name, known) = (printable(name), known.join(", "));
        Err(Refusal::new(format!("this host has no scenario {name}; it has {known}")))
    }

    fn catalogue(&self) -> Result<&Arc<dyn Catalogue<G>>, Refusal> {
        self.catalogue.as_ref().ok_or_else(|| Refusal::new("this host's match cannot be changed"))
    }
}

impl<G: Game> Playlist<G> {
    /// `number` matches have come before the one that is open.
    pub(crate) fn new(mut options: PlaylistOptions<G>, number: u32) -> Self {
        // A rotation comes back to the first scenario.
        if !options.rotation.is_empty() {
            options.rotation.push(options.settings.scenario.clone());
        }
        let (preview, deferred) = Default::default();
        Self { options, number, is_started: false, preview, opening: None, deferred }
    }

    pub(crate) fn has_next(&self) -> bool {
        self.number.saturating_add(1) < self.options.matches
    }

    /// Makes the present match the last.
    pub(crate) fn stop(&mut self) {
        self.options.matches = 0;
    }

    pub(crate) fn speed(&self) -> Option<Speed> {
        self.options.speed
    }

    /// Returns the leader, who is the host's own player. If a host with no player waits for a
    /// leader, it is the connected member who joined first, preferring undefeated players.
    pub(crate) fn leader(&self, cx: &HostCtx<G>) -> Option<MemberId> {
        let connected = cx.roster.iter().filter(|it| it.link().is_some()).map(|it| &it.member);
        let first =
            connected.min_by_key(|it| it.seat.is_none_or(|it| Seating::is_defeated(cx, it)));
        cx.roster.local.or(first.map(|it| it.id).filter(|_| self.options.waits_for_leader))
    }

    /// Whether the members should be sent the match now.
    pub(crate) fn should_load(&self, cx: &HostCtx<G>) -> bool {
        let ready = cx.roster.iter().filter(|it| it.link().is_some() && it.member.is_ready);
        let is_time =
            self.is_started || !self.options.waits_for_leader && ready.count() >= self.options.wait;
        // A first match that is over before it starts has nobody to wait for.
        self.opening.is_none() && (is_time || self.number == 0 && cx.has_reached_end())
    }

    /// Whether play can begin once this many remote peers have loaded the match.
    pub(crate) fn has_enough(&self, loaded: usize) -> bool {
        self.is_started || loaded >= self.options.wait
    }

    /// Carries out one of the leader's controls that start a match or change its settings.
    pub(crate) fn control(
        &mut self,
        cx: &HostCtx<G>,
        from: Option<MemberId>,
        control: Control,
    ) -> Result<(), Refusal> {
        let is_in_lobby = matches!(cx.phase, Phase::Lobby);
        if is_in_lobby && self.opening.is_some() {
            if self.deferred.len() >= MAX_DEFERRED {
                return Err(Refusal::new("too many changes are already waiting"));
            }
            self.deferred.push_back((from, control));
            return Ok(());
        }
        let mut settings = self.options.settings.clone();
        match control {
            Control::Team(seat, team) => {
                Seating::check_seat(cx, seat)?;
                team.as_deref().map(check_name).transpose()?;
                settings.teams.insert(seat, team);
            }
            Control::Scenario(name) => {
                self.options.check_scenario(&name)?;
                settings.choose(name);
            }
            Control::Set(key, Some(value)) => {
                check_name(&key).and(check("a value", &value, MAX_TEXT_CHARS))?;
                settings.options.insert(key, value);
            }
            Control::Set(key, None) => drop(settings.options.remove(&key)),
            _ if is_in_lobby => return self.start(cx, from),
            _ => return Err(Refusal::new("the match has already started")),
        }
        if !is_in_lobby || self.is_started {
            return Err(Refusal::new("the settings can change only in the lobby"));
        }
        if settings.options.len() > MAX_OPTIONS {
            return Err(Refusal::new(format!("at most {MAX_OPTIONS} options can be set")));
        }
        self.open(cx, settings, from)
    }

    fn start(&mut self, cx: &HostCtx<G>, from: Option<MemberId>) -> Result<(), Refusal> {
        let players = cx.roster.iter().filter(|it| it.member.seat.is_some() && !it.is_away());
        let unready = players.filter(|it| !it.member.is_ready && Some(it.member.id) != from);
        let names: Vec<_> = unready.map(|entry| entry.member.name.as_str()).collect();
        if !names.is_empty() {
            return Err(Refusal::new(format!("not everyone is ready: {}", names.join(", "))));
        }
        self.is_started = true;
        Ok(())
    }

    /// The next control that was deferred, unless a match is being opened.
    pub(crate) fn take_deferred(&mut self) -> Option<(Option<MemberId>, Control)> {
        self.deferred.pop_front_if(|_| self.opening.is_none())
    }

    /// Starts to open the next match.
    pub(crate) fn open_next(&mut self, cx: &HostCtx<G>) -> Result<(), Refusal> {
        let (mut settings, rotation) = (self.options.settings.clone(), &self.options.rotation);
        if let Some(place) = (self.number as usize).checked_rem(rotation.len()) {
            settings.choose(rotation[place].clone());
        }
        self.open(cx, settings, None)
    }

    /// Tries the next match again without the leader's options, which were chosen for another
    /// scenario. If there are none, it returns the `reason` that the match was refused.
    pub(crate) fn retry_next(&mut self, cx: &HostCtx<G>, reason: Refusal) -> Result<(), Refusal> {
        if std::mem::take(&mut self.options.settings.options).is_empty() {
            return Err(reason);
        }
        self.open_next(cx)
    }

    fn open(
        &mut self,
        cx: &HostCtx<G>,
        settings: Settings,
        asked_by: Option<MemberId>,
    ) -> Result<(), Refusal> {
        let (catalogue, asked) = (self.options.catalogue()?.clone(), settings.clone());
        let number = self.number + u32::from(!matches!(cx.phase, Phase::Lobby));
        let task =
            BackgroundTask::start(cx.game.authority.pace(), move || catalogue.open(&asked, number));
        self.opening = Some(Opening { task, settings, number, asked_by });
        Ok(())
    }

    /// Returns the match that was being opened, once that is done.
    pub(crate) fn poll(&mut self) -> Option<Result<Save<G>, Refused>> {
        let it = self.opening.take_if(|it| it.task.is_done())?;
        let opened = it.task.finish().unwrap_or_else(|| Err(Refusal::new("opening it panicked")));
        if opened.is_ok() {
            (self.options.settings, self.number) = (it.settings, it.number);
            (self.is_started, self.preview) = (false, OnceLock::new());
        } else {
            // A `Start` that was queued after the refused change must not start the match without
            // that change.
            self.deferred.retain(|(_, control)| *control != Control::Start);
        }
        Some(opened.map_err(|reason| (reason, it.asked_by)))
    }

    /// The lobby as it is now. A host that is closing has none.
    pub(crate) fn lobby(&self, cx: &HostCtx<G>) -> Option<Lobby> {
        let stage = match cx.phase {
            Phase::Lobby => Stage::Lobby,
            Phase::Loading { .. } => Stage::Loading,
            Phase::Running(_) | Phase::Sealed(..) | Phase::Ending { .. } => Stage::Playing,
            Phase::Results { .. } => Stage::Results,
            Phase::Closing | Phase::Ended => return None,
        };
        let PlaylistOptions { catalogue, settings, waits_for_leader, wait, .. } = &self.options;
        let is_waiting = stage == Stage::Lobby && (*waits_for_leader || *wait > 0);
        let preview = catalogue.as_ref().filter(|_| is_waiting).map(|catalogue| {
            self.preview.get_or_init(|| catalogue.preview(settings, cx.game.latest()))
        });
        let preview = preview.filter(|preview| preview.len() <= MAX_PREVIEW_BYTES);
        Some(Lobby {
            stage,
            number: self.number,
            settings: settings.clone(),
            scenarios: catalogue.iter().flat_map(|catalogue| catalogue.scenarios()).collect(),
            seats: cx.game.seats(),
            members: cx.roster.members().cloned().collect(),
            leader: self.leader(cx).map(|id| cx.roster.name(id)),
            waits_for_start: *waits_for_leader,
            preview: preview.cloned().unwrap_or_default(),
        })
    }
}
