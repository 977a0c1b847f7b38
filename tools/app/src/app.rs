//! The trait between a game and its tools.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Arg, ArgMatches};
use phalanx_engine::{Frame, Game, HostRng, Planner, Refusal, repair};
use phalanx_netplay::{AssetStore, Event};
use phalanx_qa::hunt::Place;
use phalanx_qa::soak;
use serde::ser::SerializeMap;
use serde_json::{Map, Value};

use crate::error::Error;
use crate::options::Choices;
use crate::session::Status;
use crate::window::Window;

/// The world of an app's game.
pub type World<A> = <<A as App>::Game as Game>::World;
/// A command of an app's game.
pub type Command<A> = <<A as App>::Game as Game>::Command;
/// A function that returns the new notification lines for a player at a terminal. It is called many
/// times a second.
pub type Notifier<G> = Box<dyn FnMut(&Status<G>) -> Vec<String>>;

/// What the tools need to know about a game, beyond its rules.
///
/// Only [`game`](Self::game), [`scenarios`](Self::scenarios) and [`scenario`](Self::scenario) are
/// required. Most games also give [`planners`](Self::planners), a [`bot`](Self::bot), a
/// [`summary`](Self::summary) and a [`window`](Self::window). Nothing here is synced, so none of it
/// has to be deterministic, except what a soak uses: a seed must replay the same soak.
pub trait App: Clone + Send + Sync + 'static {
    /// The rules.
    type Game: Game;

    /// The program's name. It is used in messages and metrics, for the data folder, and in capitals
    /// for the environment variables `NAME_HOME`, `NAME_PASSWORD` and `NAME_HEADLESS`.
    const NAME: &'static str = <Self::Game as Game>::NAME;
    /// The singular and the plural of what [`units`](Self::units) counts.
    const UNIT: [&'static str; 2] = ["unit", "units"];
    /// The names that [`Game::corrupt`] accepts, for `--corrupt` and for soaks.
    const CORRUPTIONS: &'static [&'static str] = &[];
    /// The lines that `/help` shows for the verbs of [`parse_command`](Self::parse_command) and
    /// [`answer`](Self::answer).
    const CONSOLE_HELP: &'static str = "";

    /// Returns the rules.
    fn game(&self) -> Self::Game;

    /// The names of the built-in scenarios. The first is the default.
    fn scenarios(&self) -> Vec<String>;

    /// Returns the scenario with this name, which is one of [`scenarios`](Self::scenarios).
    fn scenario(&self, name: &str, choices: &Choices) -> Result<Scenario<Self::Game>, Error>;

    /// Reads a `GAME` argument that is neither a built-in scenario nor a save.
    fn scenario_file(&self, path: &Path, _: &Choices) -> Result<Scenario<Self::Game>, Error> {
        let names = self.scenarios().join(", ");
        Err(Error::bad_file(path, format!("it is neither a save nor a scenario ({names})")))
    }

    /// The planners that the host runs.
    fn planners(&self) -> Vec<Box<dyn Planner<Self::Game>>> {
        Vec::new()
    }

    /// The bot for a seat. A game has a bot either for every seat or for none.
    fn bot(&self, _seat: u16) -> Option<Box<dyn Planner<Self::Game>>> {
        None
    }

    /// The game's window, if this build has one.
    fn window(&self) -> Option<Box<dyn Window<Self::Game>>> {
        None
    }

    /// Describes a state, for the end of a match and for `--json`. If `is_view` is set, the world
    /// holds only what a streaming player was sent.
    fn summary(&self, _world: &World<Self>, _is_view: bool) -> Summary {
        Summary::new()
    }

    /// The name of a match, for messages and for the names of its files.
    fn title(_world: &World<Self>) -> String {
        Self::NAME.into()
    }

    /// How many units a world holds, for benchmarks, soaks and metrics.
    fn units(_world: &World<Self>) -> u64 {
        0
    }

    /// The names of the sides in a match, for `replay info`.
    fn factions(&self, world: &World<Self>) -> Vec<String> {
        self.game().seats(world)
    }

    /// Whether the bot should take this seat when somebody plays alone in another.
    fn needs_player(_world: &World<Self>, _seat: u16) -> bool {
        true
    }

    /// Turns a line typed at the console, such as `/plant 3`, into a command for `seat`. Here
    /// `verb` is `plant` and `rest` is `3`. Returns `None` if the game has no such verb.
    fn parse_command(
        _world: &World<Self>,
        _seat: u16,
        _verb: &str,
        _rest: &str,
    ) -> Option<Result<Command<Self>, String>> {
        None
    }

    /// Answers a line typed at the console that only asks something, such as `/stock`. Returns
    /// `None` if the game has no such verb.
    fn answer(_frame: &Frame<Self::Game>, _seat: u16, _verb: &str) -> Option<String> {
        None
    }

    /// The command by which a seat gives up, for `/resign`.
    fn resign(_world: &World<Self>, _seat: u16) -> Result<Command<Self>, Refusal> {
        Err(Refusal::new("this game has no way to resign; /quit leaves the match"))
    }

    /// Creates the function that produces notifications for the player in `seat`, when they have no
    /// window.
    fn notifier(&self, _seat: u16) -> Option<Notifier<Self::Game>> {
        None
    }

    /// Data that a streaming player cannot work out from their view. It reaches them as
    /// [`Status::remarks`], about twice a second.
    fn remarks(&self, _frame: &Frame<Self::Game>, _seat: u16) -> Vec<u8> {
        Vec::new()
    }

    /// Data that the lobby shows about a match before anybody has loaded it. If `hide_seed` is set,
    /// it must not give the seed away.
    fn preview(
        &self,
        _source: &Path,
        _: &Choices,
        _start: &Frame<Self::Game>,
        _hide_seed: bool,
    ) -> Vec<u8> {
        Vec::new()
    }

    /// The game's own options for a new match. Each becomes a flag of `run`, `play`, `host` and
    /// `bench` and a key of the config file, and the lobby's leader can `/set` it by its id. Their
    /// values reach [`scenario`](Self::scenario) in its [`Choices`], which holds only what the user
    /// gave, so defaults belong there and not on the `Arg`.
    fn options(&self) -> Vec<Arg> {
        Vec::new()
    }

    /// The values that the lobby offers for an option that takes a path. The lobby's leader may be
    /// a stranger, so they choose a value by its name, and can never give a path.
    fn offered_paths(&self, _option: &str) -> Vec<OfferedPath> {
        Vec::new()
    }

    /// Returns the app to use for the matches that a user has started with these arguments.
    fn configure(&self, _source: &Path, _: &Choices) -> Result<Self, Error> {
        Ok(self.clone())
    }

    /// Is called before `run` loads its match. Nobody waits for that match's steps, so a log need
    /// not be limited in rate.
    fn begin_run(&self) {}

    /// The hooks of mods' scripts that have failed since [`begin_run`](Self::begin_run): a message
    /// for each place, and how often it failed there. If there are any, `run` exits with 1.
    fn hook_failures(&self) -> Vec<(String, u64)> {
        Vec::new()
    }

    /// The commands to run before a save continues, such as one that updates its content.
    fn resume_commands(&self, _world: &World<Self>) -> Result<Vec<Command<Self>>, Error> {
        Ok(Vec::new())
    }

    /// The rules for a match that the user plays, as opposed to a re-simulation. They may log more,
    /// and must give the same results.
    fn live_game(&self) -> Self::Game {
        self.game()
    }

    /// The planners that a host adds only when it plays in real time.
    fn live_planners(&self) -> Vec<Box<dyn Planner<Self::Game>>> {
        Vec::new()
    }

    /// Where this machine keeps the files that a match refers to by their hashes, such as the
    /// images of mods. With a store, a joiner fetches those that it lacks.
    fn asset_store(&self) -> Option<Arc<dyn AssetStore<Self::Game>>> {
        None
    }

    /// Is called on the sim thread for each event of a live match, with the status before it. `log`
    /// prints a line. Returns any lines for the window or for a server's operator.
    fn on_event(
        &self,
        _event: &Event<Self::Game>,
        _before: &Status<Self::Game>,
        _log: fn(String),
    ) -> Vec<String> {
        Vec::new()
    }

    /// Returns a copy of the rules that shares no cache with any other copy. A hunt uses it to
    /// check that rebuilding the caches changes nothing.
    fn fresh_game(&self) -> Self::Game {
        self.game()
    }

    /// Describes, in a player's terms, the entity that a path in the state points to. A hunt prints
    /// this with each difference.
    fn locate(_frame: &Frame<Self::Game>, _path: &repair::Path) -> Place {
        Place::default()
    }

    /// Adds fields to the JSON of `replay dump`. If `fog` is set, the match is still being played,
    /// and they must hold only what that seat may see.
    fn dump<M: SerializeMap>(
        _world: &World<Self>,
        _fog: Option<Fog>,
        _out: &mut M,
    ) -> Result<(), M::Error> {
        Ok(())
    }

    /// Picks a match for a soak. By default it is a minute of any built-in scenario.
    fn soak_scenario(&self, rng: &mut HostRng) -> Result<soak::Scenario<Self::Game>, Refusal> {
        let names = self.scenarios();
        let name = rng.pick(&names).ok_or_else(|| Refusal::new("the game has no scenario"))?;
        let scenario = self.scenario(name, &Choices::default());
        let setup = scenario.map_err(|error| Refusal::new(error.into_message()))?.setup;
        let start = Frame::create(&self.game(), &setup, rng.next_u32().into())?;
        let name = format!("{name} with seed {}", start.seed());
        Ok(soak::Scenario::new(name, start, 60 * <Self::Game as Game>::STEPS_PER_SECOND))
    }

    /// Picks a command that the player in `seat` might give, for a soak to issue beside the bot's.
    fn random_command(_: &World<Self>, _seat: u16, _: &mut HostRng) -> Option<Command<Self>> {
        None
    }

    /// Matches that are hard to simulate, for `bench --cliffs`.
    fn benchmarks(&self) -> Vec<Benchmark<Self::Game>> {
        Vec::new()
    }

    /// Changes the command line, to add subcommands or to reword the help.
    fn command_line(&self, command: clap::Command) -> clap::Command {
        command
    }

    /// Runs the subcommands that [`command_line`](Self::command_line) added. It sees every command
    /// line first, and returns `None` to leave one to the standard subcommands.
    fn run(&self, _matches: &ArgMatches) -> Option<Result<(), Error>> {
        None
    }
}

