//! `phalanx demo`.

use std::path::Path;

use phalanx_engine::{Pace, Speed};
use phalanx_netplay::transport::{Address, Kind, Socket};
use phalanx_netplay::{Client, ClientOptions, Host, HostOptions};
use phalanx_session::narration::Chronicle;
use phalanx_session::output_files::OutputFiles;
use phalanx_session::plans::{Choices, Play};
use phalanx_session::{Fault, Session, Stage, catalogue, source, terminal};

use super::hunt;
use crate::args::Demo;
use crate::ending;
use crate::watch::GLANCE;

const DEFAULT_STEPS: u64 = 900;
const TIMES_NORMAL_SPEED: u32 = 8;
const BOTS: [&str; 2] = ["Ada", VICTIM];
const VICTIM: &str = "Bram";

pub(crate) fn demo(args: &Demo) -> Result<(), Fault> {
    let steps = args.steps.unwrap_or(DEFAULT_STEPS);
    let play =
        Play { reports: args.reports.clone(), common: args.common.clone(), ..Play::default() };
    let authority = source::authority(
        Path::new("skirmish"),
        &Choices::default(),
        args.common.workers(),
        Pace::Threads,
    )?;
    let speed = Speed::from_percent(100 * TIMES_NORMAL_SPEED).expect("the speed is in range");
    let options = HostOptions::new().player("host").bot(catalogue::bot).wait(BOTS.len());
    let host = Host::new(authority, options.steps(steps).speed(speed))?;
    let socket = Socket::listen("127.0.0.1:0")?;
    let address = socket.local_addr();

    let fault = format!("ship@{}", steps.div_ceil(3));

    terminal::catch_interrupts();
    terminal::say(format_args!(
        "A host and two bots play {steps} steps over QUIC on {address}, at {TIMES_NORMAL_SPEED} times speed.\n\
         {VICTIM} plays with --corrupt {fault}, which damages one ship behind the simulation's back.\n"
    ))?;
    let tell = |line: String| drop(terminal::say(format_args!("      {line}")));
    let stage = Stage::telling(OutputFiles::new(&play)?.live(), tell);
    let mut sessions = vec![("host", Session::start(host, socket.start(Kind::Quic)?, stage))];
    for name in BOTS {
        let mut options = ClientOptions::new(name).bot(catalogue::bot);
        if name == VICTIM {
            options = options.corrupt(fault.parse().map_err(Fault::BadInput)?);
        }
        let host = vec![Address::Udp(address)];
        let transport = Socket::toward(&host)?.start(Kind::Quic)?;
        let client = Client::new(
            phalanx_session::game(),
            args.common.workers(),
            Pace::Threads,
            host,
            options,
        )?;
        let stage = Stage::telling(OutputFiles::new(&play)?, drop);
        sessions.push((name, Session::start(client, transport, stage)));
    }

    let mut chronicle = Chronicle::default();
    while sessions[0].1.is_running() {
        let news = sessions[0].1.status().latest.map(|latest| chronicle.news(&latest));
        news.into_iter().flatten().try_for_each(terminal::say)?;
        std::thread::sleep(GLANCE);
    }

    sessions.iter().filter(|_| terminal::is_interrupted()).for_each(|(_, session)| session.stop());
    let ends: Vec<_> =
        sessions.into_iter().map(|(name, session)| (name, session.finish())).collect();
    terminal::say("\nEach peer ran its own simulation, and the host compared every step:")?;
    for (name, ended) in &ends {
        if let Some(last) = &ended.outcome.last {
            terminal::say(format_args!(
                "  {name:<5} step {}, checksum {}",
                last.snapshot.step(),
                last.checksum
            ))?;
        }
    }
    if let Some(report) = ends[0].1.reports.first() {
        terminal::say(format_args!(
            "\n$ phalanx hunt {}\n{}",
            report.display(),
            hunt::explain(report)?
        ))?;
    }
    terminal::say("")?;
    ending::print(&ends[0].1, args.common.json)?;
    ends.into_iter().try_for_each(|(_, ended)| ended.verdict())
}
