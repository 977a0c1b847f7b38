//! Hot reload: a planner that polls the mods' folders, and issues a command when they change.

use std::cell::{LazyCell, RefCell};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use phalanx_engine::{Cadence, Checksum, MAX_COMMAND_BYTES, Memory, PlanCtx, Planner};
use phalanx_mods::{LoadError, Loader, Pack};
use phalanx_sim::{Command, SpaceWar, World};

use super::Installed;
use crate::script_log;

const POLL_INTERVAL: Duration = Duration::from_millis(400);

/// The hash of each watched mod at one poll, or the error in reading it.
type Hashes = Vec<Result<Checksum, LoadError>>;

pub(crate) struct Reloader {
    game: SpaceWar,
    /// The mods that the user has named.
    given: Vec<Pack>,
    /// This describes local files, so it is not in the planner's memory, which is stored in saves.
    watch: RefCell<Option<Watch>>,
}

struct Watch {
    folders: Vec<PathBuf>,
    polled_at: Instant,
    last: Hashes,
    /// The last hashes for which a reload was issued or refused.
    handled: Hashes,
}

impl Reloader {
    pub(crate) fn new(game: SpaceWar, given: Vec<Pack>) -> Self {
        Self { game, given, watch: RefCell::default() }
    }

    /// Returns the folders to watch. An installed mod is watched only if it is identical to the
    /// match's. Otherwise loading a save or taking over as host would change the rules by surprise.
    fn folders(&self, world: &World) -> Vec<PathBuf> {
        let is_same = |pack: &Pack| {
            let packs = std::slice::from_ref(pack);
            matches!(Loader::new(&self.game).packs(packs).reload(world), Ok(None))
        };
        let installed = LazyCell::new(Installed::read);
        let packs = world.rules().mods.packs.iter().filter_map(|playing| {
            let given = self.given.iter().find(|pack| pack.name() == playing.name);
            given.or_else(|| installed.versions(&playing.name).into_iter().find(|it| is_same(it)))
        });
        packs.filter_map(|pack| pack.folder().map(PathBuf::from)).collect()
    }
}

impl Planner<SpaceWar> for Reloader {
    fn name(&self) -> String {
        "mod reloading".into()
    }

    fn cadence(&self) -> Cadence {
        Cadence::Continuous
    }

    fn bytes_per_second(&self) -> u32 {
        MAX_COMMAND_BYTES as u32
    }

    fn plan(&self, cx: &mut PlanCtx<SpaceWar>, _: &mut Memory) {
        let (snapshot, mut watch) = (cx.snapshot(), self.watch.borrow_mut());
        let watch = watch.get_or_insert_with(|| Watch {
            folders: self.folders(snapshot.world()),
            polled_at: Instant::now(),
            last: Hashes::new(),
            handled: Hashes::new(),
        });
        if watch.polled_at.elapsed() < POLL_INTERVAL || cx.budget() == 0 {
            return;
        }
        let packs = Vec::from_iter(watch.folders.iter().map(|folder| Pack::read(folder)));
        let hashes =
            Hashes::from_iter(packs.iter().map(|pack| pack.as_ref().map_err(Clone::clone)?.hash()));
        watch.polled_at = Instant::now();
        // An editor may be halfway through saving, so two polls in a row must agree.
        if std::mem::replace(&mut watch.last, hashes.clone()) != hashes || watch.handled == hashes {
            return;
        }
        watch.handled = hashes;
        let packs = packs.into_iter().collect::<Result<Vec<_>, _>>();
        super::assets::offer(packs.iter().flatten());
        let (loader, mut notes) = (Loader::new(&self.game), Vec::new());
        match packs.and_then(|it| loader.packs(&it).reload_with_notes(snapshot.world(), &mut notes))
        {
            Ok(Some(reload)) => {
                notes.into_iter().for_each(|note| script_log::announce(note, true));
                _ = cx.issue(&Command::Reload(reload));
            }
            Ok(None) => {}
            Err(error) => {
                script_log::announce(format!("the mods stay as they were: {error}"), true)
            }
        }
    }
}
