//! The settings of QUIC and of its encryption.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use quinn::congestion::BbrConfig;
use quinn::crypto::rustls::QuicClientConfig;
use quinn::rustls::client::danger::{
    HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier,
};
use quinn::rustls::crypto::{self, WebPkiSupportedAlgorithms};
use quinn::rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, ServerName, UnixTime};
use quinn::rustls::{self, DigitallySignedStruct, SignatureScheme};
use quinn::{ClientConfig, ServerConfig, TransportConfig, VarInt};

pub(super) const SERVER_NAME: &str = "phalanx";

/// Longer than a channel's patience, so that a peer is judged by the same rule on any transport.
const IDLE_TIMEOUT_MS: u32 = 30_000;
/// Room for a channel's whole window, and its repeats.
const DATAGRAM_BUFFER_BYTES: usize = 512 * 1024;

pub(super) fn server() -> io::Result<ServerConfig> {
    let identity =
        rcgen::generate_simple_self_signed([SERVER_NAME.to_owned()]).map_err(io::Error::other)?;
    let key = PrivatePkcs8KeyDer::from(identity.signing_key.serialize_der());
    let mut config = ServerConfig::with_single_cert(vec![identity.cert.der().clone()], key.into())
        .map_err(io::Error::other)?;
    config.transport_config(transport(0)).max_incoming(256).incoming_buffer_size(64 * 1024);
    Ok(config)
}

pub(super) fn client() -> io::Result<ClientConfig> {
    #[allow(deprecated, reason = "it lacks only post-quantum keys, and quinn serves with it too")]
    let provider = Arc::new(crypto::ring::default_provider());
    let verifier = Arc::new(AnyHost(provider.signature_verification_algorithms));
    let tls = rustls::ClientConfig::builder_with_provider(provider)
        .with_protocol_versions(&[&rustls::version::TLS13])
        .map_err(io::Error::other)?
        .dangerous()
        .with_custom_certificate_verifier(verifier)
        .with_no_client_auth();
    let tls = QuicClientConfig::try_from(tls).map_err(io::Error::other)?;
    let mut config = ClientConfig::new(Arc::new(tls));
    config.transport_config(transport(1));
    Ok(config)
}

/// Settings for an end that takes this many parcels at once.
fn transport(parcels: u8) -> Arc<TransportConfig> {
    let mut config = TransportConfig::default();
    config
        .max_concurrent_bidi_streams(0u8.into())
        .max_concurrent_uni_streams(parcels.into())
        .max_idle_timeout(Some(VarInt::from_u32(IDLE_TIMEOUT_MS).into()))
        .keep_alive_interval(Some(Duration::from_secs(2)))
        .initial_rtt(Duration::from_millis(100))
        .datagram_send_buffer_size(DATAGRAM_BUFFER_BYTES)
        .datagram_receive_buffer_size(Some(DATAGRAM_BUFFER_BYTES))
        // Cubic takes every loss for congestion, and crawls on a lossy link.
        .congestion_controller_factory(Arc::new(BbrConfig::default()));
    Arc::new(config)
}

/// Takes any certificate, and checks that the host holds its key.
#[derive(Debug)]
struct AnyHost(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for AnyHost {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
