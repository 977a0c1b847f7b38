//! QUIC as a transport: datagrams for turns and commands, and a stream for each parcel.
//!
//! Traffic is encrypted, but a client takes any host's certificate on trust.

mod address;
mod config;
mod links;

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::thread::JoinHandle;
use std::time::Duration;

pub use address::{DEFAULT_LISTEN, DEFAULT_PORT};
use links::Links;
use quinn::{Endpoint, EndpointConfig, ServerConfig, TokioRuntime};
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::oneshot;

use crate::{Input, Output, Transport};

/// How long a transport that is dropped tries to tell the other ends.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// A [`Transport`] over QUIC, with a thread of its own.
pub struct Quic {
    local_addr: SocketAddr,
    links: Arc<Links>,
    inputs: Receiver<Input>,
    runtime: Handle,
    thread: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

/// Why a transport could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum QuicError {
    /// The text is not an address.
    #[error("{address:?} is not an address: {cause}; write HOST, HOST:PORT or [IPV6]:PORT")]
    BadAddress {
        /// The text.
        address: String,
        /// What is wrong with it.
        cause: &'static str,
    },
    /// The name leads nowhere.
    #[error("cannot find the host {name:?}: {cause}; check its spelling")]
    UnknownHost {
        /// The name.
        name: String,
        /// What the system said.
        cause: io::Error,
    },
    /// Another program has the port.
    #[error("cannot listen on {0}: the port is in use; stop what uses it, or choose another")]
    PortInUse(SocketAddr),
    /// The system gives no socket there.
    #[error("cannot open a socket on {address}: {cause}")]
    Socket {
        /// The local address.
        address: SocketAddr,
        /// What the system said.
        cause: io::Error,
    },
    /// A thread or a certificate could not be made.
    #[error("cannot start QUIC: {0}")]
    Start(#[from] io::Error),
}

impl Quic {
    /// Listens for clients on `HOST`, `HOST:PORT`, `:PORT` or `PORT`. With no host it listens on
    /// every interface, over IPv6 too where it can. Port 0 takes any free port.
    pub fn listen(address: &str) -> Result<Self, QuicError> {
        let socket = address::bind_listener(address)?;
        let runtime = runtime()?;
        let endpoint = endpoint(&runtime, socket, Some(config::server()?))?;
        Self::start(runtime, vec![endpoint.clone()], |links| links.accept(endpoint))
    }

    /// Calls the host at `HOST` or `HOST:PORT`, on every address of that name, until one answers.
    /// It returns at once: the client's [`timeout`](crate::ClientOptions::timeout) ends the wait.
    pub fn connect(address: &str) -> Result<Self, QuicError> {
        let (runtime, config) = (runtime()?, config::client()?);
        let mut routes = Vec::new();
        for (socket, host) in address::bind_callers(address)? {
            let mut endpoint = endpoint(&runtime, socket, None)?;
            endpoint.set_default_client_config(config.clone());
            routes.push((endpoint, host));
        }
        let endpoints = routes.iter().map(|(endpoint, _)| endpoint.clone()).collect();
        Self::start(runtime, endpoints, |links| links.call(routes))
    }

    /// The address that it is bound to.
    pub fn local_addr(&self) -> SocketAddr {
        self.local_addr
    }

    fn start<F: Future<Output = ()> + Send + 'static>(
        runtime: Runtime,
        endpoints: Vec<Endpoint>,
        work: impl FnOnce(Arc<Links>) -> F,
    ) -> Result<Self, QuicError> {
        let local_addr = endpoints[0].local_addr()?;
        let (links, inputs) = Links::new();
        let (handle, work) = (runtime.handle().clone(), runtime.spawn(work(links.clone())));
        let (stop, stopped) = oneshot::channel::<()>();
        let thread = std::thread::Builder::new().name("quic".into()).spawn(move || {
            runtime.block_on(async {
                let _ = stopped.await;
                work.abort();
                endpoints.iter().for_each(|endpoint| endpoint.close(0u8.into(), b"it quit"));
                let idle = async {
                    for endpoint in &endpoints {
                        endpoint.wait_idle().await;
                    }
                };
                let _ = tokio::time::timeout(CLOSE_TIMEOUT, idle).await;
            });
            // A parcel that is still being packed is not worth waiting for.
            runtime.shutdown_background();
        })?;
        Ok(Self { local_addr, links, inputs, runtime: handle, thread: Some((stop, thread)) })
    }
}

impl Transport for Quic {
    fn send(&mut self, output: Output) {
        let (Output::Datagram(link, _) | Output::Parcel(link, _) | Output::Close(link, _)) = output;
        let Some(connection) = self.links.get(link) else { return };
        match output {
            // A datagram that cannot go is one that is lost. When the queue is full, quinn drops
            // the oldest.
            Output::Datagram(_, datagram) => drop(connection.send_datagram(datagram.into())),
            Output::Parcel(_, parcel) => {
                self.runtime.spawn(self.links.clone().send_parcel(connection, parcel));
            }
            Output::Close(_, reason) => connection.close(0u8.into(), reason.as_bytes()),
        }
    }

    fn receive(&mut self, timeout: Duration) -> Option<Input> {
        self.inputs.recv_timeout(timeout).ok()
    }
}

impl Drop for Quic {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.thread.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

fn runtime() -> io::Result<Runtime> {
    Builder::new_current_thread().enable_all().thread_name("quic-packer").build()
}

fn endpoint(
    runtime: &Runtime,
    socket: UdpSocket,
    server: Option<ServerConfig>,
) -> io::Result<Endpoint> {
    let _inside = runtime.enter();
    Endpoint::new(EndpointConfig::default(), server, socket, Arc::new(TokioRuntime))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Parcel;

    fn next(end: &mut Quic) -> Input {
        end.receive(Duration::from_secs(60)).expect("something comes")
    }

    #[test]
    fn a_large_parcel_is_packed_elsewhere_and_arrives_whole() {
        let mut host = Quic::listen("127.0.0.1:0").unwrap();
        let mut client = Quic::connect(&host.local_addr().to_string()).unwrap();
        let (Input::Connected(link), Input::Connected(_)) = (next(&mut host), next(&mut client))
        else {
            panic!("both ends connect first");
        };
        let bytes = || (0..8_000_000u32).map(|index| (index % 251) as u8).collect::<Vec<_>>();
        let caller = std::thread::current().id();
        let parcel = Parcel::new(move || {
            assert_ne!(std::thread::current().id(), caller);
            bytes()
        });
        host.send(Output::Parcel(link, parcel));
        assert!(matches!(next(&mut client), Input::Parcel(_, arrived) if arrived == bytes()));
        host.send(Output::Close(link, "done".to_owned()));
        assert!(matches!(next(&mut client), Input::Closed(_, reason) if reason == "done"));
    }
}
