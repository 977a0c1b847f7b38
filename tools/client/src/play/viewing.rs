//! Manages whose view of the match is shown, where the camera points, and what is selected.

use egui::{Modifiers, Pos2};
use phalanx_engine::view::Focus;
use phalanx_netplay::Control;
use phalanx_sim::{FactionKey, FactionView, FleetView, PlanetKey, PlanetView, ShipView, World};
use phalanx_space_war::Status;

use super::choice::{Choice, Chosen};
use super::fleet_report::{FleetReport, Task};
use super::framing::USUAL_ZOOM;
use super::scene::Source;
use super::{Arrival, Play, Seat};
use crate::look::Palette;
use crate::sound::Cue;
use crate::units::{exact, float};

/// The minimum time between two focus reports to the host while the camera pans.
const FOCUS_SECONDS: f64 = 0.05;

impl Play {
    pub(super) fn sit(&mut self, seat: Option<Seat>) {
        let faction = seat.and_then(|seat| self.snapshot.world().seats().nth(seat.number.into()));
        self.seat = seat;
        self.view_as(faction.map(|it| it.key()));
        self.go_home();
    }

    /// Updates the seat, because a player can be moved to another seat or lose one that was lent.
    pub(super) fn sync_seat(&mut self, status: &Status) {
        let Some(member) = status.member() else { return };
        let own = member.seat.map(|number| Seat { number, is_lent: false });
        if self.seat != own
            && !self.seat.is_some_and(|it| it.is_lent && member.lent.contains(&it.number))
        {
            self.sit(own);
        }
    }

    /// When streaming, tells the host where the camera is. The host sends the most detail there.
    pub(super) fn report_focus(&mut self, status: &Status) {
        let focus = Focus::new(self.planet, exact(self.camera.centre));
        let is_due = |(last, when): (Focus, f64)| {
            last != focus && (!last.is_in(self.planet) || self.now >= when + FOCUS_SECONDS)
        };
        if status.is_streaming() && self.reported.is_none_or(is_due) {
            self.reported = Some((focus, self.now));
            self.control(Control::Look(focus));
        }
    }

    pub(super) fn view_as(&mut self, viewer: Option<FactionKey>) {
        (self.viewer, self.chosen, self.groups, self.aim) =
            (viewer, Chosen::default(), Default::default(), None);
        self.scene.select(&[]);
        self.interface.sounds.skip(self.snapshot.world(), viewer);
        self.hud.notices.follow(&self.game, viewer);
        self.refresh(Arrival { is_last: true, ..Arrival::default() });
    }

    pub(super) fn sees(&self, planet: PlanetView<'_>) -> bool {
        // Fog of war is first computed one second into a match. Until then, check for presence.
        let is_there = |own| {
            planet.owner() == Some(own)
                || planet.intel(own).is_none() && planet.ships_of(own).next().is_some()
        };
        self.viewer.is_none_or(|own| {
            planet.is_visible_to(own)
                || planet.strength_of(own) > 0
                || self.snapshot.tick() <= 10 && is_there(own)
        })
    }

    /// Whether the viewer sees a ship. It must be at a planet in sight, and not hidden by a cloak.
    pub(super) fn sees_ship(&self, ship: ShipView<'_>) -> bool {
        self.sees(ship.planet()) && self.viewer.is_none_or(|own| !ship.is_hidden_from(own))
    }

