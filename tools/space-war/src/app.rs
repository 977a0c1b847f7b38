//! The space war's implementation of [`App`].

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use clap::{Arg, ArgMatches};
use phalanx_app::{
    App, Benchmark, Choices, Error, Fog, HostArgs, JoinArgs, OfferedPath, PlayArgs, Scenario,
    Summary, Window, launch, load, terminal,
};
use phalanx_engine::{Frame, HostRng, Planner, Refusal, codec, repair};
use phalanx_factions::{Bot, Style, host_planners};
use phalanx_mods::{Loader, Observer, Pack, Scripts};
use phalanx_netplay::{AssetStore, Event};
use phalanx_qa::hunt::Place;
use phalanx_sim::{Action, Assets, CORRUPTIONS, Command, SpaceWar, World};
use serde::ser::SerializeMap;

use crate::commands::ModdedApp;
use crate::mods::{self, Reloader};
use crate::notifier::Notifier;
use crate::script_log::{self, ScriptLog};
use crate::ship_list::ShipList;
use crate::{
    Briefing, Preview, Session, Status, benchmarks, bot_style, commands, console, narration,
    options, places, scenarios, scoreboard, soak,
};

type OpenWindow = fn(SpaceWarApp) -> Box<dyn Window<SpaceWar>>;

/// The space war, with the factions and the mods that this binary has built in.
#[derive(Clone)]
pub struct SpaceWarApp {
    game: SpaceWar,
    /// The same game, with scripts that log to the user.
    live_game: SpaceWar,
    /// The mods that every new match has.
    built_in: Arc<[Pack]>,
    /// The mods that the user has named.
    given: Arc<[Pack]>,
    /// The cosmetic mods of the command line, once that has been read.
    cosmetic: Arc<OnceLock<Vec<Assets>>>,
    /// The bots' style, if the command line names one.
    bot_style: Arc<OnceLock<Style>>,
    window: Option<OpenWindow>,
}

impl SpaceWarApp {
    /// Creates the app for `game`. Every new match has the mods in `built_in`.
    pub fn new(game: SpaceWar, built_in: Vec<Pack>) -> Self {
        let game = game.with_interpreter(Scripts::new());
        mods::assets::offer(&built_in);
        let (live_game, built_in) = (game.clone(), built_in.into());
        Self {
            game,
            live_game,
            built_in,
            given: Arc::default(),
            cosmetic: Arc::default(),
            bot_style: Arc::default(),
            window: None,
        }
        .observed(Arc::new(ScriptLog))
    }

    /// Gives the app a window, which `open` creates.
    pub fn with_window(self, open: OpenWindow) -> Self {
        Self { window: Some(open), ..self }
    }

    /// The cosmetic mods that the user has given with `--mod`.
    pub fn cosmetic_mods(&self) -> &[Assets] {
        self.cosmetic.get().map_or(&[], Vec::as_slice)
    }

    /// The built-in scenarios' names, and then the scenario files of the user and of their mods.
    pub fn all_scenarios(&self) -> Vec<PathBuf> {
        self.scenarios().into_iter().map(PathBuf::from).chain(scenarios::installed()).collect()
    }

    /// Returns `packs`, the built-in mods, and the installed mods that any of those depends on.
    pub fn with_dependencies(&self, packs: Vec<Pack>) -> Result<Vec<Pack>, Error> {
        mods::with_dependencies(packs, &self.built_in)
    }

    /// Loads a scenario or a save, and returns its preview and a sentence about it.
    pub fn describe(&self, source: &Path, choices: &Choices) -> Result<(Preview, String), Error> {
        let start = load::first_state(self, source, choices, |seed| seed)?.frame;
        let is_new = !load::is_save(self, source);
        let scenario = is_new.then(|| self.load(source, choices)).transpose()?;
        let (name, clock) = (start.world().name(), narration::clock(start.tick()));
        let text = (scenario.as_ref())
            .map_or(format!("{name}, saved at {clock}."), |it| it.description.clone());
        Ok((Preview::of(&start, scenario, &mods::newest()), text))
    }

    fn load(&self, source: &Path, choices: &Choices) -> Result<phalanx_mods::Scenario, Error> {
        scenarios::load(&self.game, &self.built_in, source, choices)
    }

    /// The mods that the user has named, and then the installed ones.
    fn offered_mods(&self) -> Vec<Pack> {
        let is_hidden = |pack: &Pack| self.given.iter().any(|it| it.name() == pack.name());
        let installed = mods::newest().into_iter().filter(|pack| !is_hidden(pack));
        self.given.iter().cloned().chain(installed).collect()
    }
}

