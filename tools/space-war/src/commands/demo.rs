//! The `demo` subcommand.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use phalanx_app::launch::{self, SessionConfig, bot_factory};
use phalanx_app::{
    App, Choices, CommonArgs, Error, MatchArgs, OutputFiles, hunt_file, load, print_ending,
    terminal,
};
use phalanx_engine::{Pace, Speed};
use phalanx_netplay::transport::{Address, Kind, Socket};
use phalanx_netplay::{Client, ClientOptions, Host, HostOptions};
use phalanx_sim::SpaceWar;

use crate::narration::Narrator;

const DEFAULT_STEPS: u64 = 900;
const TIMES_NORMAL_SPEED: u32 = 8;
const BOTS: [&str; 2] = ["Ada", VICTIM];
const VICTIM: &str = "Bram";

const POLL_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Args, Default)]
pub(super) struct Demo {
    /// End after this step [default: 900]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    steps: Option<u64>,
    /// Where to write the reports of its desync [default: in the data folder]
    #[arg(long, value_name = "DIR")]
    reports: Option<PathBuf>,
    #[command(flatten)]
    common: CommonArgs,
}

pub(super) fn demo(app: &impl App<Game = SpaceWar>, args: &Demo) -> Result<(), Error> {
    let steps = args.steps.unwrap_or(DEFAULT_STEPS);
    let play = MatchArgs {
        reports: args.reports.clone(),
        common: args.common.clone(),
        ..MatchArgs::default()
    };
    let (game, workers) = (Path::new("skirmish"), args.common.workers());
    let authority = load::authority(app, game, &Choices::default(), workers, Pace::Threads)?;
    let speed = Speed::from_percent(100 * TIMES_NORMAL_SPEED).expect("the speed is in range");
    let options = HostOptions::new().player("host").bot(bot_factory(app)?).wait(BOTS.len());
    let host = Host::new(authority, options.steps(steps).speed(speed))?;
    let socket = Socket::listen("127.0.0.1:0")?;
    let address = socket.local_addr();

    let fault = format!("ship@{}", steps.div_ceil(3));

    terminal::catch_interrupts();
    terminal::say(format_args!(
        "A host and two bots play {steps} steps over QUIC on {address}, at \
         {TIMES_NORMAL_SPEED} times speed.\n\
         {VICTIM} plays with --corrupt {fault}, which damages one ship behind \
         the simulation's back.\n"
    ))?;
    let print_line = |line: String| drop(terminal::say(format_args!("      {line}")));
    let config = SessionConfig::with_log(OutputFiles::new(&play)?.live(), print_line);
    let mut sessions = vec![("host", launch::start(app, host, socket.start(Kind::Quic)?, config))];
    for name in BOTS {
        let mut options = ClientOptions::new(name).bot(bot_factory(app)?);
        if name == VICTIM {
            options = options.corrupt(fault.parse().map_err(Error::BadInput)?);
        }
        let host = vec![Address::Udp(address)];
        let transport = Socket::toward(&host)?.start(Kind::Quic)?;
        let client = Client::new(app.game(), args.common.workers(), Pace::Threads, host, options)?;
        let config = SessionConfig::with_log(OutputFiles::new(&play)?, drop);
        sessions.push((name, launch::start(app, client, transport, config)));
    }

    let mut narrator = Narrator::default();
    while sessions[0].1.is_running() {
        let news = sessions[0].1.status().latest.map(|latest| narrator.news(&latest));
        news.into_iter().flatten().try_for_each(terminal::say)?;
        std::thread::sleep(POLL_INTERVAL);
    }

    sessions.iter().filter(|_| terminal::is_interrupted()).for_each(|(_, session)| session.stop());
    let ends: Vec<_> =
        sessions.into_iter().map(|(name, session)| (name, session.finish())).collect();
    terminal::say("\nEach peer ran its own simulation, and the host compared every step:")?;
    for (name, ended) in &ends {
        if let Some(last) = &ended.outcome.last {
            let (step, checksum) = (last.snapshot.step(), last.checksum);
            terminal::say(format_args!("  {name:<5} step {step}, checksum {checksum}"))?;
        }
    }
    if let Some(report) = ends[0].1.reports.first() {
        let found = hunt_file(app, report)?;
        terminal::say(format_args!("\n$ phalanx hunt {}\n{found}", report.display()))?;
    }
    terminal::say("")?;
    print_ending(app, &ends[0].1, args.common.json)?;
    ends.into_iter().try_for_each(|(_, ended)| ended.result())
}
