//! `phalanx version` and `completions`.

use clap::CommandFactory;
use clap_complete::Shell;
use phalanx_engine::Game;
use phalanx_engine::files::{Build, FORMAT_VERSION};
use phalanx_netplay::PROTOCOL_VERSION;
use phalanx_session::{Fault, terminal};
use phalanx_sim::SpaceWar;
use serde_json::json;

use crate::args::{Cli, Version};

const FEATURES: [(&str, bool); 2] =
    [("window", cfg!(feature = "window")), ("invites", cfg!(feature = "invites"))];

pub(crate) fn version(args: &Version) -> Result<(), Fault> {
    let (Build { id, platform, .. }, rules) =
        (Build::current(0, Vec::new()), SpaceWar::RULES_VERSION);
    let features = Vec::from_iter(FEATURES.iter().filter(|it| it.1).map(|it| it.0));
    if args.json {
        return terminal::say_json(&json!({
            "build": id,
            "platform": platform,
            "rules_version": rules,
            "protocol_version": PROTOCOL_VERSION,
            "format_version": FORMAT_VERSION,
            "features": features,
        }));
    }
    terminal::say(format_args!(
        "build     {id} on {platform}\n\
         versions  rules {rules}, protocol {PROTOCOL_VERSION}, files {FORMAT_VERSION}\n\
         features  {}",
        if features.is_empty() { "none".into() } else { features.join(", ") }
    ))
}

pub(crate) fn completions(shell: Shell) -> Result<(), Fault> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "phalanx", &mut script);
    terminal::say(String::from_utf8_lossy(&script).trim_end())
}
