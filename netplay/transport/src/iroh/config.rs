//! The settings of an iroh endpoint. The endpoint contacts only its relays and its peers.

use std::any::Any;
use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use iroh::dns::DnsResolver;
use iroh::endpoint::{Builder, Controller, ControllerFactory, QuicTransportConfig, presets};
use iroh::tls::CaTlsConfig;
use iroh::{NetReportConfig, RelayConfig, RelayMap, RelayMode, SecretKey};
use ring::digest::{SHA256, digest};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use crate::carrier::IDLE_TIMEOUT;
use crate::quic::{FRAME_BUFFER_BYTES, OpenWindow, WINDOW_BYTES};
use crate::{InviteOptions, NetError, RelayUrl, random};

/// A direct path that is silent for this long is replaced by the relay. With iroh's default of 15
/// s, the players would elect another host first.
const PATH_TIMEOUT: Duration = Duration::from_millis(1500);
const PATH_KEEP_ALIVE: Duration = Duration::from_secs(1);
/// The initial round-trip estimate, which sets how soon a lost handshake packet is resent.
const FIRST_ROUND_TRIP: Duration = Duration::from_millis(60);

/// Configures an endpoint. With `loopback`, it binds only to that address.
pub(super) fn endpoint(
    options: &InviteOptions,
    relays: RelayMap,
    loopback: Option<IpAddr>,
) -> Result<Builder, NetError> {
    let certificates = options.certificates.as_deref().map(certificates).transpose()?;
    let mut probes = NetReportConfig::default();
    probes.captive_portal_check = false;
    // This preset has no relays and no discovery, and port mapping is not compiled in.
    let key = key(options.secret.as_deref());
    let builder = iroh::Endpoint::builder(presets::Minimal)
        .alpns(vec![protocol_of(key.public())])
        .secret_key(key)
        .relay_mode(RelayMode::Custom(relays))
        .ca_tls_config(CaTlsConfig::embedded().with_extra_roots(certificates.unwrap_or_default()))
        .dns_resolver(DnsResolver::builder().with_system_defaults().disable_fallback().build())
        .net_report_config(probes)
        .transport_config(transport());
    Ok(match loopback {
        Some(ip) => builder.clear_ip_transports().bind_addr((ip, 0)).expect("it is the only one"),
        None => builder,
    })
}

/// The ALPN name that an endpoint answers to. Only a caller who has its invite can work that out,
/// and TLS refuses any other caller before it shows the endpoint's key.
pub(super) fn protocol_of(key: iroh::PublicKey) -> Vec<u8> {
    let hash = digest(&SHA256, &[b"phalanx protocol".as_slice(), key.as_bytes()].concat());
    [b"phalanx/", &hash.as_ref()[..16]].concat()
}

/// The named relay, or else the public relays.
pub(super) fn relays(named: Option<&RelayUrl>) -> Result<RelayMap, NetError> {
    let Some(named) = named else { return Ok(RelayMode::Default.relay_map()) };
    let url: iroh::RelayUrl = named.to_string().parse().map_err(|_| NetError::NoRelay {
        relay: Some(named.clone()),
        cause: "its URL is not valid".into(),
    })?;
    // A relay tells a peer its public address over QUIC, for which it needs a certificate. Asking a
    // relay that has none would only delay the start.
    let is_secure = url.scheme() == "https";
    Ok(if is_secure { RelayConfig::from(url) } else { RelayConfig::new(url, None) }.into())
}

fn key(secret: Option<&[u8]>) -> SecretKey {
    let fresh = random::bytes::<32>();
    let seed = digest(&SHA256, &[b"phalanx invite", secret.unwrap_or(&fresh)].concat());
    SecretKey::from_bytes(seed.as_ref().try_into().expect("SHA-256 gives 32 bytes"))
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, NetError> {
    let bad = |cause: String| NetError::BadCertificates { path: path.into(), cause };
    let bytes = std::fs::read(path).map_err(|error| bad(error.to_string()))?;
    let text = phalanx_text::decode(&bytes);
    match CertificateDer::pem_slice_iter(text.as_bytes()).collect::<Result<Vec<_>, _>>() {
        Ok(all) if !all.is_empty() => Ok(all),
        _ => Err(bad("it holds no certificate in PEM form, or a damaged one".into())),
    }
}

/// The same settings as those of the plain QUIC carrier, for the same reasons.
fn transport() -> QuicTransportConfig {
    QuicTransportConfig::builder()
        .max_concurrent_bidi_streams(0u8.into())
        .max_concurrent_uni_streams(0u8.into())
        .max_idle_timeout(IDLE_TIMEOUT.try_into().ok())
        .default_path_max_idle_timeout(PATH_TIMEOUT)
        .default_path_keep_alive_interval(PATH_KEEP_ALIVE)
        .initial_rtt(FIRST_ROUND_TRIP)
        .mtu_discovery_config(None)
        .datagram_send_buffer_size(FRAME_BUFFER_BYTES)
        .datagram_receive_buffer_size(Some(FRAME_BUFFER_BYTES))
        .congestion_controller_factory(Arc::new(OpenWindow))
        .build()
}

impl ControllerFactory for OpenWindow {
    fn build(self: Arc<Self>, _: Instant, _: u16) -> Box<dyn Controller> {
        Box::new(Self)
    }
}

impl Controller for OpenWindow {
    fn on_congestion_event(&mut self, _: Instant, _: Instant, _: bool, _: bool, _: u64, _: u64) {}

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
