//! What a dedicated host has for its operator: metrics, and a console from outside.

#[cfg(unix)]
mod admin_socket;
mod http;
mod metrics;
#[cfg(unix)]
mod remote;

use std::path::PathBuf;

#[cfg(not(unix))]
pub(crate) use absent::{AdminSocket, operate};
use clap::Args;
#[cfg(unix)]
pub(crate) use {admin_socket::AdminSocket, remote::operate};

use crate::app::App;
use crate::error::Error;
use crate::launch;
use crate::options::HostArgs;
use crate::session::Session;

#[derive(Args)]
#[command(next_help_heading = "For a server")]
pub(crate) struct ServerArgs {
    /// Take GAME and any of these options from a TOML file; those given here win
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Serve /metrics and /health over HTTP, at PORT on loopback or at IP:PORT [default: 9425]
    #[arg(long, value_name = "ADDR", num_args = 0..=1, default_missing_value = "9425",
        value_parser = http::address, requires = "dedicated")]
    metrics: Option<std::net::SocketAddr>,
    /// Take commands from the `console` subcommand, at a socket with this path
    #[arg(long, value_name = "SOCKET", requires = "dedicated")]
    admin: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct ConsoleArgs {
    /// The path that the host has as --admin
    socket: PathBuf,
    /// One command, such as /who [default: each line of standard input]
    #[arg(trailing_var_arg = true)]
    command: Vec<String>,
}

impl ServerArgs {
    /// Starts the host, unless it cannot be served as its operator asks.
    pub(crate) fn host<A: App>(
        &self,
        app: &A,
        plan: &mut HostArgs,
    ) -> Result<(Session<A::Game>, Option<AdminSocket>), Error> {
        let listener = self.metrics.map(http::listen).transpose()?;
        let admin_socket = self.admin.as_deref().map(AdminSocket::open).transpose()?;
        plan.is_operated = admin_socket.is_some();
        let session = launch::host(app, plan)?;
        if let Some(listener) = listener {
            let monitor = metrics::Monitor::new(session.monitor());
            http::serve(listener, move |path| monitor.page::<A>(path));
        }
        Ok((session, admin_socket))
    }
}

#[cfg(not(unix))]
mod absent {
    use crate::{App, Error, Session, Status};

    const WHY: &str = "--admin needs a Unix system; here, type at the host's own terminal";

    pub(crate) enum AdminSocket {}

    impl AdminSocket {
        pub(super) fn open(_: &std::path::Path) -> Result<Self, Error> {
            Err(Error::BadInput(WHY.into()))
        }

        pub(crate) fn serve<A: App>(&mut self, _: &A, _: &Session<A::Game>, _: &Status<A::Game>) {}
    }

    pub(crate) fn operate(_: &super::ConsoleArgs) -> Result<(), Error> {
        Err(Error::BadInput(WHY.into()))
    }
}
