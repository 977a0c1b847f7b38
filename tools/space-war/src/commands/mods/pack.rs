//! The `mod pack` and `mod install` subcommands.

use std::path::PathBuf;

use clap::Args;
use phalanx_app::{Error, terminal};
use phalanx_engine::files::atomic;
use phalanx_mods::{Loader, Pack};
use serde_json::json;

use super::ModdedApp;
use crate::mods::{self, archive};

#[derive(Args)]
pub(crate) struct PackArgs {
    /// The mod's folder
    dir: PathBuf,
    /// The zip to write [default: NAME-VERSION.zip]
    #[arg(long, value_name = "FILE.zip")]
    out: Option<PathBuf>,
    /// End standard output with one line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub(crate) struct InstallArgs {
    /// The mod's zip, or its folder
    #[arg(value_name = "FILE.zip")]
    file: PathBuf,
    /// End standard output with one line of JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn pack(app: &impl ModdedApp, args: &PackArgs) -> Result<(), Error> {
    let pack = Pack::read(&args.dir)?;
    let (name, version) = (pack.name(), pack.version());
    let out = args.out.clone().unwrap_or_else(|| format!("{name}-{version}.zip").into());
    if !archive::is_zip(&out) {
        return Err(Error::bad_file(&out, "a packed mod is a file whose name ends in .zip"));
    }
    check_loads(app, &pack)?;
    let (contents, left_out) = archive::Contents::of_folder(&args.dir)?;
    let failed = |error| archive::unwritable(&out, &error);
    let zip = contents.to_zip(name).map_err(failed)?;
    atomic::write(&out, |file| file.write_all(&zip)).map_err(failed)?;
    if !left_out.is_empty() {
        terminal::note(format_args!("left out, as no part of a mod: {}", left_out.join(", ")));
    }
    if pack.authors().is_empty() || pack.licence().is_empty() {
        terminal::note("add `authors` and `licence` to mod.toml, so that others may share the mod");
    }
    let files = Vec::from_iter(contents.files().map(|(path, _)| path));
    if args.json {
        return terminal::say_json(&json!({
            "name": name,
            "version": version,
            "authors": pack.authors(),
            "licence": pack.licence(),
            "out": out.to_string_lossy(),
            "bytes": zip.len(),
            "files": files,
            "left_out": left_out,
        }));
    }
    let (count, size, out) = (files.len(), zip.len(), out.display());
    terminal::say(format_args!("packed {name} {version} in {out}: {count} files, {size} bytes"))
}

/// Refuses a mod that does not load. One whose dependencies are not installed is only parsed.
fn check_loads(app: &impl ModdedApp, pack: &Pack) -> Result<(), Error> {
    pack.hash()?;
    let (game, packs) =
        (app.game(), mods::with_dependencies(vec![pack.clone()], app.built_in_mods())?);
    let mut needed = packs.iter().flat_map(Pack::dependencies);
    if let Some(name) = needed.find(|&name| packs.iter().all(|it| it.name() != name)) {
        terminal::note(format_args!("the mod is packed untried, since {name} is not installed"));
        return Ok(());
    }
    let loader = Loader::new(&game).packs(&packs);
    match pack.scenarios().next() {
        Some(scenario) => loader.pack_scenario(pack, scenario)?,
        None => loader.built_in(super::check::DEFAULT_SCENARIO)?,
    };
    Ok(())
}

pub(super) fn install(args: &InstallArgs) -> Result<(), Error> {
    let archive::Installation { pack, is_unchanged, replaced } = archive::install(&args.file)?;
    let (name, version) = (pack.name(), pack.version());
    let folder = pack.folder().unwrap_or("".as_ref()).to_string_lossy();
    let installed = Vec::from_iter(mods::installed().into_iter().flatten());
    let versions = |name: &str| Vec::from_iter(installed.iter().filter(|it| it.name() == name));
    let is_missing = |name: &&str| !versions(name).iter().any(|it| pack.accepts(it));
    let missing = Vec::from_iter(pack.dependencies().filter(is_missing));
    for copy in &replaced {
        terminal::note(format_args!("the copy that it replaces is now in {}", copy.display()));
    }
    if let Some(newer) = versions(name).iter().find(|it| it.cmp_version(&pack).is_gt()) {
        let newer = newer.version();
        terminal::note(format_args!(
            "{name} {newer} is installed too, and the name means the newest"
        ));
    }
    if !missing.is_empty() {
        terminal::note(format_args!("install the mods that it needs too: {}", missing.join(", ")));
    }
    if args.json {
        return terminal::say_json(&json!({
            "name": name,
            "version": version,
            "authors": pack.authors(),
            "licence": pack.licence(),
            "folder": folder,
            "changed": !is_unchanged,
            "replaced": Vec::from_iter(replaced.iter().map(|it| it.to_string_lossy())),
            "missing": missing,
        }));
    }
    let verb = if is_unchanged { "is already installed" } else { "is installed" };
    terminal::say(format_args!("{name} {version} {verb} in {folder}"))?;
    Some(pack.credits()).filter(|it| !it.is_empty()).map_or(Ok(()), terminal::say)
}
