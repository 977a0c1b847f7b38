//! The part of the match screen that is kept with a save: the cameras, the selection, the control
//! groups and the bookmarks.

use egui::Pos2;
use phalanx_engine::State;
use phalanx_sim::{FleetKey, PlanetKey, ShipSet, World};
use serde::{Deserialize, Serialize};

use super::battle::NEAREST_ZOOM;
use super::bookmarks::Bookmark;
use super::choice::{Choice, Chosen};
use super::{Camera, Play};

/// The limits of a stored camera. They are far beyond any planet or galaxy.
const FURTHEST_ZOOM: f32 = 1e-4;
const NEAREST_MAP_ZOOM: f32 = 1e3;
const MAX_DISTANCE: f32 = 1e6;
const MAX_FLEETS: usize = 1024;

/// What one seat's player has arranged on the screen. It can come from anybody's save, so each part
/// is checked when it is restored, and left out if it makes no sense.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Viewpoint {
    /// A spectator has no seat.
    pub(crate) seat: Option<u16>,
    camera: StoredCamera,
    map_camera: Option<StoredCamera>,
    is_map_open: bool,
    selection: StoredChoice,
    groups: Vec<StoredChoice>,
    bookmarks: Vec<Option<StoredCamera>>,
}

/// Keys are in their encoding as state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct StoredCamera {
    planet: Vec<u8>,
    centre: [f32; 2],
    zoom: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct StoredChoice {
    fleets: Vec<u8>,
    ships: Vec<u8>,
}

impl StoredCamera {
    fn of(planet: PlanetKey, centre: Pos2, zoom: f32) -> Self {
        Self { planet: planet.to_bytes(), centre: centre.into(), zoom }
    }

    fn read(&self, world: &World, nearest_zoom: f32) -> Option<Bookmark> {
        let planet = world.planet(PlanetKey::from_bytes(&self.planet).ok()?)?.key();
        let is_sane = self.centre.iter().all(|it| it.abs() <= MAX_DISTANCE)
            && (FURTHEST_ZOOM..=nearest_zoom).contains(&self.zoom);
        is_sane.then_some(Bookmark { planet, centre: self.centre.into(), zoom: self.zoom })
    }
}

impl StoredChoice {
    fn of(choice: &Choice) -> Self {
        let ships = match choice {
            Choice::Nothing => Vec::new(),
            Choice::Ships(ships) | Choice::Fleets(_, ships) => ships.to_bytes(),
        };
        Self { fleets: choice.fleets().to_vec().to_bytes(), ships }
    }

    fn read(&self) -> Choice {
        let mut fleets = Vec::<FleetKey>::from_bytes(&self.fleets).unwrap_or_default();
        fleets.truncate(MAX_FLEETS);
        fleets.sort_unstable();
        fleets.dedup();
        match ShipSet::from_bytes(&self.ships).unwrap_or_else(|_| ShipSet::from_iter([])) {
            ships if !fleets.is_empty() => Choice::Fleets(fleets, ships),
            ships if !ships.is_empty() => Choice::Ships(ships),
            _ => Choice::Nothing,
        }
    }
}

impl Play {
    /// The seat that commands are for, which may be a lent one.
    pub(crate) fn seat_number(&self) -> Option<u16> {
        self.seat.map(|seat| seat.number)
    }

    pub(crate) fn viewpoint(&self) -> Viewpoint {
        let camera = |it: Camera| StoredCamera::of(self.planet, it.centre, it.zoom);
        let bookmark = |it: Bookmark| StoredCamera::of(it.planet, it.centre, it.zoom);
        Viewpoint {
            seat: self.seat_number(),
            camera: camera(self.camera),
            map_camera: self.galaxy.camera.map(camera),
            is_map_open: self.galaxy.is_open,
            selection: StoredChoice::of(&self.chosen.choice),
            groups: self.groups.iter().map(StoredChoice::of).collect(),
            bookmarks: self.bookmarks.iter().map(|it| it.map(bookmark)).collect(),
        }
    }

    /// Arranges the screen as it was. Fog applies as ever, and only the viewer's ships are selected.
    pub(crate) fn restore(&mut self, stored: &Viewpoint) {
        let snapshot = self.snapshot.clone();
        let world = snapshot.world();
        if let Some(Bookmark { planet, centre, zoom }) = stored.camera.read(world, NEAREST_ZOOM) {
            self.look_at(planet, Some(centre));
            (self.camera.centre, self.camera.zoom) = (centre, zoom);
        }
        let map = stored.map_camera.as_ref().and_then(|it| it.read(world, NEAREST_MAP_ZOOM));
        self.galaxy.camera =
            map.map(|it| Camera { centre: it.centre, zoom: it.zoom, ..self.camera });
        self.galaxy.is_open = stored.is_map_open;
        self.chosen = Chosen::new(stored.selection.read(), world, self.viewer);
        self.scene.select(self.chosen.at(self.planet));
        for (group, stored) in self.groups.iter_mut().zip(&stored.groups) {
            *group = stored.read();
        }
        for (bookmark, stored) in self.bookmarks.iter_mut().zip(&stored.bookmarks) {
            *bookmark = stored.as_ref().and_then(|it| it.read(world, NEAREST_ZOOM));
        }
    }
}

#[cfg(test)]
impl Viewpoint {
    /// Returns a copy whose cameras, selection and groups make no sense.
    pub(crate) fn spoiled(mut self) -> Self {
        (self.camera.zoom, self.selection.ships) = (f32::NAN, vec![0xff; 9]);
        let far = StoredCamera { centre: [f32::INFINITY, 0.0], zoom: 1.0, ..self.camera.clone() };
        let nowhere = StoredCamera { planet: vec![0xff; 4], centre: [0.0; 2], zoom: 1.0 };
        (self.map_camera, self.bookmarks) = (Some(far), vec![Some(nowhere); 99]);
        Self { groups: vec![self.selection.clone(); 99], ..self }
    }
}
