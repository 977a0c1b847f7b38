//! The operator's tools for a dedicated host: metrics over HTTP, and a remote console.

#[cfg(unix)]
mod admin_socket;
mod http;
mod metrics;
#[cfg(unix)]
mod remote;

use std::path::PathBuf;
use std::time::Instant;

#[cfg(not(unix))]
pub(crate) use absent::{AdminSocket, run_console};
use clap::Args;
#[cfg(unix)]
pub(crate) use {admin_socket::AdminSocket, remote::run_console};

use crate::app::App;
use crate::error::Error;
use crate::launch;
use crate::options::HostArgs;
use crate::session::Session;

#[derive(Args)]
#[command(next_help_heading = "For a server")]
pub(crate) struct ServerArgs {
    /// Read GAME and any of these options from a TOML file; the command line overrides it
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
    /// The socket that was given to the host as --admin
    socket: PathBuf,
    /// One command, such as /who [default: each line of standard input]
    #[arg(trailing_var_arg = true)]
    command: Vec<String>,
}

impl ServerArgs {
    /// Opens the metrics port and the admin socket, if they were asked for, and then starts the
    /// host.
    pub(crate) fn host<A: App>(
        &self,
        app: &A,
        args: &mut HostArgs,
    ) -> Result<(Session<A::Game>, Option<AdminSocket>), Error> {
        let listener = self.metrics.map(http::listen).transpose()?;
        let admin_socket = self.admin.as_deref().map(AdminSocket::open).transpose()?;
        args.has_admin_socket = admin_socket.is_some();
        let session = launch::host(app, args)?;
        if let Some(listener) = listener {
            let (status, started) = (session.monitor(), Instant::now());
            http::serve(listener, move |path| metrics::page::<A>(path, &status(), started));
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

    pub(crate) fn run_console(_: &super::ConsoleArgs) -> Result<(), Error> {
        Err(Error::BadInput(WHY.into()))
    }
}