    /// The viewer's faction, if it has an economy.
    pub(super) fn own_economy<'a>(&self, world: &'a World) -> Option<FactionView<'a>> {
        world.faction(self.viewer?).filter(|own| own.treasury().energy > 0)
    }

    pub(super) fn own_fleets<'a>(&self, world: &'a World) -> Vec<FleetView<'a>> {
        world.fleets().filter(|it| Some(it.faction()) == self.viewer).collect()
    }

    /// Updates the scene to the current snapshot and planet.
    pub(super) fn refresh(&mut self, arrival: Arrival) {
        let snapshot = self.snapshot.clone();
        let world = snapshot.world();
        // Seeking backwards in a replay can reach a step at which this planet did not exist.
        let Some(planet) = world.planet(self.planet).or_else(|| world.planets().next()) else {
            return;
        };
        (self.planet, self.palette) = (planet.key(), Palette::new(world, self.viewer));
        let source = Source {
            snapshot: &snapshot,
            planet,
            viewer: self.viewer,
            is_visible: self.sees(planet),
            is_streamed: self.reported.is_some(),
            repaired_step: arrival.repaired_step,
            is_running: !arrival.is_last,
            selected: self.chosen.at(self.planet),
            palette: &self.palette,
            weapon_looks: &self.icons.weapon_looks,
            camera: &self.camera,
        };
        let cues = self.scene.show(&source, self.now);
        self.cues.extend(cues.into_iter().filter(|_| !self.galaxy.is_open));
        self.predict(world, 0);
    }

    /// Closes the galaxy map and shows a planet. If `at` is `None`, the camera frames its ships.
    pub(super) fn look_at(&mut self, planet: PlanetKey, at: Option<Pos2>) {
        self.galaxy.is_open = false;
        if std::mem::replace(&mut self.planet, planet) != planet {
            self.refresh(Arrival::default());
        }
        match at {
            Some(at) => {
                (self.camera.centre, self.camera.zoom) =
                    (at, self.camera.zoom.max(0.75 * USUAL_ZOOM));
            }
            None => self.frame_ships(),
        }
    }

    pub(super) fn go_home(&mut self) {
        let world = self.snapshot.world();
        let own = self.viewer.or_else(|| world.seats().next().map(|it| it.key()));
        let home = own.and_then(|own| {
            let manned = || {
                world.planets().find(|it| it.ships_of(own).next().is_some()).map(PlanetView::key)
            };
            world.faction(own)?.home().or_else(manned)
        });
        self.look_at(home.unwrap_or(self.planet), None);
    }

    /// Looks at the largest of the selected ships.
    pub(super) fn look_at_chosen(&mut self, world: &World) {
        if let Some(ship) = self.chosen.types.first().and_then(|it| it.example(world)) {
            self.look_at(ship.planet().key(), Some(float(ship.position())));
        } else if let Some(lost) =
            self.chosen.choice.fleets().first().and_then(|&it| world.fleet(it))
        {
            let place = lost.flagship_place();
            self.look_at(place.planet, Some(float(place.at)));
        }
    }

    pub(super) fn choose(&mut self, world: &World, choice: Choice) {
        self.chosen = Chosen::new(choice, world, self.viewer);
        self.queueing = Default::default();
        self.scene.select(self.chosen.at(self.planet));
        if !self.chosen.is_empty() {
            self.cues.push((Cue::Select, 1.0));
        }
    }

    /// Selects `choice`. If it is already selected, moves the camera to it instead.
    pub(super) fn choose_or_visit(&mut self, world: &World, choice: Choice) {
        if self.chosen.choice == choice {
            self.look_at_chosen(world);
        } else {
            self.choose(world, choice);
        }
    }

    pub(super) fn add_choice(&mut self, world: &World, choice: Choice) {
        self.choose(world, self.chosen.with(&Chosen::new(choice, world, self.viewer)));
    }

    /// Adds `choice` to the selection or, if all of it is selected, takes it out.
    pub(super) fn toggle_choice(&mut self, world: &World, choice: Choice) {
        self.choose(world, self.chosen.toggled(&Chosen::new(choice, world, self.viewer)));
    }

    /// Does what a control group's digit does.
    pub(super) fn press_group(&mut self, world: &World, group: usize, modifiers: Modifiers) {
        let members = self.groups[group].clone();
        match (modifiers.command, modifiers.shift) {
            (true, false) => self.groups[group] = self.chosen.choice.clone(),
            (true, true) => {
                self.groups[group] = self.chosen.with(&Chosen::new(members, world, self.viewer));
            }
            (false, true) => self.toggle_choice(world, members),
            (false, false) => self.choose_or_visit(world, members),
        }
    }

    /// Selects the fleet after the last selected one, skipping those that have no ships.
    pub(super) fn next_fleet(&mut self, world: &World, must_be_idle: bool) {
        let mut fleets = self.own_fleets(world);
        fleets.retain(|&fleet| match must_be_idle {
            true => self.fleet_task(world, &FleetReport::of(fleet)) == Task::Idle,
            false => fleet.ships().next().is_some(),
        });
        let last = self.chosen.choice.fleets().last().copied();
        match fleets.iter().find(|it| Some(it.key()) > last).or(fleets.first()) {
            Some(next) => self.choose(world, Choice::fleet(next.key())),
            None if must_be_idle => return self.refuse(tr!("No fleet is idle").into()),
            None => return,
        }
        if !self.galaxy.is_open {
            self.look_at_chosen(world);
        }
    }

    pub(super) fn toggle_galaxy(&mut self) {
        self.galaxy.is_open ^= true;
    }
}
