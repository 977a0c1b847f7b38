//! The in-match screen. It takes snapshots and session events, and returns the commands and UI
//! actions that the player asked for. It does not deal with threads or files.

mod badges;
mod battle;
mod boarding;
mod bookmarks;
mod camera;
mod choice;
mod clusters;
mod filters;
mod fleet_report;
mod framing;
mod galaxy;
mod hotkeys;
mod hud;
mod interface;
mod marks;
mod moments;
mod mouse;
mod orders;
mod overlay;
mod pane;
mod pending;
mod queue;
mod scene;
mod sites;
mod stances;
mod tally;
#[cfg(test)]
mod tests;
mod trails;
mod viewing;
mod viewpoint;
mod weapon_sounds;

use std::sync::Arc;

pub(crate) use camera::Camera;
use choice::{Choice, Chosen};
use egui::{Context, Pos2, Ui};
pub(crate) use hud::counters;
pub(crate) use moments::{History, draw_banner};
use phalanx_app::News;
use phalanx_engine::view::Focus;
use phalanx_engine::{GameCommand, Snapshot, Speed};
use phalanx_netplay::Control;
use phalanx_sim::{FactionKey, Place, PlanetKey, SpaceWar, TICKS_PER_SECOND, World};
use phalanx_space_war::Status;
pub(crate) use viewpoint::Viewpoint;

use crate::Settings;
use crate::art::{BadgeShapes, Icons};
use crate::chat::Chat;
use crate::look::Palette;
use crate::sound::Cue;

/// The screen on which one player or spectator views and controls a match.
pub struct Play {
    game: SpaceWar,
    snapshot: Snapshot<SpaceWar>,
    /// The time of this frame, in seconds.
    now: f64,
    /// The faction whose fog of war applies and whose ships can be selected. If it is `None`,
    /// everything is visible.
    viewer: Option<FactionKey>,
    /// The seat that commands are for. A spectator has none.
    seat: Option<Seat>,
    /// Whether this is a replay, in which case the timeline controls pausing and speed.
    is_replay: bool,
    palette: Palette,
    icons: Icons,
    badge_shapes: BadgeShapes,

    planet: PlanetKey,
    camera: Camera,
    /// While streaming: the camera focus that was last reported to the host, and when.
    reported: Option<(Focus, f64)>,
    scene: scene::Scene,
    battles: tally::Battles,
    moments: moments::Moments,
    framing: Option<framing::Framing>,
    galaxy: galaxy::Galaxy,
    mouse: mouse::Mouse,
    chosen: Chosen,
    groups: [Choice; 10],
    bookmarks: bookmarks::Bookmarks,
    aim: Option<orders::Aim>,
    /// Where the next order goes in the queue if no key is held. The queue's buttons set it.
    queueing: queue::Queueing,
    pending: pending::Pending,
    /// The paused state and the speed that the player last requested, and when.
    requested_pace: Option<((bool, Speed), f64)>,

    hud: hud::Hud,
    interface: interface::Interface,
    chat: Chat,
    overlay: overlay::Overlay,
    /// Why the last command was refused, and when.
    banner: Option<(String, f64)>,
    /// The places that allies have pinged, and when.
    pings: Vec<(Place, f64)>,
    requests: Vec<UiRequest>,
    cues: Vec<(Cue, f32)>,
    weapon_sounds: weapon_sounds::WeaponSounds,
}

#[derive(Clone, Copy, PartialEq)]
struct Seat {
    number: u16,
    /// Whether the seat belongs to an ally and has been lent to this player.
    is_lent: bool,
}

/// Something that the player asked for, which the owner of [`Play`] must carry out.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum UiRequest {
    Command(GameCommand),
    Control(Control),
    Menu,
    QuickSave,
}

/// The read-only context that the parts of the screen share during one frame.
struct Cx<'a> {
    world: &'a World,
    status: &'a Status,
    settings: &'a Settings,
}

impl Cx<'_> {
    /// Whether the developer tools may show hidden information, such as fogged planets and enemy
    /// orders. In a multiplayer match, only spectators may see it.
    fn may_show_hidden(&self) -> bool {
        self.status.is_solo || self.status.member().is_none_or(|own| own.seat.is_none())
    }
}

/// Information about a new snapshot that affects how it is animated.
#[derive(Clone, Copy, Default)]
pub struct Arrival {
    /// The last step whose state came from a desync repair or a seek instead of normal simulation.
    pub repaired_step: Option<u64>,
    /// Whether no further snapshot is expected soon, so that motion should not be extrapolated.
    pub is_last: bool,
}

