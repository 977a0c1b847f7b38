//! The options of a match that is played in real time.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use phalanx_engine::Speed;
use phalanx_netplay::transport::lan::Scope;
use phalanx_netplay::transport::{Conditions, DEFAULT_LISTEN, Kind, RelayUrl};
use phalanx_netplay::{MAX_SPECTATOR_DELAY_SECONDS, PublicKey};

use super::{Choices, MatchArgs, defaults};
use crate::program;

/// The arguments of `host`.
#[derive(Args)]
pub struct HostArgs {
    /// A scenario or a save
    pub game: PathBuf,
    /// The address to listen on: HOST, HOST:PORT or :PORT
    #[arg(long, value_name = "ADDR", default_value = DEFAULT_LISTEN)]
    pub listen: String,
    /// Also show a code by which friends can join, with no port opened
    #[arg(long)]
    pub invite: bool,
    /// Admit anybody from any address; without it or a password, only callers on private networks
    /// and holders of the invite code get in
    #[arg(long)]
    pub public: bool,
    /// Start once N remote peers are ready [default: 1 if dedicated, or else 0]
    #[arg(long, value_name = "N", conflicts_with = "lobby")]
    pub wait: Option<usize>,
    /// Start on the leader's /start, and come back to the lobby after each match
    #[arg(long)]
    pub lobby: bool,
    /// Take no seat
    #[arg(long, conflicts_with = "bot")]
    pub dedicated: bool,
    /// Play these after GAME, and then all of them again
    #[arg(long, value_name = "GAME,...", value_delimiter = ',')]
    pub rotate: Vec<PathBuf>,
    /// Quit after N matches [default: 1, or never with --lobby or --rotate]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub matches: Option<u32>,
    /// Keep the match saved in this file, and resume from it if it exists
    #[arg(long, value_name = "FILE")]
    pub resume: Option<PathBuf>,
    /// Game speed, from 0.1 to 100 times normal
    #[arg(long, value_name = "X", default_value = "1", value_parser = speed)]
    pub speed: Speed,
    /// Give these seats, counted from 1, to the bot until a player takes them
    #[arg(long, value_name = "SEAT,...", value_delimiter = ',', value_parser = seat())]
    pub bots: Vec<u16>,
    /// Let the bot play for anyone who drops out or leaves
    #[arg(long)]
    pub stand_in: bool,
    /// Slow the game for a player who cannot keep up, instead of skipping them ahead
    #[arg(long)]
    pub wait_for_slow: bool,
    /// Show spectators the match this much later
    #[arg(long, value_name = "SECONDS", default_value_t = 0,
        value_parser = value_parser!(u16).range(..=i64::from(MAX_SPECTATOR_DELAY_SECONDS)))]
    pub spectator_delay: u16,
    /// Turn off host migration: if this host is lost, the players wait for it to come back
    #[arg(long)]
    pub no_migration: bool,
    /// Stream the match to everyone, so that no player's machine holds what their fog hides
    #[arg(long, conflicts_with_all = ["no_stream", "spectator_delay", "wait_for_slow"])]
    pub stream_only: bool,
    /// Turn off lag compensation: aim at where targets are now, not where the player saw them
    #[arg(long)]
    pub no_rewind: bool,
    /// Whether the host has an admin socket, which reads the session's news.
    #[arg(skip)]
    pub(crate) has_admin_socket: bool,
    /// The seed and the game's own options.
    #[command(flatten)]
    pub choices: Choices,
    /// The arguments that `join` also takes.
    #[command(flatten)]
    pub peer: PeerArgs,
}

/// The arguments of `join`.
#[derive(Args)]
pub struct JoinArgs {
    /// The host: HOST, HOST:PORT, [IPV6]:PORT or an invite code [default: the one game on the
    /// local network]
    #[arg(value_name = "ADDR")]
    #[allow(rustdoc::broken_intra_doc_links, reason = "the brackets are typed as they stand")]
    pub address: Option<String>,
    /// The rest of a code that was pasted with spaces in it.
    #[arg(hide = true)]
    pub rest: Vec<String>,
    /// Watch, and take no seat
    #[arg(long, conflicts_with_all = ["bot", "seat"])]
    pub spectate: bool,
    /// Run no simulation: the host sends what you may see
    #[arg(long, conflicts_with_all = ["no_stream", "record", "save", "corrupt"])]
    pub stream: bool,
    /// Take this seat, counted from 1; before the match starts, it may be shared with others
    #[arg(long, value_name = "N", value_parser = seat())]
    pub seat: Option<u16>,
    /// Do not count as ready until you type /ready
    #[arg(long)]
    pub unready: bool,
    /// Trust only a host with this key, instead of the key that was first seen at its address
    #[arg(long, value_name = "KEY")]
    pub host_key: Option<PublicKey>,
    /// How long to keep trying the host [default: 30, or 10 with an invite code]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u32).range(1..))]
    pub timeout: Option<u32>,
    /// How long to look for a lost host [default: 60, or no limit with a console or a window]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u32).range(5..))]
    pub reconnect: Option<u32>,
    /// The address to listen on if this peer becomes the host [default: any free port]
    #[arg(long, value_name = "ADDR")]
    pub listen: Option<String>,
    #[command(flatten)]
    pub(crate) search: SearchArgs,
    /// Whether a user is present, who can decide when to stop looking for a lost host.
    #[arg(skip)]
    pub(crate) is_attended: bool,
    /// The arguments that `host` also takes.
    #[command(flatten)]
    pub peer: PeerArgs,
}

