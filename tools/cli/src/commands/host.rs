//! `phalanx host`.

use phalanx_engine::Pace;
use phalanx_netplay::quic::Quic;
use phalanx_netplay::{Host, HostOptions};

use crate::args::{self, Peer, Transport};
use crate::exit::Exit;
use crate::keepsakes::Keepsakes;
use crate::session::{self, Session};
use crate::{source, terminal};

pub(crate) fn host(args: &args::Host) -> Result<(), Exit> {
    let Peer { name, steps, no_repair, transport, play } = &args.peer;
    let keepsakes = Keepsakes::new(play)?;
    let mut authority =
        source::authority(&args.game, &args.choices, play.common.workers(), Pace::Threads)?;
    let last = steps.unwrap_or(u64::MAX);
    source::check_steps(authority.simulation().snapshot().step(), last, &play.corrupt)?;
    play.corrupt.iter().for_each(|corruption| authority.corrupt(corruption.clone()));

    let wait = args.wait.unwrap_or(args.dedicated.into());
    let mut options =
        HostOptions::new().wait(wait).steps(last).speed(args.speed).autosave(args.autosave);
    if !args.dedicated {
        options = options.player(name.as_deref().unwrap_or("host"));
    }
    if *no_repair {
        options = options.no_repair();
    }
    if play.bot {
        options = options.bot(session::bot);
    }
    let host = Host::new(authority, options)?;
    let transport = match transport {
        Transport::Quic => Quic::listen(&args.listen)?,
    };

    terminal::catch_interrupts();
    terminal::note(format_args!("listening on {}", transport.local_addr()));
    if wait > 0 {
        terminal::note(format_args!("waiting for {wait} to join"));
    }
    let ended = Session::start(host, transport, keepsakes.live(), terminal::note).watch(*steps);
    ended.print(play.common.json)?;
    ended.verdict()
}