/// These only call `phalanx_app`. Since they are not generic, its code is compiled for the space
/// war once, in this crate, and not again in each crate that starts a match.
impl SpaceWarApp {
    /// Runs the command line of this process.
    pub fn main(self) -> ExitCode {
        phalanx_app::main(self)
    }

    /// Hosts a match.
    pub fn host(&self, args: &HostArgs) -> Result<Session, Error> {
        launch::host(self, args)
    }

    /// Joins a match.
    pub fn join(&self, args: &JoinArgs) -> Result<Session, Error> {
        launch::join(self, args)
    }

    /// Plays a match alone.
    pub fn solo(&self, args: &PlayArgs) -> Result<Session, Error> {
        launch::solo(self, args)
    }

    /// Plays alone in `seat`, from any state.
    pub fn solo_from(
        &self,
        frame: Frame<SpaceWar>,
        seat: u16,
        args: &PlayArgs,
    ) -> Result<Session, Error> {
        launch::solo_from(self, frame, seat, args)
    }
}

impl ModdedApp for SpaceWarApp {
    fn built_in_mods(&self) -> &[Pack] {
        &self.built_in
    }

    fn observed(self, observer: Arc<dyn Observer>) -> Self {
        let live_game = self.live_game.with_interpreter(Scripts::with_observer(observer));
        Self { live_game, ..self }
    }
}

impl Default for SpaceWarApp {
    fn default() -> Self {
        Self::new(phalanx_factions::base_game(), Vec::new())
    }
}

impl App for SpaceWarApp {
    type Game = SpaceWar;

    const UNIT: [&'static str; 2] = ["ship", "ships"];
    const CORRUPTIONS: &'static [&'static str] = CORRUPTIONS;
    const CONSOLE_HELP: &'static str = console::HELP;

    fn game(&self) -> SpaceWar {
        self.game.clone()
    }

    fn live_game(&self) -> SpaceWar {
        self.live_game.clone()
    }

    fn fresh_game(&self) -> SpaceWar {
        self.game().with_interpreter(Scripts::new())
    }

    fn scenarios(&self) -> Vec<String> {
        let own = self.built_in.iter().flat_map(Pack::scenarios).map(String::from);
        let base =
            phalanx_mods::Scenario::built_in_names().chain(mods::bundled::listed_scenarios());
        base.map(String::from).chain(own).collect()
    }

    fn scenario(&self, name: &str, choices: &Choices) -> Result<Scenario<SpaceWar>, Error> {
        self.scenario_file(name.as_ref(), choices)
    }

    fn scenario_file(&self, path: &Path, choices: &Choices) -> Result<Scenario<SpaceWar>, Error> {
        let loaded = self.load(path, choices)?;
        mods::replacements::print(&loaded.replacements);
        let mut scenario = Scenario::<SpaceWar>::new(loaded.setup);
        (scenario.seed, scenario.title) = (loaded.seed, Some(scenario.setup.name.clone()));
        Ok(scenario)
    }

    fn planners(&self) -> Vec<Box<dyn Planner<SpaceWar>>> {
        host_planners(&self.live_game)
    }

    fn live_planners(&self) -> Vec<Box<dyn Planner<SpaceWar>>> {
        vec![Box::new(Reloader::new(self.game(), self.given.to_vec()))]
    }

    fn bot(&self, seat: u16) -> Option<Box<dyn Planner<SpaceWar>>> {
        let style = self.bot_style.get().copied().unwrap_or_default();
        Some(Box::new(Bot::new(seat).with_style(style)))
    }

    fn window(&self) -> Option<Box<dyn Window<SpaceWar>>> {
        self.window.map(|open| open(self.clone()))
    }

    fn summary(&self, world: &World, is_view: bool) -> Summary {
        scoreboard::summary(world, is_view)
    }

    fn title(world: &World) -> String {
        world.name().into()
    }

    fn units(world: &World) -> u64 {
        world.ship_count()
    }

    fn factions(&self, world: &World) -> Vec<String> {
        world.factions().filter(|it| !it.is_hidden()).map(|faction| faction.name().into()).collect()
    }

    fn needs_player(world: &World, seat: u16) -> bool {
        world.seats().nth(seat.into()).is_some_and(|it| it.home().is_some() && !it.is_in_reserve())
    }

    fn parse_command(
        world: &World,
        seat: u16,
        verb: &str,
        rest: &str,
    ) -> Option<Result<Command, String>> {
        let own = world.seats().nth(seat.into())?.key();
        (verb == "choose").then(|| console::choose(world, own, rest))
    }

    fn answer(frame: &Frame<SpaceWar>, seat: u16, verb: &str) -> Option<String> {
        let own = frame.world().seats().nth(seat.into())?.key();
        (verb == "panels").then(|| console::list(frame.world(), own, frame.tick()))
    }

