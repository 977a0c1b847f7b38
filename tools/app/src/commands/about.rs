//! The `version` and `completions` subcommands.

use crate::app::App;
use crate::commands::args::Version;
use crate::error::Error;
use crate::{program, terminal};
use clap_complete::Shell;
use phalanx_engine::Game;
use phalanx_engine::files::{Build, FORMAT_VERSION};
use phalanx_netplay::PROTOCOL_VERSION;
use serde_json::json;

pub(crate) fn version<A: App>(app: &A, args: &Version) -> Result<(), Error> {
    let (Build { id, commit, platform, .. }, rules) =
        (Build::current(0, Vec::new()), <A::Game as Game>::RULES_VERSION);
    let features = [("window", app.window().is_some()), ("invites", cfg!(feature = "invites"))];
    let features = Vec::from_iter(features.iter().filter(|it| it.1).map(|it| it.0));
    if args.json {
        return terminal::say_json(&json!({
            "build": id,
            "commit": commit,
            "platform": platform,
            "rules_version": rules,
            "protocol_version": PROTOCOL_VERSION,
            "format_version": FORMAT_VERSION,
            "features": features,
        }));
    }
    terminal::say(format_args!(
        "build     {id} on {platform}\n\
         commit    {}\n\
         versions  rules {rules}, protocol {PROTOCOL_VERSION}, files {FORMAT_VERSION}\n\
         features  {}",
        commit.as_deref().unwrap_or("unknown"),
        if features.is_empty() { "none".into() } else { features.join(", ") }
    ))
}

pub(crate) fn completions(mut command: clap::Command, shell: Shell) -> Result<(), Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, program::name(), &mut script);
    terminal::say(String::from_utf8_lossy(&script).trim_end())
}
