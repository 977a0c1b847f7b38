//! What a list says about a save or a recording. It holds nothing that fog hides.

use std::path::Path;

use phalanx_engine::files::{FileError, Replay, Save};
use phalanx_engine::{Frame, Game, GameCommand, Occupant};
use phalanx_sim::SpaceWar;
use phalanx_space_war::{Home, Preview, difficulty_of};
use serde::{Deserialize, Serialize};

/// A label can come from anybody's save, so what is shown of it has these limits.
const MAX_CHARS: usize = 80;
const MAX_NAMES: usize = 16;
const MAX_MAP_ITEMS: usize = 2000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Label {
    pub(crate) title: String,
    pub(crate) tick: u64,
    pub(crate) difficulty: Option<String>,
    /// The names of the people who have a seat.
    pub(crate) players: Vec<String>,
    pub(crate) mods: Vec<String>,
    pub(crate) is_decided: bool,
    pub(super) match_id: u64,
    planets: Vec<[i32; 2]>,
    links: Vec<[u16; 2]>,
    homes: Vec<Home>,
}

/// The part of a label that says which state it describes. It can be read even if the rest cannot.
#[derive(Deserialize)]
pub(super) struct Moment {
    pub(super) match_id: u64,
    pub(super) tick: u64,
}

/// Identifies a match as well as its state can: by its title and its seed.
pub(super) fn match_id(frame: &Frame<SpaceWar>) -> u64 {
    super::hash(&format!("{} {}", frame.seed(), frame.world().name()))
}

impl Label {
    pub(super) fn of(game: &SpaceWar, frame: &Frame<SpaceWar>) -> Self {
        let world = frame.world();
        let Preview { planets, links, homes, .. } = Preview::map_of(world);
        let seated = frame.players().values().filter(|it| it.seat.is_some());
        let people = seated.filter(|it| it.occupant != Occupant::Bot);
        let label = Self {
            title: world.name().into(),
            tick: frame.tick(),
            difficulty: difficulty_of(game, world),
            players: people.map(|it| it.name.clone()).collect(),
            mods: world.rules().mods.packs.iter().map(|it| it.name.clone()).collect(),
            is_decided: game.winner(world).is_some(),
            match_id: match_id(frame),
            planets,
            links,
            homes,
        };
        label.limited()
    }

    /// Decodes the whole of a save.
    pub(super) fn of_save(game: &SpaceWar, path: &Path) -> Result<Self, FileError> {
        Save::read(game, path).map(|save| Self::of(game, &save.frame))
    }

    /// Describes the end of a recording, from its last keyframe and the commands after it.
    pub(super) fn of_replay(game: &SpaceWar, path: &Path) -> Result<Self, FileError> {
        let mut replay = Replay::open(game.clone(), path)?;
        let last_step = replay.info().last_step;
        let frame = replay.keyframe(last_step)?;
        let (mut label, mut is_paused) = (Self::of(game, &frame), frame.is_paused());
        for step in frame.step() + 1..=last_step {
            for stamped in replay.turn(step)?.commands {
                match stamped.command {
                    GameCommand::Pause => is_paused = true,
                    GameCommand::Resume => is_paused = false,
                    GameCommand::Join { name, occupant: Occupant::Person(_), .. }
                        if !label.players.contains(&name) =>
                    {
                        label.players.push(name);
                    }
                    _ => {}
                }
            }
            label.tick += u64::from(!is_paused);
        }
        Ok(label.limited())
    }

    pub(super) fn decode(bytes: &[u8]) -> Option<Self> {
        super::decode(bytes).map(Self::limited)
    }

    /// The map of the galaxy, which stands in for a missing picture.
    pub(crate) fn map(&self) -> Preview {
        let (planets, links, homes) =
            (self.planets.clone(), self.links.clone(), self.homes.clone());
        Preview { planets, links, homes, ..Preview::default() }
    }

    fn limited(mut self) -> Self {
        self.players.truncate(MAX_NAMES);
        self.mods.truncate(MAX_NAMES);
        self.planets.truncate(MAX_MAP_ITEMS);
        self.links.truncate(MAX_MAP_ITEMS);
        self.homes.truncate(MAX_NAMES);
        let names = self.players.iter_mut().chain(&mut self.mods).chain(&mut self.difficulty);
        for text in
            names.chain([&mut self.title]).chain(self.homes.iter_mut().map(|it| &mut it.name))
        {
            *text = text.chars().filter(|it| !it.is_control()).take(MAX_CHARS).collect();
        }
        self
    }
}