/// What a new match is made from.
#[non_exhaustive]
pub struct Scenario<G: Game> {
    /// What [`Game::create`] is given.
    pub setup: G::Setup,
    /// The seed, unless the user chooses another.
    pub seed: u64,
    /// The [`App::title`] of its matches. With it, a server that resumes a save finds its place in
    /// its list of scenarios.
    pub title: Option<String>,
}

impl<G: Game> Scenario<G> {
    /// Creates a scenario with the seed 1.
    pub fn new(setup: G::Setup) -> Self {
        Self { setup, seed: 1, title: None }
    }
}

/// A game's own description of a state.
#[derive(Default)]
#[must_use]
pub struct Summary {
    pub(crate) counts: Vec<(String, u64)>,
    pub(crate) fields: Map<String, Value>,
    pub(crate) text: Option<String>,
}

impl Summary {
    /// Creates an empty summary.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a number to both the text and the JSON. The text shows underscores as spaces.
    pub fn count(mut self, name: &str, count: u64) -> Self {
        self.counts.push((name.into(), count));
        self.field(name, count)
    }

    /// Adds a field to the JSON only.
    pub fn field(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(name.into(), value.into());
        self
    }

    /// Sets a paragraph or a table for the text only.
    pub fn text(self, text: impl Into<String>) -> Self {
        Self { text: Some(text.into()), ..self }
    }
}

/// A path that the lobby's leader can choose by its name.
pub struct OfferedPath {
    /// What the lobby calls it.
    pub name: String,
    /// Where it is on the host's machine.
    pub path: PathBuf,
    /// Whether the host was started with it.
    pub is_chosen: bool,
}

/// A match that `bench` can time by name.
pub struct Benchmark<G: Game> {
    /// The word that is given as `GAME`.
    pub name: &'static str,
    /// What makes it hard, in a few words.
    pub about: &'static str,
    /// Creates its first state, and the commands to run on its first step.
    #[expect(clippy::type_complexity, reason = "it is used in this one place")]
    pub start: Box<dyn Fn() -> Result<(Frame<G>, Vec<G::Command>), Error>>,
}

/// How much may be shown of a file of a match that is still being played on this machine.
#[derive(Clone, Copy)]
pub struct Fog {
    /// The seat whose view may be shown. There is none if several seats are played on this machine
    /// and the file could be from any of them. Then only what every player knows may be shown.
    pub seat: Option<u16>,
}