/// The arguments of `play`.
#[derive(Args)]
pub struct PlayArgs {
    /// A scenario or a save
    pub game: PathBuf,
    /// Your player name [default: the name in the settings]
    #[arg(long, value_name = "S")]
    pub name: Option<String>,
    /// Stop after this step
    #[arg(long, value_name = "N")]
    pub steps: Option<u64>,
    /// Game speed, from 0.1 to 100 times normal
    #[arg(long, value_name = "X", default_value = "1", value_parser = speed)]
    pub speed: Speed,
    /// Save this often, in game time; 0 for never
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    pub autosave: u32,
    /// Open no window, and read chat and /commands from standard input
    #[arg(long)]
    pub console: bool,
    /// The seed and the game's own options.
    #[command(flatten)]
    pub choices: Choices,
    /// The arguments that every subcommand that plays a match takes.
    #[command(flatten)]
    pub play: MatchArgs,
}

impl PlayArgs {
    /// Returns the default arguments for playing a scenario or a save in the window.
    pub fn new(game: impl AsRef<Path>) -> Self {
        let mut args: Self = defaults(game.as_ref().as_os_str());
        args.play.common.has_window = true;
        args
    }
}

impl HostArgs {
    /// Returns the default arguments for hosting a scenario or a save in the window.
    pub fn new(game: impl AsRef<Path>) -> Self {
        let mut args: Self = defaults(game.as_ref().as_os_str());
        args.peer.play.common.has_window = true;
        args
    }
}

impl JoinArgs {
    /// Returns the default arguments for joining an address or an invite code in the window.
    pub fn new(address: &str) -> Self {
        let mut args: Self = defaults(address.as_ref());
        (args.peer.play.common.has_window, args.is_attended) = (true, true);
        args
    }
}

/// The arguments that `host` and `join` share.
#[derive(Args)]
pub struct PeerArgs {
    /// Your player name, which also gets you your seat back when you rejoin [default: the name in
    /// the settings, or with no window, host or player]
    #[arg(long, value_name = "S")]
    pub name: Option<String>,
    /// The match's password
    #[arg(long, value_name = "P", env = program::variable("PASSWORD"), hide_env_values = true,
        value_parser = password)]
    pub password: Option<String>,
    /// Stop after this step; the host's limit ends the match for all
    #[arg(long, value_name = "N")]
    pub steps: Option<u64>,
    /// While hosting, save this often, in game time; 0 for never
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    pub autosave: u32,
    /// Report desyncs, but do not repair them
    #[arg(long)]
    pub no_repair: bool,
    /// Exit with 1 after any desync, even one that was repaired
    #[arg(long)]
    pub fail_on_desync: bool,
    /// Never move a peer to streaming because it is slow or keeps diverging
    #[arg(long)]
    pub no_stream: bool,
    /// The network transport; laminar is not encrypted, and is for trusted LANs [default: quic]
    #[arg(long, value_parser = PossibleValuesParser::new(["quic", "laminar"])
        .try_map(|name| name.parse::<Kind>()))]
    pub transport: Option<Kind>,
    /// The relay for invites [default: the one in the code, or iroh's public ones]
    #[arg(long, value_name = "URL")]
    pub relay: Option<RelayUrl>,
    /// Also trust the certificates in this PEM file, for a relay with a self-signed certificate
    #[arg(long, value_name = "FILE")]
    pub relay_cert: Option<PathBuf>,
    /// Simulate a bad network, in both directions: loss=PERCENT,delay=MS,jitter=MS,rate=KBIT
    #[arg(long, value_name = "FAULTS")]
    pub net: Option<Conditions>,
    /// While hosting, do not answer searches of the local network
    #[arg(long)]
    pub unlisted: bool,
    /// Read chat and /commands from standard input even if it is not a terminal
    #[arg(long)]
    pub console: bool,
    /// The arguments that every subcommand that plays a match takes.
    #[command(flatten)]
    pub play: MatchArgs,
}

/// Where to look for games.
#[derive(Args)]
pub(crate) struct SearchArgs {
    /// Look for games on this machine only
    #[arg(long)]
    this_machine: bool,
}

impl SearchArgs {
    pub(crate) fn scope(&self) -> Scope {
        if self.this_machine { Scope::Loopback } else { Scope::Lan }
    }
}

pub(crate) fn speed(text: &str) -> Result<Speed, String> {
    let percent = text.parse::<f64>().map(|times| (times * 100.0).round() as u32);
    let speed = percent.ok().and_then(Speed::from_percent);
    speed.ok_or_else(|| "write a number from 0.1 to 100".into())
}

/// Parses a seat number, which users count from 1, into an index.
fn seat() -> impl TypedValueParser<Value = u16> {
    value_parser!(u16).range(1..).map(|number| number - 1)
}

fn password(text: &str) -> Result<String, String> {
    let variable = program::variable("PASSWORD");
    let advice =
        format!("a password cannot be empty; for none, leave it out, and unset {variable}");
    if text.is_empty() { Err(advice) } else { Ok(text.into()) }
}
