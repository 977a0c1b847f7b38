//! Sending frames on an iroh connection, and closing it once they have left.

use std::time::Duration;

use iroh::endpoint::Connection;
use tokio::time::{sleep, timeout};

/// How long the last frames of a link have to leave before it closes.
const FLUSH_TIMEOUT: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub(super) struct Sender {
    connection: Connection,
    /// The space in its send buffer when that is empty. It is less than the buffer's configured
    /// size, by an overhead that iroh does not publish.
    space_when_empty: usize,
}

impl Sender {
    /// Takes a connection on which no frame has been sent yet.
    pub(super) fn new(connection: Connection) -> Self {
        Self { space_when_empty: connection.datagram_send_buffer_space(), connection }
    }

    pub(super) fn connection(&self) -> &Connection {
        &self.connection
    }

    /// A frame that cannot be sent counts as lost.
    pub(super) fn send(&self, frame: Vec<u8>) {
        drop(self.connection.send_datagram(frame.into()));
    }

    /// Closes the connection. Closing drops queued frames, so it first waits for them to be sent.
    pub(super) async fn close(self, reason: String) {
        let _ = timeout(FLUSH_TIMEOUT, self.flush()).await;
        self.connection.close(0u8.into(), reason.as_bytes());
    }

    /// Waits until every frame has left, or the connection has closed so that none will.
    async fn flush(&self) {
        while self.connection.datagram_send_buffer_space() < self.space_when_empty
            && self.connection.close_reason().is_none()
        {
            sleep(Duration::from_millis(1)).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use iroh::{EndpointAddr, RelayMap};

    use super::*;
    use crate::InviteOptions;
    use crate::iroh::config;

    /// Only a test that fails waits this long.
    const HUNG_AFTER: Duration = Duration::from_secs(30);

    #[test]
    fn a_flush_ends_once_the_frames_have_left_and_not_before() {
        let test = async {
            let bind = || {
                let (options, ip) = (InviteOptions::default(), Ipv4Addr::LOCALHOST.into());
                config::endpoint(&options, RelayMap::empty(), Some(ip)).unwrap().bind()
            };
            let (host, client) = (bind().await.unwrap(), bind().await.unwrap());
            let address = EndpointAddr::new(host.id()).with_ip_addr(host.bound_sockets()[0]);
            let answer = async { host.accept().await.unwrap().await };
            let protocol = config::protocol_of(host.id());
            let (near, far) = tokio::join!(client.connect(address, &protocol), answer);
            let (sender, far) = (Sender::new(near.unwrap()), far.unwrap());

            // The runtime has one thread, so no frame leaves unless the flush waits for it.
            (0..5).for_each(|number| sender.send(vec![number; 1000]));
            sender.flush().await;
            sender.connection().close(0u8.into(), b"");
            for number in 0..5 {
                assert_eq!(far.read_datagram().await.unwrap(), vec![number; 1000]);
            }
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async { timeout(HUNG_AFTER, test).await }).expect("the flush hangs");
    }
}