impl Play {
    /// Creates the screen, starting at `snapshot`, for the player in `seat` or else for a
    /// spectator. Returns `None` if the world has no planet.
    pub fn new(
        ctx: &Context,
        game: SpaceWar,
        snapshot: Snapshot<SpaceWar>,
        seat: Option<u16>,
    ) -> Option<Self> {
        let world = snapshot.world();
        let mut play = Self {
            now: ctx.time(),
            viewer: None,
            seat: None,
            is_replay: false,
            palette: Palette::default(),
            icons: Icons::new(ctx, world.rules()),
            badge_shapes: BadgeShapes::new(ctx),
            planet: world.planets().next()?.key(),
            camera: Camera { centre: Pos2::ZERO, zoom: 0.6, rect: ctx.content_rect() },
            reported: None,
            scene: Default::default(),
            battles: Default::default(),
            moments: Default::default(),
            framing: None,
            galaxy: Default::default(),
            mouse: Default::default(),
            chosen: Chosen::default(),
            groups: Default::default(),
            bookmarks: Default::default(),
            aim: None,
            queueing: Default::default(),
            pending: Default::default(),
            requested_pace: None,
            hud: Default::default(),
            interface: Default::default(),
            chat: Chat::default(),
            overlay: Default::default(),
            banner: None,
            pings: Vec::new(),
            requests: Vec::new(),
            cues: Vec::new(),
            weapon_sounds: Default::default(),
            game,
            snapshot: snapshot.clone(),
        };
        play.sit(seat.map(|number| Seat { number, is_lent: false }));
        // The sounds in a loaded match have been heard, but those that open a new match have not.
        if snapshot.tick() <= u64::from(TICKS_PER_SECOND) {
            play.interface = Default::default();
        }
        Some(play)
    }

    /// Switches the screen to replay mode, in which no commands can be given.
    pub(crate) fn into_replay(self) -> Self {
        Self { is_replay: true, ..self }
    }

    pub(crate) fn snapshot(&self) -> &Snapshot<SpaceWar> {
        &self.snapshot
    }

    pub(crate) fn viewer(&self) -> Option<FactionKey> {
        self.viewer
    }

    /// Displays the latest published snapshot. A snapshot that is already displayed is ignored.
    pub fn show(&mut self, snapshot: Snapshot<SpaceWar>, arrival: Arrival, now: f64) {
        self.now = now;
        if !Arc::ptr_eq(&snapshot, &self.snapshot) {
            let steps = self.snapshot.step() + 1..=snapshot.step();
            let old = std::mem::replace(&mut self.snapshot, snapshot);
            self.count_losses(&old, arrival.repaired_step.is_some_and(|it| steps.contains(&it)));
            if steps.is_empty() || arrival.repaired_step.is_some_and(|it| steps.contains(&it)) {
                self.interface.sounds.skip(self.snapshot.world(), self.viewer);
            } else if self.interface.sounds.listen(&self.snapshot, self.viewer) {
                self.cues.push((Cue::Message, 1.0));
            }
            self.moments.note_arrival(arrival.repaired_step);
            self.hud.speedometer.note(&self.snapshot, now);
            self.pending.settle(self.snapshot.step(), now);
            let choice = std::mem::take(&mut self.chosen.choice);
            self.chosen = Chosen::new(choice, self.snapshot.world(), self.viewer);
            self.refresh(arrival);
            self.frame_streamed_ships();
            // Ships can join or leave a fleet without appearing or vanishing, so update the
            // highlights.
            if !self.chosen.choice.fleets().is_empty() {
                self.scene.select(self.chosen.at(self.planet));
            }
        }
    }

    /// Handles a session event. A step's events must be passed in before that step's snapshot.
    pub(crate) fn handle_news(&mut self, news: News, now: f64) {
        self.now = now;
        match news {
            News::Turn(turn) => {
                self.pending.handle_turn(&turn);
                self.overlay.journal.note(&turn, &self.snapshot);
            }
            News::Refused(why) => {
                self.pending.handle_refusal();
                self.refuse(why);
            }
            News::Denied(why) => self.refuse(why),
            News::Signal { name, data } => {
                let Ok(place) = <Place as phalanx_engine::State>::from_bytes(&data) else { return };
                let Some(planet) = self.snapshot.world().planet(place.planet) else { return };
                self.chat.tell(tr!("{name} points at {planet}", name, planet = planet.name()), now);
                self.pings.push((place, now));
                self.cues.push((Cue::Message, 1.0));
            }
            news => self.cues.extend(self.chat.handle_news(news, now)),
        }
    }

    /// Draws one frame, and handles mouse and keyboard input.
    pub fn ui(&mut self, ui: &mut Ui, status: &Status, settings: &mut Settings) {
        (self.now, self.camera.rect) = (ui.time(), ui.max_rect());
        self.sync_seat(status);
        let snapshot = self.snapshot.clone();
        self.icons.follow(ui, snapshot.world().rules());
        crate::assets::keep_music_on(ui);
        self.play_weapon_sounds(ui, snapshot.world());
        self.play_widget_sounds(ui, snapshot.world());
        self.interface.follow(settings);
        let cx = Cx { world: snapshot.world(), status, settings };
        self.count_remote_losses(status);
        self.follow_moments(ui);
        self.update_notices(ui, &cx);
        let is_covered = ui.memory(|memory| memory.top_modal_layer().is_some());
        if !is_covered {
            self.handle_keys(ui, &cx);
        }
        self.pings.retain(|(_, began)| self.now - began < marks::PING_SECONDS);
        if self.galaxy.is_open {
            self.galaxy_view(ui, &cx);
        } else {
            self.battle_view(ui, &cx);
        }
        self.hud(ui, &cx);
        self.overlay(ui, &cx);
        self.encyclopedia(ui, &cx);
        self.report_focus(status);
        self.hud.layouts.store_change(settings);
    }

    pub(crate) fn take_requests(&mut self) -> Vec<UiRequest> {
        std::mem::take(&mut self.requests)
    }

    /// Takes the sounds to play, each with its loudness.
    pub(crate) fn take_cues(&mut self) -> Vec<(Cue, f32)> {
        std::mem::take(&mut self.cues)
    }
}