    fn resign(world: &World, seat: u16) -> Result<Command, Refusal> {
        let faction = world.seats().nth(seat.into()).map(|faction| faction.key());
        let faction = faction.ok_or_else(|| Refusal::new("there is no such seat"))?;
        world.check_resign(faction).map(|_| Command::Act { faction, action: Action::Resign })
    }

    fn notifier(&self, seat: u16) -> Option<phalanx_app::Notifier<SpaceWar>> {
        let mut notifier = Notifier::new(self.live_game(), seat);
        Some(Box::new(move |status| notifier.news(status)))
    }

    fn remarks(&self, frame: &Frame<SpaceWar>, seat: u16) -> Vec<u8> {
        // If a mod's notifications panic, only the notifications are lost and the match continues,
        // as in lockstep.
        let write = || Briefing::for_seat(&self.game, frame, seat).to_bytes();
        catch_unwind(AssertUnwindSafe(write)).unwrap_or_default()
    }

    fn preview(
        &self,
        source: &Path,
        choices: &Choices,
        start: &Frame<SpaceWar>,
        hide_seed: bool,
    ) -> Vec<u8> {
        let is_new = start.step() == 0 && !load::is_save(self, source);
        let scenario = is_new.then(|| self.load(source, choices).ok()).flatten();
        let mut preview = Preview::of(start, scenario, &self.offered_mods());
        preview.seed.take_if(|_| hide_seed);
        codec::encode(&preview)
    }

    fn options(&self) -> Vec<Arg> {
        options::all()
    }

    fn offered_paths(&self, option: &str) -> Vec<OfferedPath> {
        let packs = if option == options::MODS { self.offered_mods() } else { Vec::new() };
        let offer = |(place, pack): (usize, &Pack)| {
            let (name, path) = (pack.name().into(), pack.folder()?.into());
            Some(OfferedPath { name, path, is_chosen: place < self.given.len() })
        };
        packs.iter().enumerate().filter_map(offer).collect()
    }

    fn configure(&self, source: &Path, choices: &Choices) -> Result<Self, Error> {
        let mut given = mods::given(source, options::chosen_mods(choices))?;
        given.retain(|pack| !pack.is_cosmetic());
        mods::assets::offer(&given);
        Ok(Self { given: given.into(), ..self.clone() })
    }

    fn begin_run(&self) {
        script_log::lift_rate_limit();
    }

    fn hook_failures(&self) -> Vec<(String, u64)> {
        script_log::failures()
    }

    fn resume_commands(&self, world: &World) -> Result<Vec<Command>, Error> {
        let mut notes = Vec::new();
        let reload =
            Loader::new(&self.game).packs(&self.given).reload_with_notes(world, &mut notes)?;
        if reload.is_some() {
            terminal::note("the save now uses the given versions of its mods");
            notes.iter().for_each(terminal::note);
        }
        Ok(reload.into_iter().map(Command::Reload).collect())
    }

    fn asset_store(&self) -> Option<Arc<dyn AssetStore<SpaceWar>>> {
        Some(Arc::new(mods::assets::Store))
    }

    fn on_event(&self, event: &Event<SpaceWar>, before: &Status, log: fn(String)) -> Vec<String> {
        mods::announce(event, before, log);
        match event {
            Event::Stepped(_) => script_log::take_news(),
            _ => mods::replacements::news(event),
        }
    }

    fn locate(frame: &Frame<SpaceWar>, path: &repair::Path) -> Place {
        places::locate(frame, path)
    }

    fn dump<M: SerializeMap>(world: &World, fog: Option<Fog>, out: &mut M) -> Result<(), M::Error> {
        out.serialize_entry("ships", &ShipList(world, fog))
    }

    fn soak_scenario(
        &self,
        rng: &mut HostRng,
    ) -> Result<phalanx_qa::soak::Scenario<SpaceWar>, Refusal> {
        soak::scenario(&self.game, rng)
    }

    fn random_command(world: &World, seat: u16, rng: &mut HostRng) -> Option<Command> {
        soak::random_command(world, seat, rng)
    }

    fn benchmarks(&self) -> Vec<Benchmark<SpaceWar>> {
        benchmarks::all(&self.game)
    }

    fn command_line(&self, command: clap::Command) -> clap::Command {
        commands::extend(self, command)
    }

    fn run(&self, matches: &ArgMatches) -> Option<Result<(), Error>> {
        match mods::cosmetic_given(matches) {
            Ok(given) => _ = self.cosmetic.set(given),
            Err(error) => return Some(Err(error)),
        }
        if let Some(style) = bot_style::given(matches) {
            _ = self.bot_style.set(style);
        }
        commands::run(self, matches)
    }
}
