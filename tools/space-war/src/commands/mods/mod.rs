//! The `mod` subcommands.

mod changes;
mod check;
mod costs;
mod pack;
mod test;

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use check::ModdedApp;
use clap::Subcommand;
use phalanx_app::{Error, terminal};
use phalanx_sim::SpaceWar;

use crate::mods;

#[derive(Subcommand)]
pub(crate) enum ModCommand {
    /// Write a working faction with a scenario, in a new folder
    New {
        /// The folder, whose name the mod takes
        dir: PathBuf,
    },
    /// Lint a mod, test it for desyncs, and report the cost of each hook
    Check(check::Check),
    /// Run the tests in a mod's tests folder
    Test(test::Test),
    /// Show which mod changed each value, and how
    Changes(changes::Changes),
    /// Pack a mod into a zip, for sharing
    Pack(pack::PackArgs),
    /// Install a mod from its zip
    Install(pack::InstallArgs),
    /// List the installed mods, and those that hosts have sent
    List,
    /// Print the script API reference, as Markdown
    Api {
        /// Instead, write the API for editors to .rhai/definitions in this mod's folder
        #[arg(long, value_name = "DIR")]
        definitions: Option<PathBuf>,
    },
}

pub(crate) fn dispatch(app: &impl ModdedApp, command: &ModCommand) -> Result<(), Error> {
    match command {
        ModCommand::New { dir } => new(&app.game(), dir),
        ModCommand::Check(args) => check::check(app, args),
        ModCommand::Test(args) => test::test(app, args),
        ModCommand::Changes(args) => changes::changes(app, args),
        ModCommand::Pack(args) => pack::pack(app, args),
        ModCommand::Install(args) => pack::install(args),
        ModCommand::List => list(),
        ModCommand::Api { definitions: Some(dir) } => write_definitions(dir),
        ModCommand::Api { definitions: None } => {
            terminal::say(phalanx_mods::script_reference().trim_end())
        }
    }
}

fn new(game: &SpaceWar, dir: &Path) -> Result<(), Error> {
    let shown = dir.display();
    let failed = |error| Error::of_io(format!("{shown}: it cannot be written: {error}"), &error);
    let mut entries = dir.read_dir().into_iter().flatten().flatten();
    if entries.any(|entry| entry.file_name() != ".git") {
        return Err(Error::bad_file(dir, "it is not empty; name a new folder"));
    }
    fs::create_dir_all(dir).map_err(failed)?;
    let whole = dir.canonicalize().map_err(failed)?;
    let title = whole.file_name().unwrap_or_default().to_string_lossy();
    let (name, files) = phalanx_mods::scaffold(game, &title);
    for (path, text) in files {
        let path = dir.join(path);
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(failed)?;
        fs::write(&path, text).map_err(failed)?;
    }
    let is_plain = shown.to_string().chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    let dir = if is_plain { shown.to_string() } else { "DIR".into() };
    terminal::say(format_args!(
        "wrote the mod {name} in {shown}. Next:\n  phalanx mod check {dir}\n  phalanx \
         mod test {dir}\n  phalanx \
         play {name} --mod {dir}"
    ))
}

fn write_definitions(dir: &Path) -> Result<(), Error> {
    if !mods::is_mod(dir) {
        return Err(Error::bad_file(dir, "it is not the folder of a mod"));
    }
    let path = dir.join(phalanx_mods::DEFINITIONS_PATH);
    let shown = path.display();
    let failed = |error| Error::of_io(format!("{shown}: it cannot be written: {error}"), &error);
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(failed)?;
    fs::write(&path, phalanx_mods::script_definitions()).map_err(failed)?;
    terminal::say(format_args!("wrote {shown}"))
}

fn list() -> Result<(), Error> {
    terminal::say(format_args!("installed, in {}:", mods::folder().display()))?;
    let newest = [mods::newest(), mods::installed_cosmetic()].concat();
    for pack in mods::installed() {
        terminal::say(match pack {
            Ok(pack) if newest.iter().all(|it| it.folder() != pack.folder()) => {
                let folder = pack.folder().unwrap_or(Path::new("")).display();
                format!("  {} {}  superseded, in {folder}", pack.name(), pack.version())
            }
            Ok(pack) => {
                let credits = Some(pack.credits()).filter(|it| !it.is_empty());
                let credits = credits.map(|it| format!(" ({it})")).unwrap_or_default();
                format!("  {} {}  {}{credits}", pack.name(), pack.version(), pack.description())
            }
            Err(error) => format!("  {}", error.headline()),
        })?;
    }
    let received = mods::received();
    received.first().map_or(Ok(()), |_| terminal::say("received from hosts, the latest first:"))?;
    received.iter().try_for_each(|pack| {
        let folder = pack.folder().unwrap_or(Path::new("")).display();
        terminal::say(format_args!("  {} {}  {folder}", pack.name(), pack.version()))
    })
}
