//! The settings of QUIC and of its encryption.

use std::any::Any;
use std::io;
use std::sync::Arc;
use std::time::Instant;

use quinn_proto::congestion::{Controller, ControllerFactory};
use quinn_proto::crypto::rustls::QuicClientConfig;
use quinn_proto::{ClientConfig, ServerConfig, TransportConfig};
use rustls::client::Resumption;
use rustls::crypto;
use rustls::pki_types::PrivatePkcs8KeyDer;

use super::verifier::AnyHost;
use crate::carrier::IDLE_TIMEOUT;

pub(super) const SERVER_NAME: &str = "phalanx";

/// Room for all the frames of one iteration of the transport's loop.
pub(crate) const FRAME_BUFFER_BYTES: usize = 1 << 20;
/// The fixed congestion window. It is more than the bulk protocol has in flight, or than a peer
/// sends before a dead link times out.
pub(crate) const WINDOW_BYTES: u64 = 16 << 20;

/// The configuration of the end that is called, with a certificate that lasts as long as the
/// transport.
pub(super) fn server() -> io::Result<ServerConfig> {
    let identity =
        rcgen::generate_simple_self_signed([SERVER_NAME.to_owned()]).map_err(io::Error::other)?;
    let key = PrivatePkcs8KeyDer::from(identity.signing_key.serialize_der());
    let mut config = ServerConfig::with_single_cert(vec![identity.cert.der().clone()], key.into())
        .map_err(io::Error::other)?;
    config.transport_config(transport());
    Ok(config)
}

/// The configuration of the end that calls.
pub(super) fn client() -> io::Result<ClientConfig> {
    #[allow(deprecated, reason = "it lacks only post-quantum keys, and quinn serves with it too")]
    let provider = Arc::new(crypto::ring::default_provider());
    let verifier = Arc::new(AnyHost(provider.signature_verification_algorithms));
    let mut tls = rustls::ClientConfig::builder_with_provider(provider)
        .with_protocol_versions(&[&rustls::version::TLS13])
        .map_err(io::Error::other)?
        .dangerous()
        .with_custom_certificate_verifier(verifier)
        .with_no_client_auth();
    // Every host has the same server name, so one host's session ticket would be sent to the next.
    tls.resumption = Resumption::disabled();
    let tls = QuicClientConfig::try_from(tls).map_err(io::Error::other)?;
    let mut config = ClientConfig::new(Arc::new(tls));
    config.transport_config(transport());
    Ok(config)
}

fn transport() -> Arc<TransportConfig> {
    let mut config = TransportConfig::default();
    config
        .max_concurrent_bidi_streams(0u8.into())
        .max_concurrent_uni_streams(0u8.into())
        .max_idle_timeout(IDLE_TIMEOUT.try_into().ok())
        .mtu_discovery_config(None)
        .datagram_send_buffer_size(FRAME_BUFFER_BYTES)
        .datagram_receive_buffer_size(Some(FRAME_BUFFER_BYTES))
        .congestion_controller_factory(Arc::new(OpenWindow));
    Arc::new(config)
}

/// A congestion controller that never limits sending. Congestion control is left to the bulk
/// protocol, which alone sends enough to need it.
///
/// QUIC has one window for all that a link carries. If a blob could fill it, or loss shrink it,
/// turns would wait behind it.
#[derive(Clone, Debug)]
pub(crate) struct OpenWindow;

impl ControllerFactory for OpenWindow {
    fn build(self: Arc<Self>, _: Instant, _: u16) -> Box<dyn Controller> {
        Box::new(Self)
    }
}

impl Controller for OpenWindow {
    fn on_congestion_event(&mut self, _: Instant, _: Instant, _: bool, _: u64) {}

    fn on_mtu_update(&mut self, _: u16) {}

    fn window(&self) -> u64 {
        WINDOW_BYTES
    }

    fn initial_window(&self) -> u64 {
        WINDOW_BYTES
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(Self)
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}
