//! What a dedicated host has for its operator: a config file, metrics, and a console from outside.

mod config;
#[cfg(unix)]
mod desk;
mod http;
mod metrics;
#[cfg(unix)]
mod remote;

use std::path::PathBuf;

#[cfg(not(unix))]
pub(crate) use absent::{Desk, operate};
use clap::Args;
pub(crate) use config::parse_command_line;
use phalanx_session::{Fault, Hosting, Session};
#[cfg(unix)]
pub(crate) use {desk::Desk, remote::operate};

#[derive(Args)]
#[command(next_help_heading = "For a server")]
pub(crate) struct Serving {
    /// Take GAME and any of these options from a TOML file; those given here win
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Serve /metrics and /health over HTTP, at PORT on loopback or at IP:PORT [default: 9425]
    #[arg(long, value_name = "ADDR", num_args = 0..=1, default_missing_value = "9425",
        value_parser = http::address, requires = "dedicated")]
    metrics: Option<std::net::SocketAddr>,
    /// Take commands from `phalanx console`, at a socket with this path
    #[arg(long, value_name = "SOCKET", requires = "dedicated")]
    admin: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Remote {
    /// The path that the host has as --admin
    socket: PathBuf,
    /// One command, such as /who [default: each line of standard input]
    #[arg(trailing_var_arg = true)]
    command: Vec<String>,
}

impl Serving {
    /// Starts the host, unless it cannot be served as its operator asks.
    pub(crate) fn host(&self, plan: &mut Hosting) -> Result<(Session, Option<Desk>), Fault> {
        let listener = self.metrics.map(http::listen).transpose()?;
        let desk = self.admin.as_deref().map(Desk::open).transpose()?;
        plan.is_operated = desk.is_some();
        let session = Session::host(plan)?;
        if let Some(listener) = listener {
            let monitor = metrics::Monitor::new(session.monitor());
            http::serve(listener, move |path| monitor.page(path));
        }
        Ok((session, desk))
    }
}

#[cfg(not(unix))]
mod absent {
    use phalanx_session::{Fault, Session, Status};

    const WHY: &str = "--admin needs a Unix system; here, type at the host's own terminal";

    pub(crate) enum Desk {}

    impl Desk {
        pub(super) fn open(_: &std::path::Path) -> Result<Self, Fault> {
            Err(Fault::BadInput(WHY.into()))
        }

        pub(crate) fn serve(&mut self, _: &Session, _: &Status) {}
    }

    pub(crate) fn operate(_: &super::Remote) -> Result<(), Fault> {
        Err(Fault::BadInput(WHY.into()))
    }
}
